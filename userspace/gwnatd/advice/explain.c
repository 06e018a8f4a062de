// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/explain.h"

#include "base/text.h"
#include "base/warnings.h"
#include "gwnatd/advice/admission.h"
#include "gwnatd/advice/explain_uplinks.h"
#include "gwnatd/advice/remedy.h"
#include "gwnatd/host/sysctl.h"
#include "model/zone.h"
#include "netlink/nft_chains.h"
#include "probe/reason.h"
#include "ruleset/names.h"
#include "ruleset/panic.h"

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

static void describe_route(json_t *result, const struct facts *facts, const struct probe *probe,
			   const struct model *model, const struct simulation *sim)
{
	static const char *const ways[] = {
		[WAY_INPUT] = "input", [WAY_FORWARD] = "forward", [WAY_OUTPUT] = "output"
	};
	const struct object *zone = sim->filter.zone ? sim->filter.zone : sim->port_forward.zone;
	const struct object *to_zone = simulation_to_zone(sim, model);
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
	if (!to_zone)
		return;
	put_interface(result, "out_interface", sim->route.interface);
	put(result, "to_zone", to_zone->name);
	if (sim->route.via.family)
		put(result, "via", prefix_text(&sim->route.via, text));
	if (sim->translation.last)
		json_object_set_new(result, "new_source", new_source(facts, sim));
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
static bool meets_slow_rule(const struct facts *facts, const struct probe *probe,
			    const struct simulation *sim)
{
	const struct scopes *slow = &facts->judgement->slow;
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
static const char *why_slow(const struct facts *facts, const struct probe *probe,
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
	if (meets_slow_rule(facts, probe, sim))
		return "a rule must see each of its packets; see gwctl status";
	if (!object_number(model_settings(rules->model), ITEM_FASTPATH))
		return "the fast path is switched off";
	return facts->host->module.attached ? NULL : "the module is not loaded; see gwctl status";
}

static char *sysctl_command(const char *name, int value)
{
	char *word = sysctl_word(name), *line = xasprintf("sysctl -w %s=%d", word, value);

	free(word);
	return line;
}

/* NULL if there is no obstacle, or no command for it. */
static char *cure_for(const struct facts *facts, const struct probe *probe, const char *obstacle)
{
	char name[SYSCTL_NAME_MAX];

	if (obstacle && streq(obstacle, OBSTACLE_RP_FILTER) &&
	    rp_filter_of(probe->arrival) == RP_FILTER_STRICT)
		return sysctl_command(interface_sysctl(name, probe->arrival, "rp_filter"),
				      RP_FILTER_LOOSE);
	if (!obstacle || !streq(obstacle, OBSTACLE_FORWARDING))
		return NULL;
	if (probe->source.address.family == AF_INET6)
		return model_forwards(facts->running, AF_INET6) ?
			       sysctl_command(IPV6_FORWARDING, 1) :
			       xstrdup("gwctl settings --forward-ipv6 on");
	interface_sysctl(name, probe->arrival, "forwarding");
	return sysctl_command(forwarding_is_on(AF_INET) ? name : IPV4_FORWARDING, 1);
}

static void describe_fix(json_t *result, const struct refusal *refusal)
{
	const struct simulation *sim = refusal->sim;
	bool refused = sim->by_rules != OUTCOME_ACCEPT;
	char *line = refused ? remedy_for(refusal) : NULL;
	char *cure = cure_for(refusal->facts, refusal->probe, sim->obstacle);

	if (line && cure)
		json_object_set_new(result, "fix", json_sprintf("%s && %s", line, cure));
	else if (sim->obstacle ? !refused : refused)
		put(result, "fix", line ? line : cure);
	free(line);
	free(cure);
}

static void warn_of_chain(const struct dropping_chain *chain, void *warnings)
{
	warnings_add(warnings, "chain %s of table %s %s may still refuse it; see gwctl doctor",
		     chain->name, chain->family, chain->table);
}

static void describe_panic(json_t *result)
{
	put(result, "verdict", verdict_name(OUTCOME_DROP));
	put(result, "because", NOTE_PANIC);
	put(result, "fix", PANIC_OFF);
	put(result, "slow_because", "it does not get through");
	json_object_set(result, "fast", json_false());
	json_object_del(result, "rule");
	json_object_del(result, "policy");
}

void explain(const struct facts *facts, const struct probe *probe, const struct model *model,
	     json_t *result, json_t *warnings)
{
	const struct chain_question question = { .family = probe->source.address.family };
	struct ruleset *rules = rules_for(facts, model);
	struct simulation sim = simulate(probe, rules);
	const char *slow = why_slow(facts, probe, rules, &sim);

	describe_verdict(result, rules->model, &sim);
	describe_admission(result, facts, probe, rules->model, &sim);
	describe_route(result, facts, probe, rules->model, &sim);
	explain_uplinks(result, facts, probe, rules->model, &sim);
	json_object_set_new(result, "fast", json_boolean(!slow));
	put(result, "slow_because", slow);
	describe_fix(result, &(struct refusal){ facts, probe, model, &sim,
						simulation_to_zone(&sim, rules->model) });
	describe_block(result, facts, probe, rules->model, &sim);
	if (object_number(model_settings(model), ITEM_PANIC))
		describe_panic(result);
	if (sim.way == WAY_FORWARD && sim.by_rules == OUTCOME_ACCEPT)
		nft_find_dropping_chains(&facts->host->nft, question, warn_of_chain, warnings);
	ruleset_free(rules);
}
