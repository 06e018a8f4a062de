// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/setup/proposal.h"

#include "base/json.h"
#include "control/protocol.h"
#include "gwnatd/advice/dropping.h"
#include "gwnatd/advice/listening.h"
#include "gwnatd/advice/setup/safeguards.h"
#include "gwnatd/advice/setup/subnets.h"
#include "gwnatd/advice/setup/survey.h"
#include "model/edit.h"
#include "model/validate.h"
#include "model/zone.h"
#include "ruleset/allow.h"

/* After the policies that a site adds, and before any zone's target or forward-to. */
#define CLOSING_PRIORITY 32000
/* Before a zone's forward too. */
#define EARLY_CLOSING_PRIORITY (-1)

struct proposal {
	const struct facts *facts;
	struct networks networks;
	struct model *model; /* the running one, with what is proposed so far */
	/* By role. Each is NULL where there is nothing to say. */
	struct object *added[ROLE_COUNT], *removed[ROLE_COUNT], *policies[ROLE_COUNT];
	struct object *session;
};

static int check_roles(const struct networks *networks, struct error *error)
{
	const struct network *uplink = network_with_role(networks, ROLE_UPLINK);
	char names[200] = "", text[ADDRESS_TEXT_MAX];

	if (!uplink)
		return fail_with(error, ERROR_NOT_FOUND,
				 "there is no default route to show the way out; add one, or name "
				 "the interface with --uplink");
	if (network_with_role(networks, ROLE_COMPUTE))
		return 0;
	networks_for_each(network, networks)
		if (network->may_hold_nodes && network != uplink && !network->is_given &&
		    !network->is_shared)
			snprintf(strchr(names, '\0'), sizeof(names) - strlen(names), "%s%s",
				 *names ? ", " : "", network_name(network, text));
	if (*names)
		return fail_with(
			error, ERROR_NOT_FOUND,
			"the nodes may be on %s; name their network with --compute (or --inside), "
			"and the others with --management, --storage or --leave",
			names);
	return fail_with(
		error, ERROR_NOT_FOUND,
		"no free interface but the uplink, %s, has a private address; give the nodes' "
		"interface one, or name it with --compute (or --inside)",
		uplink->interface);
}

/* Rules that someone wrote for the uplink go on holding, exactly. */
static bool stays_in(const struct proposal *p, const struct object *zone)
{
	if (object_masquerades(zone))
		return true;
	for (enum role role = ROLE_COMPUTE; role < ROLE_COUNT; role++)
		if (roles[role].zone && streq(zone->name, roles[role].zone))
			return false;
	return object_number(zone, ITEM_TARGET) != TARGET_ACCEPT &&
	       !object_equal(zone, model_find(p->facts->stock, OBJECT_ZONE, zone->name));
}

static void bind_uplink(struct proposal *p, const char *interface)
{
	const struct object *present = zone_of_interface(p->facts->running, interface);
	struct object *zone = object_new(
		OBJECT_ZONE, stays_in(p, present) ? present->name : roles[ROLE_UPLINK].zone);

	p->added[ROLE_UPLINK] = zone;
	if (object_masquerades(present))
		return;
	object_add_text(zone, ITEM_INTERFACE, "%s", interface);
	object_add_text(zone, ITEM_MASQUERADE, "%s", "");
}

static struct object *zone_in(struct object **zones, enum role role)
{
	if (!zones[role])
		zones[role] = object_new(OBJECT_ZONE, roles[role].zone);
	return zones[role];
}

