// SPDX-License-Identifier: GPL-2.0
#include "probe/reason.h"

#include "ruleset/allow.h"

const char *verdict_name(enum outcome verdict)
{
	return verdict == OUTCOME_ACCEPT ? "accept" : verdict == OUTCOME_DROP ? "drop" : "reject";
}

json_t *item_to_words(const struct item *item)
{
	if (item->id == ITEM_RULE)
		return json_string(item->text);
	return json_sprintf("%s%s%s", item_kind(item)->name, *item->text ? " " : "", item->text);
}

/* The line of the configuration that an origin with an object stands for. */
static json_t *rule_in_words(const struct origin *origin, const struct model *model,
			     const struct simulation *sim)
{
	const struct item *item = origin->item;

	if (!item && !origin->note)
		item = opening_for(model, origin->object, &sim->packet);
	if (item || !origin->note)
		return item ? item_to_words(item) : json_string("own rules");
	return json_sprintf("%s %s", origin->note,
			    streq(origin->note, NOTE_TARGET) ?
				    object_text(origin->object, ITEM_TARGET) :
				    simulation_to_zone(sim, model)->name);
}

void describe_verdict(json_t *result, const struct model *model, const struct simulation *sim)
{
	const struct origin *origin = &sim->filter.origin;
	bool by_default =
		origin->object && !origin->item && origin->note && streq(origin->note, NOTE_TARGET);
	json_t *rule;

	json_object_set_new(result, "verdict", json_string(verdict_name(simulation_verdict(sim))));
	if (sim->obstacle || !origin->object) {
		json_object_set_new(result, "because",
				    json_string(sim->obstacle ? sim->obstacle : origin->note));
		return;
	}
	rule = rule_in_words(origin, model, sim);
	json_object_set_new(result, "because",
			    json_sprintf("%s%s %ss it by its %s",
					 by_default && sim->by_rules != OUTCOME_ACCEPT ?
						 "nothing allows it, so " :
						 "",
					 origin->object->title, verdict_name(sim->by_rules),
					 json_string_value(rule)));
	if (origin->object->kind == OBJECT_POLICY)
		json_object_set_new(result, "policy", json_string(origin->object->name));
	json_object_set_new(result, "rule", rule);
}
