// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/comparison.h"

/* Takes over @rules. */
static void outlook_open(struct outlook *outlook, const struct facts *facts,
			 const struct supplement *supplement, struct ruleset *rules)
{
	outlook->rules = rules;
	outlook->supplement = supplement;
	host_terrain_open(&outlook->host, facts->host);
	host_terrain_foresee(&outlook->host, facts->rules->model, rules->model);
}

static void outlook_close(struct outlook *outlook)
{
	host_terrain_close(&outlook->host);
	ruleset_free(outlook->rules);
}

bool comparison_open(struct comparison *comparison, const struct prospect *p)
{
	if (!p->rules)
		return false;
	outlook_open(&comparison->before, p->facts, p->facts->supplement,
		     ruleset_hold(p->facts->rules));
	outlook_open(&comparison->after, p->facts, p->supplement, ruleset_hold(p->rules));
	return true;
}

static bool is_all_saved(const struct configuration *configuration)
{
	return model_equal(configuration->running, configuration->saved);
}

bool comparison_open_saved(struct comparison *comparison, const struct prospect *p)
{
	struct facts later = *p->facts;

	if (model_equal(p->before->saved, p->after->saved) ||
	    (is_all_saved(p->before) && is_all_saved(p->after)))
		return false;
	later.supplement = p->supplement;
	outlook_open(&comparison->before, p->facts, p->facts->supplement,
		     rules_for(p->facts, p->before->saved));
	outlook_open(&comparison->after, p->facts, p->supplement,
		     rules_for(&later, p->after->saved));
	return true;
}

void comparison_close(struct comparison *comparison)
{
	outlook_close(&comparison->before);
	outlook_close(&comparison->after);
}
