// SPDX-License-Identifier: GPL-2.0
/* gwctl who */
#include "gwctl/commands/who.h"

#include "base/json.h"
#include "control/protocol.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/names.h"
#include "gwctl/common/nat_log.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"
#include "model/address_syntax.h"

struct question {
	const char *public, *at, *remote;
	bool names;
	struct log_search search;
};

static int parse_public(const char *text, struct endpoint *public)
{
	char copy[ENDPOINT_TEXT_MAX], *address = copy, *port;
	struct parsed parsed = { 0 };
	unsigned long number = 0;

	snprintf(copy, sizeof(copy), "%s", text);
	port = strrchr(copy, ':');
	if (port && copy[0] == '[' && port[-1] == ']') {
		address++;
		port[-1] = '\0';
	} else if (port != strchr(copy, ':')) {
		port = NULL;
	}
	if (port)
		*port++ = '\0';
	if (!port || !read_number(port, UINT16_MAX, &number) || !number ||
	    !parse_address(address, &parsed))
		return usage_error("give the address and port that the outside saw, as in "
				   "198.51.100.2:40000 or [2001:db8::2]:40000");
	*public = (struct endpoint){ parsed.value.prefix, number };
	return 0;
}

static int read_remote(struct question *q)
{
	char *address = address_of(q->remote, q->search.public.address.family);
	struct parsed remote = { 0 };
	int status = address ? 0 : EXIT_REFUSED;

	if (address && !parse_prefix(address, &remote))
		status = usage_error("--remote: %s", remote.text);
	q->search.remote = remote.value.prefix;
	free(address);
	return status;
}

static int read_question(struct invocation *in, struct question *q)
{
	const char *fault;

	q->public = argument_at(in, 0);
	q->at = option_text(in, "at");
	q->remote = option_text(in, "remote");
	q->names = option_given(in, "names");
	q->search.directory = option_text(in, "directory");
	if (parse_public(q->public ? q->public : "", &q->search.public))
		return EXIT_USAGE;
	fault = parse_moment(q->at ? q->at : "now", &q->search.at);
	if (fault)
		return usage_error("--at: %s", fault);
	if (q->search.at.first > clock_usec(CLOCK_REALTIME))
		return usage_error("--at: that time has yet to come; check its date and zone");
	return q->remote ? read_remote(q) : 0;
}

/* Conntrack knows the present, with or without the log. */
static int ask_daemon(struct invocation *in, const struct question *q, json_t *found)
{
	char address[ADDRESS_TEXT_MAX];
	json_t *row;
	int status;
	size_t i;

	json_object_update_new(in->request,
			       json_pack("{s:s, s:i, s:b}", "public",
					 prefix_text(&q->search.public.address, address), "port",
					 q->search.public.port, "closed", true));
	status = call(in, "connections");
	json_array_foreach(json_object_get(in->result, "connections"), i, row)
		if (log_search_covers(&q->search, row))
			json_array_append(found, row);
	return status;
}

/* Only gwnatd knows of what has yet to reach the journal. */
static struct log_writer ask_writer(struct invocation *in)
{
	const json_t *log;

	json_object_clear(in->request);
	json_object_set_new(in->request, "version", json_integer(CONTROL_VERSION));
	in->mute = true;
	if (call(in, "status"))
		return (struct log_writer){ 0 };
	log = json_object_get(in->result, "nat_log");
	return (struct log_writer){ json_flag(log, "on"), json_count(log, "delay_usec") };
}

static int ask_journal(struct invocation *in, struct question *q, json_t *found)
{
	int error;

	q->search.or_latest = !q->at;
	if (!q->search.directory)
		q->search.writer = ask_writer(in);
	error = nat_log_search(&q->search);
	if (error)
		return failure("cannot read the journal%s: %s",
			       q->search.directory ? " in that directory" : "", strerror(-error));
	json_array_extend(found, q->search.translations);
	return 0;
}

static void add_time(struct table *table, const json_t *row, const char *key, const char *if_live)
{
	const json_t *time = json_object_get(row, key);

	table_add(table, "%s",
		  !time		     ? if_live :
		  json_is_null(time) ? "none logged" :
				       json_string_value(time));
}

static void render_who(const struct invocation *in)
{
	const json_t *rows = json_object_get(in->result, "translations"), *row;
	struct table table = { 0 };
	bool has_jobs = false;
	size_t i;

	table_text_column(&table, "NODE");
	table_text_column(&table, "PROTO");
	table_text_column(&table, "REMOTE");
	table_text_column(&table, "START");
	table_text_column(&table, "END");
	json_array_foreach(rows, i, row)
		has_jobs |= *json_text(row, "job") != '\0';
	if (has_jobs)
		table_text_column(&table, "JOB");
	json_array_foreach(rows, i, row) {
		add_endpoint_cell(&table, row, "node");
		table_add(&table, "%s", json_text(row, "protocol"));
		add_endpoint_cell(&table, row, "remote");
		add_time(&table, row, "start", "-");
		add_time(&table, row, "end", "holds it now");
		if (has_jobs)
			table_add(&table, "%s", json_text(row, "job"));
	}
	if (i)
		table_finish(&table);
	table_free(&table);
}

