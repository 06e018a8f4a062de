// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/change/taken_uplinks.h"

#include "base/json.h"
#include "base/warnings.h"

int check_shaped_uplinks(const struct review *r, struct error *error)
{
	struct host *host = r->facts->host;
	struct uplinks before =
		shaped_uplinks(r->facts->rules->model, &host->links, &host->default_routes);
	struct uplinks after = shaped_uplinks(r->rules->model, &host->links, &host->default_routes);
	int result = 0;

	uplinks_for_each(uplink, &after) {
		const char *name = uplink->link->name, *kind;
		struct queueings all;

		if (uplink_named(&before, name))
			continue;
		queueings_read(&host->rtnl, &all);
		kind = queueing_of(&all, uplink->link->index)->foreign;
		if (*kind)
			result = fail_with(
				error, ERROR_CONFLICT,
				"%s: cannot shape %s: somebody else has set its qdisc %s, "
				"which gwnat never replaces; first run: tc qdisc del dev %s root",
				uplink->zone->title, name, kind, name);
		free(all.list);
	}
	free(before.list);
	free(after.list);
	return result;
}

void warn_of_unshaped(const struct shaping *shaping, json_t *warnings)
{
	const json_t *problem;
	size_t i;

	json_array_foreach(shaping->problems, i, problem)
		warnings_add(warnings, "%s; to mend that: %s", json_text(problem, "problem"),
			     json_text(problem, "fix"));
}
