// SPDX-License-Identifier: GPL-2.0
/* gwctl who */
#include "gwctl/commands/who.h"

#include "base/json.h"
#include "control/protocol.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/names.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"
#include "gwctl/common/trace_question.h"

static void begin_request(struct invocation *in)
{
	json_object_clear(in->request);
	json_object_set_new(in->request, "version", json_integer(CONTROL_VERSION));
}

/* Only gwnatd knows of what has yet to reach the journal. Returns whether it has answered. */
static bool ask_writer(struct invocation *in, struct log_writer *writer)
{
	const json_t *log;
	int status;

	begin_request(in);
	in->mute = true;
	status = call(in, "status");
	in->mute = false;
	log = status ? NULL : json_object_get(in->result, "nat_log");
	*writer = (struct log_writer){ json_flag(log, "on"), json_count(log, "delay_usec") };
	return !status;
}

static void put_addresses(json_t *request, const char *key, const struct address_list *list)
{
	char text[ADDRESS_TEXT_MAX];

	if (list->count)
		json_object_set_new(request, key, json_array());
	for (size_t i = 0; i < list->count; i++)
		json_array_append_new(json_object_get(request, key),
				      json_string(prefix_text(&list->prefixes[i], text)));
}

/* Conntrack knows the present, with or without the log. */
static int ask_live(struct invocation *in, struct log_search *search)
{
	const struct party_filter *filters = search->filters;
	uint16_t port = filters[PARTY_PUBLIC].port ? filters[PARTY_PUBLIC].port :
						     filters[PARTY_REMOTE].port;
	int status;

	begin_request(in);
	json_object_update_new(in->request,
			       json_pack("{s:b, s:b, s:o*}", "closed", true, "trace", true, "port",
					 port ? json_integer(port) : NULL));
	put_addresses(in->request, "node", &filters[PARTY_NODE].addresses);
	put_addresses(in->request, "public", &filters[PARTY_PUBLIC].addresses);
	put_addresses(in->request, "remote", &filters[PARTY_REMOTE].addresses);
	search->live_asked_at = clock_usec(CLOCK_REALTIME);
	status = call(in, "connections");
	search->live = status ? NULL : json_object_get(in->result, "connections");
	return status;
}

/* Whoever holds a port now is the whole answer, so the log and its gaps do not matter. */
static bool find_holders(struct log_search *search)
{
	json_t *holders = json_array(), *connection;
	size_t i;

	json_array_foreach(search->live, i, connection) {
		struct nat_record *t = nat_record_from_json(connection);

		json_object_update_new(connection, nat_record_to_json(t));
		json_object_del(connection, "id");
		json_object_del(connection, "start_usec");
		if (nat_record_passes(t, search->filters))
			json_array_append(holders, connection);
		nat_record_free(t);
	}
	if (json_array_size(holders))
		search->translations = json_incref(holders);
	json_decref(holders);
	return search->translations;
}

static int find(struct invocation *in, struct log_search *search)
{
	bool has_daemon = !search->directory && ask_writer(in, &search->writer);
	int status = 0, error;

	if (search->or_latest ? !search->directory : has_daemon && !search->is_for_holder)
		status = ask_live(in, search);
	if (status || (search->or_latest && find_holders(search)))
		return status;
	error = nat_log_search(search);
	if (error)
		return failure("cannot read the journal%s: %s",
			       search->directory ? " in that directory" : "", strerror(-error));
	return 0;
}

static void add_time(struct table *table, const json_t *row, const char *key, const char *otherwise)
{
	table_add(table, "%s", *json_text(row, key) ? json_text(row, key) : otherwise);
}

