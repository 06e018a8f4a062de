// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/explain.h"

#include "base/text.h"
#include "base/warnings.h"
#include "gwnatd/advice/admission.h"
#include "gwnatd/advice/explain_uplinks.h"
#include "gwnatd/advice/remedy.h"
#include "netlink/neighbour.h"
#include "netlink/nft_chains.h"
#include "ruleset/allow.h"
#include "ruleset/names.h"
#include "ruleset/panic.h"

static const char *const verdicts[] = {
	[OUTCOME_ACCEPT] = "accept",
	[OUTCOME_DROP] = "drop",
	[OUTCOME_REJECT] = "reject",
};

int explain_find_arrival(struct probe *probe, const char *interface, struct error *error)
{
	struct netlink *rtnl = &probe->facts->host->rtnl;
	struct route_answer back = { 0 }, listed;
	/* To the kernel, the address of one who has none yet is this host's. */
	bool routed =
		memcmp(probe->source.address.address, &in6addr_any, sizeof(in6addr_any)) != 0 &&
		!route_lookup(rtnl, &probe->source.address, &back);
	char source[ADDRESS_TEXT_MAX];

	interface = link_primary_name(&probe->facts->host->links, interface);
	if (*interface && (strlen(interface) >= IFNAMSIZ || !if_nametoindex(interface)))
		return fail_with(error, ERROR_NOT_FOUND,
				 "this host has no interface \"%.100s\"; see ip link", interface);
	if (!*interface && back.local)
		return 0;
	if (!*interface && (!routed || !back.unicast))
		return fail_with(error, ERROR_NOT_FOUND,
				 "no route leads back to %s; say where its packets arrive, with "
				 "--interface",
				 prefix_text(&probe->source.address, source));
	memcpy(probe->arrival, *interface ? interface : back.interface,
	       strlen(*interface ? interface : back.interface));
	probe->from_afar = route_ask(rtnl,
				     &(struct route_question){ .destination = probe->source.address,
							       .as_listed = true },
				     &listed) ||
			   listed.by_default;
	if (routed && back.unicast)
		memcpy(probe->route_back, back.interface, IFNAMSIZ);
	probe->has_route_back = routed && streq(back.interface, probe->arrival);
	probe->mac = neighbour_mac(rtnl, back.via.family ? &back.via : &probe->source.address,
				   probe->arrival);
	return 0;
}

static void put(json_t *result, const char *key, const char *text)
{
	if (text && *text)
		json_object_set_new(result, key, json_string(text));
}

static void put_interface(json_t *result, const char *key, const char *name)
{
	char text[IFNAMSIZ];

	put(result, key, copy_printable(text, sizeof(text), name));
}

static json_t *item_to_words(const struct item *item)
{
	if (item->id == ITEM_RULE)
		return json_string(item->text);
	return json_sprintf("%s%s%s", item_kind(item)->name, *item->text ? " " : "", item->text);
}

/* The line of the configuration that an origin with an object stands for. */
static json_t *rule_in_words(const struct origin *origin, const struct model *model,
			     const struct simulation *sim)
{
	const struct item *item = origin->item;

	if (!item && !origin->note)
		item = opening_for(model, origin->object, &sim->packet);
	if (item || !origin->note)
		return item ? item_to_words(item) : json_string("own rules");
	return json_sprintf("%s %s", origin->note,
			    streq(origin->note, NOTE_TARGET) ?
				    object_text(origin->object, ITEM_TARGET) :
				    sim->to_zone->name);
}

