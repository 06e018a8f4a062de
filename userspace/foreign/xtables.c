// SPDX-License-Identifier: GPL-2.0
#include "foreign/xtables.h"

#include <netinet/in.h>
#include <sys/param.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/netfilter/nf_tables_compat.h>
#include <linux/netfilter/xt_conntrack.h>
#include <linux/netfilter/xt_iprange.h>
#include <linux/netfilter/xt_multiport.h>
#include <linux/netfilter/xt_state.h>
#include <linux/netfilter/xt_tcpudp.h>

#include "base/text.h"
#include "netlink/nft_read.h"

#define PER_CONNECTION_MATCHES \
	" addrtype connmark dscp helper mark physdev pkttype policy realm rpfilter "
/* They only compare, so a later match may still show that the rule is for other traffic. */
#define PER_PACKET_MATCHES \
	" bpf connbytes connlabel devgroup ecn hl length mac set string tcpmss time tos ttl u32 "
/* TCPMSS touches only a SYN. */
#define REPEATABLE_TARGETS " CLASSIFY CONNMARK CT DSCP MARK NOTRACK TCPMSS "

struct extension {
	const char *name;
	uint32_t revision;
	union {
		struct xt_tcp tcp;
		struct xt_udp udp;
		struct xt_multiport_v1 multiport;
		struct xt_iprange_mtinfo iprange;
		struct xt_state_info state;
		struct xt_conntrack_mtinfo1 conntrack1;
		struct xt_conntrack_mtinfo2 conntrack2; /* with which revision 3 begins */
	};
};

static void match_ports(struct rule_run *run, enum origin_field field, const uint16_t range[2],
			bool inverted)
{
	const uint16_t first = htons(range[0]), last = htons(range[1]);
	struct cell cells[sizeof(first)];

	if (run->never || (!range[0] && range[1] == UINT16_MAX && !inverted))
		return;
	cells_name(cells, sizeof(first), field);
	rule_match_range(run, cells, (const uint8_t *)&first, (const uint8_t *)&last, sizeof(first),
			 inverted, NULL);
}

static void match_tcp(struct rule_run *run, const struct extension *e)
{
	const struct xt_tcp *tcp = &e->tcp;
	enum match flags = tcp->flg_mask & ~FAST_TCP_FLAGS_KNOWN ? MATCH_BY_PACKET : MATCH_ALWAYS;

	if ((tcp->flg_cmp ^ FAST_TCP_FLAGS) & tcp->flg_mask & FAST_TCP_FLAGS_KNOWN)
		flags = MATCH_NEVER;
	rule_match(run, tcp->invflags & XT_TCP_INV_FLAGS ? match_inverted(flags) : flags, NULL,
		   "TCP flags");
	if (tcp->option && !run->never)
		rule_match(run, MATCH_BY_PACKET, NULL, "TCP option");
	match_ports(run, OF_SOURCE_PORT, tcp->spts, tcp->invflags & XT_TCP_INV_SRCPT);
	match_ports(run, OF_DESTINATION_PORT, tcp->dpts, tcp->invflags & XT_TCP_INV_DSTPT);
}

static void match_udp(struct rule_run *run, const struct extension *e)
{
	match_ports(run, OF_SOURCE_PORT, e->udp.spts, e->udp.invflags & XT_UDP_INV_SRCPT);
	match_ports(run, OF_DESTINATION_PORT, e->udp.dpts, e->udp.invflags & XT_UDP_INV_DSTPT);
}

static void match_multiport(struct rule_run *run, const struct extension *e)
{
	const struct xt_multiport_v1 *ports = &e->multiport;
	bool narrows = e->revision == 1 && !ports->invert && ports->flags != XT_MULTIPORT_EITHER;
	struct scopes narrowed = { 0 };
	struct cell cells[2];

	cells_name(cells, 2,
		   ports->flags == XT_MULTIPORT_SOURCE ? OF_SOURCE_PORT : OF_DESTINATION_PORT);
	for (size_t i = 0; narrows && i < MIN(ports->count, XT_MULTI_PORTS); i++) {
		uint16_t first = htons(ports->ports[i]), last = first;

		if (ports->pflags[i] && i + 1 < XT_MULTI_PORTS)
			last = htons(ports->ports[++i]);
		scopes_where(&narrowed, &run->scopes, cells, (uint8_t *)&first, (uint8_t *)&last,
			     2);
	}
	rule_match(run, MATCH_BY_CONNECTION, narrows ? &narrowed : NULL, NULL);
}

