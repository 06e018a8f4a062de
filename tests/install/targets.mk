# SPDX-License-Identifier: GPL-2.0

.PHONY: test-install

test-install: ## install, boot, upgrade and purge the packages in a VM; some steps with T="NAME..."
	@scripts/install-deps build deb install
	@echo "Building the packages; the log is $(BUILD)/deb.log"
	@mkdir -p $(BUILD)
	@{ $(MAKE) deb DEB_REVISION=1 && $(MAKE) deb DEB_REVISION=2; } >$(BUILD)/deb.log 2>&1
	@image=$$(tests/install/make-image) && \
	PYTHONPATH=tests $(PYTHON) -m install --build $(BUILD) --image $$image $(T)
