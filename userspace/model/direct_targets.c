// SPDX-License-Identifier: GPL-2.0
/* The options of a direct rule that say what it does. */
#include "model/direct_targets.h"

#include <syslog.h>
#include <linux/netfilter/nf_log.h>
#include <linux/netfilter/nf_nat.h>

#include "model/address_syntax.h"
#include "model/helper.h"

#define NATS (BIT(DIRECT_MASQUERADE) | BIT(DIRECT_SNAT) | BIT(DIRECT_DNAT) | BIT(DIRECT_REDIRECT))

static bool read_target(struct direct_reader *r, int unused)
{
	static const char *const words[DIRECT_JUMP] = {
		[DIRECT_ACCEPT] = "ACCEPT",
		[DIRECT_DROP] = "DROP",
		[DIRECT_REJECT] = "REJECT",
		[DIRECT_RETURN] = "RETURN",
		[DIRECT_MASQUERADE] = "MASQUERADE",
		[DIRECT_SNAT] = "SNAT",
		[DIRECT_DNAT] = "DNAT",
		[DIRECT_REDIRECT] = "REDIRECT",
		[DIRECT_CLAMP_MSS] = "TCPMSS",
		[DIRECT_LOG] = "LOG",
		[DIRECT_MARK] = "MARK",
		[DIRECT_CT] = "CT",
		[DIRECT_NOTRACK] = "NOTRACK",
	};

	if (r->rule.action)
		return reader_refuse(r, "a rule has one target");
	r->rule.action = DIRECT_JUMP;
	for (size_t action = DIRECT_ACCEPT; action < ARRAY_SIZE(words); action++)
		if (streq(r->value, words[action]))
			r->rule.action = action;
	r->rule.log.kind = RICH_LOG;
	r->rule.log.level = LOG_WARNING;
	r->rule.mark_kept = UINT32_MAX;
	snprintf(r->rule.target, sizeof(r->rule.target), "%s", r->value);
	return strlen(r->value) <= DIRECT_CHAIN_MAX ||
	       reader_refuse(r, "no chain has so long a name");
}

static bool read_reject_type(struct direct_reader *r, int unused)
{
	r->rule.reject = reject_type_named(r->value, r->rule.chain.family);
	if (!r->rule.reject)
		return reader_refuse(r, "say tcp-reset, or such as icmp-host-prohibited");
	return r->rule.reject->code >= 0 || r->rule.protocol == IPPROTO_TCP ||
	       reader_refuse(r, "give -p tcp first");
}

/* [ADDRESS[-ADDRESS]][:PORT[-PORT]], with an IPv6 address in brackets if a port follows. */
static bool read_translation(struct direct_reader *r, int unused)
{
	char *addresses = strdupa(r->value), *ports = NULL, *first;

	if (*addresses == ':' && addresses[1] != ':')
		return reader_parse_ports(r, addresses + 1, &r->rule.to_ports);
	if (*addresses == '[' && strstr(addresses, "]:")) {
		ports = strstr(++addresses, "]:");
		*ports = '\0';
		ports += 2;
	} else if (r->rule.chain.family == AF_INET) {
		ports = addresses;
		strsep(&ports, ":");
	}
	first = strsep(&addresses, "-");
	if (!reader_parse_host(r, first, &r->rule.first, parse_address) ||
	    !reader_parse_host(r, addresses ? addresses : first, &r->rule.last, parse_address))
		return false;
	if (memcmp(&r->rule.first, &r->rule.last, sizeof(r->rule.last)) > 0)
		return reader_refuse(r, "a range starts with its lower address");
	return !ports || reader_parse_ports(r, ports, &r->rule.to_ports);
}

static bool read_redirection(struct direct_reader *r, int unused)
{
	return reader_parse_ports(r, strdupa(r->value), &r->rule.to_ports);
}

static bool read_mss(struct direct_reader *r, int unused)
{
	unsigned long mss;

	if (!read_number(r->value, UINT16_MAX, &mss) || !mss)
		return reader_refuse(r, "a size is 1 to 65535");
	r->rule.mss = mss;
	return true;
}

static bool read_nat_flag(struct direct_reader *r, int flag)
{
	r->rule.nat_flags |= flag;
	return true;
}

static bool read_log_prefix(struct direct_reader *r, int unused)
{
	snprintf(r->rule.log.prefix, sizeof(r->rule.log.prefix), "%s", r->value);
	return strlen(r->value) <= LOG_PREFIX_MAX ||
	       reader_refuse(r, "a prefix has at most 127 characters");
}

static bool read_log_level(struct direct_reader *r, int unused)
{
	static const char *const levels[] = { "emerg",	 "alert",  "crit", "error",
					      "warning", "notice", "info", "debug" };
	unsigned long level;

	if (!read_number(r->value, LOG_DEBUG, &level))
		for (level = 0; level <= LOG_DEBUG; level++)
			if (!strncasecmp(r->value, levels[level], strlen(r->value)))
				break;
	r->rule.log.level = level;
	return level <= LOG_DEBUG ||
	       reader_refuse(r, "a level is 0 to 7, or such as warning or info");
}

static bool read_log_flag(struct direct_reader *r, int flag)
{
	r->rule.log.flags |= flag;
	return true;
}

static bool read_new_mark(struct direct_reader *r, int flips)
{
	uint32_t mask;

	if (!reader_parse_mark(r, &r->rule.mark, &mask))
		return false;
	r->rule.mark_kept = ~(flips ? mask : mask | r->rule.mark);
	return true;
}

