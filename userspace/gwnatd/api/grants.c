// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/grants.h"

#include "base/json.h"
#include "base/warnings.h"
#include "gwnatd/api/commit.h"
#include "state/grants.h"

/* Uses up @grants. */
static int commit_grants(struct request *request, json_t *grants, bool heeds_expectations)
{
	struct supplement next = supplement_copy(&request->gateway->supplement);

	json_decref(next.grants);
	next.grants = grants;
	return request_commit_supplement(request, &next, heeds_expectations);
}

static bool is_used(const struct model *model, const char *set)
{
	struct reference references[REFERENCES_MAX];
	const struct item *item;

	for (size_t i = 0; i < model->count; i++)
		dict_for_each(item, &model->objects[i]->items)
			for (size_t n = item_references(item, references); n--;)
				if (references[n].kind == OBJECT_SET &&
				    streq(references[n].name, set))
					return true;
	return false;
}

static int check_set(struct request *request, const char *name)
{
	const struct model *model = request->gateway->state.now.running;

	if (!model_find(model, OBJECT_SET, name))
		return model_fail_missing(model, OBJECT_SET, name, NULL, 0, &request->error);
	if (!is_used(model, name))
		warnings_add(
			request->warnings,
			"nothing uses set %s, so this opens nothing; give a policy --source set:%s",
			name, name);
	return 0;
}

static int check_family(struct request *request, const char *name, const json_t *nodes)
{
	const struct object *set =
		model_find(request->gateway->state.now.running, OBJECT_SET, name);
	int family = object_number(set, ITEM_FAMILY);

	for (size_t i = 0; i < json_array_size(nodes); i++)
		if (!family || !strchr(json_string_value(json_array_get(nodes, i)), ':') ==
				       (family == AF_INET))
			return 0;
	return fail_with(&request->error, ERROR_CONFLICT,
			 "%s holds only %s addresses, and those nodes have none; name another set",
			 set->title, object_text(set, ITEM_FAMILY));
}

static int handle_grant(struct request *request)
{
	const char *set = json_text(request->json, "set");
	json_t *grant, *grants, *nodes;
	struct parsed label;

	if (request_value(request, "label", parse_label, &label) || check_set(request, set) ||
	    !(nodes = request_address_array(request, "nodes")))
		return -1;
	if (check_family(request, set, nodes)) {
		json_decref(nodes);
		return -1;
	}
	grant = json_pack("{s:s, s:s, s:s, s:o, s:I, s:o*}", "set", set, "label", label.text,
			  "hosts", json_text(request->json, "hosts"), "nodes", nodes, "since_usec",
			  (json_int_t)clock_usec(CLOCK_REALTIME), "expires",
			  request_expiry(request));
	grants = grants_with(request->gateway->supplement.grants, grant, &request->error);
	json_decref(grant);
	json_object_del(request->json, "nodes");
	return grants ? commit_grants(request, grants, true) : -1;
}

static int handle_revoke(struct request *request)
{
	struct parsed label;

	if (request_value(request, "label", parse_label, &label))
		return -1;
	/* Nothing may keep a job's access from ending. */
	return commit_grants(
		request, grants_without(request->gateway->supplement.grants, label.text), false);
}

static int handle_grants(struct request *request)
{
	json_t *list = json_array(), *grant;
	size_t i;

	json_array_foreach(request->gateway->supplement.grants, i, grant)
		json_array_append_new(list, json_pack("{s:O, s:O, s:O, s:O, s:O?}", "set",
						      json_object_get(grant, "set"), "label",
						      json_object_get(grant, "label"), "hosts",
						      json_object_get(grant, "hosts"), "nodes",
						      json_object_get(grant, "nodes"), "expires",
						      json_object_get(grant, "expires")));
	return json_object_set_new(request->result, "grants", list);
}

const struct command grants_commands[] = {
	{ "grant", handle_grant, " set label hosts nodes timeout check " },
	{ "revoke", handle_revoke, " label check " },
	{ "grants", handle_grants, "" },
	{ 0 },
};
