// SPDX-License-Identifier: GPL-2.0
#include "model/direct_reader.h"

#include "base/text.h"
#include "model/protocol_syntax.h"

bool reader_refuse(struct direct_reader *r, const char *cause)
{
	return parse_refuse(r->out, "%s%.60s%s%.100s: %.300s", r->negated ? "! " : "", r->option,
			    *r->value ? " " : "", r->value, cause);
}

const char *reader_take(struct direct_reader *r)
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

bool reader_parse(struct direct_reader *r, const char *text,
		  bool (*parser)(const char *input, struct parsed *out))
{
	r->parsed = (struct parsed){ 0 };
	return parser(text, &r->parsed) || reader_refuse(r, r->parsed.text);
}

bool reader_parse_host(struct direct_reader *r, const char *text, struct prefix *address,
		       bool (*parser)(const char *input, struct parsed *out))
{
	if (!reader_parse(r, text, parser))
		return false;
	*address = r->parsed.value.prefix;
	return address->family == r->rule.chain.family ||
	       reader_refuse(r, "that is of the other family");
}

bool reader_parse_ports(struct direct_reader *r, char *text, struct port_range *ports)
{
	const char *protocol = protocol_name(r->rule.protocol);
	int known = well_known_port(text);
	char range[VALUE_TEXT_MAX], *last = text;
	const char *first = strsep(&last, ":");

	if (!protocol)
		return reader_refuse(r, "give -p tcp or -p udp first");
	if (known)
		snprintf(range, sizeof(range), "%d", known);
	else if (last)
		snprintf(range, sizeof(range), "%s-%s", *first ? first : "0",
			 *last ? last : "65535");
	else
		snprintf(range, sizeof(range), "%s", first);
	r->parsed = (struct parsed){ 0 };
	return read_ports(range, protocol, ports, &r->parsed) || reader_refuse(r, r->parsed.text);
}

bool reader_parse_mark(struct direct_reader *r, uint32_t *value, uint32_t *mask)
{
	char *rest = strdupa(r->value);

	*mask = UINT32_MAX;
	return (read_bits(strsep(&rest, "/"), value) && (!rest || read_bits(rest, mask))) ||
	       reader_refuse(r, "a mark is a number, or one with a mask, as in 0x10/0xf0");
}

bool reader_is_at(const struct direct_reader *r, unsigned int hooks)
{
	return hooks & BIT(direct_places[r->rule.chain.hook].netfilter_hook);
}

bool reader_ignore(struct direct_reader *r, int unused)
{
	return true;
}
