// SPDX-License-Identifier: GPL-2.0
#include "probe/trial.h"

#include "base/json.h"
#include "probe/reason.h"

size_t expectation_packets(const struct expectation *e)
{
	if (e->failure)
		return 0;
	return e->ends[SIDE_SOURCE].addresses.count * e->ends[SIDE_DESTINATION].addresses.count;
}

struct trial trial_of(const struct expectation *e, size_t packet, struct terrain *terrain,
		      const struct ruleset *rules)
{
	const struct expected_end *destination = &e->ends[SIDE_DESTINATION];
	const struct address_list *from = &e->ends[SIDE_SOURCE].addresses;
	const struct address_list *to = &destination->addresses;
	bool is_ping6 = e->protocol == IPPROTO_ICMP && to->prefixes->family == AF_INET6;

	return (struct trial){
		.expectation = e,
		.rules = rules,
		.probe = { .terrain = terrain,
			   .source = { from->prefixes[packet / to->count],
				       e->port ? CLIENT_PORT : 0 },
			   .destination = { to->prefixes[packet % to->count], e->port },
			   .protocol = is_ping6 ? IPPROTO_ICMPV6 : e->protocol,
			   .name = destination->is_name ? destination->host : NULL,
			   .passes_blocks = true,
			   .holds_all_shares = true },
	};
}

enum outcome trial_run(struct trial *trial)
{
	const char *named = trial->expectation->ends[SIDE_SOURCE].interface;

	trial->verdict = OUTCOME_NONE;
	if (probe_find_arrival(&trial->probe, link_spelling(trial->probe.terrain->links, named),
			       &(struct error){ 0 }))
		return OUTCOME_NONE;
	trial->sim = simulate(&trial->probe, trial->rules);
	trial->verdict = simulation_verdict(&trial->sim);
	return trial->verdict;
}

char *trial_describe(const struct trial *trial)
{
	const struct expected_end *ends = trial->expectation->ends;
	char from[ADDRESS_TEXT_MAX], to[ADDRESS_TEXT_MAX], pair[3 * ADDRESS_TEXT_MAX] = "", *text;
	json_t *words;

	prefix_text(&trial->probe.source.address, from);
	prefix_text(&trial->probe.destination.address, to);
	if (trial->verdict == OUTCOME_NONE && *ends[SIDE_SOURCE].interface)
		return xasprintf("no verdict: this host has no interface %s",
				 ends[SIDE_SOURCE].interface);
	if (trial->verdict == OUTCOME_NONE)
		return xasprintf("no verdict: no route leads back to %s", from);
	if (ends[SIDE_SOURCE].is_name || ends[SIDE_DESTINATION].is_name)
		snprintf(pair, sizeof(pair), " from %s to %s", from, to);
	words = json_object();
	describe_verdict(words, trial->rules->model, &trial->sim);
	text = xasprintf("%s%s: %s", json_text(words, "verdict"), pair,
			 json_text(words, "because"));
	json_decref(words);
	return text;
}
