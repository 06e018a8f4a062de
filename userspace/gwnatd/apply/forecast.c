// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/forecast.h"

struct forecast {
	struct walk walk;
	struct walker *walker;
	struct flow_judge judge;
	struct ruleset *rules;
	struct tally stale; /* an entry may come twice */
	forecast_fn *done;
	void *context;
};

static void begin(struct walk *walk)
{
	flow_judge_refresh(&container_of(walk, struct forecast, walk)->judge);
}

static void visit(struct walk *walk, const struct conntrack_entry *entry)
{
	struct forecast *f = container_of(walk, struct forecast, walk);

	if (flow_is_stale(&f->judge, f->rules, entry))
		tally_add(&f->stale, entry->key);
}

static void finish(struct walk *walk, int error)
{
	struct forecast *f = container_of(walk, struct forecast, walk);

	f->done(f->context, f->stale.used, error);
	flow_judge_forget(&f->judge);
	ruleset_free(f->rules);
	tally_clear(&f->stale);
	free(f);
}

struct forecast *forecast_new(struct kernel *kernel, const struct goal *goal)
{
	const struct ruleset *installed = kernel->installed.rules;
	const struct ruleset *next = goal->compiled.rules ? goal->compiled.rules : installed;
	const struct flow_judge *real = &kernel->forwarding.judge;
	struct forecast *f;

	if (!goal->rules_differ && !goal->cut_off.count &&
	    object_equal(model_routes(installed->model), model_routes(next->model)))
		return NULL;
	f = xzalloc(sizeof(*f));
	*f = (struct forecast){
		.walk = { .begin = begin, .visit = visit, .finish = finish },
		.walker = &kernel->tracking->walker,
		.judge = { .host = real->host,
			   .return_paths = real->return_paths,
			   .rerouting =
				   rerouting_between(real->host, installed->model, next->model) },
		.rules = ruleset_hold(next),
	};
	for (size_t i = 0; i < real->earlier_count; i++)
		flow_judge_remember(&f->judge, ruleset_hold(real->earlier[i]));
	flow_judge_remember(&f->judge, ruleset_hold(installed));
	flow_judge_cut_off(&f->judge, &goal->cut_off);
	return f;
}

void forecast_start(struct forecast *forecast, forecast_fn *done, void *context)
{
	forecast->done = done;
	forecast->context = context;
	walker_queue(forecast->walker, &forecast->walk);
}
