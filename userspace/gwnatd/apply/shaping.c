// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/shaping.h"

#include <errno.h>

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "gwnatd/apply/detours.h"
#include "model/zone.h"

#define IFB_PREFIX "gwnat"
#define MODULES "modprobe -a sch_tbf sch_htb sch_ingress cls_u32 act_mirred ifb"

static const char *const directions[] = { [DOWNLOAD] = "download", [UPLOAD] = "upload" };

struct work {
	struct host *host;
	const struct model *model; /* NULL if nothing is wanted */
	const struct shaping *old;
	struct shaping next;
	struct uplinks uplinks;
	struct queueings queueings;
	struct detours detours;
};

/* Named by the uplink's index, which is never too long, and outlasts a renaming. */
static const char *ifb_name(const struct uplink *uplink, char name[IFNAMSIZ])
{
	snprintf(name, IFNAMSIZ, IFB_PREFIX "%u", uplink->link->index);
	return name;
}

static bool is_our_ifb(const struct link *link)
{
	return link->is_ifb && starts_with(link->name, IFB_PREFIX) &&
	       read_number(link->name + strlen(IFB_PREFIX), UINT32_MAX, &(unsigned long){ 0 });
}

/* Takes over @cause and @fix. */
static void add_problem(struct work *w, const char *interface, enum direction direction,
			char *cause, char *fix)
{
	char name[IFNAMSIZ];

	copy_printable(name, sizeof(name), interface);
	json_array_append_new(w->next.problems,
			      json_pack("{s:s, s:o, s:s}", "interface", name, "problem",
					json_sprintf("%ss by %s are not shaped: %s",
						     directions[direction], name, cause),
					"fix", copy_printable(fix, strlen(fix) + 1, fix)));
	free(cause);
	free(fix);
}

static void note_refusal(struct work *w, const char *interface, enum direction direction, int error)
{
	add_problem(w, interface, direction,
		    xasprintf("the kernel refused: %s", netlink_strerror(&w->host->rtnl, error)),
		    xstrdup(MODULES " && systemctl restart gwnatd"));
}

/* @place is tc's word for where the qdisc is. */
static void note_foreign(struct work *w, const char *interface, enum direction direction,
			 const char *device, const char *kind, const char *place)
{
	char *word = shell_word(device);

	add_problem(w, interface, direction,
		    xasprintf("somebody else has set the qdisc %s, which gwnat leaves alone", kind),
		    xasprintf("tc qdisc del dev %s %s", word, place));
	free(word);
}

static const struct tree_shape *tree_on(const struct shaping *shaping, unsigned int device)
{
	for (size_t i = 0; i < shaping->tree_count; i++)
		if (shaping->trees[i].device == device)
			return &shaping->trees[i];
	return NULL;
}

static bool keep_tree(struct work *w, const struct uplink *uplink, enum direction direction,
		      const char *device)
{
	const struct pools pools = pools_of(w->model);
	const struct tree_shape shape =
		tree_shape_of(uplink, &pools, direction, if_nametoindex(device));
	const struct queueing *now = queueing_of(&w->queueings, shape.device);
	const struct tree_shape *built = tree_on(w->old, shape.device);
	int error = 0;

	if (*now->foreign) {
		note_foreign(w, uplink->link->name, direction, device, now->foreign, "root");
		return false;
	}
	if (!built || memcmp(built, &shape, sizeof(shape)) != 0 || !tree_is_whole(&shape, now))
		error = tree_build(&w->host->rtnl, &shape, now);
	if (!error) {
		*array_push(w->next.trees, w->next.tree_count) = shape;
		return true;
	}
	/* If the device has just gone, its event follows. */
	if (error != -ENODEV)
		note_refusal(w, uplink->link->name, direction, error);
	tree_remove(&w->host->rtnl, shape.device);
	return false;
}

static void keep_downloads(struct work *w, const struct uplink *uplink)
{
	struct detour detour = { 0 };
	char name[IFNAMSIZ];
	const struct link *ifb = link_named(&w->host->links, ifb_name(uplink, name));
	int error = ifb && ifb->is_ifb ? 0 : ifb_add(&w->host->rtnl, name);

	if (!error && !(ifb && ifb->is_up))
		error = ifb_bring_up(&w->host->rtnl, name);
	if (error) {
		note_refusal(w, uplink->link->name, DOWNLOAD, error);
	} else if (keep_tree(w, uplink, DOWNLOAD, name)) {
		memcpy(detour.from, uplink->link->name, IFNAMSIZ);
		detour.through = if_nametoindex(name);
		*array_push(w->detours.list, w->detours.count) = detour;
	}
}

static bool may_lead_to_nodes(const struct work *w, const struct dict *zones,
			      const struct link *link)
{
	if (!w->detours.count || !link_is_routable(link) || uplink_named(&w->uplinks, link->name))
		return false;
	host_addresses_for_each(own, &w->host->addresses)
		if (streq(own->interface, link->name) && !prefix_is_link_local(&own->address))
			return true;
	return zone_binding(zones, link->name);
}

