// SPDX-License-Identifier: GPL-2.0
/* The request "doctor": a census of the connections, and then each kind of check. */
#include "gwnatd/advice/doctor.h"

/* Names from the kernel and from files may hold any bytes. */
PRINTF(3, 0)
static void put_text(json_t *found, const char *key, const char *format, va_list arguments)
{
	char *text = xvasprintf(format, arguments);

	json_object_set_new(found, key, json_string(copy_printable(text, strlen(text) + 1, text)));
	free(text);
}

json_t *finding(struct examination *e, enum severity severity, const char *id, const char *format,
		...)
{
	static const char *const names[] = {
		[SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_INFO] = "info"
	};
	json_t *found = json_pack("{s:s, s:s}", "id", id, "severity", names[severity]);
	va_list arguments;

	va_start(arguments, format);
	put_text(found, "message", format, arguments);
	va_end(arguments);
	json_array_append_new(e->findings[severity], found);
	return found;
}

void prescribe(json_t *found, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	put_text(found, "fix", format, arguments);
	va_end(arguments);
}

void prescribe_sysctl(json_t *found, const char *name, long value)
{
	char *word = sysctl_word(name);

	prescribe(found, "sysctl -w %s=%ld", word, value);
	free(word);
}

static void find_legs(struct examination *e)
{
	const struct host *host = e->daemon->host;
	struct dict known = { 0 };

	for (const struct host_address *own = host->addresses;
	     own < host->addresses + host->address_count; own++) {
		const struct object *zone = zone_of_interface(e->model, own->interface);
		struct prefix node = neighbour_of(own);
		bool uplink = object_masquerades(zone);

		if (!uplink)
			zone = zone_of_sender(e->model, &node, own->interface);
		if (streq(own->interface, "lo") || prefix_is_link_local(&node) ||
		    dict_get(&known, own->interface) ||
		    (!uplink && zone == zone_default(e->model) &&
		     !object_find(zone, ITEM_INTERFACE, own->interface) &&
		     !zone_of_source(e->model, &node)))
			continue;
		dict_add(&known, own->interface, e);
		*array_push(e->legs, e->leg_count) = (struct leg){ own->interface, zone, uplink };
	}
	dict_clear(&known);
}

static void visit(struct census *census, const struct conntrack_entry *entry,
		  const struct connection *connection)
{
	note_connection((struct examination *)census, connection);
}

static void finish(struct census *census, bool complete)
{
	struct examination *e = (struct examination *)census;
	json_t *findings = json_array();

	host_catch_up(e->daemon);
	e->model = e->daemon->running;
	for (int severity = 0; severity < SEVERITY_COUNT; severity++)
		e->findings[severity] = json_array();
	find_legs(e);
	examine_rules(e);
	examine_module(e);
	examine_tables(e);
	examine_devices(e);
	for (int severity = 0; severity < SEVERITY_COUNT; severity++) {
		json_array_extend(findings, e->findings[severity]);
		json_decref(e->findings[severity]);
	}
	json_object_set_new(census->request->result, "findings", findings);
	request_finish(census->request);
	tally_clear(&e->pools);
	tally_clear(&e->nodes);
	free(e->legs);
	free(e);
}

int handle_doctor(struct request *request)
{
	struct examination *e = xzalloc(sizeof(*e));

	e->daemon = request->daemon;
	e->census = (struct census){ .request = request, .visit = visit, .finish = finish };
	return census_queue(&e->census);
}
