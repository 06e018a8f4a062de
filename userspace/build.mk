# SPDX-License-Identifier: GPL-2.0
# The programs and their unit tests. Paths are relative to the top of the tree.
# Each program has a folder; all other sources go into a library.

PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

PROGRAMS := gwnatd gwctl gwnat-firewalld
folder_gwnatd := userspace/gwnatd
folder_gwctl := userspace/gwctl
folder_gwnat-firewalld := userspace/firewalld/dbus
USERSPACE_PACKAGES := jansson libmnl libnftnl libnetfilter_conntrack libsystemd ncursesw expat
USERSPACE_CPPFLAGS = -std=gnu11 -D_GNU_SOURCE -DGWNAT_RELEASE='"$(VERSION)"' -Iuserspace -Ikmod \
	$(shell $(PKG_CONFIG) --silence-errors --cflags $(USERSPACE_PACKAGES))
USERSPACE_WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes
USERSPACE_LIBS = -pthread -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(USERSPACE_PACKAGES)) -lresolv
SANITIZERS := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

SOURCES := $(sort $(shell find userspace -name '*.c'))
LIBRARY_SOURCES := $(filter-out $(foreach p,$(PROGRAMS),$(folder_$(p))/%),$(SOURCES))
STOCK_FILES := $(sort $(wildcard userspace/data/*.conf))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/asan/tests/%,$(wildcard tests/unit/test_*.c))

.PHONY: programs programs-sanitized unit-tests install-programs
programs: $(PROGRAMS:%=$(BUILD)/bin/%)
programs-sanitized: $(PROGRAMS:%=$(BUILD)/asan/bin/%)
unit-tests: $(UNIT_TESTS)

install-programs: programs
	install -D -m 755 $(BUILD)/bin/gwctl $(DESTDIR)$(PREFIX)/bin/gwctl
	install -D -m 755 -t $(DESTDIR)$(PREFIX)/sbin $(BUILD)/bin/gwnatd $(BUILD)/bin/gwnat-firewalld
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man5 docs/man/*.5
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man8 docs/man/*.8
	install -D -m 644 packaging/gwctl.bash \
		$(DESTDIR)$(PREFIX)/share/bash-completion/completions/gwctl

# Shipped zones, policies and services are compiled in, so the programs run from anywhere.
$(BUILD)/stock_text.c: $(STOCK_FILES) userspace/data
	@mkdir -p $(@D)
	@{ echo 'const unsigned char stock_text[] = {'; \
	   cat $(STOCK_FILES) | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; echo '0 };'; } > $@

# $(1): output folder, $(2): extra flags
define userspace_flavour
$(1)/obj/%.o: %.c dkms.conf
	@mkdir -p $$(@D)
	@echo "  CC      $$@"
	@$$(CC) $$(USERSPACE_CPPFLAGS) $$(CPPFLAGS) $$(USERSPACE_WARNINGS) $$(CFLAGS) $(2) \
		-MMD -MP -c -o $$@ $$<

$(1)/obj/stock_text.o: $(BUILD)/stock_text.c
	@mkdir -p $$(@D)
	@$$(CC) $$(CPPFLAGS) $$(CFLAGS) -c -o $$@ $$<

$(1)/obj/libgwnat.a: $(LIBRARY_SOURCES:%.c=$(1)/obj/%.o) $(1)/obj/stock_text.o
	@rm -f $$@
	@$$(AR) rcs $$@ $$^

-include $(wildcard $(SOURCES:%.c=$(1)/obj/%.d) $(1)/obj/tests/*/*.d)
endef

# $(1): output folder, $(2): extra flags, $(3): program
define userspace_program
$(1)/bin/$(3): $(patsubst %.c,$(1)/obj/%.o,$(filter $(folder_$(3))/%,$(SOURCES))) $(1)/obj/libgwnat.a
	@mkdir -p $$(@D)
	@echo "  LD      $$@"
	@$$(CC) $$(CFLAGS) $(2) $$(LDFLAGS) -o $$@ $$^ $$(USERSPACE_LIBS)
endef

$(eval $(call userspace_flavour,$(BUILD),))
$(eval $(call userspace_flavour,$(BUILD)/asan,$$(SANITIZERS)))
$(foreach p,$(PROGRAMS),$(eval $(call userspace_program,$(BUILD),,$(p))))
$(foreach p,$(PROGRAMS),$(eval $(call userspace_program,$(BUILD)/asan,$$(SANITIZERS),$(p))))

$(UNIT_TESTS): $(BUILD)/asan/tests/%: $(BUILD)/asan/obj/tests/unit/%.o $(BUILD)/asan/obj/libgwnat.a
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(USERSPACE_LIBS) -lcmocka

# libFuzzer comes with clang, whatever CC is.
FUZZ_CC ?= clang
FUZZERS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 600
FUZZ_PROGRAMS := $(FUZZERS:%=$(BUILD)/fuzz/fuzz_%)

$(eval $(call userspace_flavour,$(BUILD)/fuzz,$$(SANITIZERS) -fsanitize=fuzzer-no-link))
$(BUILD)/fuzz/%: override CC = $(FUZZ_CC)

$(FUZZ_PROGRAMS): $(BUILD)/fuzz/%: $(BUILD)/fuzz/obj/tests/fuzz/%.o $(BUILD)/fuzz/obj/libgwnat.a
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(SANITIZERS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(USERSPACE_LIBS)

.PHONY: fuzzers $(FUZZERS:%=fuzz-%)
fuzzers: $(FUZZ_PROGRAMS)

$(FUZZERS:%=fuzz-%): fuzz-%: $(BUILD)/fuzz/fuzz_%
	@mkdir -p $(BUILD)/fuzz/corpus/$*
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -dict=tests/fuzz/words.dict -verbosity=0 \
		-print_final_stats=1 -artifact_prefix=$(BUILD)/fuzz/$*- \
		$(BUILD)/fuzz/corpus/$* tests/fuzz/seeds/$*