static void match_addresses(struct rule_run *run, enum origin_field field,
			    const union nf_inet_addr *first, const union nf_inet_addr *last,
			    bool inverted)
{
	size_t length = setting_is_ipv6(run->setting) ? sizeof(first->in6) : sizeof(first->in);
	struct cell cells[sizeof(*first)];

	cells_name(cells, length, field);
	rule_match_range(run, cells, (const uint8_t *)first, (const uint8_t *)last, length,
			 inverted, NULL);
}

static void match_iprange(struct rule_run *run, const struct extension *e)
{
	const struct xt_iprange_mtinfo *r = &e->iprange;

	if (r->flags & IPRANGE_SRC)
		match_addresses(run, OF_SOURCE, &r->src_min, &r->src_max,
				r->flags & IPRANGE_SRC_INV);
	if (r->flags & IPRANGE_DST)
		match_addresses(run, OF_DESTINATION, &r->dst_min, &r->dst_max,
				r->flags & IPRANGE_DST_INV);
}

static enum match state_within(const struct rule_run *run, uint32_t states)
{
	if (!run->setting->tracked)
		return MATCH_BY_CONNECTION;
	return states & setting_state(run->setting) ? MATCH_ALWAYS : MATCH_NEVER;
}

static void match_state(struct rule_run *run, const struct extension *e)
{
	rule_match(run, state_within(run, e->state.statemask), NULL, NULL);
}

static void match_conntrack(struct rule_run *run, const struct extension *e)
{
	uint32_t states = e->revision == 1 ? e->conntrack1.state_mask : e->conntrack2.state_mask;
	uint16_t tests = e->conntrack2.match_flags, inverted = e->conntrack2.invert_flags;
	uint32_t status = e->revision == 1 ? e->conntrack1.status_mask : e->conntrack2.status_mask;
	bool varies = (tests & XT_CONNTRACK_EXPIRES) ||
		      ((tests & XT_CONNTRACK_STATUS) && (status & IPS_ASSURED));
	enum match match = state_within(run, states);

	if (match == MATCH_NEVER && (states & (XT_CONNTRACK_STATE_SNAT | XT_CONNTRACK_STATE_DNAT)))
		match = MATCH_BY_CONNECTION;
	if (tests & XT_CONNTRACK_STATE)
		rule_match(run, inverted & XT_CONNTRACK_STATE ? match_inverted(match) : match, NULL,
			   NULL);
	if (!run->never && (tests & ~(XT_CONNTRACK_STATE | XT_CONNTRACK_STATE_ALIAS)))
		rule_match(run, varies ? MATCH_BY_PACKET : MATCH_BY_CONNECTION, NULL, "conntrack");
}

/* Matches and targets number their attributes alike. */
static struct extension extension_of(const struct nlattr *data)
{
	const struct nlattr *fields[NFTA_MATCH_MAX + 1] = { 0 }, *info;
	struct extension e;

	netlink_parse_nest(data, fields, NFTA_MATCH_MAX);
	memset(&e, 0, sizeof(e));
	e.name = netlink_string(fields[NFTA_MATCH_NAME]);
	e.revision = nft_number(fields[NFTA_MATCH_REV]);
	info = fields[NFTA_MATCH_INFO];
	if (info)
		memcpy(&e.conntrack2, mnl_attr_get_payload(info),
		       MIN(mnl_attr_get_payload_len(info), sizeof(e.conntrack2)));
	return e;
}

void read_xt_match(struct rule_run *run, const struct nlattr *data)
{
	static const struct {
		const char *name;
		uint32_t last_revision;
		void (*match)(struct rule_run *run, const struct extension *e);
	} understood[] = {
		{ "conntrack", 3, match_conntrack },
		{ "iprange", 1, match_iprange },
		{ "multiport", 1, match_multiport },
		{ "state", 0, match_state },
		{ "tcp", 0, match_tcp },
		{ "udp", 0, match_udp },
	};
	const struct extension e = extension_of(data);

	for (size_t i = 0; i < ARRAY_SIZE(understood); i++) {
		if (streq(e.name, understood[i].name) &&
		    e.revision <= understood[i].last_revision) {
			understood[i].match(run, &e);
			return;
		}
	}
	if (lists_word(PER_CONNECTION_MATCHES, e.name))
		rule_match(run, MATCH_BY_CONNECTION, NULL, NULL);
	else if (lists_word(PER_PACKET_MATCHES, e.name))
		rule_match(run, MATCH_BY_PACKET, NULL, streq(e.name, "set") ? "ipset" : e.name);
	else if (!streq(e.name, "comment"))
		run->per_packet = e.name;
}

void read_xt_target(struct rule_run *run, const struct nlattr *data)
{
	const char *name = extension_of(data).name;

	if (streq(name, "REJECT"))
		run->drops = true;
	else if (lists_word(REPEATABLE_TARGETS, name))
		rule_act(run);
	else
		run->per_packet = name;
}
