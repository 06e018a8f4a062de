// SPDX-License-Identifier: GPL-2.0
#include "model/direct.h"

#include <linux/netfilter/nf_conntrack_common.h>
#include <netinet/in.h>

#include "base/text.h"
#include "model/address_syntax.h"
#include "model/protocol_syntax.h"

#define UNTRANSLATABLE "gwnat cannot translate that; keep the rule in an nftables table of your own"

struct reader {
	const char *input;
	char storage[VALUE_TEXT_MAX + 1], *store;
	FILE *text;
	struct direct_rule rule;
	const char *option, *value; /* being read */
	bool negated;
	struct parsed parsed, *out;
};

static bool refuse(struct reader *r, const char *cause)
{
	return parse_refuse(r->out, "%s%.60s%s%.100s: %.300s", r->negated ? "! " : "", r->option,
			    *r->value ? " " : "", r->value, cause);
}

/* "" at the end, or where a quote stays open. */
static const char *take(struct reader *r)
{
	const char *word;
	char *quoted;

	r->input += strspn(r->input, " \t\r\n\v\f");
	word = *r->input ? take_quoted_word(&r->input, &r->store) : NULL;
	if (!word)
		return "";
	quoted = streq(word, "!") ? xstrdup(word) : shell_word(word);
	fprintf(r->text, " %s", quoted);
	free(quoted);
	return word;
}

static bool parse(struct reader *r, const char *text,
		  bool (*parser)(const char *input, struct parsed *out))
{
	r->parsed = (struct parsed){ 0 };
	return parser(text, &r->parsed) || refuse(r, r->parsed.text);
}

static bool read_chain(struct reader *r, struct direct_chain *chain)
{
	static const struct {
		const char *table, *name;
	} hooks[] = {
		[DIRECT_INPUT] = { "filter", "INPUT" },
		[DIRECT_FORWARD] = { "filter", "FORWARD" },
		[DIRECT_OUTPUT] = { "filter", "OUTPUT" },
		[DIRECT_MANGLE_FORWARD] = { "mangle", "FORWARD" },
		[DIRECT_PREROUTING] = { "nat", "PREROUTING" },
		[DIRECT_NAT_OUTPUT] = { "nat", "OUTPUT" },
		[DIRECT_POSTROUTING] = { "nat", "POSTROUTING" },
	};
	const char *family = take(r), *table = take(r), *name = take(r);

	if (!*name || (!streq(family, "ipv4") && !streq(family, "ipv6")))
		return parse_refuse(r->out,
				    "it begins with ipv4 or ipv6, a table and a chain, as in: "
				    "ipv4 filter FORWARD");
	chain->family = streq(family, "ipv4") ? AF_INET : AF_INET6;
	for (size_t hook = DIRECT_INPUT; hook < ARRAY_SIZE(hooks); hook++) {
		size_t length = strlen(hooks[hook].name);

		if (streq(table, hooks[hook].table) && !strncmp(name, hooks[hook].name, length) &&
		    (!name[length] || streq(name + length, "_direct")))
			chain->hook = hook;
	}
	r->option = table;
	r->value = name;
	if (!chain->hook && !streq(table, "filter"))
		return refuse(r, UNTRANSLATABLE);
	if (strlen(name) > DIRECT_CHAIN_MAX)
		return refuse(r, "a chain's name has at most 28 characters");
	memcpy(chain->name, name, strlen(name));
	return parse(r, name, parse_name);
}

static struct direct_end *end_of(struct reader *r, bool source)
{
	return source ? &r->rule.source : &r->rule.destination;
}

static bool read_interface(struct reader *r, bool source)
{
	struct direct_end *end = end_of(r, source);
	enum direct_hook hook = r->rule.chain.hook;

	if (source ? hook == DIRECT_OUTPUT || hook >= DIRECT_NAT_OUTPUT :
		     hook == DIRECT_INPUT || hook == DIRECT_PREROUTING)
		return refuse(r, "that chain does not know this interface");
	if (!parse(r, r->value, parse_interface))
		return false;
	memcpy(end->interface, r->parsed.text, IFNAMSIZ);
	end->interface_negated = r->negated;
	return true;
}

static bool read_host(struct reader *r, const char *text, struct prefix *address,
		      bool (*parser)(const char *input, struct parsed *out))
{
	if (!parse(r, text, parser))
		return false;
	*address = r->parsed.value.prefix;
	return address->family == r->rule.chain.family || refuse(r, "that is of the other family");
}

static struct rich_address *claim_address(struct reader *r, bool source)
{
	struct rich_address *address = &end_of(r, source)->address;