static void render_who(const struct invocation *in)
{
	const json_t *rows = json_object_get(in->result, "translations"), *row;
	struct table table = { 0 };
	bool has_jobs = false;
	size_t i;

	table_text_column(&table, "NODE");
	table_text_column(&table, "PROTO");
	table_text_column(&table, "PUBLIC");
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
		add_endpoint_cell(&table, row, "public");
		add_endpoint_cell(&table, row, "remote");
		add_time(&table, row, "start", "-");
		add_time(&table, row, "end",
			 json_flag(row, "live") ? "holds it now" : "none logged");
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

static json_t *doubts_to_json(const struct log_search *search)
{
	const struct log_doubts *doubts = &search->doubts;
	char time[MOMENT_TEXT_MAX];
	json_t *list = json_array();

	if (doubts->no_log)
		add_doubt(
			list, "off",
			"the journal has no NAT log that you may read; to keep one from now on: gwctl settings --nat-log on");
	if (doubts->off)
		add_doubt(list, "off", "the NAT log was off %s that time, or gwnatd was stopped",
			  search->is_for_holder ? "at" : "for some or all of");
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
	if (search->is_cut_short)
		add_doubt(
			list, "too-many",
			"it stops at %d connections; ask about a shorter time, or add --remote or --node",
			LOG_ANSWERS_MAX);
	return list;
}

static void comment(const struct invocation *in, const struct log_search *search)
{
	const json_t *found = search->translations, *doubt;
	char time[MOMENT_TEXT_MAX];
	size_t i;

	json_array_foreach(json_object_get(in->result, "incomplete"), i, doubt)
		fprintf(stderr, "gwctl: warning: the answer may be incomplete: %s\n",
			json_text(doubt, "message"));
	if (search->is_for_holder && json_array_size(found) && !sole(found, "node"))
		print_complaint(
			"warning: several nodes held that port; tell them apart with --remote, "
			"or a closer time");
	if (json_array_size(found))
		return;
	if (search->is_for_holder)
		failure("no node is known to have held %s at %s", argument_at(in, 0),
			moment_text(search->span.first, time));
	else
		failure("no node is known to have had such a connection");
}

static int answer(struct invocation *in, const struct log_search *search)
{
	json_t *found = search->translations;

	if (option_given(in, "names"))
		add_names(found, "node", "node_name", NAMES_WAIT_SECONDS);
	json_decref(in->result);
	in->result = json_pack("{s:s?, s:s?, s:O, s:I, s:o}", "node", sole(found, "node"), "job",
			       sole(found, "job"), "translations", found, "lost",
			       search->doubts.lost, "incomplete", doubts_to_json(search));
	print_result(in, render_who);
	comment(in, search);
	return json_array_size(found) ? 0 : EXIT_REFUSED;
}

static int run_who(struct invocation *in)
{
	const struct trace_words words = { argument_at(in, 0),	     option_text(in, "remote"),
					   option_text(in, "node"),  option_text(in, "at"),
					   option_text(in, "since"), option_text(in, "until") };
	struct log_search search = { .directory = option_text(in, "directory") };
	int status = trace_question_read(&words, &search);

	if (!status)
		status = find(in, &search);
	if (!status)
		status = answer(in, &search);
	json_decref(search.translations);
	trace_question_clear(&search);
	return status;
}

static const struct option_spec who_options[] = {
	{ "remote", "ADDRESS[:PORT]", "only connections with this address, prefix or host",
	  .type = OPTION_TEXT },
	{ "node", "NODE", "only those of this address, prefix or host list", .type = OPTION_TEXT },
	{ "at", "TIME", "such as '2026-03-17 14:05', 2026-03-17T13:05:20Z or '2h ago'",
	  .type = OPTION_TEXT },
	{ "since", "TIME", "only those that were open then or later", .type = OPTION_TEXT },
	{ "until", "TIME", "only those that had begun by then", .type = OPTION_TEXT },
	{ "names", .help = "show host names" },
	{ "directory", "DIR", "read the journal files there", .type = OPTION_TEXT },
	{ 0 },
};

const struct command who_commands[] = {
	{
		.name = "who",
		.arguments = "[PUBLIC[:PORT]]",
		.max_arguments = 1,
		.summary = "which node made a connection",
		.description =
			"Names the nodes behind what the outside saw. A ping's identifier counts as its port.\n"
			"PUBLIC:PORT without a time names the node that holds it now, or else the last.\n"
			"The past is known only with: gwctl settings --nat-log on",
		.options = who_options,
		.run = run_who,
	},
	{ 0 },
};
