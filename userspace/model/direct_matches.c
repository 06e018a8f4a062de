// SPDX-License-Identifier: GPL-2.0
/* The options of a direct rule that say which packets it is for. */
#include "model/direct_matches.h"

#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/rtnetlink.h>
#include <netinet/tcp.h>

#include "base/text.h"
#include "model/address_syntax.h"
#include "model/protocol_syntax.h"

/* What -m limit means by itself. */
#define LIMIT_DEFAULT ((struct rate){ .count = 3, .seconds = 3600, .burst = 5 })
#define LIMIT_BURST_MAX 10000
#define TCP_FLAGS_ALL 0x3f

static struct direct_end *end_of(struct direct_reader *r, int source)
{
	return source ? &r->rule.source : &r->rule.destination;
}

static bool read_interface(struct direct_reader *r, int source)
{
	struct direct_end *end = end_of(r, source);

	if (!reader_is_at(r, OWN_CHAINS | (source ? HOOKS_WITH_ARRIVAL : HOOKS_WITH_DEPARTURE)))
		return reader_refuse(r, "that chain does not know this interface");
	if (!reader_parse(r, r->value, parse_interface))
		return false;
	memcpy(end->interface, r->parsed.text, IFNAMSIZ);
	end->interface_negated = r->negated;
	return true;
}

static struct rich_address *claim_address(struct direct_reader *r, int source)
{
	struct rich_address *address = &end_of(r, source)->address;

	if (address->prefix.family || address->set[0]) {
		reader_refuse(r, "that end has an address or a set already; write two rules");
		return NULL;
	}
	address->negated = r->negated;
	return address;
}

static bool read_network(struct direct_reader *r, const char *text, struct prefix *prefix)
{
	if (streq(text, "0/0"))
		text = r->rule.chain.family == AF_INET ? "0.0.0.0/0" : "::/0";
	return reader_parse_host(r, text, prefix, parse_prefix);
}

static bool read_address(struct direct_reader *r, int source)
{
	struct rich_address *address = claim_address(r, source);
	struct direct_end *end = end_of(r, source);
	char *rest = strdupa(r->value);

	if (!address || !read_network(r, strsep(&rest, ","), &address->prefix))
		return false;
	if (rest && r->negated)
		return reader_refuse(r, "a list cannot be negated; use a set");
	while (rest) {
		if (end->other_count == ARRAY_SIZE(end->others))
			return reader_refuse(r, "a list has at most 16 addresses; use a set");
		if (!read_network(r, strsep(&rest, ","), &end->others[end->other_count++]))
			return false;
	}
	return true;
}

static bool read_set(struct direct_reader *r, int unused)
{
	const char *side = reader_take(r);
	struct rich_address *address;

	if (!streq(side, "src") && !streq(side, "dst"))
		return reader_refuse(r, "a set matches src or dst");
	address = claim_address(r, streq(side, "src"));
	if (!address || !reader_parse(r, r->value, parse_name))
		return false;
	memcpy(address->set, r->parsed.text, NAME_LENGTH_MAX);
	return true;
}

static bool add_test(struct direct_reader *r, enum direct_fact fact, uint32_t mask, uint32_t value)
{
	if (r->rule.tests[fact].mask)
		return reader_refuse(r, "the rule tests that already; write two rules");
	r->rule.tests[fact] = (struct direct_test){ mask, value, r->negated };
	return mask || reader_refuse(r, "its mask is empty");
}

static bool read_protocol(struct direct_reader *r, int unused)
{
	if (!strcasecmp(r->value, "all"))
		return !r->negated || reader_refuse(r, "no packet can match that");
	if (!reader_parse(r, r->value, parse_protocol))
		return false;
	if (r->negated)
		return add_test(r, FACT_OTHER_PROTOCOL, UINT8_MAX, r->parsed.value.number);
	r->rule.protocol = r->parsed.value.number;
	return true;
}

static bool read_port_list(struct direct_reader *r, int source)
{
	struct direct_end *end = end_of(r, source);
	char *rest = strdupa(r->value), *text;

	if (end->port_count)
		return reader_refuse(r, "that end has ports already; write two rules");
	end->ports_negated = r->negated;
	while ((text = strsep(&rest, ","))) {
		if (end->port_count == DIRECT_PORTS_MAX)
			return reader_refuse(r, "a list has at most 15 ports");
		if (!reader_parse_ports(r, text, &end->ports[end->port_count++]))
			return false;
	}
	return true;
}

static bool read_states(struct direct_reader *r, int unused)
{
	static const char *const words[] = { "ESTABLISHED", "RELATED", "NEW", "INVALID",
					     "UNTRACKED",   "SNAT",    "DNAT" };
	static const uint32_t states[ARRAY_SIZE(words)] = {
		NF_CT_STATE_BIT(IP_CT_ESTABLISHED), NF_CT_STATE_BIT(IP_CT_RELATED),
		NF_CT_STATE_BIT(IP_CT_NEW), NF_CT_STATE_INVALID_BIT, NF_CT_STATE_UNTRACKED_BIT
	};
	char *rest = strdupa(r->value), *word;

	r->rule.states_negated = r->negated;
	while ((word = strsep(&rest, ","))) {
		if (!parse_word(word, words, ARRAY_SIZE(words), &r->parsed))
			return reader_refuse(r,
					     "the states are NEW, ESTABLISHED, RELATED, INVALID, "
					     "UNTRACKED, SNAT and DNAT");
		r->rule.states |= states[r->parsed.value.number];
		if (!states[r->parsed.value.number])
			r->rule.statuses |=
				streq(r->parsed.text, "SNAT") ? IPS_SRC_NAT : IPS_DST_NAT;
	}
	return true;
}

