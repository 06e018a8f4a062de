// SPDX-License-Identifier: GPL-2.0
/* The meaning of a rich rule's words, and its canonical text, which is firewalld's. */
#include "model/rich.h"

#include <ctype.h>
#include <netinet/in.h>
#include <syslog.h>

#include "model/address_syntax.h"
#include "model/protocol_syntax.h"

#define BURST_MAX 10000000

struct reader {
	struct rich_words words;
	struct rich_rule rule;
	enum rich_part part; /* being read */
	struct parsed value; /* of the attribute last read */
	FILE *text; /* all but the priority and the family, which may be inferred */
	struct parsed *out;
};

static const char *word(const struct reader *r, enum rich_attribute attribute)
{
	return r->words.values[r->part][attribute];
}

static void print(struct reader *r, enum rich_attribute attribute, const char *text)
{
	fprintf(r->text, " %s=\"%s\"", rich_attribute_name(attribute), text);
}

static bool refuse(struct reader *r, enum rich_attribute attribute, const char *cause)
{
	r->out->culprit = rich_attribute_name(attribute);
	return parse_refuse(r->out, "%s=%.100s: %.300s", rich_attribute_name(attribute),
			    word(r, attribute), cause);
}

static bool parse(struct reader *r, enum rich_attribute attribute,
		  bool (*parser)(const char *input, struct parsed *out))
{
	r->value = (struct parsed){ 0 };
	return parser(word(r, attribute), &r->value) || refuse(r, attribute, r->value.text);
}

static bool take(struct reader *r, enum rich_attribute attribute,
		 bool (*parser)(const char *input, struct parsed *out))
{
	if (!parse(r, attribute, parser))
		return false;
	print(r, attribute, r->value.text);
	return true;
}

/* An absent attribute leaves 0. */
static bool take_number(struct reader *r, enum rich_attribute attribute, unsigned long min,
			unsigned long max, unsigned long *number)
{
	*number = 0;
	if (!word(r, attribute))
		return true;
	if (!read_number(word(r, attribute), max, number) || *number < min) {
		r->out->culprit = rich_attribute_name(attribute);
		return parse_refuse(r->out, "%s is a number from %lu to %lu",
				    rich_attribute_name(attribute), min, max);
	}
	fprintf(r->text, " %s=\"%lu\"", rich_attribute_name(attribute), *number);
	return true;
}

static bool require_family(struct reader *r, enum rich_attribute attribute, int family)
{
	if (r->rule.family && r->rule.family != family)
		return refuse(r, attribute,
			      family == AF_INET ? "the rest of the rule is IPv6" :
						  "the rest of the rule is IPv4");
	r->rule.family = family;
	return true;
}

static bool read_rule(struct reader *r)
{
	const char *priority = word(r, ATTRIBUTE_PRIORITY);

	if (priority && !streq(priority, "0")) {
		if (!parse(r, ATTRIBUTE_PRIORITY, parse_priority))
			return false;
		r->rule.priority = r->value.value.number;
	}
	if (word(r, ATTRIBUTE_FAMILY)) {
		if (!parse(r, ATTRIBUTE_FAMILY, parse_family))
			return false;
		r->rule.family = r->value.value.number;
	}
	return true;
}

