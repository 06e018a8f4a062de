// SPDX-License-Identifier: GPL-2.0
#include "config/lists.h"

#include "config/line.h"
#include "model/address_syntax.h"
#include "net/host_list.h"

#define SEPARATORS " \t\r\n,"

struct reader {
	struct object *set;
	enum item_id id;
	unsigned int line;
	struct error *error;
};

static void add(const struct reader *r, const char *value)
{
	struct item *item = item_parse(r->id, value, "set", r->line, r->error);

	if (item)
		object_add(r->set, item);
	item_release(item);
}

static struct prefix last_address(const struct prefix *prefix)
{
	struct prefix last = prefix_of_address(prefix->family, prefix->address);

	for (unsigned int bit = prefix->length; bit < last.length; bit++)
		last.address[bit / 8] |= 0x80 >> bit % 8;
	return last;
}

/* Each prefix is the widest that starts at @first and ends by @last. */
static void add_range(const struct reader *r, struct prefix first, const struct prefix *last)
{
	char text[ADDRESS_TEXT_MAX];

	for (;;) {
		struct prefix block = first;

		while (block.length) {
			struct prefix wider = prefix_shortened(block, block.length - 1);
			struct prefix end = last_address(&wider);

			if (memcmp(wider.address, first.address, sizeof(first.address)) != 0 ||
			    memcmp(&end, last, sizeof(end)) > 0)
				break;
			block = wider;
		}
		add(r, prefix_text(&block, text));
		first = last_address(&block);
		if (prefix_equal(&first, last))
			return;
		for (size_t byte = first.length / 8; byte-- && !++first.address[byte];)
			continue;
	}
}

static void add_address(const struct reader *r, char *value)
{
	struct parsed first = { 0 }, last = { 0 };
	char *dash = strchr(value, '-');
	bool is_range;

	if (!dash && !looks_like_host_list(value)) {
		add(r, value);
		return;
	}
	if (dash)
		*dash = '\0';
	is_range = dash && parse_address(value, &first) && parse_address(dash + 1, &last) &&
		   first.value.prefix.family == last.value.prefix.family &&
		   memcmp(&first.value.prefix, &last.value.prefix, sizeof(struct prefix)) <= 0;
	if (dash)
		*dash = '-';
	if (is_range)
		add_range(r, first.value.prefix, &last.value.prefix);
	else
		fail_at(r->error, r->line, ERROR_INVALID,
			"set: entry %.100s: not an address, a prefix, or a range such as "
			"192.0.2.1-192.0.2.9",
			value);
}

/* "a;b" is a mistaken list, if b is a value too. */
static bool starts_comment(const struct reader *r, const char *text, const char *semicolon)
{
	char *next = must(strndup(semicolon + 1, strcspn(semicolon + 1, SEPARATORS ";")));
	bool is_value = r->id == ITEM_NAME ? strchr(next, '.') != NULL :
					     parse_prefix(next, &(struct parsed){ 0 });

	free(next);
	return semicolon == text || strchr(SEPARATORS, semicolon[-1]) || !is_value;
}

/* Cuts the comment off, and closes the gaps of "a - b". */
static void tidy(const struct reader *r, char *text)
{
	char *semicolon, *to = text;

	text[strcspn(text, "#")] = '\0';
	semicolon = strchr(text, ';');
	if (semicolon && starts_comment(r, text, semicolon))
		*semicolon = '\0';
	for (const char *from = text; r->id == ITEM_ENTRY && (*to = *from); to++) {
		from += 1 + (*to == '-' ? strspn(from + 1, " \t") : 0);
		while (*to == '-' && to > text && strchr(" \t", to[-1]))
			*--to = '-';
	}
}

int list_parse(struct object *set, enum item_id id, const char *text, struct error *error)
{
	struct reader r = { set, id, 0, error };
	unsigned int errors = error->count;
	struct line line = { .raw = text };

	while (line_next(&line)) {
		char *copy = must(strndup(line.raw, line.raw_length)), *rest;

		r.line = line.number;
		tidy(&r, copy);
		for (char *value = strtok_r(copy, SEPARATORS, &rest); value;
		     value = strtok_r(NULL, SEPARATORS, &rest))
			if (id == ITEM_ENTRY)
				add_address(&r, value);
			else
				add(&r, value);
		free(copy);
	}
	return error->count == errors ? 0 : -1;
}