/* NULL unless they all name the same. */
static const char *sole(const json_t *found, const char *key)
{
	const char *first = json_text(json_array_get(found, 0), key);
	const json_t *row;
	size_t i;

	json_array_foreach(found, i, row)
		if (!streq(json_text(row, key), first))
			return NULL;
	return *first ? first : NULL;
}

PRINTF(3, 4) static void add_doubt(json_t *list, const char *cause, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	json_array_append_new(list, json_pack("{s:s, s:o}", "cause", cause, "message",
					      json_vsprintf(format, arguments)));
	va_end(arguments);
}

static json_t *doubts_to_json(const struct log_doubts *doubts)
{
	char time[MOMENT_TEXT_MAX];
	json_t *list = json_array();

	if (doubts->no_log)
		add_doubt(
			list, "off",
			"the journal has no NAT log that you may read; to keep one from now on: gwctl settings --nat-log on");
	if (doubts->off)
		add_doubt(list, "off", "the NAT log was off at that time, or gwnatd was stopped");
	if (doubts->lost)
		add_doubt(list, "lost", "the NAT log lost %llu records that may bear on that time",
			  (unsigned long long)doubts->lost);
	if (doubts->broken_off)
		add_doubt(list, "broken-off",
			  "the NAT log breaks off at %s, as it does when gwnatd or the host dies",
			  moment_text(doubts->broken_off, time));
	if (doubts->rotated)
		add_doubt(
			list, "rotated",
			"the journal has nothing left of the NAT log before %s; read an archive with --directory",
			moment_text(doubts->rotated, time));
	if (doubts->behind)
		add_doubt(
			list, "behind",
			"the journal lacks records since %s; see: systemctl status systemd-journald",
			moment_text(doubts->behind, time));
	return list;
}

static void comment(const struct question *q, const json_t *found, const json_t *doubts)
{
	char time[MOMENT_TEXT_MAX], public[ENDPOINT_TEXT_MAX];
	const json_t *doubt;
	size_t i;

	json_array_foreach(doubts, i, doubt)
		fprintf(stderr, "gwctl: warning: the answer may be incomplete: %s\n",
			json_text(doubt, "message"));
	if (json_array_size(found) && !sole(found, "node"))
		print_complaint(
			"warning: several nodes held that port; tell them apart with --remote, "
			"or a closer time");
	if (json_array_size(found))
		return;
	fprintf(stderr, "gwctl: no node is known to have held %s at %s\n",
		endpoint_text(&q->search.public, public), moment_text(q->search.at.first, time));
}

static int run_who(struct invocation *in)
{
	struct question q = { 0 };
	json_t *found = json_array();
	int status = read_question(in, &q);

	if (!status && !q.at && !q.search.directory)
		status = ask_daemon(in, &q, found);
	if (!status && !json_array_size(found))
		status = ask_journal(in, &q, found);
	if (!status) {
		if (q.names)
			add_names(found, "node", "node_name", NAMES_WAIT_SECONDS);
		json_decref(in->result);
		in->result = json_pack("{s:s?, s:s?, s:O, s:I, s:o}", "node", sole(found, "node"),
				       "job", sole(found, "job"), "translations", found, "lost",
				       q.search.doubts.lost, "incomplete",
				       doubts_to_json(&q.search.doubts));
		print_result(in, render_who);
		comment(&q, found, json_object_get(in->result, "incomplete"));
		status = json_array_size(found) ? 0 : EXIT_REFUSED;
	}
	json_decref(q.search.translations);
	json_decref(found);
	return status;
}

static const struct option_spec who_options[] = {
	{ "at", "TIME", "such as '2026-03-17 14:05', 2026-03-17T13:05:20Z or '2h ago'",
	  .type = OPTION_TEXT },
	{ "remote", "ADDRESS", "only connections with this address or prefix",
	  .type = OPTION_TEXT },
	{ "names", .help = "show host names" },
	{ "directory", "DIR", "read the journal files there", .type = OPTION_TEXT },
	{ 0 },
};

const struct command who_commands[] = {
	{
		.name = "who",
		.arguments = "PUBLIC:PORT",
		.max_arguments = 1,
		.summary = "which node had a public port at some time",
		.description =
			"Names the node behind an address and port that the outside saw: the one that holds it\n"
			"now, or else the last. The past is known only with: gwctl settings --nat-log on",
		.options = who_options,
		.run = run_who,
	},
	{ 0 },
};
