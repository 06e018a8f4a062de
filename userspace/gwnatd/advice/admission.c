// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/admission.h"

#include "base/json.h"
#include "base/text.h"
#include "state/blocks.h"

static void add_clause(json_t *result, const char *key, const char *value, json_t *clause)
{
	if (!json_object_get(result, key)) {
		json_object_set_new(result, key, json_string(value));
		json_object_set_new(result, "because",
				    json_sprintf("%s; %s", json_text(result, "because"),
						 json_string_value(clause)));
	}
	json_decref(clause);
}

static void keep_pattern(const struct item *pattern, void *found)
{
	*(const char **)found = pattern->text;
}

static void describe_set(json_t *result, const struct facts *facts, const struct probe *probe,
			 const struct object *set, const struct simulation *sim)
{
	const struct learned_entry *entry =
		learned_in_set(&facts->dns->entries.learned, set, &sim->sent_to.address, false);
	const char *pattern = entry ? entry->pattern : NULL;
	const json_t *grant;
	size_t i;

	if (probe->name)
		set_match_name(set, probe->name, keep_pattern, &pattern);
	if (pattern)
		add_clause(result, "name", pattern,
			   json_sprintf("the destination is in %s by its name %s", set->title,
					pattern));
	json_array_foreach(facts->supplement->grants, i, grant)
		if (streq(json_text(grant, "set"), set->name) &&
		    addresses_cover(json_object_get(grant, "nodes"), &probe->source.address))
			add_clause(result, "grant", json_text(grant, "label"),
				   json_sprintf("the source is in %s by grant %s", set->title,
						json_text(grant, "label")));
}

void describe_admission(json_t *result, const struct facts *facts, const struct probe *probe,
			const struct model *model, const struct simulation *sim)
{
	const struct origin *origin = &sim->filter.origin;
	struct reference references[REFERENCES_MAX];
	const struct item *item;

	if (sim->obstacle || !origin->object)
		return;
	dict_for_each(item, &origin->object->items) {
		if (item != origin->item && !item_has_addresses(item))
			continue;
		for (size_t n = item_references(item, references); n--;)
			if (references[n].kind == OBJECT_SET)
				describe_set(result, facts, probe,
					     model_find(model, OBJECT_SET, references[n].name),
					     sim);
	}
}

/* Only a list of hosts can let one of them go. */
static void suggest_unblock(json_t *result, const json_t *block, const struct prefix *address)
{
	const json_t *addresses = json_object_get(block, "addresses"), *entry;
	const char *what = json_text(block, "what");
	char text[ADDRESS_TEXT_MAX], *word;
	bool is_listed = false;
	size_t i;

	prefix_text(address, text);
	json_array_foreach(addresses, i, entry)
		is_listed |= json_is_string(entry) && streq(json_string_value(entry), text);
	word = shell_word(is_listed && strpbrk(what, "[, ") ? text : what);
	json_object_set_new(result, "fix", json_sprintf("gwctl unblock %s", word));
	if (!is_listed)
		json_object_set_new(result, "fix_caveat",
				    json_sprintf("That lifts the block from all of %s.", what));
	free(word);
}

void describe_block(json_t *result, const struct facts *facts, const struct probe *probe,
		    const struct model *model, const struct simulation *sim)
{
	const json_t *blocks = facts->supplement->blocks, *block;
	bool all = sim->way != WAY_FORWARD && !sim->port_forward.last;
	const char *note = sim->filter.origin.note, *reason;
	const struct prefix *address = &probe->source.address;

	if (!note || !streq(note, NOTE_BLOCK))
		return;
	block = block_of(blocks, model, address, all);
	if (!block) {
		address = &sim->sent_to.address;
		block = block_of(blocks, model, address, all);
	}
	reason = json_text(block, "reason");
	json_object_update_new(
		result,
		json_pack("{s:s, s:o}", "block", json_text(block, "what"), "because",
			  json_sprintf("%s has blocked %s%s%s", json_text(block, "user"),
				       json_text(block, "what"), *reason ? ": " : "", reason)));
	suggest_unblock(result, block, address);
}
