// SPDX-License-Identifier: GPL-2.0
#include "model/direct.h"

#include <netinet/in.h>
#include <linux/netfilter.h>

const struct direct_place direct_places[DIRECT_HOOK_COUNT] = {
	[DIRECT_OWN_CHAIN] = { "filter", "", NF_INET_NUMHOOKS },
	[DIRECT_INPUT] = { "filter", "INPUT", NF_INET_LOCAL_IN },
	[DIRECT_FORWARD] = { "filter", "FORWARD", NF_INET_FORWARD },
	[DIRECT_OUTPUT] = { "filter", "OUTPUT", NF_INET_LOCAL_OUT },
	[DIRECT_PREROUTING] = { "nat", "PREROUTING", NF_INET_PRE_ROUTING },
	[DIRECT_NAT_OUTPUT] = { "nat", "OUTPUT", NF_INET_LOCAL_OUT },
	[DIRECT_POSTROUTING] = { "nat", "POSTROUTING", NF_INET_POST_ROUTING },
	[DIRECT_MANGLE_PREROUTING] = { "mangle", "PREROUTING", NF_INET_PRE_ROUTING },
	[DIRECT_MANGLE_INPUT] = { "mangle", "INPUT", NF_INET_LOCAL_IN },
	[DIRECT_MANGLE_FORWARD] = { "mangle", "FORWARD", NF_INET_FORWARD },
	[DIRECT_MANGLE_OUTPUT] = { "mangle", "OUTPUT", NF_INET_LOCAL_OUT },
	[DIRECT_MANGLE_POSTROUTING] = { "mangle", "POSTROUTING", NF_INET_POST_ROUTING },
	[DIRECT_RAW_PREROUTING] = { "raw", "PREROUTING", NF_INET_PRE_ROUTING },
	[DIRECT_RAW_OUTPUT] = { "raw", "OUTPUT", NF_INET_LOCAL_OUT },
};
