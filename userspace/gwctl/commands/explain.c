// SPDX-License-Identifier: GPL-2.0
/* gwctl explain */
#include "gwctl/commands/explain.h"

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/report.h"
#include "gwctl/common/table.h"
#include "gwctl/common/uplinks.h"
#include "model/protocol_syntax.h"
#include "net/host_list.h"

#define LABEL "%-12s"
#define LABEL_WIDTH 12

static void print_change(const json_t *result, const char *key, const char *label)
{
	const json_t *change = json_object_get(result, key);

	if (change)
		printf(LABEL "%s, by %s\n", label, json_text(change, "to"),
		       json_text(change, "by"));
}

static void print_arrival(const json_t *result)
{
	printf(LABEL, "arrives");
	if (!*json_text(result, "in_interface"))
		puts("from this host itself");
	else if (*json_text(result, "zone"))
		printf("on %s, in zone %s\n", json_text(result, "in_interface"),
		       json_text(result, "zone"));
	else
		printf("on %s\n", json_text(result, "in_interface"));
}

static void print_route(const json_t *result)
{
	const char *via = json_text(result, "via");

	if (*json_text(result, "out_interface"))
		printf(LABEL "by %s%s%s, to zone %s\n", "route", json_text(result, "out_interface"),
		       *via ? " via " : "", via, json_text(result, "to_zone"));
	else if (streq(json_text(result, "way"), "input"))
		printf(LABEL "to this host itself\n", "route");
}

static void render_explanation(const struct invocation *in)
{
	const json_t *result = in->result;
	bool accepted = streq(json_text(result, "verdict"), "accept");

	print_styled(stdout, accepted ? STYLE_GOOD : STYLE_BAD, json_text(result, "verdict"));
	printf(": %s\n\n", json_text(result, "because"));
	printf(LABEL "%s from %s to %s\n", "packet", json_text(result, "protocol"),
	       json_text(result, "source"), json_text(result, "destination"));
	print_arrival(result);
	print_change(result, "new_destination", "sent on to");
	print_route(result);
	print_watched_routes(json_object_get(result, "watched_routes"), LABEL_WIDTH);
	print_change(result, "new_source", "leaves as");
	if (*json_text(result, "answers_by"))
		printf(LABEL "leave by %s\n", "answers", json_text(result, "answers_by"));
	print_packet_shaping(json_object_get(result, "shaping"), LABEL_WIDTH);
	if (accepted)
		printf(LABEL "%s%s\n", "fast path", json_flag(result, "fast") ? "yes" : "no: ",
		       json_text(result, "slow_because"));
	if (*json_text(result, "fix"))
		printf("\nTo allow it:\n  %s\n", json_text(result, "fix"));
	if (*json_text(result, "fix_caveat"))
		puts(json_text(result, "fix_caveat"));
}

static int set_service(struct invocation *in, const char *text)
{
	struct parsed parsed = { 0 };
	const struct port_range *ports = &parsed.value.ports;

	if (!strchr(text, '/') && !read_number(text, UINT16_MAX, &(unsigned long){ 0 }))
		return request_set_text(in->request, "protocol", text);
	if (!parse_ports(text, &parsed) || ports->first != ports->last)
		return usage_error("give one port and its protocol, as in 443/tcp, or a protocol "
				   "without ports, such as icmp");
	json_object_set_new(in->request, "port", json_integer(ports->first));
	return request_set_text(in->request, "protocol", protocol_name(ports->protocol));
}

static int family_of(const char *address)
{
	return strchr(address, ':') ? AF_INET6 : AF_INET;
}

static int run_explain(struct invocation *in)
{
	const char *source = argument_at(in, 0), *destination = argument_at(in, 1);
	const char *service = argument_at(in, 2);
	int status;

	if (!service)
		return usage_error(
			"say which packet, as in: gwctl explain 10.141.0.1 192.0.2.7 443/tcp");
	status = set_service(in, service);
	if (!status)
		status = request_set_host(in, "source", source, family_of(destination));
	if (!status)
		status = request_set_host(in, "destination", destination,
					  family_of(json_text(in->request, "source")));
	if (!status && looks_like_host_list(destination))
		status = request_set_text(in->request, "name", destination);
	return status ? status : call_and_print(in, "explain", render_explanation);
}

static const struct option_spec explain_options[] = {
	{ "interface", "IF", "where it arrives, if not by the route back to SOURCE",
	  .key = "interface", .type = OPTION_TEXT },
	{ "source-port", "N", "in place of 40000", .key = "source_port", .type = OPTION_NUMBER,
	  .max = UINT16_MAX },
	{ "mac", "ADDRESS", "its sender's, if the neighbour table lacks it", .key = "mac",
	  .type = OPTION_TEXT },
	SCOPE_OPTIONS,
	{ 0 },
};

const struct command explain_commands[] = {
	{
		.name = "explain",
		.arguments = "SOURCE DESTINATION PORT/PROTOCOL",
		.max_arguments = 3,
		.summary = "what would become of a packet, and why",
		.description =
			"Says what would become of a connection's first packet, and why. It sends nothing.\n"
			"A protocol without ports stands alone; icmp means a ping. A host name does for an address.",
		.options = explain_options,
		.run = run_explain,
	},
	{ 0 },
};
