// SPDX-License-Identifier: GPL-2.0
#include "ruleset/compiler.h"

#include "ruleset/names.h"

const char *hook_name(enum hook hook)
{
	static const char *const names[HOOK_COUNT] = {
		[HOOK_MARK] = CHAIN_MARK,
		[HOOK_DNAT] = CHAIN_DNAT,
		[HOOK_INPUT] = CHAIN_INPUT,
		[HOOK_FORWARD] = CHAIN_FORWARD,
		[HOOK_OUTPUT_DNAT] = CHAIN_OUTPUT_DNAT,
		[HOOK_OUTPUT] = CHAIN_OUTPUT,
		[HOOK_SNAT] = CHAIN_SNAT,
	};

	return names[hook];
}

const int source_families[SOURCE_FAMILY_COUNT] = { AF_PACKET, AF_INET, AF_INET6 };

const char *source_family_name(int family)
{
	if (family == AF_PACKET)
		return "mac";
	return family == AF_INET ? "ipv4" : "ipv6";
}

void set_add_span(struct set *set, const struct span *span, struct verdict verdict)
{
	struct element element = { .verdict = verdict };

	memcpy(element.first, span->first, KEY_SIZE);
	memcpy(element.last, span->last, KEY_SIZE);
	set_add(set, &element);
}

struct rule *matches_add(struct matches *matches)
{
	return memset(array_push(matches->parts, matches->count), 0, sizeof(struct rule));
}

void matches_free(struct matches *matches)
{
	for (size_t i = 0; i < matches->count; i++)
		free(matches->parts[i].steps);
	free(matches->parts);
}
