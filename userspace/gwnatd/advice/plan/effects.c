// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/plan/effects.h"

#include "gwnatd/advice/plan/digest.h"
#include "gwnatd/advice/plan/places.h"
#include "gwnatd/advice/plan/traffic.h"
#include "probe/simulate.h"

/* Nothing else is answered meanwhile. */
#define CPU_USEC_MAX (USEC_PER_SECOND / 2)
#define PACKETS_A_GLANCE 64 /* at the clock */

/* One side of the change, for one pair of places. */
struct reach {
	struct passage *passages; /* by kind of traffic */
	const char *zone; /* of the sender, where it gets through */
};

struct survey {
	struct comparison *comparison;
	struct traffic_kinds traffic;
	struct reach was, is;
	struct passage *scratch;
	struct digest digest;
	uint64_t deadline;
	unsigned int packets;
	bool is_late, tells_of_named;
};

static bool is_late(struct survey *s)
{
	if (!s->is_late && ++s->packets % PACKETS_A_GLANCE == 0)
		s->is_late = clock_usec(CLOCK_THREAD_CPUTIME_ID) > s->deadline;
	return s->is_late;
}

/* A port forward that names no address takes packets for any. It counts only at this host's. */
static void measure(struct survey *s, struct outlook *outlook, const struct locality *from,
		    const struct locality *to, struct reach *reach)
{
	struct probe probe = { .terrain = &outlook->host.terrain,
			       .source.address = from->sample,
			       .destination.address = to->sample,
			       .holds_all_shares = true };

	memset(reach->passages, 0, s->traffic.count * sizeof(*reach->passages));
	reach->zone = "";
	if (from->unrouted_in == outlook || to->unrouted_in == outlook ||
	    probe_find_arrival(&probe, "", &(struct error){ 0 }))
		return;
	for (size_t i = 0; i < s->traffic.count && !is_late(s); i++) {
		const struct port_range *kind = &s->traffic.kinds[i];
		bool is_ping6 = kind->protocol == IPPROTO_ICMP && to->sample.family == AF_INET6;
		struct simulation sim;

		probe.protocol = is_ping6 ? IPPROTO_ICMPV6 : kind->protocol;
		probe.source.port = kind->first ? CLIENT_PORT : 0;
		probe.destination.port = kind->first;
		sim = simulate(&probe, outlook->rules);
		if (simulation_verdict(&sim) != OUTCOME_ACCEPT ||
		    (sim.port_forward.last && *to->interface))
			continue;
		reach->passages[i].open = true;
		if (sim.port_forward.last)
			reach->passages[i].sent_to = sim.sent_to;
		if (sim.filter.zone && !from->is_outside)
			reach->zone = sim.filter.zone->name;
	}
}

static bool is_same_passage(const struct passage *a, const struct passage *b)
{
	return a->open == b->open && a->sent_to.port == b->sent_to.port &&
	       prefix_equal(&a->sent_to.address, &b->sent_to.address);
}

/* Returns whether that is news. */
static bool tell(struct survey *s, struct effect effect)
{
	const struct reach *has = effect.gains ? &s->is : &s->was;
	const struct reach *lacks = effect.gains ? &s->was : &s->is;
	bool is_news;

	for (size_t i = 0; i < s->traffic.count; i++) {
		s->scratch[i] = has->passages[i];
		s->scratch[i].open &= !is_same_passage(&has->passages[i], &lacks->passages[i]);
	}
	effect.zone = has->zone;
	effect.ports = traffic_list(&s->traffic, s->scratch);
	if (traffic_is_most(&s->traffic, s->scratch)) {
		for (size_t i = 0; i < s->traffic.count; i++)
			s->scratch[i] =
				(struct passage){ .open = s->is.passages[i].open != effect.gains };
		effect.exceptions = traffic_list(&s->traffic, s->scratch);
	}
	is_news = json_array_size(effect.ports) && digest_add(&s->digest, &effect);
	json_decref(effect.ports);
	json_decref(effect.exceptions);
	return is_news;
}

static void compare(struct survey *s, enum passage_way way, const struct locality *from,
		    const struct locality *to)
{
	struct effect effect = { .way = way, .from = from->network, .to = to->network };

	if (s->is_late || from->network.family != to->network.family)
		return;
	measure(s, &s->comparison->before, from, to, &s->was);
	measure(s, &s->comparison->after, from, to, &s->is);
	for (int gains = 0; gains < 2 && !s->is_late; gains++) {
		effect.gains = gains;
		s->tells_of_named |= tell(s, effect) && (from->is_named || to->is_named);
	}
}

/* Such a place has no interface. */
static void compare_at_host(struct survey *s, const struct locality *from,
			    const struct prefix *address)
{
	compare(s, from->is_outside ? PASSAGE_IN : PASSAGE_HOST, from,
		&(struct locality){ .network = *address, .sample = *address });
}

static void compare_with_host(struct survey *s, const struct places *places,
			      const struct locality *from)
{
	host_addresses_for_each(own, s->comparison->after.host.terrain.addresses)
		if (streq(own->interface, from->interface) && !prefix_is_link_local(&own->address))
			compare_at_host(s, from, &own->address);
	for (size_t i = 0; from->is_outside && i < places->published.count; i++)
		compare_at_host(s, from, &places->published.prefixes[i]);
}

static void compare_places(struct survey *s, const struct locality *from, const struct locality *to)
{
	if (from->is_outside != to->is_outside)
		compare(s, from->is_outside ? PASSAGE_IN : PASSAGE_OUT, from, to);
	else if (!from->is_outside && !streq(from->interface, to->interface))
		compare(s, PASSAGE_ACROSS, from, to);
}

/* The pairs with fewer named ends come first, in case the time runs out. */
static void compare_all(struct survey *s, const struct places *places)
{
	for (int named = 0; named <= 2; named++) {
		for (size_t i = 0; i < places->count; i++) {
			const struct locality *from = &places->list[i];

			if (from->is_named == named)
				compare_with_host(s, places, from);
			for (size_t n = 0; n < places->count; n++)
				if (from->is_named + places->list[n].is_named == named)
					compare_places(s, from, &places->list[n]);
		}
	}
}

void plan_effects(json_t *plan, struct comparison *comparison)
{
	struct places places = places_of(comparison);
	struct survey s = { .comparison = comparison,
			    .traffic =
				    traffic_of(comparison->before.rules, comparison->after.rules),
			    .deadline = clock_usec(CLOCK_THREAD_CPUTIME_ID) + CPU_USEC_MAX };
	size_t size = s.traffic.count * sizeof(struct passage);

	s.was.passages = xzalloc(size);
	s.is.passages = xzalloc(size);
	s.scratch = xzalloc(size);
	compare_all(&s, &places);
	json_object_set_new(plan, "partial",
			    json_boolean(s.is_late || s.digest.is_full || places.lacks_changed ||
					 (places.lacks_others && s.tells_of_named)));
	json_object_set_new(plan, "effects", digest_conclude(&s.digest));
	free(s.was.passages);
	free(s.is.passages);
	free(s.scratch);
	free(s.traffic.kinds);
	places_clear(&places);
}