static bool read_address(struct reader *r)
{
	struct rich_address *end = r->part == RICH_SOURCE ? &r->rule.source : &r->rule.destination;

	if (!!word(r, ATTRIBUTE_ADDRESS) + !!word(r, ATTRIBUTE_MAC) + !!word(r, ATTRIBUTE_IPSET) !=
	    1) {
		r->out->culprit = rich_part_name(r->part);
		return parse_refuse(r->out,
				    "%s needs one of address=%s or ipset=", rich_part_name(r->part),
				    r->part == RICH_SOURCE ? ", mac=" : "");
	}
	if (word(r, ATTRIBUTE_INVERT)) {
		if (!parse(r, ATTRIBUTE_INVERT, parse_switch))
			return false;
		end->negated = r->value.value.number;
		fputs(end->negated ? " NOT" : "", r->text);
	}
	if (word(r, ATTRIBUTE_IPSET)) {
		if (!take(r, ATTRIBUTE_IPSET, parse_name))
			return false;
		memcpy(end->set, r->value.text, NAME_LENGTH_MAX);
		return true;
	}
	if (word(r, ATTRIBUTE_MAC) ? !take(r, ATTRIBUTE_MAC, parse_mac) :
				     !take(r, ATTRIBUTE_ADDRESS, parse_prefix))
		return false;
	end->prefix = r->value.value.prefix;
	return end->prefix.family == AF_PACKET ||
	       require_family(r, ATTRIBUTE_ADDRESS, end->prefix.family);
}

static bool read_service(struct reader *r)
{
	if (!take(r, ATTRIBUTE_NAME, parse_name))
		return false;
	memcpy(r->rule.service, r->value.text, NAME_LENGTH_MAX);
	return true;
}

static bool take_ports(struct reader *r, enum rich_attribute attribute, struct port_range *ports)
{
	char text[PORTS_TEXT_MAX];

	if (!read_ports(word(r, attribute), word(r, ATTRIBUTE_PROTOCOL), ports, r->out))
		return false;
	print(r, attribute, ports_text(ports, text));
	if (attribute == ATTRIBUTE_PORT)
		print(r, ATTRIBUTE_PROTOCOL, protocol_name(ports->protocol));
	return true;
}

static bool read_port(struct reader *r)
{
	return take_ports(r, ATTRIBUTE_PORT, &r->rule.ports);
}

static bool read_protocol(struct reader *r)
{
	if (!take(r, ATTRIBUTE_VALUE, parse_protocol))
		return false;
	r->rule.protocol = r->value.value.number;
	return true;
}

static bool read_icmp(struct reader *r)
{
	if (!take(r, ATTRIBUTE_NAME, parse_icmp_type))
		return false;
	r->rule.icmp = r->value.value.icmp;
	if (r->rule.family && !icmp_message(r->rule.icmp, r->rule.family))
		return refuse(r, ATTRIBUTE_NAME, "the rule's family has no such message");
	return true;
}

static bool read_forward_port(struct reader *r)
{
	struct port_forward *forward = &r->rule.forward;

	if (!take_ports(r, ATTRIBUTE_PORT, &forward->ports) ||
	    (word(r, ATTRIBUTE_TO_PORT) && !take_ports(r, ATTRIBUTE_TO_PORT, &forward->to_ports)))
		return false;
	if (word(r, ATTRIBUTE_TO_ADDR)) {
		if (!take(r, ATTRIBUTE_TO_ADDR, parse_address))
			return false;
		forward->to_address = r->value.value.prefix;
		if (!require_family(r, ATTRIBUTE_TO_ADDR, forward->to_address.family))
			return false;
	}
	if (!r->rule.family)
		return parse_refuse(r->out, "forward-port needs family=ipv4 or family=ipv6");
	if (!word(r, ATTRIBUTE_TO_PORT) && !word(r, ATTRIBUTE_TO_ADDR))
		r->out->culprit = rich_attribute_name(ATTRIBUTE_TO_PORT);
	return port_forward_check(forward, r->out);
}

static bool read_mss_clamp(struct reader *r)
{
	unsigned long mss = 0;

	if (!word(r, ATTRIBUTE_VALUE) || !strcasecmp(word(r, ATTRIBUTE_VALUE), "pmtu"))
		print(r, ATTRIBUTE_VALUE, "pmtu");
	else if (!take_number(r, ATTRIBUTE_VALUE, MSS_MIN, UINT16_MAX, &mss))
		return false;
	r->rule.mss = mss;
	return true;
}

