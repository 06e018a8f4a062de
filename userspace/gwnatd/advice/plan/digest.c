// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/plan/digest.h"

#include <sys/param.h>

#define ENTRIES_MAX 100
#define PORTS_KEPT_MAX 100
/* In a sentence. */
#define PORTS_NAMED_MAX 20
#define PLACES_NAMED_MAX 3

/* One of its two lists has a single place. */
struct digest_entry {
	struct effect first;
	struct address_list from, to;
};

static bool is_alike(const struct effect *a, const struct effect *b)
{
	return a->way == b->way && a->gains == b->gains && streq(a->zone, b->zone) &&
	       json_equal(a->ports, b->ports) &&
	       (a->exceptions == b->exceptions || json_equal(a->exceptions, b->exceptions));
}

static bool covers(const struct address_list *list, const struct prefix *place)
{
	for (size_t i = 0; i < list->count; i++)
		if (prefix_contains(&list->prefixes[i], place))
			return true;
	return false;
}

static bool is_only(const struct address_list *list, const struct prefix *place)
{
	return list->count == 1 && prefix_equal(list->prefixes, place);
}

static bool join(struct digest_entry *entry, const struct effect *effect)
{
	if (!is_alike(&entry->first, effect))
		return false;
	if (is_only(&entry->to, &effect->to))
		address_list_add(&entry->from, &effect->from);
	else if (is_only(&entry->from, &effect->from))
		address_list_add(&entry->to, &effect->to);
	else
		return false;
	return true;
}

bool digest_add(struct digest *digest, const struct effect *effect)
{
	struct digest_entry *entry;

	for (size_t i = 0; i < digest->count; i++) {
		entry = &digest->entries[i];
		if (is_alike(&entry->first, effect) && covers(&entry->from, &effect->from) &&
		    covers(&entry->to, &effect->to))
			return false;
	}
	for (size_t i = 0; i < digest->count; i++)
		if (join(&digest->entries[i], effect))
			return true;
	digest->is_full |= digest->count == ENTRIES_MAX;
	if (digest->is_full)
		return true;
	entry = array_push(digest->entries, digest->count);
	*entry = (struct digest_entry){ .first = *effect };
	json_incref(effect->ports);
	json_incref(effect->exceptions);
	address_list_add(&entry->from, &effect->from);
	address_list_add(&entry->to, &effect->to);
	return true;
}

static json_t *places_to_json(const struct address_list *list)
{
	json_t *array = json_array();
	char text[ADDRESS_TEXT_MAX];

	for (size_t i = 0; i < list->count; i++)
		json_array_append_new(array, json_string(prefix_text(&list->prefixes[i], text)));
	return array;
}

static void print_some(FILE *out, const char *before, const json_t *texts, size_t max)
{
	size_t count = json_array_size(texts);

	for (size_t i = 0; i < MIN(count, max); i++)
		fprintf(out, "%s%s", i ? ", " : before,
			json_string_value(json_array_get(texts, i)));
	if (count > max)
		fprintf(out, " and %zu more", count - max);
}

static void print_way_in(FILE *out, const struct effect *e, const json_t *from, const json_t *to)
{
	fputs(e->gains ? "opens to " : "closes to ", out);
	if (e->from.length)
		print_some(out, "", from, PLACES_NAMED_MAX);
	else
		fputs("the outside", out);
	print_some(out, " at ", to, PLACES_NAMED_MAX);
	fputs(": ", out);
}

static void print_way(FILE *out, const struct effect *e, const json_t *from, const json_t *to)
{
	print_some(out, "", from, PLACES_NAMED_MAX);
	if (*e->zone)
		fprintf(out, " in zone %s", e->zone);
	if (json_array_size(from) > 1)
		fputs(e->gains ? " gain a way" : " lose their way", out);
	else
		fputs(e->gains ? " gains a way" : " loses its way", out);
	if (e->way == PASSAGE_OUT)
		fputs(" out", out);
	if (e->to.length)
		print_some(out, e->way == PASSAGE_HOST ? " to this host at " : " to ", to,
			   PLACES_NAMED_MAX);
	fputs(" for ", out);
}

static json_t *sentence_of(const struct effect *e, const json_t *from, const json_t *to)
{
	json_t *sentence;
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	(e->way == PASSAGE_IN ? print_way_in : print_way)(out, e, from, to);
	if (e->exceptions) {
		fputs("all traffic", out);
		print_some(out, " but ", e->exceptions, PORTS_NAMED_MAX);
	} else {
		print_some(out, "", e->ports, PORTS_NAMED_MAX);
	}
	sentence = json_string(must(fclose(out) ? NULL : text));
	free(text);
	return sentence;
}

static json_t *entry_to_json(const struct digest_entry *entry)
{
	static const char *const ways[] = { [PASSAGE_OUT] = "out",
					    [PASSAGE_IN] = "in",
					    [PASSAGE_HOST] = "host",
					    [PASSAGE_ACROSS] = "across" };
	json_t *from = places_to_json(&entry->from), *to = places_to_json(&entry->to);
	const struct effect *e = &entry->first;
	json_t *ports = json_array();

	for (size_t i = 0; i < MIN(json_array_size(e->ports), PORTS_KEPT_MAX); i++)
		json_array_append(ports, json_array_get(e->ports, i));
	return json_pack("{s:s, s:s, s:s*, s:o, s:o, s:o, s:o}", "change",
			 e->gains ? "gain" : "lose", "way", ways[e->way], "zone",
			 *e->zone ? e->zone : NULL, "from", from, "to", to, "ports", ports,
			 "message", sentence_of(e, from, to));
}

json_t *digest_conclude(struct digest *digest)
{
	json_t *list = json_array();

	for (enum passage_way way = PASSAGE_OUT; way <= PASSAGE_ACROSS; way++)
		for (size_t i = 0; i < digest->count; i++)
			if (digest->entries[i].first.way == way)
				json_array_append_new(list, entry_to_json(&digest->entries[i]));
	for (size_t i = 0; i < digest->count; i++) {
		json_decref(digest->entries[i].first.ports);
		json_decref(digest->entries[i].first.exceptions);
		address_list_clear(&digest->entries[i].from);
		address_list_clear(&digest->entries[i].to);
	}
	free(digest->entries);
	*digest = (struct digest){ 0 };
	return list;
}