/* A source that stayed behind in the zone of an earlier role would go on claiming the network. */
static void release_source(struct proposal *p, const struct prefix *network, enum role role)
{
	for (enum role old = ROLE_COMPUTE; old < ROLE_COUNT; old++) {
		const struct object *zone =
			roles[old].zone ? model_find(p->model, OBJECT_ZONE, roles[old].zone) : NULL;
		const struct item *source;

		if (old == role || !zone)
			continue;
		/* A part that has less access than the whole keeps its own role. */
		object_for_each(source, zone, ITEM_SOURCE)
			if (old == ROLE_COMPUTE ? prefix_contains(network, &source->value.prefix) :
						  prefix_equal(network, &source->value.prefix))
				object_add_text(zone_in(p->removed, old), ITEM_SOURCE, "%s",
						source->text);
		if (p->removed[old])
			model_remove_items(p->model, p->removed[old]);
	}
}

static void add_source(struct proposal *p, const struct prefix *network, enum role role)
{
	char text[ADDRESS_TEXT_MAX];

	object_add_text(zone_in(p->added, role), ITEM_SOURCE, "%s", prefix_text(network, text));
}

static void move_source(struct proposal *p, const struct host_address *own, enum role role)
{
	const struct prefix network = host_address_network(own);
	const struct object *claimant;

	release_source(p, &network, role);
	if (role < ROLE_COMPUTE || role > ROLE_STORAGE || network.family != AF_INET ||
	    prefix_is_address(&network))
		return;
	claimant = zone_of_source(p->model, &network);
	if (!claimant || (role != ROLE_COMPUTE && streq(claimant->name, roles[ROLE_COMPUTE].zone)))
		add_source(p, &network, role);
}

static void bind_subnet(struct proposal *p, const struct network *subnet)
{
	release_source(p, &subnet->subnet, subnet->role);
	if (subnet->role != role_of(&p->networks, subnet->interface))
		add_source(p, &subnet->subnet, subnet->role);
}

static void bind_networks(struct proposal *p)
{
	networks_for_each(network, &p->networks) {
		if (network->role == ROLE_UPLINK)
			bind_uplink(p, network->interface);
		else if (is_subnet(network) && network->role != ROLE_LEAVE)
			bind_subnet(p, network);
		else if (network->role != ROLE_LEAVE)
			object_add_text(zone_in(p->added, network->role), ITEM_INTERFACE, "%s",
					network->interface);
	}
	host_addresses_for_each(own, &p->facts->host->addresses)
		if (role_at(&p->networks, own) != ROLE_LEAVE)
			move_source(p, own, role_at(&p->networks, own));
}

static bool is_nodes_network(const struct proposal *p, const struct prefix *prefix)
{
	host_addresses_for_each(own, &p->facts->host->addresses) {
		const struct prefix network = host_address_network(own);

		if (prefix_contains(&network, prefix) && role_at(&p->networks, own) == ROLE_COMPUTE)
			return true;
	}
	return false;
}

/* A zone's forward accepts whatever goes to its interfaces or sources, in whichever zone that is. */
static bool nodes_may_forward_to(const struct proposal *p, enum role role)
{
	const struct object *zone = model_find(p->model, OBJECT_ZONE, roles[ROLE_COMPUTE].zone);
	const struct item *source;

	if (!zone || !object_flag(zone, ITEM_FORWARD))
		return false;
	networks_for_each(network, &p->networks)
		if (network->role == role &&
		    role_of(&p->networks, network->interface) == ROLE_COMPUTE)
			return true;
	object_for_each(source, zone, ITEM_SOURCE)
		if (!is_nodes_network(p, &source->value.prefix))
			return true;
	return false;
}

static void close_role(struct proposal *p, enum role role)
{
	bool is_early = nodes_may_forward_to(p, role);
	char name[NAME_LENGTH_MAX + 1];
	struct object *policy;

	if (!p->added[role] || (role == ROLE_NONE && !is_early))
		return;
	snprintf(name, sizeof(name), "%s-closed", roles[role].zone);
	policy = p->policies[role] = object_new(OBJECT_POLICY, name);
	object_add_text(policy, ITEM_FROM, ZONE_ANY);
	object_add_text(policy, ITEM_TO, "%s", roles[role].zone);
	object_add_text(policy, ITEM_PRIORITY, "%d",
			is_early ? EARLY_CLOSING_PRIORITY : CLOSING_PRIORITY);
	object_add_text(policy, ITEM_TARGET, "reject");
}

