// SPDX-License-Identifier: GPL-2.0
/* The request "explain": reads the question, and puts a packet's fate into words. */
#include "gwnatd/advice/journey.h"
#include "netlink/neighbour.h"
#include "netlink/nft_chains.h"

static const char *const verdicts[] = {
	[OUTCOME_ACCEPT] = "accept",
	[OUTCOME_DROP] = "drop",
	[OUTCOME_REJECT] = "reject",
};

static int read_value(struct request *request, const char *key,
		      bool (*parse)(const char *input, struct parsed *out), struct parsed *out)
{
	const char *text = json_text(request->json, key);

	*out = (struct parsed){ 0 };
	if (parse(text, out))
		return 0;
	return fail_with(&request->error, ERROR_INVALID, "%s \"%.100s\": %s", key, text, out->text);
}

static int read_ends(struct request *request, struct journey *j)
{
	struct parsed source, destination, protocol;

	if (read_value(request, "source", parse_address, &source) ||
	    read_value(request, "destination", parse_address, &destination) ||
	    read_value(request, "protocol", parse_protocol, &protocol) ||
	    request_port(request, "port", &j->destination.port) ||
	    request_port(request, "source_port", &j->source.port))
		return -1;
	j->source.address = source.value.prefix;
	j->destination.address = destination.value.prefix;
	j->protocol = protocol.value.number;
	if (j->protocol == IPPROTO_ICMP && j->source.address.family == AF_INET6)
		j->protocol = IPPROTO_ICMPV6;

	if (j->source.address.family != j->destination.address.family)
		return fail_with(&request->error, ERROR_INVALID,
				 "%s and %s are of different IP versions; give two of one",
				 source.text, destination.text);
	if (!protocol_has_ports(j->protocol) && (j->destination.port || j->source.port))
		return fail_with(&request->error, ERROR_INVALID, "%s has no ports; name it alone",
				 protocol.text);
	if (protocol_has_ports(j->protocol) && !j->destination.port)
		return fail_with(&request->error, ERROR_INVALID, "name the port too, as in 443/%s",
				 protocol.text);
	if (j->destination.port && !j->source.port)
		j->source.port = CLIENT_PORT;
	return 0;
}

/* Unless told otherwise, a packet comes the way that its answer would go. */
static int read_arrival(struct request *request, struct journey *j)
{
	const char *given = json_text(request->json, "interface");
	struct netlink *rtnl = &request->daemon->rtnl;
	struct route_answer back = { 0 }, listed;
	/* To the kernel, the address of one who has none yet is this host's. */
	bool routed = memcmp(j->source.address.address, &in6addr_any, sizeof(in6addr_any)) != 0 &&
		      !route_lookup(rtnl, &j->source.address, &back);
	struct parsed mac;

	if (*given && (strlen(given) >= IFNAMSIZ || !if_nametoindex(given)))
		return fail_with(&request->error, ERROR_NOT_FOUND,
				 "this host has no interface \"%.100s\"; see ip link", given);
	if (!*given && back.local)
		return 0;
	if (!*given && (!routed || !back.unicast))
		return fail_with(
			&request->error, ERROR_NOT_FOUND,
			"no route leads back to %.100s; say where its packets arrive, with "
			"--interface",
			json_text(request->json, "source"));
	memcpy(j->arrival, *given ? given : back.interface,
	       strlen(*given ? given : back.interface));
	j->from_afar = route_ask(rtnl,
				 &(struct route_question){ .destination = j->source.address,
							   .as_listed = true },
				 &listed) ||
		       listed.by_default;
	j->has_route_back = routed && streq(back.interface, j->arrival);
	j->mac = neighbour_mac(rtnl, back.via.family ? &back.via : &j->source.address, j->arrival);
	if (!json_object_get(request->json, "mac"))
		return 0;
	if (read_value(request, "mac", parse_mac, &mac))
		return -1;
	j->mac = mac.value.prefix;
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
			     const struct fate *fate)
{
	const struct item *item = origin->item;

	if (!item && !origin->note)
		item = opening_for(model, origin->object, &fate->packet);
	if (item || !origin->note)
		return item ? item_to_words(item) : json_string("own rules");
	return json_sprintf("%s %s", origin->note,
			    streq(origin->note, NOTE_TARGET) ?
				    object_text(origin->object, ITEM_TARGET) :
				    fate->to_zone->name);
}

