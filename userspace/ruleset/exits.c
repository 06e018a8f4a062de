// SPDX-License-Identifier: GPL-2.0
#include "ruleset/exits.h"

#include "model/way_out.h"
#include "model/zone.h"
#include "ruleset/dispatch.h"
#include "ruleset/rule.h"
#include "ruleset/snat.h"

struct exit {
	size_t zone; /* its position in compiler.zones */
	bool by_cluster_out;
};

struct exits {
	struct exit *list;
	size_t count;
};

static int compare_name(const void *name, const void *zone)
{
	return strcmp(name, (*(const struct object *const *)zone)->name);
}

static int compare_exits(const void *a, const void *b)
{
	const struct exit *x = a, *y = b;

	return (x->zone > y->zone) - (x->zone < y->zone);
}

static struct exits exits_of(const struct compiler *c, const struct object *zone, bool cluster_out)
{
	struct exits exits = { 0 };
	const struct item *item;

	object_for_each(item, zone, ITEM_FORWARD_TO) {
		const struct object **to = bsearch(item->text, c->zones, c->zone_count,
						   sizeof(struct object *), compare_name);

		if (to)
			*array_push(exits.list, exits.count) =
				(struct exit){ to - c->zones, false };
	}
	for (size_t i = 0; cluster_out && i < c->uplinks.count; i++) {
		size_t to = c->uplinks.positions[i];

		if (cluster_out_applies(c->model, zone, c->zones[to]) &&
		    !object_find(zone, ITEM_FORWARD_TO, c->zones[to]->name))
			*array_push(exits.list, exits.count) = (struct exit){ to, true };
	}
	if (exits.count)
		qsort(exits.list, exits.count, sizeof(*exits.list), compare_exits);
	return exits;
}

static char *key_of(const struct exits *exits)
{
	size_t size;
	char *key;
	FILE *out = must(open_memstream(&key, &size));

	for (size_t i = 0; i < exits->count; i++)
		fprintf(out, "%zu/%d ", exits->list[i].zone, exits->list[i].by_cluster_out);
	return must(fclose(out) ? NULL : key);
}

static struct chain *new_chain(struct compiler *c, const struct object *first_user,
			       const struct exits *exits, const struct chain *cluster_out)
{
	struct chain *chain = chain_new(c->ruleset, "forward/zone/%s/exits", first_user->name);
	struct verdict *verdicts = xzalloc(c->zone_count * sizeof(*verdicts));

	for (size_t i = 0; i < c->zone_count; i++)
		verdicts[i].code = VERDICT_RETURN;
	for (const struct exit *to = exits->list; to < exits->list + exits->count; to++) {
		verdicts[to->zone].code = to->by_cluster_out ? VERDICT_GOTO : VERDICT_ACCEPT;
		if (to->by_cluster_out)
			verdicts[to->zone].chain =
				translated_only(c, c->zones[to->zone], cluster_out);
	}
	dispatch_to_zones(c, chain, SIDE_DESTINATION, verdicts, verdicts);
	free(verdicts);
	return chain;
}

/* Such a chain has a place for every zone, so zones with the same exits share one. */
void compile_exits(struct compiler *c, const struct object *zone, struct chain *chain,
		   const struct chain *cluster_out)
{
	struct exits exits = exits_of(c, zone, cluster_out);
	struct rule *jump;
	char *key;

	if (!exits.count)
		return;
	key = key_of(&exits);
	if (!dict_get(&c->exits, key))
		dict_add_copy(&c->exits, key, new_chain(c, zone, &exits, cluster_out));
	jump = rule_add(chain);
	jump->origin = (struct origin){ .object = zone, .note = NOTE_FORWARD_TO };
	then_jump(jump, dict_get(&c->exits, key));
	free(key);
	free(exits.list);
}
