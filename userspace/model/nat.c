// SPDX-License-Identifier: GPL-2.0
/* Parsers of port forwards and source translations. */
#include "model/nat.h"

#include "model/address_syntax.h"
#include "model/protocol_syntax.h"

#define FORWARD_FORM "write [ADDRESS:]PORT/PROTOCOL:[ADDRESS]:[PORT], as in 2222/tcp:10.141.0.1:22"

static bool read_host(char *text, struct prefix *address, struct parsed *out)
{
	size_t length = strlen(text);
	struct parsed host = { 0 };

	if (length >= 2 && text[0] == '[' && text[length - 1] == ']') {
		text[length - 1] = '\0';
		text++;
	}
	if (!*text)
		return true;
	if (!parse_address(text, &host))
		return parse_refuse(out, "%.100s is %.200s", text, host.text);
	*address = host.value.prefix;
	return true;
}

/* Splits ADDRESS:PORTS, where either may be missing. Returns the ports' text, or NULL. */
static const char *read_endpoint(char *text, struct prefix *address, struct parsed *out)
{
	char *colon = strrchr(text, ':');

	if (!text[strspn(text, "0123456789-")])
		return text;
	if (!colon || strchr(colon, ']'))
		return read_host(text, address, out) ? "" : NULL;
	*colon = '\0';
	if (strchr(text, ':') && text[0] != '[') {
		parse_refuse(out, "an IPv6 address goes in brackets, as in 2222/tcp:[fd00::1]:22");
		return NULL;
	}
	return read_host(text, address, out) ? colon + 1 : NULL;
}

static void print_host(char text[ADDRESS_TEXT_MAX + 2], const struct prefix *address)
{
	char bare[ADDRESS_TEXT_MAX];

	text[0] = '\0';
	if (address->family)
		snprintf(text, ADDRESS_TEXT_MAX + 2, address->family == AF_INET6 ? "[%s]" : "%s",
			 prefix_text(address, bare));
}

bool parse_port_forward(const char *input, struct parsed *out)
{
	char copy[VALUE_TEXT_MAX], *rest = copy, *near, *protocol;
	char address[ADDRESS_TEXT_MAX + 2], to_address[ADDRESS_TEXT_MAX + 2];
	char ports[PORTS_TEXT_MAX], to_ports[PORTS_TEXT_MAX] = "";
	struct port_forward forward = { 0 };
	const char *text, *to_text;

	snprintf(copy, sizeof(copy), "%s", input);
	near = strsep(&rest, "/");
	protocol = strsep(&rest, ":");
	if (!rest)
		return parse_refuse(out, FORWARD_FORM);
	text = read_endpoint(near, &forward.address, out);
	if (!text || !read_ports(text, protocol, &forward.ports, out))
		return false;
	to_text = read_endpoint(rest, &forward.to_address, out);
	if (!to_text || (*to_text && !read_ports(to_text, protocol, &forward.to_ports, out)) ||
	    !port_forward_check(&forward, out))
		return false;

	out->value.detail = memcpy(xzalloc(sizeof(forward)), &forward, sizeof(forward));
	print_host(address, &forward.address);
	print_host(to_address, &forward.to_address);
	return parsed_as(out, "%s%s%s/%s:%s%s%s", address, *address ? ":" : "",
			 ports_text(&forward.ports, ports), protocol_name(forward.ports.protocol),
			 to_address, *to_text ? ":" : "",
			 *to_text ? ports_text(&forward.to_ports, to_ports) : "");
}

bool port_forward_shifts(const struct port_forward *forward)
{
	const struct port_range *from = &forward->ports, *to = &forward->to_ports;

	return from->first != from->last && to->last && to->first != from->first &&
	       to->last - to->first == from->last - from->first;
}

bool port_forward_check(const struct port_forward *forward, struct parsed *out)
{
	if (!forward->to_address.family && !forward->to_ports.last)
		return parse_refuse(out, "say where it goes: an address, a port or both");
	if (forward->address.family && forward->to_address.family &&
	    forward->address.family != forward->to_address.family)
		return parse_refuse(out, "both addresses must be IPv4, or both IPv6");
	if (port_forward_shifts(forward) &&
	    forward->ports.last - forward->ports.first >= SHIFTED_PORTS_MAX)
		return parse_refuse(
			out, "at most %d ports can move to another range; keep their numbers",
			SHIFTED_PORTS_MAX);
	return true;
}

int port_forward_family(const struct port_forward *forward)
{
	if (forward->address.family == AF_INET6 || forward->to_address.family == AF_INET6)
		return AF_INET6;
	return AF_INET;
}

bool parse_snat(const char *input, struct parsed *out)
{
	char copy[VALUE_TEXT_MAX], *last = copy, *first, *source = NULL;
	char first_text[ADDRESS_TEXT_MAX], last_text[ADDRESS_TEXT_MAX];
	struct parsed prefix = { 0 };
	struct snat snat = { 0 };
	int order;

	snprintf(copy, sizeof(copy), "%s", input);
	if (strchr(copy, '='))
		source = strsep(&last, "=");
	if (source && !parse_prefix(source, &prefix))
		return parse_refuse(out, "%.100s: %.200s", source, prefix.text);
	snat.source = prefix.value.prefix;

	first = strsep(&last, "-");
	if (!read_host(first, &snat.first, out) || (last && !read_host(last, &snat.last, out)))
		return false;
	if (!last)
		snat.last = snat.first;
	if (!snat.first.family || !snat.last.family)
		return parse_refuse(
			out, "write [PREFIX=]ADDRESS[-ADDRESS], as in 10.141.0.0/16=192.0.2.7");
	if (snat.last.family != snat.first.family ||
	    (source && snat.source.family != snat.first.family))
		return parse_refuse(out, "all its addresses must be IPv4, or all IPv6");
	order = memcmp(snat.first.address, snat.last.address, sizeof(snat.first.address));
	if (!prefix_is_unicast(&snat.first) || !prefix_is_unicast(&snat.last))
		return parse_refuse(out,
				    "nobody could answer that address; give one of the uplink's");
	if (order > 0)
		return parse_refuse(out, "a pool starts with its lower address");

	out->value.detail = memcpy(xzalloc(sizeof(snat)), &snat, sizeof(snat));
	return parsed_as(out, "%.100s%s%s%s%s", prefix.text, source ? "=" : "",
			 prefix_text(&snat.first, first_text), order ? "-" : "",
			 order ? prefix_text(&snat.last, last_text) : "");
}
