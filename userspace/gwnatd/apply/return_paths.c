// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/return_paths.h"

#include <errno.h>
#include <linux/rtnetlink.h>

#include "base/log.h"
#include "model/uplinks.h"
#include "netlink/route.h"
#include "netlink/routing_rule.h"

/* Just before the main table, so that the administrator's rules come first. */
#define PREFERENCE 32700
#define FAMILIES 2

static const int families[FAMILIES] = { AF_INET, AF_INET6 };

struct route_survey {
	const struct return_paths *paths;
	struct route best[UPLINKS_MAX][FAMILIES]; /* of family 0 where there is none */
	struct route *copies;
	size_t copy_count;
};

struct rule_survey {
	struct routing_rule missing[FAMILIES * (1 + UPLINKS_MAX)]; /* of family 0 once found */
	size_t missing_count;
	struct routing_rule *unwanted;
	size_t unwanted_count;
};

const struct return_path *return_path_of(const struct return_paths *paths, uint32_t mark)
{
	for (size_t i = 0; i < paths->count; i++)
		if ((mark & paths->mask) == uplink_mark(paths->mask, i + 1))
			return &paths->list[i];
	return NULL;
}

const struct return_path *return_path_by(const struct return_paths *paths, const char *uplink)
{
	for (size_t i = 0; i < paths->count; i++)
		if (streq(paths->list[i].uplink, uplink))
			return &paths->list[i];
	return NULL;
}

static void survey_route(const struct route *route, uint8_t protocol, void *context)
{
	struct route_survey *survey = context;
	const struct return_path *path;
	struct route *best;

	if (protocol == ROUTE_PROTOCOL_GWNAT && is_uplink_table(route->table))
		*array_push(survey->copies, survey->copy_count) = *route;
	path = route_is_default(route) ? return_path_by(survey->paths, route->device) : NULL;
	if (!path)
		return;
	best = &survey->best[path - survey->paths->list][route->destination.family == AF_INET6];
	if (!best->destination.family || route->metric < best->metric)
		*best = *route;
}

static struct route copy_of(const struct route *best, size_t position)
{
	struct route copy = *best;

	copy.destination = (struct prefix){ .family = best->destination.family };
	copy.metric = 0;
	copy.table = UPLINK_TABLES + position + 1;
	return copy;
}

/* Takes what the kernel has already out of the survey. */
static bool is_copied(struct route_survey *survey, const struct route *wanted)
{
	for (size_t i = 0; i < survey->copy_count; i++) {
		if (route_is_as_wanted(&survey->copies[i], wanted)) {
			survey->copies[i] = survey->copies[--survey->copy_count];
			return true;
		}
	}
	return false;
}

static void apply_tables(struct return_paths *paths, struct netlink *rtnl)
{
	struct route_survey survey = { .paths = paths };
	struct route missing[UPLINKS_MAX * FAMILIES];
	size_t count = 0;

	routes_read(rtnl, survey_route, &survey);
	for (size_t i = 0; i < paths->count; i++) {
		for (int f = 0; f < FAMILIES; f++) {
			const struct route *best = &survey.best[i][f];

			paths->list[i].is_down[f] = !best->destination.family ||
						    route_health_at(best->metric) == ROUTE_DOWN;
			missing[count] = copy_of(best, i);
			count += best->destination.family && !is_copied(&survey, &missing[count]);
		}
	}
	for (size_t i = 0; i < survey.copy_count; i++)
		route_delete(rtnl, &survey.copies[i]);
	/* Where one fails, its connections follow the main table until the next change. */
	for (size_t i = 0; i < count; i++)
		route_add(rtnl, &missing[i]);
	free(survey.copies);
}

static void survey_rule(const struct routing_rule *rule, uint8_t protocol, void *context)
{
	struct rule_survey *survey = context;

	if (protocol != ROUTE_PROTOCOL_GWNAT)
		return;
	for (size_t i = 0; i < survey->missing_count; i++) {
		if (!memcmp(rule, &survey->missing[i], sizeof(*rule))) {
			survey->missing[i].family = 0;
			return;
		}
	}
	*array_push(survey->unwanted, survey->unwanted_count) = *rule;
}

static void want_rules(struct rule_survey *survey, const struct return_paths *paths, int family)
{
	/* A mark chooses among the default routes, and beats no other. */
	survey->missing[survey->missing_count++] =
		(struct routing_rule){ .family = family,
				       .preference = PREFERENCE,
				       .mask = paths->mask,
				       .inverted = true,
				       .table = RT_TABLE_MAIN,
				       .suppressed = DEFAULT_ROUTE_LENGTH_MAX };
	for (size_t number = 1; number <= paths->count; number++)
		survey->missing[survey->missing_count++] =
			(struct routing_rule){ .family = family,
					       .preference = PREFERENCE + number,
					       .mark = uplink_mark(paths->mask, number),
					       .mask = paths->mask,
					       .table = UPLINK_TABLES + number };
}

static void apply_rules(const struct return_paths *paths, struct netlink *rtnl)
{
	struct rule_survey survey = { 0 };

	for (int f = 0; paths->count && f < FAMILIES; f++)
		want_rules(&survey, paths, families[f]);
	routing_rules_read(rtnl, survey_rule, &survey);
	for (size_t i = 0; i < survey.unwanted_count; i++)
		routing_rule_delete(rtnl, &survey.unwanted[i]);
	for (size_t i = 0; i < survey.missing_count; i++) {
		int error =
			survey.missing[i].family ? routing_rule_add(rtnl, &survey.missing[i]) : 0;

		/* IPv6 may be switched off. */
		if (error && error != -EEXIST && error != -EAFNOSUPPORT)
			log_warning(
				"cannot add a routing rule: %s; answers may take another uplink",
				netlink_strerror(rtnl, error));
	}
	free(survey.unwanted);
}

void return_paths_apply(struct return_paths *paths, struct host *host, const struct model *model)
{
	struct uplinks uplinks = { 0 };
	bool had_none = paths->swept && !paths->count;

	if (model && model_watches_uplinks(model))
		uplinks = uplinks_find(model, &host->links, &host->default_routes);
	*paths = (struct return_paths){ .swept = true };
	if (uplinks.count > 1) {
		paths->mask = uplink_mark_mask(model);
		for (; paths->count < uplinks.count && paths->count < UPLINKS_MAX; paths->count++)
			memcpy(paths->list[paths->count].uplink,
			       uplinks.list[paths->count].link->name, IFNAMSIZ);
	}
	free(uplinks.list);
	if (had_none && !paths->count)
		return;
	apply_tables(paths, &host->rtnl);
	apply_rules(paths, &host->rtnl);
}
