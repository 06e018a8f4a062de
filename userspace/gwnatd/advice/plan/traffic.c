// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/plan/traffic.h"

#include <netinet/in.h>

struct borders {
	bool protocols[UINT8_MAX + 1];
	bool before_port[UINT16_MAX + 2];
};

static void note_range(struct borders *b, enum field field, const uint8_t *first,
		       const uint8_t *last)
{
	if (field == FIELD_L4PROTO)
		b->protocols[*first] = true;
	else
		b->before_port[first[0] << 8 | first[1]] =
			b->before_port[(last[0] << 8 | last[1]) + 1] = true;
}

static void note_step(struct borders *b, const struct step *step)
{
	if (step->field != FIELD_DPORT && step->field != FIELD_CT_DPORT &&
	    step->field != FIELD_L4PROTO)
		return;
	if (step->kind == STEP_EQUAL || step->kind == STEP_RANGE)
		note_range(b, step->field, step->value,
			   step->kind == STEP_RANGE ? step->last : step->value);
	for (size_t i = 0; step->kind == STEP_IN_SET && i < step->set->count; i++)
		note_range(b, step->field, step->set->elements[i].first,
			   step->set->elements[i].last);
}

static void note_rules(struct borders *b, const struct ruleset *rules)
{
	const struct chain *chain;

	dict_for_each(chain, &rules->chains)
		for (size_t i = 0; i < chain->count; i++)
			for (size_t n = 0; n < chain->rules[i]->count; n++)
				note_step(b, &chain->rules[i]->steps[n]);
}

static void add_kinds(struct traffic_kinds *traffic, const struct borders *b, uint8_t protocol)
{
	if (!protocol_has_ports(protocol)) {
		*array_push(traffic->kinds, traffic->count) = (struct port_range){ protocol, 0, 0 };
		return;
	}
	for (unsigned int first = 1, last = 1; last <= UINT16_MAX; last++) {
		if (!b->before_port[last + 1])
			continue;
		*array_push(traffic->kinds, traffic->count) =
			(struct port_range){ protocol, first, last };
		first = last + 1;
	}
}

struct traffic_kinds traffic_of(const struct ruleset *before, const struct ruleset *after)
{
	struct borders *b = xzalloc(sizeof(*b));
	struct traffic_kinds traffic = { 0 };

	note_rules(b, before);
	note_rules(b, after);
	b->before_port[UINT16_MAX + 1] = true;
	b->protocols[IPPROTO_TCP] = b->protocols[IPPROTO_UDP] = b->protocols[IPPROTO_ICMP] = true;
	b->protocols[IPPROTO_ICMPV6] = false;
	for (unsigned int protocol = 1; protocol <= UINT8_MAX; protocol++)
		if (b->protocols[protocol])
			add_kinds(&traffic, b, protocol);
	free(b);
	return traffic;
}

static json_t *name_of(const struct port_range *ports, struct endpoint sent_to)
{
	char range[PORTS_TEXT_MAX], number[PROTOCOL_TEXT_MAX], to[ENDPOINT_TEXT_MAX];
	const char *protocol = protocol_text(ports->protocol, number);

	if (!ports->first)
		return json_string(protocol);
	if (!sent_to.address.family)
		return json_sprintf("%s/%s", ports_text(ports, range), protocol);
	if (ports->first != ports->last)
		sent_to.port = 0;
	return json_sprintf("%s/%s (to %s)", ports_text(ports, range), protocol,
			    endpoint_text(&sent_to, to));
}

json_t *traffic_list(const struct traffic_kinds *traffic, const struct passage *passages)
{
	json_t *list = json_array();

	for (size_t i = 0; i < traffic->count; i++) {
		const struct passage *first = &passages[i];
		struct port_range ports = traffic->kinds[i];

		if (!first->open)
			continue;
		while (i + 1 < traffic->count && passages[i + 1].open &&
		       traffic->kinds[i + 1].protocol == ports.protocol &&
		       prefix_equal(&passages[i + 1].sent_to.address, &first->sent_to.address))
			ports.last = traffic->kinds[++i].last;
		json_array_append_new(list, name_of(&ports, first->sent_to));
	}
	return list;
}

bool traffic_is_most(const struct traffic_kinds *traffic, const struct passage *passages)
{
	size_t ports = 0;

	for (size_t i = 0; i < traffic->count; i++) {
		const struct port_range *kind = &traffic->kinds[i];

		if (passages[i].open &&
		    (kind->protocol == IPPROTO_TCP || kind->protocol == IPPROTO_UDP))
			ports += kind->last - kind->first + 1;
	}
	return ports > UINT16_MAX;
}
