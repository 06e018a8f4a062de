// SPDX-License-Identifier: GPL-2.0
#include "model/ha_syntax.h"

#include "model/address_syntax.h"

static const char *take(char **rest)
{
	const char *word;

	do
		word = strsep(rest, " \t,");
	while (word && !*word);
	return word && *word != '#' ? word : NULL;
}

static bool read_name(const char *word, char name[NAME_LENGTH_MAX + 1], struct parsed *out)
{
	if (!parse_name(word, out))
		return false;
	memcpy(name, word, strlen(word) + 1);
	return true;
}

static bool read_host(const char *word, int family, struct prefix *address, struct parsed *out)
{
	struct parsed host = { 0 };

	if (!parse_address(word, &host) || host.value.prefix.family != family ||
	    !prefix_is_unicast(&host.value.prefix))
		return parse_refuse(out, "%.100s is no host's IPv%d address", word,
				    family == AF_INET ? 4 : 6);
	*address = host.value.prefix;
	return true;
}

bool parse_member(const char *input, struct parsed *out)
{
	char *rest = strdupa(input), text[ADDRESS_TEXT_MAX];
	const char *name = take(&rest), *address = name ? take(&rest) : NULL;
	struct member member = { 0 };

	if (!address || take(&rest))
		return parse_refuse(out, "write its name and its address on the sync link, as in: "
					 "head1 192.168.255.1");
	if (!read_name(name, member.name, out) ||
	    !read_host(address, AF_INET, &member.address, out))
		return false;
	out->value.detail = memcpy(xzalloc(sizeof(member)), &member, sizeof(member));
	return parsed_as(out, "%s %s", member.name, prefix_text(&member.address, text));
}

static bool read_floating(const char *word, int family, struct floating *floating, FILE *text,
			  struct parsed *out)
{
	char *rest = strdupa(word), *host = strsep(&rest, "/"), address[ADDRESS_TEXT_MAX];
	struct parsed subnet = { 0 };

	if (!read_host(host, family, &floating->address, out))
		return false;
	if (!rest || !parse_prefix(word, &subnet) || !subnet.value.prefix.length)
		return parse_refuse(out, "%.100s needs its subnet's length, as in %.100s/%d", word,
				    host, family == AF_INET ? 24 : 64);
	floating->subnet_length = subnet.value.prefix.length;
	fprintf(text, " %s/%u", prefix_text(&floating->address, address), floating->subnet_length);
	return true;
}

static bool is_whole_subnet(const struct floating *floating)
{
	struct prefix subnet = prefix_shortened(floating->address, floating->subnet_length);

	return floating->subnet_length < 127 &&
	       !memcmp(subnet.address, floating->address.address, sizeof(subnet.address));
}

static bool read_ipv6_pair(const char *inside, const char *public, struct floating_pair *pair,
			   FILE *text, struct parsed *out)
{
	if (public && (!read_floating(inside, AF_INET6, &pair->inside, text, out) ||
		       !read_floating(public, AF_INET6, &pair->public, text, out)))
		return false;
	if (!public || is_whole_subnet(&pair->inside) || is_whole_subnet(&pair->public))
		return parse_refuse(out,
				    "write IPv6's inside address and its public one before any "
				    "prefix, as in: fd00:141::fffe/64 2001:db8:1::10/64");
	if (prefix_is_link_local(&pair->public.address))
		return parse_refuse(out,
				    "%.100s is link-local; give an address of the uplink's subnet",
				    public);
	return true;
}

static bool read_share(char *rest, struct share *share, FILE *text, struct parsed *out)
{
	const char *name = take(&rest), *inside = name ? take(&rest) : NULL;
	const char *public = inside ? take(&rest) : NULL, *word;

	if (!public)
		return parse_refuse(out,
				    "write a member, the inside address and the public one, as in: "
				    "head1 10.141.255.254/16 198.51.100.10/24");
	fputs(name, text);
	if (!read_name(name, share->member, out) ||
	    !read_floating(inside, AF_INET, &share->ipv4.inside, text, out) ||
	    !read_floating(public, AF_INET, &share->ipv4.public, text, out))
		return false;
	if (!share_router_id(share))
		return parse_refuse(out,
				    "the inside address cannot end in .0: its last number is the "
				    "share's VRRP ID");
	word = take(&rest);
	if (word && strchr(word, ':')) {
		if (!read_ipv6_pair(word, take(&rest), &share->ipv6, text, out))
			return false;
		word = take(&rest);
	}
	for (; word; word = take(&rest)) {
		struct parsed nodes = { 0 };

		if (!parse_prefix(word, &nodes))
			return parse_refuse(out, "%.100s is no prefix of nodes", word);
		if (!share_pair(share, nodes.value.prefix.family))
			return parse_refuse(out,
					    "%.100s needs two floating IPv6 addresses; write them "
					    "after the IPv4 ones",
					    word);
		if (share->node_count == SHARE_PREFIXES_MAX)
			return parse_refuse(out, "a share has at most %d prefixes; join some",
					    SHARE_PREFIXES_MAX);
		share->nodes[share->node_count++] = nodes.value.prefix;
		fprintf(text, " %s", nodes.text);
	}
	return true;
}

bool parse_share(const char *input, struct parsed *out)
{
	struct share share = { 0 };
	size_t length;
	char *text;
	FILE *stream = must(open_memstream(&text, &length));
	bool valid = read_share(strdupa(input), &share, stream, out);

	fclose(stream);
	if (valid) {
		out->value.detail = memcpy(xzalloc(sizeof(share)), &share, sizeof(share));
		parsed_as(out, "%s", text);
	}
	free(text);
	return valid;
}

/* The name goes into other programs' files, where more characters mean something. */
bool parse_one_interface(const char *input, struct parsed *out)
{
	return parse_interface(input, out) &&
	       (parse_name(input, out) ||
		parse_refuse(out, "name one interface, in letters, digits, '-', '_' and '.'"));
}

bool parse_heartbeat(const char *input, struct parsed *out)
{
	unsigned long milliseconds;

	if (!read_number(input, 10000, &milliseconds) || !milliseconds || milliseconds % 10)
		return parse_refuse(out, "give milliseconds, from 10 to 10000 in steps of 10");
	out->value.number = (int)milliseconds;
	return parsed_as(out, "%lu", milliseconds);
}

bool parse_refresh(const char *input, struct parsed *out)
{
	unsigned long seconds;

	if (!read_number(input, 300, &seconds) || !seconds)
		return parse_refuse(out, "give seconds, from 1 to 300");
	out->value.number = (int)seconds;
	return parsed_as(out, "%lu", seconds);
}
