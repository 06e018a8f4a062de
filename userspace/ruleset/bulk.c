// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a zone's many sources of one prefix length out of the interval maps, and into one hash
 * set. That is found in constant time, is loaded once for all hooks, and costs the kernel
 * nothing at later commits.
 */
#include "ruleset/bulk.h"

#include "ruleset/rule.h"

#define BULK_MIN 64
#define LENGTH_COUNT 129

/* 0 if the span is no prefix. */
static int span_prefix_length(const struct span *span, size_t size)
{
	size_t byte = 0;
	unsigned int hosts;

	while (byte < size && span->first[byte] == span->last[byte])
		byte++;
	if (byte == size)
		return (int)(8 * size);
	hosts = span->first[byte] ^ span->last[byte];
	if ((hosts & (hosts + 1)) || (span->first[byte] & hosts))
		return 0;
	for (size_t rest = byte + 1; rest < size; rest++)
		if (span->first[rest] != 0 || span->last[rest] != 0xff)
			return 0;
	return (int)(8 * (byte + 1)) - __builtin_popcount(hosts);
}

static void extract(struct compiler *c, struct sources *sources, int family, size_t zone,
		    int length)
{
	enum field key = address_field(SIDE_SOURCE, family);
	struct set *set = set_new(c->ruleset, key, 0, "zone/%s/%s/length%d", c->zones[zone]->name,
				  source_family_name(family), length);
	struct spans *spans = &sources->spans;
	size_t kept = 0;

	set->prefix_length = length;
	for (size_t i = 0; i < spans->count; i++) {
		const struct span *span = &spans->spans[i];

		if (span->zone == zone && span_prefix_length(span, field_sizes[key]) == length)
			set_add_span(set, span, (struct verdict){ 0 });
		else
			spans->spans[kept++] = *span;
	}
	spans->count = kept;
	sources->bulks[sources->bulk_count++] = (struct bulk){ set, zone };
}

void extract_bulks(struct compiler *c, struct sources *sources, int family)
{
	size_t size = field_sizes[address_field(SIDE_SOURCE, family)];
	size_t *counts;

	if (family == AF_PACKET || sources->spans.count < BULK_MIN)
		return;
	counts = xzalloc(c->zone_count * LENGTH_COUNT * sizeof(*counts));
	for (size_t i = 0; i < sources->spans.count; i++) {
		const struct span *span = &sources->spans.spans[i];

		counts[span->zone * LENGTH_COUNT + span_prefix_length(span, size)]++;
	}
	while (sources->bulk_count < BULKS_MAX) {
		size_t best = 1;

		for (size_t i = 1; i < c->zone_count * LENGTH_COUNT; i++)
			if (i % LENGTH_COUNT && counts[i] > counts[best])
				best = i;
		if (counts[best] < BULK_MIN)
			break;
		extract(c, sources, family, best / LENGTH_COUNT, (int)(best % LENGTH_COUNT));
		counts[best] = 0;
	}
	free(counts);
}