static void keep_detours(struct work *w)
{
	const struct links *links = &w->host->links;
	struct dict zones = { 0 };

	if (w->model)
		zones = zones_by_interface(w->model);
	for (const struct link *link = links->list; link < links->list + links->count; link++) {
		const struct queueing *now = queueing_of(&w->queueings, link->index);
		bool wanted = may_lead_to_nodes(w, &zones, link);
		int error = detours_apply(&w->host->rtnl, link->index, now,
					  wanted ? &w->detours : &(struct detours){ 0 });

		if (error == -EBUSY)
			note_foreign(w, link->name, DOWNLOAD, link->name, now->hook, "ingress");
		else if (wanted && error && error != -ENODEV)
			note_refusal(w, link->name, DOWNLOAD, error);
	}
	dict_clear(&zones);
}

static bool is_wanted_ifb(const struct work *w, const struct link *link)
{
	char name[IFNAMSIZ];

	uplinks_for_each(uplink, &w->uplinks)
		if (streq(link->name, ifb_name(uplink, name)))
			return true;
	return false;
}

static void remove_unwanted(struct work *w)
{
	const struct links *links = &w->host->links;

	for (const struct link *link = links->list; link < links->list + links->count; link++) {
		if (is_our_ifb(link) && !is_wanted_ifb(w, link))
			ifb_delete(&w->host->rtnl, link->name);
		else if (queueing_of(&w->queueings, link->index)->has_tree &&
			 !tree_on(&w->next, link->index))
			tree_remove(&w->host->rtnl, link->index);
	}
}

/* A filter drops what it cannot pass on, so an ifb device comes before it and goes after it. */
static void run(struct work *w)
{
	int error = queueings_read(&w->host->rtnl, &w->queueings);

	w->next = (struct shaping){ .swept = true, .problems = json_array() };
	if (error && w->uplinks.count)
		log_warning("cannot read the qdiscs: %s", netlink_strerror(&w->host->rtnl, error));
	uplinks_for_each(uplink, &w->uplinks) {
		keep_tree(w, uplink, UPLOAD, uplink->link->name);
		keep_downloads(w, uplink);
	}
	keep_detours(w);
	remove_unwanted(w);
	free(w->uplinks.list);
	free(w->queueings.list);
	free(w->detours.list);
}

static void log_problems(const json_t *problems)
{
	const json_t *problem;
	size_t i;

	json_array_foreach(problems, i, problem)
		log_warning("%s; to mend that: %s", json_text(problem, "problem"),
			    json_text(problem, "fix"));
}

void shaping_apply(struct shaping *shaping, struct host *host, struct watchers *watchers,
		   const struct model *model)
{
	struct work w = { .host = host,
			  .model = model,
			  .old = shaping,
			  .uplinks = shaped_uplinks(model, &host->links, &host->default_routes) };

	if (!w.uplinks.count && shaping->swept && !shaping->tree_count &&
	    !json_array_size(shaping->problems)) {
		free(w.uplinks.list);
		return;
	}
	watchers_follow_queues(watchers, w.uplinks.count);
	run(&w);
	/* The events of an attempt that failed would start the next one. */
	if (json_array_size(w.next.problems))
		watchers_skip_queue_events(watchers);
	if (!json_equal(w.next.problems, shaping->problems))
		log_problems(w.next.problems);
	shaping_uninit(shaping);
	*shaping = w.next;
}

void shaping_remove(struct host *host)
{
	static const struct shaping none;
	struct work w = { .host = host, .old = &none };

	host_read_links(host);
	run(&w);
	shaping_uninit(&w.next);
}

void shaping_uninit(struct shaping *shaping)
{
	free(shaping->trees);
	json_decref(shaping->problems);
}

static json_t *direction_to_json(const struct uplink *uplink, enum direction direction,
				 const struct queueing *now)
{
	return json_pack("{s:b, s:I, s:I, s:I, s:I, s:I}", "shaped", now->has_tree, "bandwidth",
			 (json_int_t)zone_rates(uplink->zone, ITEM_BANDWIDTH).of[direction],
			 "node_rate", (json_int_t)node_rates(uplink, NULL).of[direction], "bytes",
			 (json_int_t)now->stats.bytes, "drops", (json_int_t)now->stats.drops,
			 "backlog", (json_int_t)now->stats.backlog);
}

json_t *shaping_to_json(struct host *host, const struct model *model)
{
	struct uplinks uplinks = shaped_uplinks(model, &host->links, &host->default_routes);
	struct queueings all = { 0 };
	json_t *array = json_array();
	char name[IFNAMSIZ];

	if (uplinks.count)
		queueings_read(&host->rtnl, &all);
	uplinks_for_each(uplink, &uplinks) {
		const unsigned int devices[] = { [DOWNLOAD] =
							 if_nametoindex(ifb_name(uplink, name)),
						 [UPLOAD] = uplink->link->index };
		json_t *row = json_pack("{s:s, s:s}", "name",
					copy_printable(name, sizeof(name), uplink->link->name),
					"zone", uplink->zone->name);

		for (int d = 0; d < DIRECTION_COUNT; d++)
			json_object_set_new(
				row, directions[d],
				direction_to_json(uplink, d, queueing_of(&all, devices[d])));
		json_array_append_new(array, row);
	}
	free(all.list);
	free(uplinks.list);
	return array;
}
