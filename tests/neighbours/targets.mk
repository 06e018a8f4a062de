# gwnat beside Docker, Podman, libvirt, NetworkManager and three releases of firewall-cmd.

.PHONY: test-neighbours

test-neighbours: ## gwnat beside the real Docker, Podman, libvirt and others; narrow it with T
	@scripts/install-deps build test vm
	@$(MAKE) $(SUBMAKE) $(needs_vm) KERNEL=$(newest_kernel)
	@for name in docker podman libvirt network-manager iptables firewalld-0.9 firewalld-2; do \
		scripts/test-daemon $$name $(DEBIAN) >/dev/null || exit; \
	done
	@scripts/vm -s -k $(newest_kernel) -b $(BUILD) -m 3072 -t 7200 env DEBIAN=$(DEBIAN) \
		$(PYTHON) -m pytest -v --durations=0 -o faulthandler_timeout=0 -k '$(T)' tests/neighbours
