// SPDX-License-Identifier: GPL-2.0
#include "state/allow_lists.h"

#include "base/warnings.h"
#include "model/way_out.h"

static const enum item_id ends[] = { ITEM_POLICY_SOURCE, ITEM_POLICY_DESTINATION };

static bool names_zones(const struct object *policy, enum item_id end)
{
	const struct item *item;

	object_for_each(item, policy, end)
		return !zone_name_is_symbolic(item->text);
	return false;
}

static bool is_emptied(const struct model *before, const struct object *policy)
{
	const struct object *old = model_find(before, OBJECT_POLICY, policy->name);

	return old && old != policy && policy_allows(old) && !policy_allows(policy) &&
	       names_zones(old, ITEM_FROM) && names_zones(old, ITEM_TO) &&
	       object_number(old, ITEM_ALLOW_LIST) != ALLOW_LIST_NO &&
	       object_number(policy, ITEM_ALLOW_LIST) == ALLOW_LIST_AUTO &&
	       object_number(policy, ITEM_TARGET) == TARGET_DEFAULT;
}

static bool holds_back_cluster_out(const struct model *model, const struct object *policy)
{
	const struct item *from, *to;

	object_for_each(from, policy, ITEM_FROM)
		object_for_each(to, policy, ITEM_TO)
			if (cluster_out_covers(model, model_find(model, OBJECT_ZONE, from->text),
					       model_find(model, OBJECT_ZONE, to->text)))
				return true;
	return false;
}

static bool would_give_way(const struct model *before, const struct object *policy)
{
	return is_emptied(before, policy) &&
	       holds_back_cluster_out(before, model_find(before, OBJECT_POLICY, policy->name));
}

void keep_allow_lists(const struct model *before, struct model *after, json_t *warnings)
{
	const struct object *policy;

	model_for_each(policy, after, OBJECT_POLICY) {
		if (!would_give_way(before, policy))
			continue;
		warnings_add(
			warnings,
			"%s allows nothing now, and stays an allow-list; to lift it, delete it "
			"or give it --allow-list no",
			policy->title);
		object_add_text(model_edit(after, OBJECT_POLICY, policy->name), ITEM_ALLOW_LIST,
				"yes");
	}
}

int check_allow_lists(const struct model *before, const struct model *after, struct error *error)
{
	const struct object *policy;

	model_for_each(policy, after, OBJECT_POLICY)
		if (would_give_way(before, policy) && !policy_looks_like_allow_list(policy))
			return fail_with(
				error, ERROR_CONFLICT,
				"%s has lost its last allowance, which would let everything "
				"out; add \"allow-list = yes\" to it, or \"allow-list = no\" "
				"if you mean that",
				policy->title);
	return 0;
}

int check_widening(const struct model *before, const struct model *after, struct error *error)
{
	const struct object *policy;

	model_for_each(policy, after, OBJECT_POLICY) {
		const struct object *old = model_find(before, OBJECT_POLICY, policy->name);

		for (size_t i = 0; old && old != policy && i < ARRAY_SIZE(ends); i++) {
			const char *end = item_kinds[ends[i]].name;

			if (object_has_any(old, ends[i]) && !object_has_any(policy, ends[i]))
				return fail_with(
					error, ERROR_CONFLICT,
					"without a %s, %s would apply to every %s; add another "
					"first, such as 0.0.0.0/0, or delete the policy",
					end, policy->title, end);
		}
	}
	return 0;
}

/* @base may be NULL. */
static bool is_wider_than_both(const struct object *merged, const struct object *changed,
			       const struct object *base)
{
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		if (!object_has_any(merged, ends[i]) && object_has_any(changed, ends[i]) &&
		    (!base || object_has_any(base, ends[i])))
			return true;
	return false;
}

void undo_widening(struct model *merged, const struct model *changed, const struct model *base,
		   json_t *warnings)
{
	const struct object *policy;

	model_for_each(policy, changed, OBJECT_POLICY) {
		const struct object *result = model_find(merged, OBJECT_POLICY, policy->name);
		struct object *original = model_find(base, OBJECT_POLICY, policy->name);

		if (!result || !is_wider_than_both(result, policy, original))
			continue;
		if (warnings)
			warnings_add(warnings,
				     "the unsaved changes of %s have ended, as they would leave it "
				     "without a source or a destination",
				     policy->title);
		if (original)
			model_put(merged, original);
		else
			model_delete(merged, OBJECT_POLICY, policy->name);
	}
}
