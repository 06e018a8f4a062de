# The module on more kernels than `make test` has time for.

ALL_KERNELS = $(or $(KERNEL),5.10 $(shell scripts/kernel --list) latest)

.PHONY: test-modules test-debug torture test-kernels test-dkms cross-arm64 test-arm64

test-modules:
	@for kernel in $(vm_kernels); do \
		scripts/build-module -t $$(scripts/kernel $$kernel)/headers $(BUILD)/test-modules \
			>/dev/null || exit; \
	done

needs_debug = $(needs_vm)

test-debug: ## the module's tests and a short torture, under KASAN, lockdep and kmemleak
	@$(MAKE) --no-print-directory test SUITE="vm drivers debug" KERNEL=debug

torture: MINUTES ?= 30
torture: ## the torture test alone, for MINUTES
	@scripts/install-deps build test vm
	@$(MAKE) $(SUBMAKE) $(needs_debug) KERNEL=debug
	@scripts/vm -k debug -b $(BUILD) -a kmemleak=on -t $$(($(MINUTES) * 120 + 900)) \
		env TORTURE_MINUTES=$(MINUTES) \
		$(PYTHON) -m pytest -q -o faulthandler_timeout=0 tests/debug -k torture_leaves

test-kernels: ## the module's tests on 5.10, this release's kernels and Debian's newest
	@KCFLAGS=-Werror $(MAKE) --no-print-directory test SUITE=vm KERNEL="$(ALL_KERNELS)" \
		BUILD=$(BUILD)/kernels

cross-arm64: ## the programs and the module for arm64, in BUILD/arm64
	@scripts/install-deps build arm64
	@root=$$(scripts/arm64-root) && GWNAT_ARCH=arm64 ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- KCFLAGS=-Werror \
		PKG_CONFIG_SYSROOT_DIR=$$root PKG_CONFIG_LIBDIR=$$root/usr/lib/aarch64-linux-gnu/pkgconfig \
		$(MAKE) $(SUBMAKE) $(needs_vm) BUILD=$(BUILD)/arm64 KERNEL=$(newest_kernel) \
		CC="aarch64-linux-gnu-gcc --sysroot=$$root" AR=aarch64-linux-gnu-ar CFLAGS="-O2 -g -Werror" \
		>/dev/null
	@echo "The programs and the module build for arm64"

test-arm64: cross-arm64 ## the module's tests on arm64; narrow them with T=PATTERN
	@scripts/install-deps test vm
	@export GWNAT_ARCH=arm64 && for name in journald prometheus ha iptables; do \
		scripts/test-daemon $$name >/dev/null || exit; \
	done && \
	$(PYTHON) tests/run.py --build $(BUILD)/arm64 --match '$(T)' --kernels $(newest_kernel) --suites vm

test-dkms: ## dkms add, build and install from a checkout, a clone and the tarball; for KERNEL if given
	@scripts/install-deps build test vm
	@$(MAKE) $(SUBMAKE) dist
	@$(PYTHON) -m pytest -v tests/dkms --build $(BUILD)
