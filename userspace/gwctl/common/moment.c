// SPDX-License-Identifier: GPL-2.0
/* Times as abuse reports, logs and people write them. */
#include "gwctl/common/moment.h"

#include <ctype.h>

#include "gwctl/common/duration.h"
#include "model/value.h"

#define FORMS \
	"give a time such as '2026-03-17 14:05', 2026-03-17T13:05:20Z, 14:05, '2h ago' or @1773752720"
#define LAST_SECOND 253402300799 /* of the year 9999 */

static const struct {
	const char *format;
	int seconds; /* that it covers */
} forms[] = {
	{ "%Y-%m-%dT%H:%M:%S", 1 },
	{ "%Y-%m-%d %H:%M:%S", 1 },
	{ "%Y-%m-%dT%H:%M", 60 },
	{ "%Y-%m-%d %H:%M", 60 },
	{ "%d/%b/%Y:%H:%M:%S", 1 },
	{ "%H:%M:%S", 1 },
	{ "%H:%M", 60 },
	{ "%Y-%m-%d", 24 * 3600 },
	{ "%a, %d %b %Y %H:%M:%S", 1 },
	{ "%d %b %Y %H:%M:%S", 1 },
	{ "%b %d %H:%M:%S", 1 },
};

static const char *cover(struct moment *moment, time_t first, time_t seconds)
{
	if (first < 0 || first > LAST_SECOND)
		return FORMS;
	moment->first = first * USEC_PER_SECOND;
	moment->last = (first + seconds) * USEC_PER_SECOND - 1;
	return NULL;
}

static bool same_reading(const struct tm *a, const struct tm *b)
{
	return a->tm_mday == b->tm_mday && a->tm_hour == b->tm_hour && a->tm_min == b->tm_min;
}

static const char *cover_local(struct moment *moment, const struct tm *reading, int seconds)
{
	time_t found = -1;

	for (int summer = 0; summer < 2; summer++) {
		struct tm tried = *reading;
		time_t time;

		tried.tm_isdst = summer;
		time = mktime(&tried);
		if (!same_reading(&tried, reading))
			continue;
		if (found >= 0 && found != time)
			return "the clocks went back, so that time came twice; add its offset, as in +01:00";
		found = time;
	}
	return found < 0 ? "the calendar has no such time" : cover(moment, found, seconds);
}

static const char *cover_reading(struct moment *moment, struct tm reading, const char *rest,
				 int seconds)
{
	struct tm zone = { 0 }, checked = reading;
	time_t in_utc = timegm(&checked);

	if (seconds == 1 && (*rest == '.' || *rest == ','))
		rest += 1 + strspn(rest + 1, "0123456789");
	rest += strspn(rest, " ");
	if (!*rest)
		return cover_local(moment, &reading, seconds);
	if (!streq(rest, "UTC") && !streq(rest, "GMT") &&
	    (!(rest = strptime(rest, "%z", &zone)) || *rest))
		return FORMS "; a zone is UTC, or an offset such as +01:00";
	return same_reading(&checked, &reading) ? cover(moment, in_utc - zone.tm_gmtoff, seconds) :
						  "the calendar has no such time";
}

const char *parse_moment(const char *text, struct moment *moment)
{
	time_t now = time(NULL);
	char upper[64], *ago;
	unsigned long number;
	size_t length;

	text += strspn(text, " \t");
	for (length = strlen(text); length && isspace((unsigned char)text[length - 1]); length--)
		continue;
	if (length >= sizeof(upper))
		return FORMS;
	for (size_t i = 0; i < length; i++)
		upper[i] = (char)toupper((unsigned char)text[i]);
	upper[length] = '\0';

	if (streq(upper, "NOW"))
		return cover(moment, now, 1);
	if (read_number(upper + (*upper == '@'), LAST_SECOND, &number))
		return *upper == '@' || length >= 10 ? cover(moment, (time_t)number, 1) : FORMS;
	ago = strstr(upper, " AGO");
	if (ago && !ago[strlen(" AGO")]) {
		*ago = '\0';
		number = read_duration(upper);
		return number ? cover(moment, now - (time_t)number, 1) : FORMS;
	}
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		struct tm reading;
		const char *rest;

		localtime_r(&now, &reading);
		reading.tm_hour = reading.tm_min = reading.tm_sec = 0;
		rest = strptime(upper, forms[i].format, &reading);
		if (rest)
			return cover_reading(moment, reading, rest, forms[i].seconds);
	}
	return FORMS;
}

const char *moment_text(uint64_t usec, char text[MOMENT_TEXT_MAX])
{
	time_t seconds = (time_t)(usec / USEC_PER_SECOND);
	struct tm reading = { 0 };

	localtime_r(&seconds, &reading);
	strftime(text, MOMENT_TEXT_MAX, "%FT%T%z", &reading);
	return text;
}
