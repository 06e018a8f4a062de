# `make help` lists the targets.

BUILD ?= build
PREFIX ?= /usr/local
DESTDIR ?=
KDIR ?= /lib/modules/$(shell uname -r)/build
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)

# The distribution's Python, which is the one that sees its pytest.
PYTHON ?= /usr/bin/python3
SUBMAKE = --no-print-directory -s -j$(shell nproc)

.PHONY: all module vm-modules install install-module demo test test-mutants fuzz lint clean help
.PHONY: demo-failover check test-daemons test-differential
.DELETE_ON_ERROR:

all: programs ## the programs, and the module if KDIR has kernel headers
ifneq ($(wildcard $(KDIR)/Makefile),)
all: module
else
all:
	@echo "gwnat.ko was not built: $(KDIR) has no kernel headers (set KDIR, or try make demo)"
endif

include userspace/build.mk
include packaging/targets.mk

# KERNEL names one of the test VM's kernels, whose headers are in the cache.
headers = $(if $(KERNEL),$$(scripts/kernel $(KERNEL))/headers,$(KDIR))
vm_kernels = $(or $(KERNEL),$(shell scripts/kernel --list))
newest_kernel = $(lastword $(vm_kernels))

module: ## gwnat.ko for KDIR, or for the VM's kernel KERNEL
	@kdir=$(headers) && scripts/build-module $$kdir $(BUILD)/module

vm-modules: ## gwnat.ko for each of the VM's kernels
	@for kernel in $(vm_kernels); do \
		echo "Building gwnat.ko for Linux $$kernel" && \
		$(MAKE) --no-print-directory module KERNEL=$$kernel >/dev/null || exit; \
	done

install: install-programs install-units ## the programs and their systemd units, under DESTDIR and PREFIX

install-module: ## gwnat.ko for KDIR, under DESTDIR
	@module=$$(scripts/build-module $(headers) $(BUILD)/module) && \
	release=$$(basename $$(dirname $$module)) && \
	install -vD -m 644 $$module $(DESTDIR)/lib/modules/$$release/extra/gwnat.ko && \
	$(if $(DESTDIR),true,depmod $$release)

demo: ## a gateway at work, in a VM
	@scripts/install-deps build vm
	@echo "Building the programs"
	@$(MAKE) $(SUBMAKE) programs vm-modules KERNEL=$(newest_kernel)
	@echo "Booting Linux $(newest_kernel) in QEMU"
	@scripts/vm -k $(newest_kernel) -b $(BUILD) $(PYTHON) -u tests/demo.py

demo-failover: ## two gateways in a VM: one is cut off under 100 transfers, and returns
	@scripts/install-deps build vm
	@echo "Building the programs"
	@$(MAKE) $(SUBMAKE) programs vm-modules KERNEL=$(newest_kernel)
	@scripts/test-daemon ha >/dev/null
	@echo "Booting Linux $(newest_kernel) in QEMU"
	@scripts/vm -k $(newest_kernel) -b $(BUILD) $(PYTHON) -u tests/demo_failover.py

SUITE ?= unit net vm
needs_unit = unit-tests
needs_net = programs-sanitized
needs_vm = programs vm-modules test-modules

# Unless KERNEL names them, older kernels run only the tests that differ by kernel.
test: ## the unit, net and vm suites; narrow them with T=PATTERN, SUITE=NAME and KERNEL=NAME
	@scripts/install-deps build test $(filter vm drivers,$(SUITE:drivers=vm drivers))
	@echo "Building for: $(SUITE)"
	@$(MAKE) $(SUBMAKE) $(foreach suite,$(SUITE),$(needs_$(suite))) test-daemons
	@scripts/with-tools $(PYTHON) tests/run.py --build $(BUILD) --match '$(T)' \
		--kernels $(or $(KERNEL),$(newest_kernel)) --suites $(SUITE) $(RUN_FLAGS) \
		--older-kernels $(if $(KERNEL),,$(filter-out $(newest_kernel),$(vm_kernels)))

check: ## before each commit: the quick linters, the unit tests and the tests marked quick
	@$(MAKE) --no-print-directory lint LINTERS="format layers shell python"
	@$(MAKE) --no-print-directory test KERNEL=$(newest_kernel) RUN_FLAGS=--quick

test-daemons:
	@for name in journald prometheus ansible fail2ban network-manager openssh ha iptables dnsmasq slurm; do \
		scripts/test-daemon $$name >/dev/null || exit; \
	done

test-mutants: ## remove each guard of the module in turn, and see a test fail; names in ARGS
	@scripts/install-deps build test vm
	@$(MAKE) $(SUBMAKE) $(needs_vm) KERNEL=$(newest_kernel)
	@$(PYTHON) tests/mutants.py $(BUILD) $(ARGS)

# The sequences are made out here, where Python is not emulated.
test-differential: SEEDS ?= 1-20
test-differential: PACKETS ?= 50000
test-differential: ## a million packets with the fast path off and on, or PACKETS for each of SEEDS
	@scripts/install-deps build test vm
	@$(MAKE) $(SUBMAKE) $(needs_vm) KERNEL=$(newest_kernel)
	@folder=$$(mktemp -d) && trap 'rm -r $$folder' EXIT && \
	PYTHONPATH=tests $(PYTHON) -m lib.sequence $$folder $(SEEDS) $(PACKETS) && \
	scripts/vm -k $(newest_kernel) -b $(BUILD) -c 1 -t 86400 env SEQUENCES=$$folder SEEDS=$(SEEDS) \
		$(PYTHON) -m pytest -vsx -o faulthandler_timeout=0 tests/vm/test_differential.py

fuzz: ## libFuzzer on each parser, or those in FUZZERS, for FUZZ_SECONDS each
	@scripts/install-deps build fuzz
	@$(MAKE) $(SUBMAKE) fuzzers
	@$(MAKE) --no-print-directory $(FUZZERS:%=fuzz-%)

lint: ## every linter, or those in LINTERS
	@scripts/install-deps build lint
	@$(MAKE) $(SUBMAKE) run-linters

# Apart from `lint`, so that the flags are read after the libraries are installed.
.PHONY: run-linters
run-linters:
	@BUILD=$(BUILD) scripts/lint $(LINTERS) -- $(USERSPACE_CPPFLAGS)

clean: ## remove BUILD
	rm -rf $(BUILD)

-include tests/install/targets.mk tests/vm/targets.mk tests/drivers/targets.mk tests/bench/targets.mk
-include tests/firewalld_suite/targets.mk tests/neighbours/targets.mk

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter Makefile %.mk,$(MAKEFILE_LIST)) | expand -t 20
