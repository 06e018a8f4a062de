// SPDX-License-Identifier: GPL-2.0
#include "probe/expected_names.h"

#include "lookup/hosts.h"
#include "model/supplement.h"
#include "netlink/route.h"

struct lookups {
	const struct name_sources *sources;
	json_t *answers; /* by name: its addresses, or why it has none */
	uint64_t deadline;
};

static const json_t *answer_for(const struct lookups *l, const char *name)
{
	json_t *answer = json_object_get(l->answers, name);
	struct error error = { 0 };

	if (answer)
		return answer;
	if (clock_usec(CLOCK_MONOTONIC) < l->deadline)
		answer = hosts_resolve_in(l->sources->hosts_file, name, "host", 0, &error);
	else
		fail_with(&error, ERROR_INVALID,
			  "host %.100s: the names before it took over %d seconds to look up; give "
			  "the address itself",
			  name, EXPECT_LOOKUP_SECONDS);
	json_object_set_new(l->answers, name, answer ? answer : json_string(error.message));
	return json_object_get(l->answers, name);
}

static bool is_in_a_set(const struct model *model, const char *name)
{
	const struct object *set;

	model_for_each(set, model, OBJECT_SET)
		if (set_match_name(set, name, NULL, NULL))
			return true;
	return false;
}

static void look_up_end(const struct lookups *l, struct expectation *e, enum side side)
{
	struct expected_end *end = &e->ends[side];
	const json_t *answer = end->is_name && !e->failure ? answer_for(l, end->host) : NULL;

	if (!json_is_string(answer)) {
		address_list_add_json(&end->addresses, answer);
	} else if (side == SIDE_DESTINATION && l->sources->model &&
		   is_in_a_set(l->sources->model, end->host)) {
		const struct prefix far[] = { route_far_address(AF_INET),
					      route_far_address(AF_INET6) };

		address_list_add(&end->addresses, &far[0]);
		address_list_add(&end->addresses, &far[1]);
		end->has_stand_in = true;
	} else {
		e->failure = xstrdup(json_string_value(answer));
	}
}

static bool has_family(const struct expected_end *end, int family)
{
	for (size_t i = 0; i < end->addresses.count; i++)
		if (end->addresses.prefixes[i].family == family)
			return true;
	return false;
}

static void keep_family(struct address_list *list, int family)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++)
		if (list->prefixes[i].family == family)
			list->prefixes[kept++] = list->prefixes[i];
	list->count = kept;
}

/* As in gwctl explain, two names mean IPv4 if they can. */
static void choose_family(struct expectation *e)
{
	struct expected_end *from = &e->ends[SIDE_SOURCE], *to = &e->ends[SIDE_DESTINATION];
	int family = has_family(from, AF_INET) && has_family(to, AF_INET) ? AF_INET : AF_INET6;

	keep_family(&from->addresses, family);
	keep_family(&to->addresses, family);
	if (!e->failure && (!from->addresses.count || !to->addresses.count))
		e->failure = xasprintf("%.100s and %.100s have no IP version in common; give two "
				       "addresses of one",
				       from->host, to->host);
}

void expectations_look_up(struct expectations *all, const struct name_sources *sources)
{
	const struct lookups l = { sources, json_object(),
				   clock_usec(CLOCK_MONOTONIC) +
					   EXPECT_LOOKUP_SECONDS * USEC_PER_SECOND };

	expectations_for_each(e, all) {
		look_up_end(&l, e, SIDE_SOURCE);
		look_up_end(&l, e, SIDE_DESTINATION);
		choose_family(e);
	}
	json_decref(l.answers);
}