static bool read_limit(struct reader *r, struct rate *limit)
{
	static const struct {
		const char *name;
		uint32_t seconds;
	} units[] = { { "second", 1 }, { "minute", 60 }, { "hour", 3600 }, { "day", 86400 } };
	const char *value = word(r, ATTRIBUTE_LIMIT), *unit;
	unsigned long count, burst;
	char digits[16];

	if (!value)
		return true;
	unit = strchrnul(value, '/');
	snprintf(digits, sizeof(digits), "%.*s", (int)(unit - value), value);
	if (*unit++ && *unit && read_number(digits, UINT32_MAX, &count) && count) {
		for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
			if (strncasecmp(unit, units[i].name, strlen(unit)) != 0)
				continue;
			fprintf(r->text, " limit value=\"%lu/%c\"", count, units[i].name[0]);
			if (!take_number(r, ATTRIBUTE_BURST, 1, BURST_MAX, &burst))
				return false;
			*limit = (struct rate){ count, units[i].seconds, burst };
			return true;
		}
	}
	return refuse(r, ATTRIBUTE_LIMIT, "a limit is a count per s, m, h or d, as in 3/m");
}

static bool parse_log_prefix(const char *input, struct parsed *out)
{
	if (strlen(input) > LOG_PREFIX_MAX)
		return parse_refuse(out, "a prefix has at most %d characters", LOG_PREFIX_MAX);
	for (const char *c = input; *c; c++)
		if (!isprint((unsigned char)*c) || *c == '"')
			return parse_refuse(out,
					    "a prefix is printable ASCII, without double quotes");
	return parsed_as(out, "%s", input);
}

static bool parse_log_level(const char *input, struct parsed *out)
{
	static const char *const levels[] = { "emerg",	 "alert",  "crit", "error",
					      "warning", "notice", "info", "debug" };

	return parse_word(input, levels, ARRAY_SIZE(levels), out) ||
	       parse_refuse(out,
			    "a level is emerg, alert, crit, error, warning, notice, info or debug");
}

static bool read_log(struct reader *r)
{
	struct rich_log *log = r->part == RICH_AUDIT ? &r->rule.audit : &r->rule.log;
	unsigned long group, queue_size;

	log->kind = r->part;
	log->level = LOG_WARNING;
	if (!take_number(r, ATTRIBUTE_GROUP, 0, UINT16_MAX, &group))
		return false;
	if (word(r, ATTRIBUTE_PREFIX)) {
		if (!take(r, ATTRIBUTE_PREFIX, parse_log_prefix))
			return false;
		memcpy(log->prefix, r->value.text, LOG_PREFIX_MAX);
	}
	if (word(r, ATTRIBUTE_LEVEL)) {
		if (!take(r, ATTRIBUTE_LEVEL, parse_log_level))
			return false;
		log->level = r->value.value.number;
	}
	if (!take_number(r, ATTRIBUTE_QUEUE_SIZE, 0, UINT16_MAX, &queue_size))
		return false;
	log->group = group;
	log->queue_size = queue_size;
	return read_limit(r, &log->limit);
}

static bool read_reject_type(struct reader *r)
{
	r->rule.reject = reject_type_named(word(r, ATTRIBUTE_TYPE), r->rule.family);
	if (!r->rule.reject)
		return refuse(r, ATTRIBUTE_TYPE,
			      "say tcp-reset, or give family= and one of its types, such as "
			      "icmp-host-prohibited or icmp6-adm-prohibited");
	print(r, ATTRIBUTE_TYPE, r->rule.reject->name);
	return true;
}

static bool read_mark(struct reader *r)
{
	char copy[VALUE_TEXT_MAX], *mask = copy, *mark;

	snprintf(copy, sizeof(copy), "%s", word(r, ATTRIBUTE_SET));
	mark = strsep(&mask, "/");
	if (!read_bits(mark, &r->rule.mark) || (mask && !read_bits(mask, &r->rule.mark_kept)))
		return refuse(r, ATTRIBUTE_SET, "a mark is VALUE or VALUE/MASK, of 32 bits each");
	fprintf(r->text, " set=0x%x", r->rule.mark);
	if (r->rule.mark_kept)
		fprintf(r->text, "/0x%x", r->rule.mark_kept);
	return true;
}

