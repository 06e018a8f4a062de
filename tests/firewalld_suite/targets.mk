.PHONY: test-firewalld-suite
test-firewalld-suite: ## firewalld's own tests against the bridge; group numbers in ARGS
	@scripts/install-deps build test firewalld-suite
	@$(MAKE) $(SUBMAKE) programs
	@suite=$$(scripts/unpack -m '^firewalld-tests$$' firewalld-tests firewalld-tests) && \
	IPTABLES_ROOT=$$(scripts/test-daemon iptables) scripts/with-tools $(PYTHON) \
		tests/firewalld_suite/run.py --build $(BUILD) \
		--suite $$suite/usr/share/firewalld/testsuite $(ARGS)
