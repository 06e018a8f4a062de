// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/trace_question.h"

#include <sys/param.h>

#include "gwctl/common/report.h"
#include "lookup/hosts.h"
#include "model/address_syntax.h"
#include "model/supplement.h"
#include "net/host_list.h"

/* Cuts the port off ADDRESS:PORT or [ADDRESS]:PORT, and returns it; or NULL. */
static const char *cut_port(char *text)
{
	char *colon = strrchr(text, ':');

	if (!colon || (colon != strchr(text, ':') && (*text != '[' || colon[-1] != ']')))
		return NULL;
	*colon = '\0';
	return colon + 1;
}

static int read_hosts(const char *option, const char *hosts, struct party_filter *filter)
{
	struct error error = { 0 };
	json_t *addresses = hosts_resolve(hosts, option, 0, &error);

	address_list_add_json(&filter->addresses, addresses);
	for (size_t i = 0; i < filter->addresses.count; i++)
		filter->addresses.prefixes[i] = prefix_unmapped(filter->addresses.prefixes[i]);
	address_list_sort(&filter->addresses);
	json_decref(addresses);
	print_complaint(error.message);
	return error.count ? EXIT_REFUSED : 0;
}

static int read_party(const char *option, const char *text, struct party_filter *filter)
{
	char *host = xstrdup(text);
	const char *port = cut_port(host);
	struct parsed parsed = { 0 };
	unsigned long number = 0;
	int status;

	if ((port && (!read_number(port, UINT16_MAX, &number) || !number)) ||
	    (!looks_like_host_list(host) && !parse_prefix(host, &parsed)))
		status = usage_error(
			"%s \"%.100s\": give an address, with its port if you know that, as in "
			"198.51.100.2:40000 or [2001:db8::2]:40000",
			option, text);
	else
		status = read_hosts(option, *parsed.text ? parsed.text : host, filter);
	filter->port = number;
	free(host);
	return status;
}

static int read_time(const char *option, const char *text, struct moment *moment)
{
	const char *fault = parse_moment(text, moment);

	return fault ? usage_error("%s: %s", option, fault) : 0;
}

static int read_span(const struct trace_words *words, struct log_search *search)
{
	const char *option = words->at ? "--at" : "--since",
		   *first = words->at ? words->at : words->since;
	struct moment now, since = { 0 }, until;

	parse_moment("now", &now);
	until = now;
	if (words->at && (words->since || words->until))
		return usage_error(
			"--at names one time; leave it out, or leave out --since and --until");
	if ((first && read_time(option, first, &since)) ||
	    (words->until && read_time("--until", words->until, &until)))
		return EXIT_USAGE;
	if (since.first > clock_usec(CLOCK_REALTIME))
		return usage_error("%s: that time has yet to come; check its date and zone",
				   option);
	if (words->until && since.first > until.last)
		return usage_error("--until is before --since; swap them, or check their dates");
	if (words->at || search->or_latest)
		search->span = words->at ? since : now;
	else
		search->span = (struct moment){
			since.first, words->until ? MIN(until.last, now.last + USEC_PER_SECOND) :
						    now.last + USEC_PER_SECOND
		};
	return 0;
}

int trace_question_read(const struct trace_words *words, struct log_search *search)
{
	struct party_filter *filters = search->filters;
	int status = 0;

	if (!words->public && !words->remote && !words->node && !words->at && !words->since &&
	    !words->until)
		return usage_error(
			"say what to look for: the address and port that the outside saw, as in "
			"198.51.100.2:40000, or --remote, --node or --since");
	if (words->public)
		status = read_party("the public address", words->public, &filters[PARTY_PUBLIC]);
	if (!status && words->remote)
		status = read_party("--remote", words->remote, &filters[PARTY_REMOTE]);
	if (!status && words->node)
		status = read_hosts("--node", words->node, &filters[PARTY_NODE]);
	search->is_for_holder = filters[PARTY_PUBLIC].port && !words->since && !words->until;
	search->or_latest = search->is_for_holder && !words->at;
	return status ? status : read_span(words, search);
}

void trace_question_clear(struct log_search *search)
{
	for (enum party party = 0; party < PARTY_COUNT; party++)
		address_list_clear(&search->filters[party].addresses);
}
