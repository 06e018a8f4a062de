// SPDX-License-Identifier: GPL-2.0
/* The named counters. Scripts rely on the names. */
#include "stats.h"

#include <linux/cpumask.h>

/* clang-format off */
const struct gwnat_stat_text gwnat_stat_texts[GWNAT_STAT_COUNT] = {
	[GWNAT_SENT_DIRECT] = { "sent_direct",
		"Fast packets handed straight to the driver." },
	[GWNAT_SENT_GENERAL] = { "sent_general",
		"Fast packets sent through the kernel's own transmit path and the qdisc." },
	[GWNAT_SLOW_SENT_DIRECT] = { "slow_sent_direct",
		"Slow packets handed straight to the driver, once every rule had accepted them." },
	[GWNAT_RECEIVED_DIRECT] = { "received_direct",
		"Packets taken straight from a card to its bond or VLAN, for any destination." },
	[GWNAT_CONN_CREATED] = { "connections_added",
		"Connections that entered the fast path's table." },
	[GWNAT_LEASE_GRANTED] = { "leases_granted",
		"Leases granted or renewed." },
	[GWNAT_LEASE_EXTENDED] = { "leases_extended",
		"Leases that went on without a slow packet, as nothing can have changed." },
	[GWNAT_GUARD_DROPPED] = { "guard_dropped",
		"Packets that the module dropped because gwnat's table had been removed." },
	[GWNAT_DECLINE_NO_LEASE] = { "no_lease",
		"The connection is known, but this direction holds no lease yet." },
	[GWNAT_DECLINE_EXPIRED] = { "expired",
		"The lease ran out, as each does now and then, to meet the rules again." },
	[GWNAT_DECLINE_RULES_CHANGED] = { "rules_changed",
		"The ruleset or a network device changed since the lease was granted." },
	[GWNAT_DECLINE_ROUTE_CHANGED] = { "route_changed",
		"A route, an address or the next hop changed since the lease was granted." },
	[GWNAT_DECLINE_CONNTRACK_GONE] = { "conntrack_gone",
		"The connection's conntrack entry was deleted." },
	[GWNAT_DECLINE_CONNTRACK_CHANGED] = { "conntrack_changed",
		"The connection's mark or status changed, as when its first answer comes." },
	[GWNAT_DECLINE_INPUT_CHANGED] = { "input_changed",
		"The packet came with another interface, DSCP, flow label, mark or priority." },
	[GWNAT_DECLINE_TCP_FLAGS] = { "tcp_flags",
		"The segment opens or closes the connection, which conntrack must see." },
	[GWNAT_DECLINE_TCP_WINDOW] = { "tcp_window",
		"The segment lies outside the TCP window, so conntrack judges it." },
	[GWNAT_DECLINE_FRAGMENT] = { "fragment",
		"The packet is a fragment, which the stack reassembles." },
	[GWNAT_DECLINE_IP_OPTIONS] = { "ip_options",
		"The packet has IP options or extension headers." },
	[GWNAT_DECLINE_TTL] = { "ttl",
		"The packet's time to live ends here." },
	[GWNAT_DECLINE_MTU] = { "mtu",
		"The packet is larger than the MTU of its way out." },
	[GWNAT_DECLINE_MALFORMED] = { "malformed",
		"A header is cut short or its lengths disagree." },
	[GWNAT_DECLINE_CHECKSUM] = { "checksum",
		"The IP, TCP or UDP checksum is wrong." },
	[GWNAT_DECLINE_BUFFER] = { "buffer",
		"The buffer is shared, merged by LRO, or carries state from a bridge, tunnel or tc." },
	[GWNAT_DECLINE_SHARED_DEVICE] = { "shared_device",
		"The incoming interface also serves a macvlan or a similar device." },
	[GWNAT_DECLINE_HELPER] = { "helper",
		"A conntrack helper or SYNPROXY needs every packet of the connection." },
	[GWNAT_DECLINE_SPECIAL_CONNTRACK] = { "special_conntrack",
		"The entry has a fixed timeout, is offloaded or IPVS's, or is in a conntrack zone." },
	[GWNAT_DECLINE_IPSEC] = { "ipsec",
		"The packet came out of IPsec or goes into it." },
	[GWNAT_DECLINE_SPECIAL_ROUTE] = { "special_route",
		"The route crosses a VRF, encapsulates, or makes the kernel send redirects." },
	[GWNAT_DECLINE_MANGLED] = { "mangled",
		"A rule changed the packet in a way that a lease cannot repeat." },
	[GWNAT_DECLINE_OPTED_OUT] = { "opted_out",
		"The connection's zone or conntrack mark keeps it off the fast path." },
	[GWNAT_DECLINE_PER_PACKET_RULE] = { "per_packet_rule",
		"A rule must see each packet of the connection; gwctl status names it." },
	[GWNAT_DECLINE_UNJUDGED] = { "rules_unjudged",
		"The ruleset has changed, and gwnatd has yet to judge it." },
	[GWNAT_DECLINE_TABLE_FULL] = { "table_full",
		"The fast path's table holds as many connections as it may." },
	[GWNAT_DECLINE_NO_MEMORY] = { "no_memory",
		"An allocation failed." },
};
/* clang-format on */

u64 gwnat_percpu_sum(const u64 __percpu *counter)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(*per_cpu_ptr(counter, cpu));
	return sum;
}
