// SPDX-License-Identifier: GPL-2.0
#include "probe/expectations.h"

#include <ctype.h>

#include "config/line.h"
#include "model/address_syntax.h"
#include "model/protocol_syntax.h"
#include "net/host_list.h"
#include "probe/reason.h"

/* A spreadsheet saves its cells between the last three. */
#define SEPARATORS " ,;\""
#define NO_BREAK_SPACE "\xc2\xa0"
#define WORDS 4

struct reader {
	struct error *error;
	unsigned int line;
	size_t pairs;
};

/* Drops the comment, and the blanks around a slash. Every other blank becomes one space. */
static char *tidy(const struct line *line)
{
	char *text = must(strndup(line->raw, line->raw_length)), *end = text;

	for (const char *c = text; *c && *c != '#'; c++) {
		bool no_break = starts_with(c, NO_BREAK_SPACE);
		bool after_blank = end == text || end[-1] == ' ';

		if (*c == ';' && after_blank)
			break;
		if (*c == '/' && end > text && after_blank)
			end--;
		if (!no_break && !isspace((unsigned char)*c))
			*end++ = *c;
		else if (!after_blank && end[-1] != '/')
			*end++ = ' ';
		c += no_break;
	}
	*end = '\0';
	return text;
}

/* Returns how many words there are, which may be more than it stores. */
static size_t split(char *text, char *words[WORDS])
{
	size_t count = 0;

	for (; *(text += strspn(text, SEPARATORS)); count++) {
		if (count < WORDS)
			words[count] = text;
		text += host_list_span(text, SEPARATORS);
		if (*text)
			*text++ = '\0';
	}
	return count;
}

static int complain(const struct reader *r, const char *what, const char *word, const char *cause)
{
	return fail_at(r->error, r->line, ERROR_INVALID, "%s \"%.100s\": %s", what, word, cause);
}

static void count_host(const char *name, void *count)
{
	++*(size_t *)count;
}

static size_t hosts_in(const struct expected_end *end)
{
	size_t count = !end->is_name;

	if (end->is_name)
		host_list_expand(end->host, count_host, &count);
	return count;
}

static int read_interface(const struct reader *r, const char *word, struct expected_end *end)
{
	struct parsed parsed = { 0 };

	end->is_own = !strcasecmp(word, ZONE_HOST);
	if (end->is_own)
		return 0;
	if (!parse_interface(word, &parsed))
		return complain(r, "interface", word, parsed.text);
	if (interface_is_wildcard(parsed.text))
		return complain(r, "interface", word, "name one interface in full");
	memcpy(end->interface, parsed.text, strlen(parsed.text));
	return 0;
}

static int read_end(const struct reader *r, const char *what, char *word, struct expected_end *end)
{
	const char *host = strsep(&word, "%");
	struct parsed parsed = { 0 };

	if (strchr(host, '/'))
		return complain(
			r, what, host,
			"give one address of the network, or a host list such as cn[001-128]");
	end->is_name = looks_like_host_list(host);
	if (!(end->is_name ? parse_nodes : parse_address)(host, &parsed))
		return complain(r, what, host, parsed.text);
	end->host = xstrdup(parsed.text);
	if (!end->is_name)
		address_list_add(&end->addresses, &parsed.value.prefix);
	return word ? read_interface(r, word, end) : 0;
}

static int read_service(const struct reader *r, const char *word, struct expectation *e)
{
	struct parsed parsed = { 0 };

	if (!isdigit((unsigned char)*word) && parse_protocol(word, &parsed) &&
	    !protocol_has_ports(parsed.value.number)) {
		e->protocol = parsed.value.number;
		return 0;
	}
	if (!strchr(word, '/'))
		return complain(
			r, "port", word,
			"give a port and its protocol, as in 443/tcp, or a protocol without "
			"ports, such as icmp");
	if (!parse_ports(word, &parsed))
		return complain(r, "port", word, parsed.text);
	if (parsed.value.ports.first != parsed.value.ports.last)
		return complain(r, "port", word, "give each port a line of its own");
	e->protocol = parsed.value.ports.protocol;
	e->port = parsed.value.ports.first;
	return 0;
}

