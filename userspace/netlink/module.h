/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_MODULE_H
#define GWNAT_NETLINK_MODULE_H

#include "base/tally.h"
#include "net/scope.h"
#include "netlink/dump.h"

/* The conversation with gwnat.ko. */
struct module {
	struct netlink netlink;
	uint16_t family; /* 0 while the module is not loaded */
	bool has_direct_tier;
	bool attached; /* it has taken our settings */
	uint64_t instance; /* as last read: it changes when the counters restart */
	char version[32];
};

struct module_settings {
	bool enabled;
	bool direct_tier;
	uint32_t opt_out_mark;
};

struct module_stat {
	const char *name, *help;
	uint64_t value;
	bool decline;
};

struct traffic {
	uint64_t rx_packets, rx_bytes, tx_packets, tx_bytes;
};

struct module_port {
	const char *name;
	uint32_t ifindex;
	struct traffic fast, slow;
};

typedef void module_stat_fn(const struct module_stat *stat, void *context);
typedef void module_port_fn(const struct module_port *port, void *context);

/* Looks the module up afresh. Gives -ENOENT if it is not loaded. */
int module_find(struct module *module);
int module_configure(struct module *module, const struct module_settings *settings);
/* uapi/gwnat.h explains these three. A @valid_ms of 0 is for as long as the ruleset stays. */
int module_read_ruleset(struct module *module, uint64_t *ruleset);
int module_approve(struct module *module, uint64_t ruleset, const struct scopes *slow,
		   uint32_t valid_ms);
int module_guard(struct module *module, const struct scopes *doors);
int module_detach(struct module *module);

/* @receive may be NULL. */
int module_read_stats(struct module *module, uint32_t *connections, module_stat_fn *receive,
		      void *context);
int module_read_ports(struct module *module, module_port_fn *receive, void *context);

/*
 * Brings conntrack's counters up to date, a part at a time as by dump_continue(), and adds
 * the conntrack_key() of each connection that holds a lease to @fast.
 */
int module_connections_open(const struct module *module, struct dump *dump);
int module_connections_continue(struct dump *dump, struct tally *fast);

int module_watch_open(struct netlink *watch);
/* Whether the module may have come or gone. */
bool module_watch_read(struct netlink *watch);

#endif
