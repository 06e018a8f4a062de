// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/advice.h"

#include <netinet/in.h>

#include "base/json.h"
#include "gwnatd/advice/doctor/doctor.h"
#include "gwnatd/advice/explain.h"
#include "gwnatd/advice/setup/proposal.h"
#include "gwnatd/advice/setup/survey.h"
#include "gwnatd/conntrack/census.h"
#include "gwnatd/host/terrain.h"
#include "model/address_syntax.h"
#include "model/protocol_syntax.h"

struct checkup {
	struct census census;
	struct request *request;
	struct usage usage;
};

static int read_ends(struct request *request, struct probe *probe)
{
	struct parsed source, destination, protocol;

	if (request_value(request, "source", parse_address, &source) ||
	    request_value(request, "destination", parse_address, &destination) ||
	    request_value(request, "protocol", parse_protocol, &protocol) ||
	    request_port(request, "port", &probe->destination.port) ||
	    request_port(request, "source_port", &probe->source.port))
		return -1;
	probe->source.address = source.value.prefix;
	probe->destination.address = destination.value.prefix;
	probe->protocol = protocol.value.number;
	if (probe->protocol == IPPROTO_ICMP && probe->source.address.family == AF_INET6)
		probe->protocol = IPPROTO_ICMPV6;

	if (probe->source.address.family != probe->destination.address.family)
		return fail_with(&request->error, ERROR_INVALID,
				 "%s and %s are of different IP versions; give two of one",
				 source.text, destination.text);
	if (!protocol_has_ports(probe->protocol) && (probe->destination.port || probe->source.port))
		return fail_with(&request->error, ERROR_INVALID, "%s has no ports; name it alone",
				 protocol.text);
	if (protocol_has_ports(probe->protocol) && !probe->destination.port)
		return fail_with(&request->error, ERROR_INVALID, "name the port too, as in 443/%s",
				 protocol.text);
	if (probe->destination.port && !probe->source.port)
		probe->source.port = CLIENT_PORT;
	return 0;
}

static int explain_on(struct request *request, struct terrain *terrain)
{
	const struct facts facts = gateway_facts(request->gateway);
	struct probe probe = { .terrain = terrain };
	struct parsed mac, name = { 0 };

	if (parse_dns_name(json_text(request->json, "name"), &name))
		probe.name = name.text;
	if (read_ends(request, &probe) ||
	    probe_find_arrival(&probe, json_text(request->json, "interface"), &request->error))
		return -1;
	if (*probe.arrival && json_object_get(request->json, "mac")) {
		if (request_value(request, "mac", parse_mac, &mac))
			return -1;
		probe.mac = mac.value.prefix;
	}
	explain(&facts, &probe, request_model(request), request->result, request->warnings);
	return 0;
}

static int handle_explain(struct request *request)
{
	struct host_terrain host;
	int result;

	host_terrain_open(&host, request->gateway->kernel->host);
	result = explain_on(request, &host.terrain);
	host_terrain_close(&host);
	return result;
}

static void note_usage(struct census *census, const struct conntrack_entry *entry,
		       const struct connection *connection)
{
	struct checkup *checkup = container_of(census, struct checkup, census);

	usage_note(&checkup->usage, checkup->request->gateway->kernel->host, connection);
}

static void finish_checkup(struct census *census, const struct tally *seen, int error)
{
	struct checkup *checkup = container_of(census, struct checkup, census);
	struct request *request = checkup->request;
	const struct facts facts = gateway_facts(request->gateway);

	request_fail_census(request, error);
	if (!error)
		json_object_set_new(request->result, "findings",
				    doctor_examine(&facts, &checkup->usage));
	usage_clear(&checkup->usage);
	free(checkup);
	request_finish(request);
}

static int handle_doctor(struct request *request)
{
	struct tracking *tracking = request->gateway->kernel->tracking;
	struct checkup *checkup = xzalloc(sizeof(*checkup));

	checkup->census = (struct census){ .visit = note_usage, .finish = finish_checkup };
	checkup->request = request;
	census_queue(&checkup->census, &tracking->walker, &tracking->locator);
	return REQUEST_PENDING;
}

static int handle_networks(struct request *request)
{
	const struct facts facts = gateway_facts(request->gateway);
	struct networks networks;
	int result = networks_find(&networks, &facts, request->json, &request->error);

	json_object_set_new(request->result, "networks", networks_to_json(&networks, facts.host));
	free(networks.list);
	return result;
}

static int handle_propose(struct request *request)
{
	const struct facts facts = gateway_facts(request->gateway);

	return setup_propose(&facts, request->json, request->result, request->warnings,
			     &request->error);
}

const struct command advice_commands[] = {
	{ "explain", handle_explain,
	  " source destination protocol port source_port interface mac name runtime permanent " },
	{ "doctor", handle_doctor, "" },
	{ "networks", handle_networks, KEYS_ROLES },
	{ "propose", handle_propose, KEYS_ROLES " ssh_connection " },
	{ 0 },
};