	if (address->prefix.family || address->set[0]) {
		refuse(r, "that end has an address or a set already; write two rules");
		return NULL;
	}
	address->negated = r->negated;
	return address;
}

static bool read_network(struct reader *r, const char *text, struct prefix *prefix)
{
	if (streq(text, "0/0"))
		text = r->rule.chain.family == AF_INET ? "0.0.0.0/0" : "::/0";
	return read_host(r, text, prefix, parse_prefix);
}

static bool read_address(struct reader *r, bool source)
{
	struct rich_address *address = claim_address(r, source);
	struct direct_end *end = end_of(r, source);
	char *rest = strdupa(r->value);

	if (!address || !read_network(r, strsep(&rest, ","), &address->prefix))
		return false;
	if (rest && r->negated)
		return refuse(r, "a list cannot be negated; use a set");
	while (rest) {
		if (end->other_count == ARRAY_SIZE(end->others))
			return refuse(r, "a list has at most 16 addresses; use a set");
		if (!read_network(r, strsep(&rest, ","), &end->others[end->other_count++]))
			return false;
	}
	return true;
}

static bool read_set(struct reader *r, bool unused)
{
	const char *side = take(r);
	struct rich_address *address;

	if (!streq(side, "src") && !streq(side, "dst"))
		return refuse(r, "a set matches src or dst");
	address = claim_address(r, streq(side, "src"));
	if (!address || !parse(r, r->value, parse_name))
		return false;
	memcpy(address->set, r->parsed.text, NAME_LENGTH_MAX);
	return true;
}

static bool read_protocol(struct reader *r, bool unused)
{
	if (!strcasecmp(r->value, "all"))
		return true;
	if (!parse(r, r->value, parse_protocol))
		return false;
	r->rule.protocol = r->parsed.value.number;
	return true;
}

static bool read_port_range(struct reader *r, char *text, struct port_range *ports)
{
	const char *protocol = protocol_name(r->rule.protocol);
	int known = well_known_port(text);
	char range[VALUE_TEXT_MAX], *last = text;
	const char *first = strsep(&last, ":");

	if (!protocol)
		return refuse(r, "give -p tcp or -p udp first");
	if (known)
		snprintf(range, sizeof(range), "%d", known);
	else if (last)
		snprintf(range, sizeof(range), "%s-%s", *first ? first : "0",
			 *last ? last : "65535");
	else
		snprintf(range, sizeof(range), "%s", first);
	r->parsed = (struct parsed){ 0 };
	return read_ports(range, protocol, ports, &r->parsed) || refuse(r, r->parsed.text);
}

static bool read_port_list(struct reader *r, bool source)
{
	struct direct_end *end = end_of(r, source);
	char *rest = strdupa(r->value), *text;

	if (end->port_count)
		return refuse(r, "that end has ports already; write two rules");
	end->ports_negated = r->negated;
	while ((text = strsep(&rest, ","))) {
		if (end->port_count == DIRECT_PORTS_MAX)
			return refuse(r, "a list has at most 15 ports");
		if (!read_port_range(r, text, &end->ports[end->port_count++]))
			return false;
	}
	return true;
}

static bool read_states(struct reader *r, bool unused)
{
	static const char *const words[] = { "ESTABLISHED", "RELATED", "NEW", "INVALID" };
	char *rest = strdupa(r->value), *word;

	while ((word = strsep(&rest, ","))) {
		if (!parse_word(word, words, ARRAY_SIZE(words), &r->parsed))
			return refuse(r, "the states are NEW, ESTABLISHED, RELATED and INVALID");
		r->rule.states |= streq(r->parsed.text, "INVALID") ?
					  NF_CT_STATE_INVALID_BIT :
					  NF_CT_STATE_BIT(r->parsed.value.number);
	}
	return true;
}

static bool read_icmp(struct reader *r, bool unused)
{
	bool ping = streq(r->value, r->rule.chain.family == AF_INET ? "8" : "128");

	if (streq(r->value, "any"))
		return true;
	if (!parse(r, ping ? "echo-request" : r->value, parse_icmp_type))
		return false;
	r->rule.icmp = r->parsed.value.icmp;
	return icmp_message(r->rule.icmp, r->rule.chain.family) ||
	       refuse(r, "this family has no such message");
}

/* Its options say what it does. */
static bool read_match(struct reader *r, bool unused)
{
	static const char *const words[] = { "tcp",   "udp",	   "sctp", "icmp",    "icmp6",
					     "state", "conntrack", "set",  "comment", "multiport" };

	return parse_word(r->value, words, ARRAY_SIZE(words), &r->parsed) ||
	       refuse(r, UNTRANSLATABLE);
}