static void describe_verdict(json_t *result, const struct model *model, const struct fate *fate)
{
	const struct origin *origin = &fate->filter.origin;
	bool by_default =
		origin->object && !origin->item && origin->note && streq(origin->note, NOTE_TARGET);
	json_t *rule;

	put(result, "verdict", verdicts[fate->obstacle ? fate->by_kernel : fate->by_rules]);
	put(result, "because", fate->obstacle ? fate->obstacle : origin->note);
	if (fate->obstacle || !origin->object)
		return;
	rule = rule_in_words(origin, model, fate);
	json_object_set_new(result, "because",
			    json_sprintf("%s%s %ss it by its %s",
					 by_default && fate->by_rules != OUTCOME_ACCEPT ?
						 "nothing allows it, so " :
						 "",
					 origin->object->title, verdicts[fate->by_rules],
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

static json_t *new_source(struct daemon *daemon, const struct fate *fate)
{
	const struct route_answer *route = &fate->route;
	struct translation to = fate->translation.last->translation;
	char first[ADDRESS_TEXT_MAX], last[ADDRESS_TEXT_MAX], pool[2 * ADDRESS_TEXT_MAX];
	struct route_answer own;

	if (fate->translation.last->kind == STEP_MASQUERADE) {
		route_ask(&daemon->rtnl,
			  &(struct route_question){ .destination = fate->sent_to.address,
						    .departure = route->interface },
			  &own);
		to.first = to.last = own.own_source;
	}
	if (!to.first.family)
		return translation_to_json(&fate->translation, "the interface's address");
	snprintf(pool, sizeof(pool), "%s-%s", prefix_text(&to.first, first),
		 prefix_text(&to.last, last));
	return translation_to_json(&fate->translation, streq(first, last) ? first : pool);
}

static void describe_route(struct request *request, const struct journey *j,
			   const struct fate *fate)
{
	static const char *const ways[] = {
		[WAY_INPUT] = "input", [WAY_FORWARD] = "forward", [WAY_OUTPUT] = "output"
	};
	const struct object *zone = fate->filter.zone ? fate->filter.zone : fate->port_forward.zone;
	json_t *result = request->result;
	char text[ENDPOINT_TEXT_MAX];

	put(result, "source", endpoint_text(&j->source, text));
	put(result, "destination", endpoint_text(&j->destination, text));
	put(result, "protocol", protocol_text(j->protocol, text));
	put(result, "way", ways[fate->way]);
	put_interface(result, "in_interface", j->arrival);
	put(result, "zone", zone ? zone->name : NULL);
	if (fate->port_forward.last)
		json_object_set_new(result, "new_destination",
				    translation_to_json(&fate->port_forward,
							endpoint_text(&fate->sent_to, text)));
	if (!fate->to_zone)
		return;
	put_interface(result, "out_interface", fate->route.interface);
	put(result, "to_zone", fate->to_zone->name);
	if (fate->route.via.family)
		put(result, "via", prefix_text(&fate->route.via, text));
	if (fate->translation.last)
		json_object_set_new(result, "new_source", new_source(request->daemon, fate));
}

/* NULL if it can be fast. */
static const char *why_slow(const struct journey *j, const struct model *model,
			    const struct ruleset *rules, const struct fate *fate)
{
	struct packet packet = fate->packet;

	if (fate->obstacle || fate->by_rules != OUTCOME_ACCEPT)
		return "it does not get through";
	if (fate->way != WAY_FORWARD)
		return "only forwarded traffic can be";
	if (j->protocol != IPPROTO_TCP && j->protocol != IPPROTO_UDP)
		return "only TCP and UDP can be";
	if (fate->filter.helped)
		return "a conntrack helper needs every packet";
	ruleset_trace(rules, CHAIN_OPT_OUT, &packet, &(struct trace){ 0 });
	if (memcmp(&packet, &fate->packet, sizeof(packet)) != 0)
		return "a zone at one end has no-fastpath";
	if (!object_number(model_settings(model), ITEM_FASTPATH))
		return "the fast path is switched off";
	return j->daemon->module_attached ? NULL : "the module is not loaded; see gwctl status";
}

static void describe_fix(json_t *result, const struct journey *j, const struct model *model,
			 const struct fate *fate)
{
	bool refused = fate->by_rules != OUTCOME_ACCEPT;
	char *line = refused ? remedy_for(j, model, fate) : NULL;

	if (line && *fate->cure)
		json_object_set_new(result, "fix", json_sprintf("%s && %s", line, fate->cure));
	else if (fate->obstacle ? !refused : refused)
		put(result, "fix", line ? line : fate->cure);
	free(line);
}

static void warn_of_chain(const struct dropping_chain *chain, void *request)
{
	request_warn(request, "chain %s of table %s %s may still refuse it; see gwctl doctor",
		     chain->name, chain->family, chain->table);
}

int handle_explain(struct request *request)
{
	struct journey journey = { .daemon = request->daemon };
	const struct model *model = request_model(request);
	struct ruleset *rules;
	const char *slow;
	struct fate fate;

	host_catch_up(request->daemon);
	if (read_ends(request, &journey) || read_arrival(request, &journey))
		return -1;
	rules = rules_for(request->daemon, model);
	fate = journey_follow(&journey, model, rules);
	slow = why_slow(&journey, model, rules, &fate);

	describe_verdict(request->result, model, &fate);
	describe_route(request, &journey, &fate);
	json_object_set_new(request->result, "fast", json_boolean(!slow));
	put(request->result, "slow_because", slow);
	describe_fix(request->result, &journey, model, &fate);
	if (fate.way == WAY_FORWARD && fate.by_rules == OUTCOME_ACCEPT)
		nft_find_dropping_chains(
			&request->daemon->nft,
			(struct chain_question){ journey.source.address.family, NULL },
			warn_of_chain, request);
	ruleset_free(rules);
	return 0;
}
