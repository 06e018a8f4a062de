// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/host/pinger.h"

#include <errno.h>

#include "base/log.h"
#include "netlink/route.h"

static const char *const states[] = {
	[ROUTE_UP] = "up", [ROUTE_RETURNING] = "returning", [ROUTE_DOWN] = "down"
};

static const struct route *route_of(const struct watched_route *watched)
{
	return watched->item->value.detail;
}

/* The kernel would pick a link-local source to go with a link-local next hop. */
static struct prefix source_towards(struct host *host, const struct prefix *target,
				    const char *interface)
{
	struct route_answer answer;

	route_ask(&host->rtnl,
		  &(struct route_question){ .destination = *target, .departure = interface },
		  &answer);
	return answer.own_source;
}

static int send_ping(struct pinger *pinger, const struct watched_route *watched)
{
	const struct route *route = route_of(watched);
	struct echo_request request = { .target = *route_target(route), .token = watched->token };
	struct route_question question = { .departure = route->device[0] ? route->device : NULL };
	struct route_answer way;

	question.destination = request.next_hop = route->via.family ? route->via : request.target;
	/* Without its own link, the next hop might well answer through another. */
	if (route_ask(&pinger->host->rtnl, &question, &way) || !way.unicast || way.via.family ||
	    (question.departure && !streq(way.interface, question.departure)))
		return -ENETUNREACH;
	request.device = if_nametoindex(way.interface);
	request.source = way.own_source;
	if (prefix_is_link_local(&request.source) && !prefix_is_link_local(&request.target))
		request.source = source_towards(pinger->host, &request.target, way.interface);
	return request.source.family ? echo_send(&pinger->echo, &request) : -EADDRNOTAVAIL;
}

static void ping(struct pinger *pinger, struct watched_route *watched)
{
	int error = echo_open(&pinger->echo, route_target(route_of(watched))->family);

	if (error && !watched->socket_error)
		log_warning("cannot watch route %s: no raw socket: %s; gwnatd needs CAP_NET_RAW",
			    watched->item->text, strerror(-error));
	watched->socket_error = error;
	watched->send_error = error ? 0 : send_ping(pinger, watched);
	watched->was_sent |= !error && !watched->send_error;
	watched->answered = false;
}

static void note_answer(uint64_t token, void *context)
{
	struct pinger *pinger = context;

	pinger_for_each(watched, pinger)
		watched->answered |= watched->token == token;
}

static void judge(struct pinger *pinger, struct watched_route *watched)
{
	enum route_health before = watched->liveness.health;
	char target[ADDRESS_TEXT_MAX];

	liveness_advance(&watched->liveness, watched->answered || watched->socket_error);
	if (watched->liveness.health == before)
		return;
	watchers_mark(pinger->watchers, STALE_ROUTES);
	if (before == ROUTE_UP && watched->was_sent)
		log_warning("route %s is down: %s does not answer", watched->item->text,
			    prefix_text(route_target(route_of(watched)), target));
	else if (watched->liveness.health == ROUTE_UP)
		log_info("route %s is up", watched->item->text);
}

/* It counts pings and not time, so a daemon that was held up condemns nothing. */
static void on_interval(void *context)
{
	struct pinger *pinger = context;

	echo_collect(&pinger->echo, note_answer, pinger);
	pinger_for_each(watched, pinger) {
		judge(pinger, watched);
		ping(pinger, watched);
	}
	timer_within(&pinger->interval, PING_INTERVAL_USEC);
}

static struct watched_route *find(const struct pinger *pinger, const struct item *item)
{
	pinger_for_each(watched, pinger)
		if (streq(watched->item->text, item->text))
			return watched;
	return NULL;
}

static void resume(const struct route *found, uint8_t protocol, void *context)
{
	struct watched_route *watched = context;
	enum route_health health = route_health_at(found->metric);
	struct route demoted = route_at_health(route_of(watched), health);

	if (protocol == ROUTE_PROTOCOL_GWNAT && health != ROUTE_UP &&
	    route_matches(found, &demoted))
		watched->liveness.health = health;
}

static void forget(struct pinger *pinger)
{
	pinger_for_each(watched, pinger)
		item_release(watched->item);
	free(pinger->routes);
}

void pinger_follow(struct pinger *pinger, const struct object *routes)
{
	struct pinger old = *pinger;
	struct item *item;

	pinger->routes = NULL;
	pinger->count = 0;
	object_for_each(item, routes, ITEM_ROUTE) {
		const struct watched_route *known;
		struct watched_route *watched;

		if (!((const struct route *)item->value.detail)->watched)
			continue;
		known = find(&old, item);
		watched = array_push(pinger->routes, pinger->count);
		*watched = known ? *known : (struct watched_route){ .token = echo_token() };
		watched->item = item_hold(item);
		if (known)
			continue;
		routes_read(&pinger->host->rtnl, resume, watched);
		ping(pinger, watched);
	}
	forget(&old);
	if (pinger->count) {
		timer_within(&pinger->interval, PING_INTERVAL_USEC);
	} else {
		timer_set(&pinger->interval, UINT64_MAX);
		echo_close(&pinger->echo);
	}
}

enum route_health pinger_health(const struct pinger *pinger, const struct item *route)
{
	const struct watched_route *watched = find(pinger, route);

	return watched ? watched->liveness.health : ROUTE_UP;
}

json_t *watched_route_to_json(const struct watched_route *watched)
{
	int error = watched->socket_error ? watched->socket_error : watched->send_error;
	char target[ADDRESS_TEXT_MAX];

	return json_pack("{s:s, s:s, s:s, s:I, s:s*}", "route", watched->item->text, "pings",
			 prefix_text(route_target(route_of(watched)), target), "state",
			 states[watched->liveness.health], "failures",
			 (json_int_t)watched->liveness.failures, "problem",
			 error ? strerror(-error) : NULL);
}

void pinger_init(struct pinger *pinger, sd_event *loop, struct host *host,
		 struct watchers *watchers)
{
	*pinger = (struct pinger){ .host = host, .watchers = watchers };
	timer_init(&pinger->interval, loop, on_interval, pinger);
}

void pinger_uninit(struct pinger *pinger)
{
	forget(pinger);
	timer_uninit(&pinger->interval);
	echo_close(&pinger->echo);
}
