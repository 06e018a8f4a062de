// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/host/terrain.h"

#include "gwnatd/host/sysctl.h"
#include "model/zone.h"
#include "netlink/neighbour.h"

#define ROUTES_REMEMBERED 256

struct remembered_route {
	struct question_key {
		struct prefix destination, source;
		char arrival[IFNAMSIZ];
		uint32_t mark, as_listed;
	} key;
	struct route_answer answer;
	int error;
};

static struct host_terrain *host_of(struct terrain *terrain)
{
	return container_of(terrain, struct host_terrain, terrain);
}

static int route(struct terrain *terrain, const struct route_question *question,
		 struct route_answer *answer)
{
	struct host_terrain *t = host_of(terrain);
	struct question_key key = { question->destination, question->source, "", question->mark,
				    question->as_listed };
	struct route_question asked = *question;
	struct remembered_route *known;

	if (question->arrival)
		memcpy(key.arrival, question->arrival, strnlen(question->arrival, IFNAMSIZ));
	/* Until it forwards, the kernel has no route for a packet in transit. */
	if (question->arrival && t->starts_forwarding[question->destination.family == AF_INET6])
		asked = (struct route_question){ .destination = asked.destination,
						 .mark = asked.mark };
	known = &t->routes[(hash_bytes(&key, sizeof(key)) >> 16) % ROUTES_REMEMBERED];
	if (memcmp(&known->key, &key, sizeof(key)) != 0) {
		known->key = key;
		known->error = rerouting_ask(&t->rerouting, t->host, &asked, &known->answer);
	}
	*answer = known->answer;
	return known->error;
}

static bool forwards(struct terrain *terrain, int family, const char *arrival)
{
	struct host_terrain *t = host_of(terrain);
	char name[SYSCTL_NAME_MAX] = IPV6_FORWARDING;

	if (family == AF_INET)
		interface_sysctl(name, arrival, "forwarding");
	if (!dict_find(&t->switches, name))
		dict_add_copy(&t->switches, name, sysctl_read(name) > 0 ? t : NULL);
	return t->starts_forwarding[family == AF_INET6] || dict_get(&t->switches, name);
}

static struct prefix mac_of(struct terrain *terrain, const struct prefix *neighbour,
			    const char *interface)
{
	return neighbour_mac(&host_of(terrain)->host->rtnl, neighbour, interface);
}

static bool has_rp_filter(struct terrain *terrain, const char *arrival)
{
	return rp_filter_of(arrival);
}

void host_terrain_open(struct host_terrain *terrain, struct host *host)
{
	*terrain = (struct host_terrain){
		.terrain = { &host->links, &host->addresses, route, forwards, mac_of,
			     has_rp_filter },
		.host = host,
		.routes = xzalloc(ROUTES_REMEMBERED * sizeof(*terrain->routes)),
	};
}

void host_terrain_foresee(struct host_terrain *terrain, const struct model *installed,
			  const struct model *next)
{
	terrain->rerouting = rerouting_between(terrain->host, installed, next);
	terrain->starts_forwarding[0] = model_forwards(next, AF_INET) && !forwarding_is_on(AF_INET);
	terrain->starts_forwarding[1] =
		model_forwards(next, AF_INET6) && !forwarding_is_on(AF_INET6);
}

void host_terrain_close(struct host_terrain *terrain)
{
	rerouting_clear(&terrain->rerouting);
	dict_free_keys(&terrain->switches);
	free(terrain->routes);
}
