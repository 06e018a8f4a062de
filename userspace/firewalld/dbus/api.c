// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/api.h"

static const char *const interface_names[INTERFACE_COUNT] = {
	[ROOT] = BUS_NAME,
	[ROOT_ZONE] = BUS_NAME ".zone",
	[ROOT_POLICY] = BUS_NAME ".policy",
	[ROOT_SET] = BUS_NAME ".ipset",
	[ROOT_DIRECT] = BUS_NAME ".direct",
	[ROOT_LOCKDOWN] = BUS_NAME ".policies",
	[CONFIG] = BUS_NAME ".config",
	[CONFIG_DIRECT] = BUS_NAME ".config.direct",
	[CONFIG_ZONE] = BUS_NAME ".config.zone",
	[CONFIG_POLICY] = BUS_NAME ".config.policy",
	[CONFIG_SERVICE] = BUS_NAME ".config.service",
	[CONFIG_SET] = BUS_NAME ".config.ipset",
	[PROPERTIES] = "org.freedesktop.DBus.Properties",
	[INTROSPECTABLE] = "org.freedesktop.DBus.Introspectable",
};

const char *interface_name(enum interface interface)
{
	return interface_names[interface];
}

bool interface_is_offered(enum interface own, enum interface interface)
{
	if (interface >= PROPERTIES || interface == own)
		return true;
	return own == ROOT ? interface < CONFIG : own == CONFIG && interface == CONFIG_DIRECT;
}

const struct api_kind api_kinds[OBJECT_KIND_COUNT] = {
	[OBJECT_ZONE] = { "Zone", "zones", "INVALID_ZONE", "BUILTIN_ZONE", CONFIG_ZONE, "zone",
			  "version short description - target services ports icmp_blocks masquerade "
			  "forward_ports interfaces sources rules_str protocols source_ports "
			  "icmp_block_inversion" },
	[OBJECT_POLICY] = { "Policy", NULL, "INVALID_POLICY", "INVALID_POLICY", CONFIG_POLICY,
			    "policy", NULL },
	[OBJECT_SERVICE] = { "Service", "services", "INVALID_SERVICE", "BUILTIN_SERVICE",
			     CONFIG_SERVICE, "service",
			     "version short description ports modules destination protocols "
			     "source_ports" },
	[OBJECT_SET] = { "IPSet", NULL, "INVALID_IPSET", "BUILTIN_IPSET", CONFIG_SET, "ipset",
			 "version short description type options entries" },
};