static void fence_networks(struct proposal *p)
{
	for (enum role role = ROLE_MANAGEMENT; role < ROLE_COUNT; role++) {
		if (!p->added[role])
			continue;
		/* Otherwise a machine there could take a node's address, and with it the node's zone. */
		object_add_text(p->added[role], ITEM_INGRESS_PRIORITY, "-1");
		/* And a wide source of the nodes' zone would take it for theirs. */
		object_add_text(p->added[role], ITEM_EGRESS_PRIORITY, "-1");
		if (role != ROLE_STORAGE)
			object_add_text(p->added[role], ITEM_TARGET, "reject");
	}
	if (p->added[ROLE_STORAGE])
		object_add_text(p->added[ROLE_COMPUTE], ITEM_FORWARD_TO, "%s",
				roles[ROLE_STORAGE].zone);
	close_role(p, ROLE_MANAGEMENT);
	close_role(p, ROLE_NONE);
}

static void update_model(struct proposal *p)
{
	for (enum role role = 0; role < ROLE_COUNT; role++)
		if (p->added[role])
			model_add_items(p->model, p->added[role]);
	for (enum role role = 0; role < ROLE_COUNT; role++)
		if (p->policies[role])
			model_add_items(p->model, p->policies[role]);
}

/* Takes along the services and ports that are in use. */
static void keep_open(const struct proposal *p, struct object *zone, const struct ruleset *rules,
		      const struct host_address *own)
{
	struct prefix sender = neighbour_of(own);
	const struct object *present = zone_of_sender(p->facts->running, &sender, own->interface);
	struct listener *listeners;
	size_t count = listeners_read(&listeners);

	for (const struct listener *l = listeners; l < listeners + count; l++) {
		struct packet call = listener_call(l, &sender, own);
		const struct item *item = opening_for(p->facts->running, present, &call);

		if (item && listener_serves(l, own) && rules_admit(p->facts->rules, &call) &&
		    !rules_admit(rules, &call))
			object_add_text(zone, item->id, "%s", item->text);
	}
	free(listeners);
}

/* BMCs take their addresses and the time from a head node, and need nothing else of it. */
static void open_to_bmcs(const struct proposal *p, struct object *zone,
			 const struct host_address *own)
{
	static const char *const services[] = { "dhcp", "ntp" };
	const struct prefix sender = neighbour_of(own);
	struct listener *listeners;
	size_t count = listeners_read(&listeners);

	for (size_t n = 0; n < count; n++) {
		struct packet call = listener_call(&listeners[n], &sender, own);

		for (size_t i = 0; i < ARRAY_SIZE(services); i++)
			if (listener_serves(&listeners[n], own) &&
			    opening_for(p->model, model_find(p->model, OBJECT_SERVICE, services[i]),
					&call))
				object_add_text(zone, ITEM_SERVICE, "%s", services[i]);
	}
	free(listeners);
}

static void choose_services(struct proposal *p)
{
	struct ruleset *rules = rules_for(p->facts, p->model);

	host_addresses_for_each(own, &p->facts->host->addresses) {
		enum role role = role_at(&p->networks, own);

		if (role == ROLE_COMPUTE || role == ROLE_STORAGE)
			open_cluster_services(p->added[role], p->model, rules, own);
		if (serves_role(&p->networks, own, ROLE_MANAGEMENT))
			open_to_bmcs(p, p->added[ROLE_MANAGEMENT], own);
		if (role != ROLE_MANAGEMENT && role != ROLE_LEAVE && role != ROLE_NONE)
			keep_open(p, p->added[role], rules, own);
	}
	ruleset_free(rules);
}

