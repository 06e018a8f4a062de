// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/plan/lines.h"

#include "base/json.h"
#include "control/differences.h"

/* The rest are only counted. The second keeps a large set from hiding what comes after it. */
#define LINES_MAX 1000
#define LINES_OF_ONE_MAX 100

struct listing {
	const struct prospect *prospect;
	json_t *lines;
	size_t count;
	const void *subject; /* of the last line */
	size_t count_of_subject;
};

/* Counts a line, and returns whether there is room for it. */
static bool admits(struct listing *l, const void *subject)
{
	l->count++;
	l->count_of_subject = subject == l->subject ? l->count_of_subject + 1 : 1;
	l->subject = subject;
	return l->count_of_subject <= LINES_OF_ONE_MAX && json_array_size(l->lines) < LINES_MAX;
}

static void list_running(const struct difference *difference, void *context)
{
	struct listing *l = context;

	if (admits(l, difference->object))
		json_array_append_new(l->lines,
				      difference_to_json(difference, l->prospect->after->running));
}

static void list_saved(const struct difference *difference, void *context)
{
	struct listing *l = context;
	const struct prospect *p = l->prospect;

	if (!differ_at(p->before->running, p->after->running, difference) &&
	    admits(l, difference->object))
		json_array_append_new(l->lines, difference_to_json(difference, p->after->saved));
}

static void add_line(struct listing *l, const void *subject, const char *change, const char *kind,
		     const char *name, const char *item, const char *value)
{
	if (admits(l, subject))
		json_array_append_new(l->lines, json_pack("{s:s, s:s, s:s, s:s*, s:s*}", "change",
							  change, "kind", kind, "name", name,
							  "item", item, "value", value));
}

static json_t *index_of(const json_t *array)
{
	json_t *index = json_object(), *value;
	size_t i;

	json_array_foreach(array, i, value) {
		char *text = must(json_dumps(value, JSON_ENCODE_ANY | JSON_SORT_KEYS));

		json_object_set(index, text, value);
		free(text);
	}
	return index;
}

/* The values of one array that another lacks, as the members of an object. */
static json_t *missing_from(const json_t *others, const json_t *these)
{
	json_t *missing, *known, *value;
	const char *text;

	if (these == others)
		return NULL;
	missing = index_of(these);
	known = index_of(others);
	json_object_foreach(known, text, value)
		json_object_del(missing, text);
	json_decref(known);
	return missing;
}

static void list_records(struct listing *l, const char *change, const struct supplement *has,
			 const struct supplement *lacks)
{
	json_t *blocks = missing_from(lacks->blocks, has->blocks);
	json_t *grants = missing_from(lacks->grants, has->grants), *record;
	const char *text;

	json_object_foreach(blocks, text, record)
		add_line(l, has->blocks, change, "block", json_text(record, "what"),
			 json_flag(record, "partly") ? "partly" :
			 json_flag(record, "all")    ? "all" :
						       NULL,
			 NULL);
	json_object_foreach(grants, text, record)
		add_line(l, has->grants, change, "grant", json_text(record, "label"),
			 json_text(record, "set"), json_text(record, "hosts"));
	json_decref(blocks);
	json_decref(grants);
}

/* Of the files and host lists that both have. The others come and go with a line that names them. */
static void list_contents(struct listing *l, const char *change, const struct supplement *has,
			  const struct supplement *lacks)
{
	json_t *addresses, *address;
	const struct feed *feed;
	const struct item *item;
	const char *list, *text;

	dict_for_each(feed, &has->feeds) {
		const struct feed *other = dict_get(&lacks->feeds, feed->path);

		if (!other || other->entries == feed->entries)
			continue;
		dict_for_each(item, &feed->entries->items)
			if (!dict_get(&other->entries->items, item->key))
				add_line(l, feed, change, "file", feed->path, "entry", item->text);
	}
	json_object_foreach(has->hosts, list, addresses) {
		const json_t *other = json_object_get(lacks->hosts, list);
		json_t *missing = other ? missing_from(other, addresses) : NULL;

		json_object_foreach(missing, text, address)
			add_line(l, addresses, change, "hosts", list, "address",
				 json_string_value(address));
		json_decref(missing);
	}
}

void plan_lines(json_t *plan, const struct prospect *p)
{
	struct listing running = { .prospect = p, .lines = json_array() };
	struct listing saved = { .prospect = p, .lines = json_array() };

	for_each_difference(p->before->running, p->after->running, list_running, &running);
	list_records(&running, "remove", p->facts->supplement, p->supplement);
	list_records(&running, "add", p->supplement, p->facts->supplement);
	list_contents(&running, "remove", p->facts->supplement, p->supplement);
	list_contents(&running, "add", p->supplement, p->facts->supplement);
	for_each_difference(p->before->saved, p->after->saved, list_saved, &saved);
	json_object_update_new(plan, json_pack("{s:o, s:I, s:o, s:I}", "differences", running.lines,
					       "difference_count", (json_int_t)running.count,
					       "saved_differences", saved.lines,
					       "saved_difference_count", (json_int_t)saved.count));
}
