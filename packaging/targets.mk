# SPDX-License-Identifier: GPL-2.0
# The units, the tarball and the packages. Paths are relative to the top of the tree.

UNITDIR ?= $(PREFIX)/lib/systemd/system
MODPROBEDIR ?= $(if $(filter /lib/%,$(UNITDIR)),,$(PREFIX))/lib/modprobe.d
DEB_REVISION ?= 1
RPM_RELEASE ?= 1

NAME := gwnat-$(VERSION)
TARBALL := $(BUILD)/$(NAME).tar.gz
DKMS_FILES := dkms.conf Kbuild kmod
DIST_FILES := $(DKMS_FILES) .ci .clang-format .clang-tidy .gitignore CHANGELOG.md \
	CONTRIBUTING.md LICENSE Makefile README.md docs packaging scripts setup.cfg tests userspace
TAR_SOURCES := tar --create --sort=name --owner=0 --group=0 --numeric-owner --mode=go=rX,u+rw \
	$(patsubst %,--exclude='%',__pycache__ .*_cache *~ *.o .*.cmd *.probe *.probe.log probed.h)

.PHONY: install-units install-dkms dist deb rpm test-packages test-selinux test-floor two-rpms

install-units:
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/gwnat packaging/monitoring/*
	install -D -m 755 -t $(DESTDIR)$(PREFIX)/libexec/gwnat packaging/systemd/hold-forwarding \
		packaging/slurm/slurm-prolog packaging/slurm/slurm-epilog packaging/slurm/slurm-common.sh
	install -D -m 644 packaging/systemd/nftables-gwnat.conf \
		$(DESTDIR)$(UNITDIR)/nftables.service.d/00-gwnat.conf
	install -D -m 644 packaging/systemd/conntrackd-gwnat.conf \
		$(DESTDIR)$(UNITDIR)/conntrackd.service.d/00-gwnat.conf
	install -D -m 755 packaging/keepalived-script $(DESTDIR)$(PREFIX)/libexec/keepalived/gwnat
	install -D -m 644 packaging/modprobe.conf $(DESTDIR)$(MODPROBEDIR)/gwnat.conf
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/dbus-1/system.d packaging/dbus/*.conf
	umask 022 && for unit in $(basename $(notdir $(wildcard packaging/systemd/*.in))); do \
		sed 's|@PREFIX@|$(PREFIX)|g' packaging/systemd/$$unit.in \
			>$(DESTDIR)$(UNITDIR)/$$unit || exit; \
	done

# DKMS looks in /usr/src, whatever PREFIX is.
install-dkms:
	install -d $(DESTDIR)/usr/src/$(NAME)
	$(TAR_SOURCES) $(DKMS_FILES) | tar --extract -C $(DESTDIR)/usr/src/$(NAME)

dist: ## the source tarball, in BUILD
	@mkdir -p $(BUILD)
	@$(TAR_SOURCES) --transform='s|^|$(NAME)/|S' --gzip --file=$(TARBALL) $(DIST_FILES)
	@echo $(TARBALL)

deb: dist ## gwnat, gwnat-dkms and gwnat-firewalld, in BUILD/deb; their revision in DEB_REVISION
	@scripts/install-deps build deb
	@packaging/build deb $(TARBALL) $(VERSION) $(DEB_REVISION)

rpm: dist ## the same packages, gwnat-selinux and their source, in BUILD/rpm; their release in RPM_RELEASE
	@scripts/install-deps build rpm
	@packaging/build rpm $(TARBALL) $(VERSION) $(RPM_RELEASE)

# One to install, and one to upgrade to.
two-rpms:
	@for release in 1 2; do $(MAKE) --no-print-directory rpm RPM_RELEASE=$$release || exit; done

test-packages: dist deb two-rpms ## lint the packages; install, upgrade and remove the RPMs in a scratch root
	@scripts/install-deps test packages
	@$(PYTHON) -m pytest -v tests/packaging --build=$(BUILD) -k '$(T)' \
		--ignore=tests/packaging/test_selinux.py

test-selinux: two-rpms ## the RPMs under systemd and an enforcing SELinux, in a VM
	@scripts/install-deps test vm selinux
	@$(MAKE) $(SUBMAKE) vm-modules KERNEL=$(newest_kernel)
	@$(PYTHON) -m pytest -v -o faulthandler_timeout=0 tests/packaging/test_selinux.py --build=$(BUILD)

test-floor: ## build the programs with EL 8's compiler, C library and kernel headers
	@tests/packaging/floor $(BUILD)