static int keep_session(struct proposal *p, const char *connection, struct error *error)
{
	struct object *still_lacking;

	p->session = rule_for_session(p->facts, p->model, connection);
	if (!p->session)
		return 0;
	model_add_items(p->model, p->session);
	still_lacking = rule_for_session(p->facts, p->model, connection);
	if (!still_lacking)
		return 0;
	object_release(still_lacking);
	return fail_with(
		error, ERROR_CONFLICT,
		"%s would refuse your next SSH login, by a rule or a policy that it has; remove "
		"that, or name your network with --leave",
		p->session->title);
}

static void list_change(json_t *changes, const char *verb, const struct object *wanted)
{
	char *line = object_command(wanted, verb);
	json_t *items = json_object();
	const struct item *item;

	dict_for_each(item, &wanted->items) {
		const char *name = item_kind(item)->name;

		if (!json_object_get(items, name))
			json_object_set_new(items, name, *item->text ? json_array() : json_true());
		json_array_append_new(json_object_get(items, name), json_string(item->text));
	}
	json_array_append_new(changes,
			      json_pack("{s:s, s:s, s:s, s:s, s:o}", "line", line, "command", verb,
					"kind", object_classes[wanted->kind].name, "name",
					wanted->name, "items", items));
	free(line);
}

static void list_if_new(const struct proposal *p, json_t *changes, const struct object *wanted)
{
	const struct object *present =
		wanted ? model_find(p->facts->running, wanted->kind, wanted->name) : NULL;

	if (wanted && !(present && object_has_items(present, wanted)))
		list_change(changes, "add", wanted);
}

static void describe(const struct proposal *p, json_t *result)
{
	json_t *changes = json_array(), *inside = object_to_json(p->added[ROLE_COMPUTE], false);

	for (enum role role = 0; role < ROLE_COUNT; role++)
		if (p->removed[role])
			list_change(changes, "remove", p->removed[role]);
	/* The nodes' line may name the storage zone, so each line also works when it is typed. */
	list_if_new(p, changes, p->added[ROLE_UPLINK]);
	for (enum role role = ROLE_MANAGEMENT; role < ROLE_COUNT; role++)
		list_if_new(p, changes, p->added[role]);
	list_if_new(p, changes, p->added[ROLE_COMPUTE]);
	for (enum role role = 0; role < ROLE_COUNT; role++)
		list_if_new(p, changes, p->policies[role]);
	list_if_new(p, changes, p->session);
	json_object_update_new(result,
			       json_pack("{s:s, s:O, s:O, s:o, s:o}", "uplink",
					 network_with_role(&p->networks, ROLE_UPLINK)->interface,
					 "inside", json_object_get(inside, "interface"), "services",
					 json_object_get(inside, "service"), "networks",
					 networks_to_json(&p->networks, p->facts->host), "changes",
					 changes));
	json_decref(inside);
}

static int propose(struct proposal *p, const json_t *request, struct error *error)
{
	if (networks_find(&p->networks, p->facts, request, error) ||
	    check_roles(&p->networks, error))
		return -1;
	bind_networks(p);
	fence_networks(p);
	update_model(p);
	if (model_validate(p->model, error))
		return -1;
	choose_services(p);
	update_model(p);
	return keep_session(p, json_text(request, "ssh_connection"), error);
}

int setup_propose(const struct facts *facts, const json_t *request, json_t *result,
		  json_t *warnings, struct error *error)
{
	struct proposal p = { .facts = facts, .model = model_copy(facts->running) };
	int failed = propose(&p, request, error);

	if (!failed) {
		describe(&p, result);
		warn_of_leaky_management(facts, p.model, &p.networks, warnings);
		warn_of_shared_wires(&p.networks, warnings);
		warn_of_dropping_chains(facts, p.model, warnings);
	}
	for (enum role role = 0; role < ROLE_COUNT; role++) {
		object_release(p.added[role]);
		object_release(p.removed[role]);
		object_release(p.policies[role]);
	}
	object_release(p.session);
	model_free(p.model);
	free(p.networks.list);
	return failed;
}