static bool read_notrack(struct direct_reader *r, int unused)
{
	r->rule.action = DIRECT_NOTRACK;
	return !*r->rule.helper || reader_refuse(r, "a helper needs conntrack");
}

static bool read_helper(struct direct_reader *r, int unused)
{
	for (size_t i = 0; i < HELPER_COUNT; i++) {
		if (streq(r->value, helpers[i].name) && helpers[i].protocol == r->rule.protocol) {
			snprintf(r->rule.helper, sizeof(r->rule.helper), "%s", helpers[i].name);
			return true;
		}
	}
	return reader_parse(r, r->value, parse_helper) &&
	       reader_refuse(r, "give that helper's protocol first, with -p tcp or -p udp");
}

const struct direct_option direct_target_options[] = {
	{ " -j --jump ", .read = read_target },
	{ " --reject-with ", read_reject_type, .targets = BIT(DIRECT_REJECT) },
	{ " --to-source --to ", read_translation, .targets = BIT(DIRECT_SNAT) },
	{ " --to-destination --to-dest --to ", read_translation, .targets = BIT(DIRECT_DNAT) },
	{ " --to-ports --to-port --to ", read_redirection,
	  .targets = BIT(DIRECT_REDIRECT) | BIT(DIRECT_MASQUERADE) },
	{ " --random ", read_nat_flag, NF_NAT_RANGE_PROTO_RANDOM, .bare = true, .targets = NATS },
	{ " --random-fully ", read_nat_flag, NF_NAT_RANGE_PROTO_RANDOM_FULLY, .bare = true,
	  .targets = BIT(DIRECT_MASQUERADE) | BIT(DIRECT_SNAT) },
	{ " --persistent ", read_nat_flag, NF_NAT_RANGE_PERSISTENT, .bare = true,
	  .targets = BIT(DIRECT_SNAT) | BIT(DIRECT_DNAT) },
	{ " --set-mss ", read_mss, .targets = BIT(DIRECT_CLAMP_MSS) },
	{ " --clamp-mss-to-pmtu ", reader_ignore, .bare = true, .targets = BIT(DIRECT_CLAMP_MSS) },
	{ " --log-prefix ", read_log_prefix, .targets = BIT(DIRECT_LOG) },
	{ " --log-level ", read_log_level, .targets = BIT(DIRECT_LOG) },
	{ " --log-uid ", read_log_flag, NF_LOG_UID, .bare = true, .targets = BIT(DIRECT_LOG) },
	{ " --log-ip-options ", read_log_flag, NF_LOG_IPOPT, .bare = true,
	  .targets = BIT(DIRECT_LOG) },
	{ " --log-tcp-options ", read_log_flag, NF_LOG_TCPOPT, .bare = true,
	  .targets = BIT(DIRECT_LOG) },
	{ " --log-tcp-sequence ", read_log_flag, NF_LOG_TCPSEQ, .bare = true,
	  .targets = BIT(DIRECT_LOG) },
	{ " --log-macdecode ", read_log_flag, NF_LOG_MACDECODE, .bare = true,
	  .targets = BIT(DIRECT_LOG) },
	{ " --set-mark ", read_new_mark, .targets = BIT(DIRECT_MARK) },
	{ " --set-xmark ", read_new_mark, true, .targets = BIT(DIRECT_MARK) },
	{ " --notrack ", read_notrack, .bare = true, .targets = BIT(DIRECT_CT) },
	{ " --helper ", read_helper, .targets = BIT(DIRECT_CT) },
	{ 0 },
};

static bool suits_its_chain(const struct direct_reader *r)
{
	const char *table = direct_places[r->rule.chain.hook].table;

	switch (r->rule.action) {
	case DIRECT_ACCEPT:
	case DIRECT_RETURN:
	case DIRECT_LOG:
		return true;
	case DIRECT_DROP:
		return !streq(table, "nat");
	case DIRECT_CLAMP_MSS:
		return !streq(table, "nat") &&
		       (r->rule.mss || reader_is_at(r, HOOKS_WITH_DEPARTURE));
	case DIRECT_MASQUERADE:
	case DIRECT_SNAT:
		return r->rule.chain.hook == DIRECT_POSTROUTING;
	case DIRECT_DNAT:
	case DIRECT_REDIRECT:
		return streq(table, "nat") && r->rule.chain.hook != DIRECT_POSTROUTING;
	case DIRECT_MARK:
		/* A packet of this host's own would have to be routed again. */
		return !reader_is_at(r, BIT(NF_INET_LOCAL_OUT));
	case DIRECT_CT:
	case DIRECT_NOTRACK:
		return streq(table, "raw");
	default:
		return streq(table, "filter");
	}
}

bool direct_check_target(const struct direct_reader *r)
{
	const struct direct_rule *rule = &r->rule;

	if (!rule->action)
		return parse_refuse(r->out, "it does nothing; add a target, as in -j ACCEPT");
	if (!suits_its_chain(r))
		return parse_refuse(r->out, "-j %s in %s: " UNTRANSLATABLE, rule->target,
				    rule->chain.name);
	if ((rule->action == DIRECT_SNAT || rule->action == DIRECT_DNAT) && !rule->first.family &&
	    !rule->to_ports.last)
		return parse_refuse(r->out, "-j %s needs an address to translate to", rule->target);
	if (rule->action == DIRECT_CT && !*rule->helper)
		return parse_refuse(r->out, "-j CT needs --notrack or --helper");
	return true;
}
