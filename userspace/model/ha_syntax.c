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

static bool read_host(const char *word, struct prefix *address, struct parsed *out)
{
	struct parsed host = { 0 };

	if (!parse_address(word, &host) || host.value.prefix.family != AF_INET ||
	    !prefix_is_unicast(&host.value.prefix))
		return parse_refuse(out, "%.100s is no host's IPv4 address", word);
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
	if (!read_name(name, member.name, out) || !read_host(address, &member.address, out))
		return false;
	out->value.detail = memcpy(xzalloc(sizeof(member)), &member, sizeof(member));
	return parsed_as(out, "%s %s", member.name, prefix_text(&member.address, text));
}

static bool read_floating(const char *word, struct floating *floating, FILE *text,
			  struct parsed *out)
{
	char *rest = strdupa(word), *host = strsep(&rest, "/"), address[ADDRESS_TEXT_MAX];
	struct parsed subnet = { 0 };

	if (!read_host(host, &floating->address, out))
		return false;
	if (!rest || !parse_prefix(word, &subnet) || !subnet.value.prefix.length)
		return parse_refuse(out, "%.100s needs its subnet's length, as in %.100s/24", word,
				    host);
	floating->subnet_length = subnet.value.prefix.length;
	fprintf(text, " %s/%u", prefix_text(&floating->address, address), floating->subnet_length);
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
	    !read_floating(inside, &share->inside, text, out) ||
	    !read_floating(public, &share->public, text, out))
		return false;
	if (!share_router_id(share))
		return parse_refuse(out,
				    "the inside address cannot end in .0: its last number is the "
				    "share's VRRP ID");
	while ((word = take(&rest))) {
		struct parsed nodes = { 0 };

		if (!parse_prefix(word, &nodes) || nodes.value.prefix.family != AF_INET)
			return parse_refuse(out, "%.100s is no IPv4 prefix of nodes", word);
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
