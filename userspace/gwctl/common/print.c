// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/print.h"

#include "base/json.h"
#include "gwctl/common/moment.h"
#include "model/item.h"

void print_json(const json_t *json)
{
	json_dumpf(json, stdout, JSON_INDENT(2) | JSON_PRECISION);
	putchar('\n');
}

void print_joined(const json_t *strings, const char *separator)
{
	const json_t *string;
	size_t i;

	json_array_foreach(strings, i, string)
		printf("%s%s", i ? separator : "", json_string_value(string));
}

void print_items(const json_t *object, enum object_kind kind)
{
	int width = 0;

	for (int id = 0; id < ITEM_ID_COUNT; id++)
		if (item_applies(id, kind) && (int)strlen(item_kinds[id].name) > width)
			width = (int)strlen(item_kinds[id].name);
	for (int id = 0; id < ITEM_ID_COUNT; id++) {
		const json_t *value = json_object_get(object, item_json_key(id));
		char own_line[NAME_LENGTH_MAX];

		if (!item_applies(id, kind) ||
		    (!json_is_true(value) && !json_is_string(value) && !json_array_size(value)))
			continue;
		printf("  %-*s  ", width, item_kinds[id].name);
		snprintf(own_line, sizeof(own_line), "\n%*s", width + 4, "");
		if (json_is_array(value))
			print_joined(value, item_kinds[id].verbatim ? own_line : " ");
		else
			fputs(json_is_true(value) ? "yes" : json_string_value(value), stdout);
		putchar('\n');
	}
}

static void print_word(FILE *out, const char *before, const char *word)
{
	if (*word)
		fprintf(out, "%s%s", before, word);
}

void print_difference(FILE *out, const json_t *difference)
{
	fprintf(out, "%c %s", streq(json_text(difference, "change"), "add") ? '+' : '-',
		json_text(difference, "kind"));
	print_word(out, " ", json_text(difference, "name"));
	print_word(out, ": ", json_text(difference, "item"));
	print_word(out, " ", json_text(difference, "value"));
	print_word(out, ", in place of ", json_text(difference, "was"));
}

void add_endpoint_cell(struct table *table, const json_t *row, const char *key)
{
	char member[32], text[ENDPOINT_TEXT_MAX];
	const char *name;
	json_int_t port;

	snprintf(member, sizeof(member), "%s_port", key);
	port = json_count(row, member);
	snprintf(member, sizeof(member), "%s_name", key);
	name = json_text(row, member);
	table_add(table, "%s%s%s%s", address_port_text(json_text(row, key), port, text),
		  *name ? " (" : "", name, *name ? ")" : "");
}

void spell_expiries(json_t *rows)
{
	char text[MOMENT_TEXT_MAX];
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		uint64_t usec = json_count(row, "expires") * USEC_PER_SECOND;

		if (usec)
			json_object_set_new(row, "expires", json_string(moment_text(usec, text)));
	}
}

void add_expiry_cell(struct table *table, const json_t *row)
{
	table_add(table, "%s", *json_text(row, "expires") ? json_text(row, "expires") : "never");
}