/* The name for TYPE or TYPE/CODE, as iptables-save writes them. Other text comes back as it is. */
static const char *icmp_name(const char *text, int family)
{
	const struct icmp_type *icmp;

	for (size_t i = 0; (icmp = icmp_type_at(i)); i++) {
		const struct icmp_message *message = icmp_message(icmp, family);
		char numbers[32];

		if (!message)
			continue;
		if (message->code < 0)
			snprintf(numbers, sizeof(numbers), "%d", message->type);
		else
			snprintf(numbers, sizeof(numbers), "%d/%d", message->type, message->code);
		if (streq(text, numbers))
			return icmp->name;
	}
	return text;
}

static bool read_icmp(struct direct_reader *r, int unused)
{
	if (streq(r->value, "any"))
		return true;
	if (!reader_parse(r, icmp_name(r->value, r->rule.chain.family), parse_icmp_type))
		return false;
	r->rule.icmp = r->parsed.value.icmp;
	return icmp_message(r->rule.icmp, r->rule.chain.family) ||
	       reader_refuse(r, "this family has no such message");
}

static bool read_flag_list(struct direct_reader *r, const char *text, uint32_t *flags)
{
	static const char *const words[] = {
		"FIN", "SYN", "RST", "PSH", "ACK", "URG", "ALL", "NONE"
	};
	char *rest = strdupa(text), *word;

	*flags = 0;
	while ((word = strsep(&rest, ","))) {
		if (!parse_word(word, words, ARRAY_SIZE(words), &r->parsed))
			return reader_refuse(r, "it takes two lists of flags, as in SYN,RST SYN");
		*flags |= streq(r->parsed.text, "ALL") ?
				  TCP_FLAGS_ALL :
				  BIT(r->parsed.value.number) & TCP_FLAGS_ALL;
	}
	return true;
}

static bool read_tcp_flags(struct direct_reader *r, int syn)
{
	uint32_t mask = TH_FIN | TH_SYN | TH_RST | TH_ACK, value = TH_SYN;

	if (!syn &&
	    !(read_flag_list(r, r->value, &mask) && read_flag_list(r, reader_take(r), &value)))
		return false;
	return add_test(r, FACT_TCP_FLAGS, mask, value);
}

static bool read_mac(struct direct_reader *r, int unused)
{
	if (!reader_is_at(r, OWN_CHAINS | HOOKS_WITH_ARRIVAL))
		return reader_refuse(r, "that chain does not know the sender's MAC address");
	if (!reader_parse(r, r->value, parse_source))
		return false;
	r->rule.mac = r->parsed.value.prefix;
	r->rule.mac_negated = r->negated;
	return r->rule.mac.family == AF_PACKET || reader_refuse(r, "that is no MAC address");
}

static bool read_mark(struct direct_reader *r, int unused)
{
	uint32_t value, mask;

	return reader_parse_mark(r, &value, &mask) &&
	       add_test(r, streq(r->match, "connmark") ? FACT_CT_MARK : FACT_MARK, mask, value);
}

static bool read_owner(struct direct_reader *r, int unused)
{
	unsigned long uid = 0;

	if (!reader_is_at(r, OWN_CHAINS | BIT(NF_INET_LOCAL_OUT) | BIT(NF_INET_POST_ROUTING)))
		return reader_refuse(r, "only this host's own packets have an owner; use OUTPUT");
	if (!streq(r->value, "root") && !read_number(r->value, UINT32_MAX, &uid))
		return reader_refuse(r, "give the user's number, which id -u prints");
	return add_test(r, FACT_UID, UINT32_MAX, uid);
}

static bool read_address_type(struct direct_reader *r, int fact)
{
	static const char *const words[] = {
		[RTN_UNSPEC] = "UNSPEC",   [RTN_UNICAST] = "UNICAST",
		[RTN_LOCAL] = "LOCAL",	   [RTN_BROADCAST] = "BROADCAST",
		[RTN_ANYCAST] = "ANYCAST", [RTN_MULTICAST] = "MULTICAST",
	};

	if (!parse_word(r->value, words, ARRAY_SIZE(words), &r->parsed))
		return reader_refuse(r, "say one of LOCAL, UNICAST, BROADCAST and MULTICAST");
	return add_test(r, fact, UINT32_MAX, r->parsed.value.number);
}

