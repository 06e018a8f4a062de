# SPDX-License-Identifier: GPL-2.0

obj-m := gwnat.o

gwnat-y := $(addprefix kmod/, approval.o batch.o commits.o conn_table.o devices.o enqueue.o \
	frag_list.o guard.o learn.o lease.o main.o netlink.o path.o pernet.o reaper.o redirect.o \
	repeat.o scope.o stats.o tcp.o tcp_track.o transmit.o)

gwnat-version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)

# Older kernels default to gnu89.
ccflags-y := -std=gnu11 -Wno-declaration-after-statement -I$(obj)/kmod/compat
ccflags-y += -DGWNAT_VERSION='"$(gwnat-version)"'

# Sparse cannot follow the conditional lock in qdisc_run_begin().
CFLAGS_kmod/batch.o := -Wno-context
CFLAGS_kmod/repeat.o := -Wno-context
CFLAGS_kmod/transmit.o := -Wno-context

include $(src)/kmod/compat/Kbuild.include