static bool read_target(struct reader *r, bool unused)
{
	static const char *const words[] = {
		[DIRECT_NOTHING] = "",		[DIRECT_ACCEPT] = "ACCEPT",
		[DIRECT_DROP] = "DROP",		[DIRECT_REJECT] = "REJECT",
		[DIRECT_RETURN] = "RETURN",	[DIRECT_MASQUERADE] = "MASQUERADE",
		[DIRECT_SNAT] = "SNAT",		[DIRECT_DNAT] = "DNAT",
		[DIRECT_REDIRECT] = "REDIRECT", [DIRECT_CLAMP_MSS] = "TCPMSS",
	};

	if (r->rule.action)
		return refuse(r, "a rule has one target");
	r->rule.action = DIRECT_JUMP;
	for (size_t action = DIRECT_ACCEPT; action < ARRAY_SIZE(words); action++)
		if (streq(r->value, words[action]))
			r->rule.action = action;
	snprintf(r->rule.target, sizeof(r->rule.target), "%s", r->value);
	return strlen(r->value) <= DIRECT_CHAIN_MAX || refuse(r, "no chain has so long a name");
}

static bool read_reject_type(struct reader *r, bool unused)
{
	r->rule.reject = reject_type_named(r->value, r->rule.chain.family);
	if (!r->rule.reject)
		return refuse(r, "say tcp-reset, or such as icmp-host-prohibited");
	return r->rule.reject->code >= 0 || r->rule.protocol == IPPROTO_TCP ||
	       refuse(r, "give -p tcp first");
}

/* ADDRESS[-ADDRESS][:PORT[-PORT]], with an IPv6 address in brackets if a port follows. */
static bool read_translation(struct reader *r, bool unused)
{
	char *addresses = strdupa(r->value), *ports = NULL, *first;

	if (*addresses == '[' && strstr(addresses, "]:")) {
		ports = strstr(++addresses, "]:");
		*ports = '\0';
		ports += 2;
	} else if (r->rule.chain.family == AF_INET) {
		ports = addresses;
		strsep(&ports, ":");
	}
	first = strsep(&addresses, "-");
	if (!read_host(r, first, &r->rule.first, parse_address) ||
	    !read_host(r, addresses ? addresses : first, &r->rule.last, parse_address))
		return false;
	if (memcmp(&r->rule.first, &r->rule.last, sizeof(r->rule.last)) > 0)
		return refuse(r, "a range starts with its lower address");
	return !ports || read_port_range(r, ports, &r->rule.to_ports);
}

static bool read_redirection(struct reader *r, bool unused)
{
	return read_port_range(r, strdupa(r->value), &r->rule.to_ports);
}

static bool read_mss(struct reader *r, bool unused)
{
	unsigned long mss;

	if (!read_number(r->value, UINT16_MAX, &mss) || !mss)
		return refuse(r, "a size is 1 to 65535");
	r->rule.mss = mss;
	return true;
}

/* A clamp only ever touches a SYN, so its usual match adds nothing. */
static bool read_tcp_flags(struct reader *r, bool unused)
{
	return (streq(r->value, "SYN,RST") && streq(take(r), "SYN") &&
		strstr(r->input, "TCPMSS")) ||
	       refuse(r, UNTRANSLATABLE);
}

static bool read_nothing(struct reader *r, bool unused)
{
	return true;
}

static const struct option {
	const char *names; /* each between spaces */
	bool (*read)(struct reader *r, bool source);
	bool source, may_negate, bare;
	enum direct_action needs;
} options[] = {
	{ " -i --in-interface ", read_interface, .source = true, .may_negate = true },
	{ " -o --out-interface ", read_interface, .may_negate = true },
	{ " -s --source --src ", read_address, .source = true, .may_negate = true },
	{ " -d --destination --dst ", read_address, .may_negate = true },
	{ " --sport --sports --source-port --source-ports ", read_port_list, .source = true,
	  .may_negate = true },
	{ " --dport --dports --destination-port --destination-ports ", read_port_list,
	  .may_negate = true },
	{ " --match-set ", read_set, .may_negate = true },
	{ " -p --protocol ", .read = read_protocol },
	{ " -m --match ", .read = read_match },
	{ " --state --ctstate ", .read = read_states },
	{ " --icmp-type --icmpv6-type ", .read = read_icmp },
	{ " --tcp-flags ", .read = read_tcp_flags },
	{ " --comment ", .read = read_nothing },
	{ " -j --jump ", .read = read_target },
	{ " --reject-with ", read_reject_type, .needs = DIRECT_REJECT },
	{ " --to-source --to ", read_translation, .needs = DIRECT_SNAT },
	{ " --to-destination --to ", read_translation, .needs = DIRECT_DNAT },
	{ " --to-ports --to-port ", read_redirection, .needs = DIRECT_REDIRECT },
	{ " --set-mss ", read_mss, .needs = DIRECT_CLAMP_MSS },
	{ " --clamp-mss-to-pmtu ", read_nothing, .bare = true, .needs = DIRECT_CLAMP_MSS },
};

