// SPDX-License-Identifier: GPL-2.0
#include "foreign/value.h"

#include "ruleset/ruleset.h"

#define VALUE_MAX 64

void cells_set(struct cell *cells, const void *value, size_t length)
{
	for (size_t i = 0; i < length; i++)
		cells[i] = (struct cell){ .known = 0xff, .value = ((const uint8_t *)value)[i] };
}

void cells_forget(struct cell *cells, size_t length, bool varying)
{
	for (size_t i = 0; i < length; i++)
		cells[i] = (struct cell){ .varying = varying ? 0xff : 0 };
}

void cells_blur(struct cell *cells, size_t length)
{
	for (size_t i = 0; i < length; i++)
		cells[i] = (struct cell){ .varying = cells[i].varying };
}

void cells_name(struct cell *cells, size_t length, enum origin_field field)
{
	for (size_t i = 0; i < length; i++)
		cells[i] = (struct cell){ .field = field, .index = i, .kept = 0xff };
}

bool cells_vary(const struct cell *cells, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (cells[i].varying)
			return true;
	return false;
}

bool cells_are_known(const struct cell *cells, size_t length, uint8_t *value)
{
	bool known = true;

	for (size_t i = 0; i < length; i++) {
		value[i] = cells[i].value;
		known &= cells[i].known == 0xff;
	}
	return known;
}

enum match cells_within(const struct cell *cells, const uint8_t *first, const uint8_t *last,
			size_t length)
{
	uint8_t value[VALUE_MAX];

	if (!cells_are_known(cells, length, value))
		return cells_vary(cells, length) ? MATCH_BY_PACKET : MATCH_BY_CONNECTION;
	return memcmp(value, first, length) >= 0 && memcmp(value, last, length) <= 0 ?
		       MATCH_ALWAYS :
		       MATCH_NEVER;
}

enum match cells_equal(const struct cell *cells, const uint8_t *value, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if ((cells[i].value ^ value[i]) & cells[i].known)
			return MATCH_NEVER;
	return cells_within(cells, value, value, length);
}

enum match match_inverted(enum match match)
{
	if (match == MATCH_NEVER)
		return MATCH_ALWAYS;
	return match == MATCH_ALWAYS ? MATCH_NEVER : match;
}

/* How many cells are the first bytes of one field. */
static size_t field_length(const struct cell *cells, size_t length)
{
	size_t i = 0;

	while (i < length && cells[i].field && cells[i].field == cells->field &&
	       cells[i].index == i)
		i++;
	return i;
}

static bool is_whole(const struct cell *cells, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (cells[i].kept != 0xff)
			return false;
	return true;
}

/* The least and the greatest value of the field for which the cells may lie in the range. */
static void unmask(const struct cell *cells, const uint8_t *first, const uint8_t *last,
		   size_t length, uint8_t low[16], uint8_t high[16])
{
	memset(low, 0, 16);
	memset(high, 0xff, 16);
	if (!is_whole(cells, length) && memcmp(first, last, length) != 0)
		return;
	for (size_t i = 0; i < length; i++) {
		low[i] = first[i];
		high[i] = last[i] | (uint8_t)~cells[i].kept;
	}
}

static bool keep_field(struct gwnat_scope *scope, const struct cell *cells, const uint8_t *first,
		       const uint8_t *last, size_t length)
{
	bool exact = is_whole(cells, length) && !memcmp(first, last, length);
	uint8_t low[16], high[16];
	uint32_t ifindex = 0;

	unmask(cells, first, last, length, low, high);
	switch (cells->field) {
	case OF_SOURCE:
	case OF_DESTINATION:
		return scope_keep_addresses(&scope->ends[cells->field == OF_DESTINATION], low,
					    high);
	case OF_SOURCE_PORT:
	case OF_DESTINATION_PORT:
		return scope_keep_ports(&scope->ends[cells->field == OF_DESTINATION_PORT],
					low[0] << 8 | low[1], high[0] << 8 | high[1]);
	case OF_IN_NAME:
	case OF_OUT_NAME:
		/* Older kernels give no name in POSTROUTING. */
		return !exact || !*first ||
		       scope_keep_interfaces(&scope->ends[cells->field == OF_OUT_NAME],
					     (const char *)first, length);
	default:
		if (exact && length == sizeof(ifindex))
			memcpy(&ifindex, first, sizeof(ifindex));
		return !ifindex ||
		       scope_keep_ifindex(&scope->ends[cells->field == OF_OUT_INDEX], ifindex);
	}
}

static bool keep(struct gwnat_scope *scope, const struct cell *cells, const uint8_t *first,
		 const uint8_t *last, size_t length)
{
	/* Past the first byte in which the bounds differ, a later field may be anything. */
	for (size_t at = 0; at < length && !memcmp(first, last, at);) {
		size_t size = field_length(cells + at, length - at);

		if (size && !keep_field(scope, cells + at, first + at, last + at, size))
			return false;
		at += size ? size : 1;
	}
	return true;
}

void scopes_where(struct scopes *out, const struct scopes *in, const struct cell *cells,
		  const uint8_t *first, const uint8_t *last, size_t length)
{
	for (size_t i = 0; i < in->count; i++) {
		struct gwnat_scope scope = in->list[i];

		if (keep(&scope, cells, first, last, length))
			scopes_add(out, &scope);
	}
}

void scopes_where_not(struct scopes *out, const struct scopes *in, const struct cell *cells,
		      const uint8_t *first, const uint8_t *last, size_t length)
{
	uint8_t low[VALUE_MAX] = { 0 }, high[VALUE_MAX], bound[VALUE_MAX];

	memset(high, 0xff, sizeof(high));
	if (key_decrement(memcpy(bound, first, length), length))
		scopes_where(out, in, cells, low, bound, length);
	if (key_increment(memcpy(bound, last, length), length))
		scopes_where(out, in, cells, bound, high, length);
}
