// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/duration.h"

#include <ctype.h>

#include "control/protocol.h"

static const struct {
	char letter;
	int seconds;
} units[] = { { 'd', 24 * 3600 }, { 'h', 3600 }, { 'm', 60 }, { 's', 1 } };

unsigned long read_duration(const char *text)
{
	unsigned long total = 0;

	if (read_number(text, CONTROL_SECONDS_MAX, &total))
		return total;
	total = 0;
	for (size_t i = 0; i < ARRAY_SIZE(units) && isdigit((unsigned char)*text); i++) {
		char *end;
		unsigned long count = strtoul(text, &end, 10);

		if (tolower((unsigned char)*end) == units[i].letter &&
		    count <= CONTROL_SECONDS_MAX) {
			total += count * units[i].seconds;
			text = end + 1;
		}
	}
	return *text || total > CONTROL_SECONDS_MAX ? 0 : total;
}

void print_duration(json_int_t seconds)
{
	if (!seconds)
		fputs("0s", stdout);
	for (size_t i = 0; i < ARRAY_SIZE(units); seconds %= units[i++].seconds)
		if (seconds >= units[i].seconds)
			printf("%lld%c", seconds / units[i].seconds, units[i].letter);
}