static bool read_limit(struct direct_reader *r, int unused)
{
	static const struct {
		const char *name;
		uint32_t seconds;
	} units[] = { { "second", 1 }, { "minute", 60 }, { "hour", 3600 }, { "day", 86400 } };
	char *unit = strdupa(r->value);
	unsigned long count;

	if (read_number(strsep(&unit, "/"), UINT32_MAX, &count) && count && (!unit || *unit)) {
		for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
			if (unit && strncasecmp(unit, units[i].name, strlen(unit)) != 0)
				continue;
			r->rule.limit.count = count;
			r->rule.limit.seconds = units[i].seconds;
			return r->rule.limit.burst || reader_refuse(r, "give -m limit first");
		}
	}
	return reader_refuse(r, "a limit is a count per second, minute, hour or day, as in 5/min");
}

static bool read_burst(struct direct_reader *r, int unused)
{
	unsigned long burst;

	if (!r->rule.limit.count)
		return reader_refuse(r, "give -m limit first");
	if (!read_number(r->value, LIMIT_BURST_MAX, &burst) || !burst)
		return reader_refuse(r, "a burst is 1 to 10000");
	r->rule.limit.burst = burst;
	return true;
}

/* -m policy needs it, and --pol may stand on either side. */
static bool read_ipsec_direction(struct direct_reader *r, int unused)
{
	bool out = streq(r->value, "out");

	if (!out && !streq(r->value, "in"))
		return reader_refuse(r, "say in or out");
	if (!reader_is_at(r, out ? HOOKS_WITH_DEPARTURE : HOOKS_WITH_ARRIVAL | OWN_CHAINS))
		return reader_refuse(r, "that chain does not know the packet's policy that way");
	r->ipsec = out ? FACT_IPSEC_OUT : FACT_IPSEC_IN;
	return add_test(r, r->ipsec, 1, !r->wants_no_ipsec);
}

static bool read_ipsec_policy(struct direct_reader *r, int unused)
{
	r->wants_no_ipsec = streq(r->value, "none");
	if (r->ipsec)
		r->rule.tests[r->ipsec].value = !r->wants_no_ipsec;
	return r->wants_no_ipsec || streq(r->value, "ipsec") ||
	       reader_refuse(r, "say ipsec or none");
}

static bool read_bridged(struct direct_reader *r, int unused)
{
	if (!reader_is_at(r, OWN_CHAINS | BIT(NF_INET_FORWARD) | BIT(NF_INET_POST_ROUTING)))
		return reader_refuse(r, "only FORWARD and POSTROUTING know that");
	return add_test(r, FACT_BRIDGED, 1, 1);
}

static bool refuse_bridge_port(struct direct_reader *r, int unused)
{
	return reader_refuse(r,
			     "nftables shows a bridge's ports only to its family bridge; put the "
			     "rule in such a table of your own");
}

/* But for a limit, its options say what it does. */
static bool read_match(struct direct_reader *r, int unused)
{
	r->match = r->value;
	r->wants_policy |= streq(r->match, "policy");
	if (streq(r->match, "limit"))
		r->rule.limit = LIMIT_DEFAULT;
	return lists_word(
		       " addrtype comment connmark conntrack icmp icmp6 limit mac mark multiport "
		       "owner physdev policy sctp set state tcp udp ",
		       r->match) ||
	       reader_refuse(r, UNTRANSLATABLE);
}

const struct direct_option direct_match_options[] = {
	{ " -i --in-interface ", read_interface, true, .may_negate = true },
	{ " -o --out-interface ", read_interface, .may_negate = true },
	{ " -s --source --src ", read_address, true, .may_negate = true },
	{ " -d --destination --dst ", read_address, .may_negate = true },
	{ " --sport --sports --source-port --source-ports ", read_port_list, true,
	  .may_negate = true },
	{ " --dport --dports --destination-port --destination-ports ", read_port_list,
	  .may_negate = true },
	{ " --match-set ", read_set, .may_negate = true },
	{ " -p --protocol ", read_protocol, .may_negate = true },
	{ " -m --match ", .read = read_match },
	{ " --state --ctstate ", read_states, .may_negate = true },
	{ " --icmp-type --icmpv6-type ", .read = read_icmp },
	{ " --tcp-flags ", read_tcp_flags, .may_negate = true },
	{ " --syn ", read_tcp_flags, true, .may_negate = true, .bare = true },
	{ " --mac-source ", read_mac, .may_negate = true },
	{ " --mark ", read_mark, .may_negate = true },
	{ " --uid-owner ", read_owner, .may_negate = true },
	{ " --src-type ", read_address_type, FACT_SOURCE_TYPE, .may_negate = true },
	{ " --dst-type ", read_address_type, FACT_DESTINATION_TYPE, .may_negate = true },
	{ " --limit ", .read = read_limit },
	{ " --limit-burst ", .read = read_burst },
	{ " --dir ", .read = read_ipsec_direction },
	{ " --pol ", .read = read_ipsec_policy },
	{ " --physdev-is-bridged ", read_bridged, .may_negate = true, .bare = true },
	{ " --physdev-in --physdev-out ", refuse_bridge_port, .may_negate = true },
	{ " --comment ", .read = reader_ignore },
	{ 0 },
};