static bool read_option(struct reader *r)
{
	r->option = take(r);
	r->negated = streq(r->option, "!");
	r->option = r->negated ? take(r) : r->option;
	r->value = "";
	if (!*r->option)
		return parse_refuse(r->out, "an option is missing, or a quote is not closed");
	for (const struct option *o = options; o < options + ARRAY_SIZE(options); o++) {
		if (!lists_word(o->names, r->option) || (o->needs && o->needs != r->rule.action))
			continue;
		r->value = o->bare ? "" : take(r);
		if (!o->bare && !*r->value)
			return refuse(r, "it needs a value");
		return r->negated && !o->may_negate ? refuse(r, UNTRANSLATABLE) :
						      o->read(r, o->source);
	}
	return refuse(r, UNTRANSLATABLE);
}

static bool suits_its_chain(const struct direct_rule *rule)
{
	enum direct_hook hook = rule->chain.hook;

	switch (rule->action) {
	case DIRECT_RETURN:
		return true;
	case DIRECT_ACCEPT:
		return hook != DIRECT_MANGLE_FORWARD;
	case DIRECT_CLAMP_MSS:
		return hook == DIRECT_FORWARD || hook == DIRECT_MANGLE_FORWARD;
	case DIRECT_MASQUERADE:
	case DIRECT_SNAT:
		return hook == DIRECT_POSTROUTING;
	case DIRECT_DNAT:
	case DIRECT_REDIRECT:
		return hook == DIRECT_PREROUTING || hook == DIRECT_NAT_OUTPUT;
	default:
		return hook <= DIRECT_OUTPUT;
	}
}

static bool read_rule(struct reader *r)
{
	const struct direct_rule *rule = &r->rule;
	const char *priority;
	unsigned long size;

	if (!read_chain(r, &r->rule.chain))
		return false;
	priority = take(r);
	if (!read_number(priority + (*priority == '-'), INT32_MAX, &size))
		return parse_refuse(r->out,
				    "a priority follows the chain, as in: FORWARD 0 -i eno2");
	r->rule.priority = *priority == '-' ? -(int)size : (int)size;
	while (r->input[strspn(r->input, " \t\r\n\v\f")])
		if (!read_option(r))
			return false;
	if (!rule->action)
		return parse_refuse(r->out, "it does nothing; add a target, as in -j ACCEPT");
	if (!suits_its_chain(rule))
		return parse_refuse(r->out, "-j %s in %s: " UNTRANSLATABLE, rule->target,
				    rule->chain.name);
	if ((rule->action == DIRECT_SNAT || rule->action == DIRECT_DNAT) && !rule->first.family)
		return parse_refuse(r->out, "-j %s needs an address to translate to", rule->target);
	return true;
}

static bool read_only_chain(struct reader *r)
{
	if (!read_chain(r, &r->rule.chain))
		return false;
	if (r->rule.chain.hook || *take(r))
		return parse_refuse(r->out, "name one new chain, as in: ipv4 filter bans");
	return true;
}

static bool parse_with(bool (*read)(struct reader *r), const char *input, struct parsed *out)
{
	struct reader r = { .input = input, .out = out };
	size_t length;
	char *text;
	bool valid;

	r.store = r.storage;
	r.text = must(open_memstream(&text, &length));
	valid = read(&r) && parse_description(input, out);
	fclose(r.text);
	if (valid && length > VALUE_TEXT_MAX)
		valid = parse_refuse(out, "it is too long; shorten its comment");
	if (valid) {
		out->value.detail = memcpy(xzalloc(sizeof(r.rule)), &r.rule, sizeof(r.rule));
		parsed_as(out, "%s", text + 1);
	}
	free(text);
	return valid;
}

bool parse_direct_chain(const char *input, struct parsed *out)
{
	return parse_with(read_only_chain, input, out);
}

bool parse_direct_rule(const char *input, struct parsed *out)
{
	return parse_with(read_rule, input, out);
}
