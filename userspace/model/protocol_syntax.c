// SPDX-License-Identifier: GPL-2.0
#include "model/protocol_syntax.h"

#include "base/text.h"
#include "net/icmp.h"

bool parse_protocol(const char *input, struct parsed *out)
{
	int named = protocol_number(input);
	unsigned long number = named;

	if (named < 0 && !read_number(input, UINT8_MAX, &number))
		return parse_refuse(out,
				    "a protocol is a name such as vrrp, or a number up to 255");
	out->value.number = (int)number;
	return parsed_as(out, "%s", protocol_text(number, (char[PROTOCOL_TEXT_MAX]){ 0 }));
}

bool read_ports(const char *range, const char *name, struct port_range *ports, struct parsed *out)
{
	int protocol = protocol_number(name);
	char copy[VALUE_TEXT_MAX], *last_text = copy, *first_text;
	unsigned long first, last;

	if (protocol_number(range) >= 0)
		return parse_refuse(out, "the port comes first, as in 22/tcp");
	if (strchr(range, ':'))
		return parse_refuse(out, "a range has a hyphen, as in 6817-6819/tcp");
	if (protocol < 0 || !protocol_has_ports(protocol))
		return parse_refuse(out, "a port's protocol is tcp, udp, sctp or dccp");

	snprintf(copy, sizeof(copy), "%s", range);
	first_text = strsep(&last_text, "-");
	if (!read_number(first_text, UINT16_MAX, &first) ||
	    !read_number(last_text ? last_text : first_text, UINT16_MAX, &last) || !last)
		return parse_refuse(out, "a port is a number from 1 to 65535");
	if (first > last)
		return parse_refuse(out, "a range starts with its lower port, as in %lu-%lu/%s",
				    last, first, protocol_name(protocol));
	*ports = (struct port_range){ protocol, first, last };
	return true;
}

bool parse_ports(const char *input, struct parsed *out)
{
	char copy[VALUE_TEXT_MAX], *protocol = copy, *range, text[PORTS_TEXT_MAX];
	struct port_range *ports = &out->value.ports;

	snprintf(copy, sizeof(copy), "%s", input);
	range = strsep(&protocol, "/");
	if (!protocol)
		return parse_refuse(out, "name the protocol too, as in 22/tcp or 6817-6819/udp");
	return read_ports(range, protocol, ports, out) &&
	       parsed_as(out, "%s/%s", ports_text(ports, text), protocol_name(ports->protocol));
}

bool parse_icmp_type(const char *input, struct parsed *out)
{
	const struct icmp_type *type;

	for (size_t i = 0; (type = icmp_type_at(i)); i++) {
		if (!strcasecmp(input, type->name)) {
			out->value.icmp = type;
			return parsed_as(out, "%s", type->name);
		}
	}
	for (size_t i = 0; (type = icmp_type_at(i)); i++)
		if (one_slip_apart(input, type->name))
			return parse_refuse(out, "no such ICMP type (did you mean \"%s\"?)",
					    type->name);
	return parse_refuse(out, "not an ICMP type such as echo-request");
}
