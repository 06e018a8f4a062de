# The benchmarks. docs/contributing/performance.md describes them.

.PHONY: bench bench-quick bench-forwarding bench-packets bench-profile bench-sources bench-control
.PHONY: bench-build bench-growth bench-locks bench-sync bench-egress bench-uplinks

run_bench = PYTHONPATH=tests $(PYTHON) -um bench.$(1) --build $(BUILD) --kernel $(newest_kernel)

bench: ## every benchmark that has a target, in turn
	@for part in forwarding packets sources growth egress uplinks control; do \
		$(MAKE) --no-print-directory bench-$$part ARGS= || exit; \
	done

bench-quick: ## bench-forwarding in under five minutes
	@$(MAKE) --no-print-directory bench-forwarding ARGS="--repeats 2 --seconds 1 $(ARGS)"

bench-build:
	@scripts/install-deps build vm
	@echo "Building for Linux $(newest_kernel)"
	@$(MAKE) $(SUBMAKE) $(needs_vm) KERNEL=$(newest_kernel) >/dev/null

bench-forwarding: bench-build ## five gateways, by instructions and by wall clock; options in ARGS
	@root=$$(scripts/unpack iperf3 iperf3) && PATH=$$root/usr/bin:$$PATH:/usr/sbin:/sbin \
		LD_LIBRARY_PATH=$$root/usr/lib/$$(uname -m)-linux-gnu $(call run_bench,forwarding) $(ARGS)

bench-packets: bench-build ## each kind of work beside the flowtable, against its target; rows in ARGS
	@$(call run_bench,targets) $(ARGS)

bench-profile: bench-build $(BUILD)/tracer.so ## a fast packet's instructions and cache lines, or those of the shapes in ARGS
	@$(call run_bench,profile) $(ARGS)

$(BUILD)/tracer.so: tests/bench/tracer.c tests/kmod/marks.h
	@$(CC) -O2 -Wall -Werror -shared -fPIC -o $@ $<

bench-locks: ## the locks that a fast packet and a new flow take, on two CPUs
	@$(MAKE) --no-print-directory bench-build KERNEL=debug
	@PYTHONPATH=tests $(PYTHON) -um bench.locks --build $(BUILD) --kernel debug

bench-sources: bench-build ## instructions per new connection, with 10 sources and with 10,000
	@scripts/vm -k $(newest_kernel) -b $(BUILD) -i -t 3600 \
		env PYTHONPATH=tests $(PYTHON) -um bench.sources

bench-control: ## changes, reloads and memory, beside firewalld; its time limit in LIMIT
	@scripts/install-deps build test
	@$(MAKE) $(SUBMAKE) programs
	@PATH=$(abspath $(BUILD))/bin:$$PATH:/usr/sbin:/sbin PYTHONPATH=tests \
		scripts/with-tools $(PYTHON) -um bench.control $(LIMIT)

bench-growth: ## the time of a change, as zones, snat lines and connections grow
	@scripts/install-deps build test
	@$(MAKE) $(SUBMAKE) programs
	@PATH=$(abspath $(BUILD))/bin:$$PATH:/usr/sbin:/sbin PYTHONPATH=tests \
		scripts/with-tools $(PYTHON) -um bench.growth

bench-egress: ## what names add to a DNS query, and the time of a grant and of a refresh
	@scripts/install-deps build test
	@$(MAKE) $(SUBMAKE) programs
	@PATH=$(abspath $(BUILD))/bin:$$PATH:/usr/sbin:/sbin PYTHONPATH=tests \
		scripts/with-tools $(PYTHON) -um bench.egress

bench-sync: ## conntrackd's traffic, memory and time for 50,000 connections
	@scripts/install-deps build test
	@$(MAKE) $(SUBMAKE) programs
	@PATH=$(abspath $(BUILD))/bin:$$PATH:/usr/sbin:/sbin PYTHONPATH=tests \
		scripts/with-tools $(PYTHON) -um bench.sync

bench-uplinks: ## fair parts, caps and the change of uplinks, against their targets
	@scripts/install-deps build test
	@$(MAKE) $(SUBMAKE) programs
	@PATH=$(abspath $(BUILD))/bin:$$PATH:/usr/sbin:/sbin PYTHONPATH=tests \
		scripts/with-tools $(PYTHON) -um bench.uplinks