static bool read_action(struct reader *r)
{
	r->rule.action = r->part;
	return (!word(r, ATTRIBUTE_TYPE) || read_reject_type(r)) &&
	       (!word(r, ATTRIBUTE_SET) || read_mark(r)) && read_limit(r, &r->rule.limit);
}

static bool (*const readers[RICH_PART_COUNT])(struct reader *r) = {
	[RICH_RULE] = read_rule,	   [RICH_SOURCE] = read_address,
	[RICH_DESTINATION] = read_address, [RICH_SERVICE] = read_service,
	[RICH_PORT] = read_port,	   [RICH_SOURCE_PORT] = read_port,
	[RICH_PROTOCOL] = read_protocol,   [RICH_ICMP_BLOCK] = read_icmp,
	[RICH_ICMP_TYPE] = read_icmp,	   [RICH_FORWARD_PORT] = read_forward_port,
	[RICH_MSS_CLAMP] = read_mss_clamp, [RICH_LOG] = read_log,
	[RICH_NFLOG] = read_log,	   [RICH_AUDIT] = read_log,
	[RICH_ACCEPT] = read_action,	   [RICH_REJECT] = read_action,
	[RICH_DROP] = read_action,	   [RICH_MARK] = read_action,
};

static bool read_parts(struct reader *r)
{
	for (r->part = 0; r->part < RICH_PART_COUNT; r->part++) {
		if (!r->words.present[r->part])
			continue;
		if (r->part != RICH_RULE)
			fprintf(r->text, " %s", rich_part_name(r->part));
		if (r->part >= RICH_SERVICE && r->part <= RICH_MSS_CLAMP)
			r->rule.element = r->part;
		if (readers[r->part] && !readers[r->part](r))
			return false;
	}
	return true;
}

static bool check_sense(const struct reader *r)
{
	const struct rich_rule *rule = &r->rule;
	bool acts_itself = rule->element == RICH_ICMP_BLOCK || rule->element >= RICH_MASQUERADE;

	if (acts_itself && rule->action)
		return parse_refuse(r->out, "%s is an action itself; leave %s out",
				    rich_part_name(rule->element), rich_part_name(rule->action));
	if (!acts_itself && !rule->action && !rule->log.kind && !rule->audit.kind)
		return parse_refuse(r->out,
				    "it does nothing; add accept, reject, drop, mark or log");
	if (!rule->element && !rule->priority && !r->words.present[RICH_SOURCE] &&
	    !r->words.present[RICH_DESTINATION])
		return parse_refuse(r->out, "a rule for every packet needs a priority=");
	if (rule->element == RICH_MASQUERADE && rule->source.prefix.family == AF_PACKET)
		return parse_refuse(r->out, "masquerade comes too late to see a MAC; use address=");
	return true;
}

bool parse_rich_rule(const char *input, struct parsed *out)
{
	struct reader r = { .out = out };
	char priority[32] = "", *tail;
	size_t length;
	bool valid;

	r.text = must(open_memstream(&tail, &length));
	valid = rich_split(input, &r.words, out) && read_parts(&r) && check_sense(&r);
	fclose(r.text);
	if (valid) {
		if (r.rule.priority)
			snprintf(priority, sizeof(priority), " priority=\"%d\"", r.rule.priority);
		out->value.detail = memcpy(xzalloc(sizeof(r.rule)), &r.rule, sizeof(r.rule));
		parsed_as(out, "rule%s%s%s", priority,
			  !r.rule.family	   ? "" :
			  r.rule.family == AF_INET ? " family=\"ipv4\"" :
						     " family=\"ipv6\"",
			  tail);
	}
	free(tail);
	return valid;
}
