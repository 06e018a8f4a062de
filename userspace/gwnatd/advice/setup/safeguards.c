// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/setup/safeguards.h"

#include "base/json.h"
#include "base/warnings.h"
#include "gwnatd/advice/listening.h"
#include "gwnatd/advice/plan/traffic.h"
#include "gwnatd/advice/setup/subnets.h"
#include "gwnatd/host/terrain.h"
#include "model/address_syntax.h"
#include "probe/reason.h"

struct audit {
	struct host_terrain host;
	struct ruleset *rules;
	struct traffic_kinds traffic;
	json_t *warnings;
};

/* A link-local address comes with its interface. Returns that, or "". */
static const char *read_end(char **rest, struct endpoint *end)
{
	char *scope = strsep(rest, " "), *address = strsep(&scope, "%"), *port = strsep(rest, " ");
	struct parsed parsed = { 0 };
	unsigned long number;

	if (address && port && parse_address(address, &parsed) &&
	    read_number(port, UINT16_MAX, &number))
		*end = (struct endpoint){ parsed.value.prefix, number };
	return scope ? scope : "";
}

static bool read_session(struct probe *probe, const char *connection)
{
	char *copy = xstrdup(connection), *rest = copy;
	const char *interface = read_end(&rest, &probe->source);
	bool is_valid;

	read_end(&rest, &probe->destination);
	is_valid = probe->destination.port &&
		   probe->source.address.family == probe->destination.address.family &&
		   !probe_find_arrival(probe, interface, &(struct error){ 0 });
	free(copy);
	return is_valid;
}

static struct object *rule_for(const struct probe *probe, const struct object *zone)
{
	struct object *wanted = object_new(OBJECT_ZONE, zone->name);
	char client[ADDRESS_TEXT_MAX];

	object_add_text(wanted, ITEM_RULE,
			"rule family=%s source address=%s port port=%u protocol=tcp accept",
			probe->source.address.family == AF_INET ? "ipv4" : "ipv6",
			prefix_text(&probe->source.address, client), probe->destination.port);
	return wanted;
}

struct object *rule_for_session(const struct facts *facts, const struct model *model,
				const char *connection)
{
	struct host_terrain host;
	struct probe probe = { .terrain = &host.terrain, .protocol = IPPROTO_TCP };
	struct object *wanted = NULL;

	host_terrain_open(&host, facts->host);
	if (read_session(&probe, connection) &&
	    simulate(&probe, facts->rules).by_rules == OUTCOME_ACCEPT) {
		struct ruleset *rules = rules_for(facts, model);
		const struct simulation sim = simulate(&probe, rules);

		if (sim.by_rules != OUTCOME_ACCEPT && sim.filter.zone)
			wanted = rule_for(&probe, sim.filter.zone);
		ruleset_free(rules);
	}
	host_terrain_close(&host);
	return wanted;
}

static void warn_of_way(struct audit *a, const struct simulation *sim, const char *from,
			const char *to)
{
	json_t *words = json_object();

	describe_verdict(words, a->rules->model, sim);
	warnings_add(
		a->warnings,
		"some traffic still passes from %s to %s, as %s; change that to isolate the management network",
		from, to, json_text(words, "because"));
	json_decref(words);
}

/* A @to of NULL is the outside. */
static void try_way(struct audit *a, const struct host_address *from, const struct host_address *to)
{
	struct probe probe = {
		.terrain = &a->host.terrain,
		.source.address = neighbour_of(from),
		.destination.address =
			to ? neighbour_of(to) : route_far_address(from->address.family),
	};

	if (probe_find_arrival(&probe, from->interface, &(struct error){ 0 }))
		return;
	for (size_t i = 0; i < a->traffic.count; i++) {
		struct simulation sim;

		probe.protocol = a->traffic.kinds[i].protocol;
		probe.destination.port = a->traffic.kinds[i].first;
		probe.source.port = probe.destination.port ? CLIENT_PORT : 0;
		sim = simulate(&probe, a->rules);
		if (sim.way == WAY_FORWARD && simulation_verdict(&sim) == OUTCOME_ACCEPT) {
			warn_of_way(a, &sim, from->interface, to ? to->interface : "the outside");
			return;
		}
	}
}

static bool has_role(const struct networks *networks, const struct host_address *own,
		     enum role role)
{
	return role_at(networks, own) == role && !prefix_is_link_local(&own->address);
}

void warn_of_shared_wires(const struct networks *networks, json_t *warnings)
{
	char text[ADDRESS_TEXT_MAX];

	networks_for_each(network, networks)
		if (is_subnet(network) && network->role != ROLE_COMPUTE &&
		    role_of(networks, network->interface) == ROLE_COMPUTE)
			warnings_add(
				warnings,
				"%s shares %s with the nodes, so only its addresses set it apart, and "
				"root on a node can reach it directly; a VLAN of its own prevents that",
				network_name(network, text), network->interface);
}

void warn_of_leaky_management(const struct facts *facts, const struct model *model,
			      const struct networks *networks, json_t *warnings)
{
	struct audit a = { .warnings = warnings };

	if (!model_find(model, OBJECT_ZONE, roles[ROLE_MANAGEMENT].zone))
		return;
	a.rules = rules_for(facts, model);
	a.traffic = traffic_of(a.rules, a.rules);
	host_terrain_open(&a.host, facts->host);
	host_terrain_foresee(&a.host, facts->rules->model, a.rules->model);
	host_addresses_for_each(own, &facts->host->addresses) {
		if (!has_role(networks, own, ROLE_MANAGEMENT))
			continue;
		try_way(&a, own, NULL);
		host_addresses_for_each(other, &facts->host->addresses) {
			if (!has_role(networks, other, ROLE_COMPUTE) ||
			    other->address.family != own->address.family)
				continue;
			try_way(&a, own, other);
			try_way(&a, other, own);
		}
	}
	host_terrain_close(&a.host);
	free(a.traffic.kinds);
	ruleset_free(a.rules);
}
