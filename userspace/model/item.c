// SPDX-License-Identifier: GPL-2.0
#include "model/item.h"

#include "base/text.h"
#include "model/address_syntax.h"
#include "model/direct.h"
#include "net/host_list.h"

#define BLANKS " \t\r\n"

int item_id_named(enum object_kind kind, const char *name)
{
	for (int id = 0; id < ITEM_ID_COUNT; id++)
		if (item_applies(id, kind) && streq(item_kinds[id].name, name))
			return id;
	return -1;
}

int item_id_resembling(enum object_kind kind, const char *name)
{
	for (int id = 0; id < ITEM_ID_COUNT; id++)
		if (item_applies(id, kind) && one_slip_apart(item_kinds[id].name, name))
			return id;
	return -1;
}

void item_key(char key[ITEM_KEY_MAX], enum item_id id, const char *text)
{
	char *end = stpcpy(key, item_kinds[id].name);

	if (item_kinds[id].arity == ARITY_MULTI) {
		*end++ = '=';
		*(char *)mempcpy(end, text, strnlen(text, VALUE_TEXT_MAX)) = '\0';
	}
}

static bool is_worth_keeping(enum item_id id, const char *input, const struct parsed *parsed)
{
	return item_kinds[id].keeps_spelling && !streq(input, parsed->text) &&
	       parse_description(input, &(struct parsed){ 0 });
}

static struct item *item_new(enum item_id id, const char *input, const struct parsed *parsed,
			     unsigned int line)
{
	size_t name_length = strlen(item_kinds[id].name), text_size = strlen(parsed->text) + 1;
	size_t spelling_size = is_worth_keeping(id, input, parsed) ? strlen(input) + 1 : 0;
	struct item *item = xzalloc(sizeof(*item) + name_length + 1 + text_size + spelling_size);

	item->value = parsed->value;
	item->references = 1;
	item->line = line;
	item->id = id;
	/* The text follows the name: inside the key, or past its end. */
	memcpy(item->key, item_kinds[id].name, name_length);
	if (item_kinds[id].arity == ARITY_MULTI)
		item->key[name_length] = '=';
	item->text = memcpy(item->key + name_length + 1, parsed->text, text_size);
	item->spelling = item->text;
	if (spelling_size)
		item->spelling =
			memcpy(item->key + name_length + 1 + text_size, input, spelling_size);
	return item;
}

struct item *item_parse(enum item_id id, const char *input, const char *owner, unsigned int line,
			struct error *error)
{
	const struct item_kind *kind = &item_kinds[id];
	struct parsed parsed = { 0 };

	if (kind->arity == ARITY_FLAG)
		return item_new(id, input, &parsed, line);
	if (!*input)
		fail_at(error, line, ERROR_INVALID, "%s: %s needs a value: %s", owner, kind->name,
			kind->argument);
	else if (strlen(input) >= VALUE_TEXT_MAX)
		fail_at(error, line, ERROR_INVALID, "%s: %s: a value has at most %d characters",
			owner, kind->name, VALUE_TEXT_MAX - 1);
	else if (!kind->parse(input, &parsed))
		fail_at(error, line, ERROR_INVALID, "%s: %s %.100s: %s", owner, kind->name, input,
			parsed.text);
	else
		return item_new(id, input, &parsed, line);
	return NULL;
}

struct item *item_hold(struct item *item)
{
	item->references++;
	return item;
}

void item_release(struct item *item)
{
	if (!item || --item->references)
		return;
	if (item_kind(item)->has_detail)
		free(item->value.detail);
	free(item);
}

static size_t set_references(const struct rich_address *source,
			     const struct rich_address *destination, struct reference *references)
{
	size_t count = 0;

	if (source->set[0])
		references[count++] = (struct reference){ OBJECT_SET, source->set };
	if (destination->set[0])
		references[count++] = (struct reference){ OBJECT_SET, destination->set };
	return count;
}

size_t item_references(const struct item *item, struct reference references[REFERENCES_MAX])
{
	size_t count = 0;

	if (item->id == ITEM_RULE) {
		const struct rich_rule *rule = item->value.detail;

		count = set_references(&rule->source, &rule->destination, references);
		if (rule->element == RICH_SERVICE)
			references[count++] = (struct reference){ OBJECT_SERVICE, rule->service };
	} else if (item->id == ITEM_DIRECT_RULE) {
		const struct direct_rule *rule = item->value.detail;

		count = set_references(&rule->source.address, &rule->destination.address,
				       references);
	} else if (item_has_addresses(item) && !item->value.prefix.family) {
		references[count++] = (struct reference){ OBJECT_SET, source_set_name(item->text) };
	} else if (item_kind(item)->refers_to) {
		references[count++] = (struct reference){ item_kind(item)->refers_to, item->text };
	}
	return count;
}

char *item_next_value(enum item_id id, char **list)
{
	bool verbatim = item_kinds[id].verbatim;
	char *value = *list + strspn(*list, verbatim ? BLANKS : BLANKS ",");
	char *end = value + (verbatim ? strlen(value) : host_list_span(value, BLANKS ","));

	if (!*value)
		return NULL;
	*list = *end ? end + 1 : end;
	while (strchr(BLANKS, end[-1]))
		end--;
	*end = '\0';
	return value;
}