static void describe_verdict(json_t *result, const struct model *model,
			     const struct simulation *sim)
{
	const struct origin *origin = &sim->filter.origin;
	bool by_default =
		origin->object && !origin->item && origin->note && streq(origin->note, NOTE_TARGET);
	json_t *rule;

	put(result, "verdict", verdicts[sim->obstacle ? sim->by_kernel : sim->by_rules]);
	put(result, "because", sim->obstacle ? sim->obstacle : origin->note);
	if (sim->obstacle || !origin->object)
		return;
	rule = rule_in_words(origin, model, sim);
	json_object_set_new(result, "because",
			    json_sprintf("%s%s %ss it by its %s",
					 by_default && sim->by_rules != OUTCOME_ACCEPT ?
						 "nothing allows it, so " :
						 "",
					 origin->object->title, verdicts[sim->by_rules],
					 json_string_value(rule)));
	if (origin->object->kind == OBJECT_POLICY)
		put(result, "policy", origin->object->name);
	json_object_set_new(result, "rule", rule);
}

static json_t *translation_to_json(const struct trace *trace, const char *to)
{
	const struct origin *origin = &trace->origin;
	json_t *rule = origin->item ? item_to_words(origin->item) : NULL;
	json_t *by = rule ? json_sprintf("%s: %s", origin->object->title, json_string_value(rule)) :
			    json_string(origin->note);

	json_decref(rule);
	return json_pack("{s:s, s:o}", "to", to, "by", by);
}

static json_t *new_source(const struct facts *facts, const struct simulation *sim)
{
	const struct route_answer *route = &sim->route;
	struct translation to = sim->translation.last->translation;
	char first[ADDRESS_TEXT_MAX], last[ADDRESS_TEXT_MAX], pool[2 * ADDRESS_TEXT_MAX];
	struct route_answer own;

	if (sim->translation.last->kind == STEP_MASQUERADE) {
		route_ask(&facts->host->rtnl,
			  &(struct route_question){ .destination = sim->sent_to.address,
						    .departure = route->interface },
			  &own);
		to.first = to.last = own.own_source;
	} else if (to.kept_family) {
		return translation_to_json(&sim->translation, "another port");
	}
	if (!to.first.family)
		return translation_to_json(&sim->translation, "the interface's address");
	snprintf(pool, sizeof(pool), "%s-%s", prefix_text(&to.first, first),
		 prefix_text(&to.last, last));
	return translation_to_json(&sim->translation, streq(first, last) ? first : pool);
}

static void describe_route(json_t *result, const struct probe *probe, const struct simulation *sim)
{
	static const char *const ways[] = {
		[WAY_INPUT] = "input", [WAY_FORWARD] = "forward", [WAY_OUTPUT] = "output"
	};
	const struct object *zone = sim->filter.zone ? sim->filter.zone : sim->port_forward.zone;
	char text[ENDPOINT_TEXT_MAX];

	put(result, "source", endpoint_text(&probe->source, text));
	put(result, "destination", endpoint_text(&probe->destination, text));
	put(result, "protocol", protocol_text(probe->protocol, text));
	put(result, "way", ways[sim->way]);
	put_interface(result, "in_interface", probe->arrival);
	put(result, "zone", zone ? zone->name : NULL);
	if (sim->port_forward.last)
		json_object_set_new(result, "new_destination",
				    translation_to_json(&sim->port_forward,
							endpoint_text(&sim->sent_to, text)));
	if (!sim->to_zone)
		return;
	put_interface(result, "out_interface", sim->route.interface);
	put(result, "to_zone", sim->to_zone->name);
	if (sim->route.via.family)
		put(result, "via", prefix_text(&sim->route.via, text));
	if (sim->translation.last)
		json_object_set_new(result, "new_source", new_source(probe->facts, sim));
}

static void keep_end(struct gwnat_scope_end *end, const struct endpoint *where,
		     const char *interface)
{
	scope_keep_addresses(end, where->address.address, where->address.address);
	scope_keep_ports(end, where->port, where->port);
	scope_keep_interfaces(end, interface, IFNAMSIZ);
	scope_keep_ifindex(end, if_nametoindex(interface));
}