static int read_verdict(const struct reader *r, const char *word, struct expectation *e)
{
	for (e->verdict = OUTCOME_ACCEPT; e->verdict <= OUTCOME_REJECT; e->verdict++)
		if (!strcasecmp(word, verdict_name(e->verdict)))
			return 0;
	return complain(r, "verdict", word, "it is accept, reject or drop");
}

static char *text_of(const struct expectation *e)
{
	char *text, number[PROTOCOL_TEXT_MAX];
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (const struct expected_end *end = e->ends; end <= &e->ends[SIDE_DESTINATION]; end++)
		fprintf(out, "%s%s%s ", end->host, end->is_own || *end->interface ? "%" : "",
			end->is_own ? "host" : end->interface);
	if (e->port)
		fprintf(out, "%u/", e->port);
	fprintf(out, "%s %s", protocol_text(e->protocol, number), verdict_name(e->verdict));
	return must(fclose(out) ? NULL : text);
}

static int read_words(struct reader *r, char *words[WORDS], struct expectation *e)
{
	struct expected_end *from = &e->ends[SIDE_SOURCE], *to = &e->ends[SIDE_DESTINATION];

	if (read_end(r, "source", words[0], from) || read_end(r, "destination", words[1], to) ||
	    read_service(r, words[2], e) || read_verdict(r, words[3], e))
		return -1;
	if (from->addresses.count && to->addresses.count &&
	    from->addresses.prefixes->family != to->addresses.prefixes->family)
		return fail_at(r->error, r->line, ERROR_INVALID,
			       "%s and %s are of different IP versions; give two of one",
			       from->host, to->host);
	r->pairs += hosts_in(from) * hosts_in(to);
	if (r->pairs > EXPECT_PAIRS_MAX)
		return fail_at(
			r->error, r->line, ERROR_INVALID,
			"the lines up to here have over %d pairs of hosts, so the rest is not "
			"read; name fewer nodes",
			EXPECT_PAIRS_MAX);
	e->text = text_of(e);
	return 0;
}

static void expectation_clear(struct expectation *e)
{
	for (size_t i = 0; i < ARRAY_SIZE(e->ends); i++) {
		free(e->ends[i].host);
		address_list_clear(&e->ends[i].addresses);
	}
	free(e->text);
	free(e->failure);
}

static void read_expectation(struct reader *r, char *text, struct expectations *all)
{
	struct expectation e = { .line = r->line };
	size_t length = strlen(text), count;
	char *words[WORDS];

	count = split(text, words);
	if (!count || (count == WORDS && !strcasecmp(words[3], "verdict")))
		return;
	if (length > EXPECT_LINE_MAX)
		fail_at(r->error, r->line, ERROR_INVALID,
			"a line has at most %d bytes before its comment; divide it",
			EXPECT_LINE_MAX);
	else if (count != WORDS)
		fail_at(r->error, r->line, ERROR_INVALID,
			"a line has %d words, not %zu; write it as: " EXPECT_EXAMPLE, WORDS, count);
	else if (read_words(r, words, &e))
		expectation_clear(&e);
	else
		*array_push(all->list, all->count) = e;
}

struct expectations expectations_parse(const char *text, const char *file_name, struct error *error)
{
	struct reader r = { .error = error };
	struct expectations all = { 0 };
	struct line line = { .raw = text };

	error->file = file_name;
	if (strlen(text) > EXPECT_FILE_SIZE_MAX) {
		fail_with(error, ERROR_FILE, "it is over the limit of %d MiB; make it smaller",
			  EXPECT_FILE_SIZE_MAX >> 20);
		line.raw = "";
	}
	while (line_next(&line)) {
		char *words = tidy(&line);

		r.line = line.number;
		if (r.pairs <= EXPECT_PAIRS_MAX && error->count < EXPECT_FAULTS_MAX)
			read_expectation(&r, words, &all);
		free(words);
	}
	error->file = NULL;
	return all;
}

void expectations_clear(struct expectations *all)
{
	expectations_for_each(e, all)
		expectation_clear(e);
	free(all->list);
	*all = (struct expectations){ 0 };
}
