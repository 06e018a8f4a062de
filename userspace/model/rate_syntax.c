// SPDX-License-Identifier: GPL-2.0
#include "model/rate_syntax.h"

#include <inttypes.h>

#define DIGITS "0123456789"
#define RATE_FORM "write a number and one of tc's units, as in 500mbit or 2.5gbit"

static const char prefixes[] = "kmgt";

/* Bits a second for one of the unit, or 0. As in tc, "bps" is bytes, and no unit is bits. */
static uint64_t read_unit(const char *unit)
{
	const char *prefix = *unit ? strchr(prefixes, *unit | 0x20) : NULL;
	uint64_t size = 1;

	if (!*unit)
		return 1;
	if (prefix) {
		bool binary = (unit[1] | 0x20) == 'i';

		for (const char *at = prefixes; at <= prefix; at++)
			size *= binary ? 1024 : 1000;
		unit += 1 + binary;
	}
	if (!strcasecmp(unit, "bps"))
		return 8 * size;
	return strcasecmp(unit, "bit") ? 0 : size;
}

static bool read_rate(const char *text, uint64_t *rate, struct parsed *out)
{
	const char *end = text + strspn(text, DIGITS);
	uint64_t unit;
	double bits;

	if (end > text && *end == '.')
		end += 1 + strspn(end + 1, DIGITS);
	unit = read_unit(end);
	if (end == text || !unit)
		return parse_refuse(out, RATE_FORM);
	bits = strtod(text, NULL) * (double)unit;
	if (bits < BIT_RATE_MIN || bits > BIT_RATE_MAX)
		return parse_refuse(out, "a rate is from 100kbit to 1tbit, or none");
	/* To the nearest bit. */
	*rate = ((uint64_t)(2 * bits) + 1) / 2;
	return true;
}

static void print_rate(char *text, uint64_t rate)
{
	int power = 0;

	if (!rate) {
		sprintf(text, "none");
		return;
	}
	for (; prefixes[power] && rate % 1000 == 0; power++)
		rate /= 1000;
	sprintf(text, "%" PRIu64 "%.*sbit", rate, !!power, prefixes + power - !!power);
}

const char *bit_rates_text(const struct bit_rates *rates, char text[RATE_TEXT_MAX])
{
	print_rate(text, rates->of[DOWNLOAD]);
	if (rates->of[UPLOAD] != rates->of[DOWNLOAD]) {
		char *end = strchr(text, '\0');

		*end = '/';
		print_rate(end + 1, rates->of[UPLOAD]);
	}
	return text;
}

bool parse_bit_rates(const char *input, struct parsed *out)
{
	struct bit_rates *rates = &out->value.rates;
	char copy[VALUE_TEXT_MAX], *up;

	snprintf(copy, sizeof(copy), "%s", input);
	up = strchr(copy, '/');
	if (up)
		*up++ = '\0';
	if (strcasecmp(input, "none") != 0 && (!read_rate(copy, &rates->of[DOWNLOAD], out) ||
					       !read_rate(up ? up : copy, &rates->of[UPLOAD], out)))
		return false;
	return parsed_as(out, "%s", bit_rates_text(rates, copy));
}
