// SPDX-License-Identifier: GPL-2.0
#include "state/grants.h"

#include <ctype.h>

#include "base/json.h"

bool parse_label(const char *input, struct parsed *out)
{
	bool valid = *input && strlen(input) <= NAME_LENGTH_MAX;

	for (const char *c = input; *c; c++)
		valid &= isgraph((unsigned char)*c) && *c != ',';
	if (!valid)
		return parse_refuse(out,
				    "a label has 1 to %d ASCII characters, with no space or comma",
				    NAME_LENGTH_MAX);
	return parsed_as(out, "%s", input);
}

bool grant_is_same(const json_t *a, const json_t *b)
{
	return streq(json_text(a, "label"), json_text(b, "label")) &&
	       streq(json_text(a, "set"), json_text(b, "set"));
}

/* Returns whether @more had any that were new. */
static bool add_nodes(json_t *nodes, const json_t *more, struct dict *known)
{
	size_t before = json_array_size(nodes), i;
	json_t *node;

	json_array_foreach(more, i, node) {
		if (dict_get(known, json_string_value(node)))
			continue;
		dict_add(known, json_string_value(node), node);
		json_array_append(nodes, node);
	}
	return json_array_size(nodes) > before;
}

static json_t *joined(const json_t *old, const json_t *grant)
{
	json_t *both = json_copy((json_t *)grant), *nodes = json_array();
	struct dict known = { 0 };
	bool grew;

	add_nodes(nodes, json_object_get(old, "nodes"), &known);
	grew = add_nodes(nodes, json_object_get(grant, "nodes"), &known);
	dict_clear(&known);
	json_object_set_new(both, "nodes", nodes);
	if (!old)
		return both;
	json_object_set(both, "since_usec", json_object_get(old, "since_usec"));
	json_object_set_new(both, "hosts",
			    json_sprintf("%s%s%s", json_text(old, "hosts"), grew ? "," : "",
					 grew ? json_text(grant, "hosts") : ""));
	return both;
}

json_t *grants_with(const json_t *grants, const json_t *grant, struct error *error)
{
	json_t *next = json_copy((json_t *)grants), *own;
	size_t at, nodes = 0;

	json_array_foreach(grants, at, own)
		if (grant_is_same(own, grant))
			break;
	if (at < json_array_size(grants))
		json_array_set_new(next, at, joined(json_array_get(grants, at), grant));
	else
		json_array_append_new(next, joined(NULL, grant));
	json_array_foreach(next, at, own)
		nodes += json_array_size(json_object_get(own, "nodes"));
	if (at <= GRANTS_MAX && nodes <= GRANTED_NODES_MAX)
		return next;
	fail_with(error, ERROR_INVALID,
		  "there would be over %d grants, or over %d addresses in them; revoke some",
		  GRANTS_MAX, GRANTED_NODES_MAX);
	json_decref(next);
	return NULL;
}

json_t *grants_without(const json_t *grants, const char *label)
{
	json_t *next = json_array(), *grant;
	size_t i;

	json_array_foreach(grants, i, grant)
		if (!streq(json_text(grant, "label"), label))
			json_array_append(next, grant);
	return next;
}

/* Grants keep their order, and new ones come last. */
void grants_find_ended(const json_t *before, const json_t *after, struct address_list *nodes)
{
	const json_t *grant;
	size_t i, kept = 0;

	json_array_foreach(before, i, grant)
		if (grant_is_same(grant, json_array_get(after, kept)))
			kept++;
		else
			address_list_add_json(nodes, json_object_get(grant, "nodes"));
	address_list_sort(nodes);
}