/* As the forward hook sees it, in either direction. */
static bool meets_slow_rule(const struct probe *probe, const struct simulation *sim)
{
	const struct scopes *slow = &probe->facts->judgement->slow;
	uint32_t kind = probe->protocol == IPPROTO_TCP ? GWNAT_KIND_TCP : GWNAT_KIND_UDP;

	for (int back = 0; back < 2; back++) {
		struct gwnat_scope own = scope_of_kinds(probe->source.address.family == AF_INET6 ?
								kind << GWNAT_KIND_IPV6_SHIFT :
								kind);

		keep_end(&own.ends[back], &probe->source, probe->arrival);
		keep_end(&own.ends[!back], &sim->sent_to, sim->route.interface);
		for (size_t i = 0; i < slow->count; i++)
			if (scope_contains(&slow->list[i], &own))
				return true;
	}
	return false;
}

/* NULL if it can be fast. */
static const char *why_slow(const struct probe *probe, const struct model *model,
			    const struct ruleset *rules, const struct simulation *sim)
{
	struct packet packet = sim->packet;

	if (sim->obstacle || sim->by_rules != OUTCOME_ACCEPT)
		return "it does not get through";
	if (sim->way != WAY_FORWARD)
		return "only forwarded traffic can be";
	if (probe->protocol != IPPROTO_TCP && probe->protocol != IPPROTO_UDP)
		return "only TCP and UDP can be";
	if (sim->filter.helped)
		return "a conntrack helper needs every packet";
	ruleset_trace(rules, CHAIN_OPT_OUT, &packet, &(struct trace){ 0 });
	if (memcmp(packet.fields, sim->packet.fields, sizeof(packet.fields)) != 0)
		return "a zone at one end has no-fastpath";
	if (meets_slow_rule(probe, sim))
		return "a rule must see each of its packets; see gwctl status";
	if (!object_number(model_settings(model), ITEM_FASTPATH))
		return "the fast path is switched off";
	return probe->facts->host->module.attached ? NULL :
						     "the module is not loaded; see gwctl status";
}

static void describe_fix(json_t *result, const struct probe *probe, const struct model *model,
			 const struct simulation *sim)
{
	bool refused = sim->by_rules != OUTCOME_ACCEPT;
	char *line = refused ? remedy_for(probe, model, sim) : NULL;

	if (line && *sim->cure)
		json_object_set_new(result, "fix", json_sprintf("%s && %s", line, sim->cure));
	else if (sim->obstacle ? !refused : refused)
		put(result, "fix", line ? line : sim->cure);
	free(line);
}

static void warn_of_chain(const struct dropping_chain *chain, void *warnings)
{
	warnings_add(warnings, "chain %s of table %s %s may still refuse it; see gwctl doctor",
		     chain->name, chain->family, chain->table);
}

static void describe_panic(json_t *result)
{
	put(result, "verdict", verdicts[OUTCOME_DROP]);
	put(result, "because", NOTE_PANIC);
	put(result, "fix", PANIC_OFF);
	put(result, "slow_because", "it does not get through");
	json_object_set(result, "fast", json_false());
	json_object_del(result, "rule");
	json_object_del(result, "policy");
}

void explain(const struct probe *probe, const struct model *model, json_t *result, json_t *warnings)
{
	const struct chain_question question = { .family = probe->source.address.family };
	struct ruleset *rules = rules_for(probe->facts, model);
	struct simulation sim = simulate(probe, rules);
	const char *slow = why_slow(probe, model, rules, &sim);

	describe_verdict(result, rules->model, &sim);
	describe_admission(result, probe, rules->model, &sim);
	describe_route(result, probe, &sim);
	explain_uplinks(result, probe, rules->model, &sim);
	json_object_set_new(result, "fast", json_boolean(!slow));
	put(result, "slow_because", slow);
	describe_fix(result, probe, model, &sim);
	describe_block(result, probe, rules->model, &sim);
	if (object_number(model_settings(model), ITEM_PANIC))
		describe_panic(result);
	if (sim.way == WAY_FORWARD && sim.by_rules == OUTCOME_ACCEPT)
		nft_find_dropping_chains(&probe->facts->host->nft, question, warn_of_chain,
					 warnings);
	ruleset_free(rules);
}
