// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/nat_record.h"

#include "base/json.h"
#include "gwctl/common/moment.h"
#include "model/address_syntax.h"

/* The journal asks the index of each at every step, so many cost more than they save. */
#define MATCHES_MAX 64

static const struct {
	const char *field, *port_field, *key, *port_key;
} names[PARTY_COUNT] = {
	[PARTY_NODE] = { "GWNAT_NODE", "GWNAT_NODE_PORT", "node", "node_port" },
	[PARTY_PUBLIC] = { "GWNAT_PUBLIC", "GWNAT_PUBLIC_PORT", "public", "public_port" },
	[PARTY_REMOTE] = { "GWNAT_REMOTE", "GWNAT_REMOTE_PORT", "remote", "remote_port" },
};

static struct endpoint endpoint_of(const char *address, uint64_t port)
{
	struct parsed parsed = { 0 };

	return parse_address(address, &parsed) ? (struct endpoint){ parsed.value.prefix, port } :
						 (struct endpoint){ .address.family = AF_INET };
}

static json_t *read_job(sd_journal *journal)
{
	const size_t skipped = strlen("GWNAT_JOB=");
	const void *data;
	size_t length;

	if (sd_journal_get_data(journal, "GWNAT_JOB", &data, &length) < 0)
		return NULL;
	return json_stringn((const char *)data + skipped, length - skipped);
}

struct nat_record *nat_record_from_journal(sd_journal *journal)
{
	char text[JOURNAL_FIELD_SIZE], public[ENDPOINT_TEXT_MAX], remote[ENDPOINT_TEXT_MAX];
	struct nat_record *t = xzalloc(sizeof(*t));
	uint64_t since_boot = 0;
	sd_id128_t boot = { 0 };

	for (enum party party = 0; party < PARTY_COUNT; party++)
		t->parties[party] = endpoint_of(journal_field(journal, names[party].field, text),
						journal_number(journal, names[party].port_field));
	journal_field(journal, "GWNAT_PROTOCOL", t->protocol);
	journal_field(journal, "GWNAT_ID", t->id);
	sd_journal_get_monotonic_usec(journal, &since_boot, &boot);
	sd_id128_to_string(boot, t->boot);
	t->tuple = xasprintf("%s %s %s %s", t->boot, t->protocol,
			     endpoint_text(&t->parties[PARTY_PUBLIC], public),
			     endpoint_text(&t->parties[PARTY_REMOTE], remote));
	t->job = read_job(journal);
	t->start = journal_number(journal, "GWNAT_START_USEC");
	t->latest = t->end = journal_number(journal, "GWNAT_END_USEC");
	t->written = journal_time(journal);
	t->earliest = t->start ? t->start : t->written - since_boot;
	t->has_start_record = !t->end;
	return t;
}

struct nat_record *nat_record_from_json(const json_t *connection)
{
	struct nat_record *t = xzalloc(sizeof(*t));

	for (enum party party = 0; party < PARTY_COUNT; party++)
		t->parties[party] = endpoint_of(json_text(connection, names[party].key),
						json_count(connection, names[party].port_key));
	snprintf(t->protocol, sizeof(t->protocol), "%s", json_text(connection, "protocol"));
	snprintf(t->id, sizeof(t->id), "%s", json_text(connection, "id"));
	t->job = json_incref(json_object_get(connection, "job"));
	t->earliest = t->start = json_count(connection, "start_usec");
	t->latest = UINT64_MAX;
	t->is_live = true;
	return t;
}

void nat_record_free(struct nat_record *t)
{
	if (!t)
		return;
	json_decref(t->job);
	free(t->tuple);
	free(t);
}

void nat_record_inherit(struct nat_record *t, const struct nat_record *earlier)
{
	if (earlier->start && (!t->start || earlier->start < t->start))
		t->earliest = t->start = earlier->start;
	if (earlier->job) {
		json_decref(t->job);
		t->job = json_incref(earlier->job);
	}
	t->has_start_record = true;
}

bool nat_record_passes(const struct nat_record *t, const struct party_filter filters[PARTY_COUNT])
{
	for (enum party party = 0; party < PARTY_COUNT; party++) {
		const struct party_filter *filter = &filters[party];

		if ((filter->port && filter->port != t->parties[party].port) ||
		    (filter->addresses.count &&
		     !address_list_has(&filter->addresses, &t->parties[party].address)))
			return false;
	}
	return true;
}

static bool can_be_matched(const struct address_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (!prefix_is_address(&list->prefixes[i]))
			return false;
	return list->count <= MATCHES_MAX;
}

void journal_match_parties(sd_journal *journal, const struct party_filter filters[PARTY_COUNT])
{
	char text[ADDRESS_TEXT_MAX];

	for (enum party party = 0; party < PARTY_COUNT; party++) {
		const struct address_list *list = &filters[party].addresses;

		if (filters[party].port)
			journal_match(journal, "%s=%u", names[party].port_field,
				      filters[party].port);
		if (!can_be_matched(list))
			continue;
		for (size_t i = 0; i < list->count; i++)
			journal_match(journal, "%s=%s", names[party].field,
				      prefix_text(&list->prefixes[i], text));
	}
}

static json_t *time_to_json(uint64_t usec)
{
	char text[MOMENT_TEXT_MAX];

	return usec ? json_string(moment_text(usec, text)) : json_null();
}

json_t *nat_record_to_json(const struct nat_record *t)
{
	json_t *row = json_pack("{s:s}", "protocol", t->protocol);
	char text[ADDRESS_TEXT_MAX];

	for (enum party party = 0; party < PARTY_COUNT; party++) {
		json_object_set_new(row, names[party].key,
				    json_string(prefix_text(&t->parties[party].address, text)));
		json_object_set_new(row, names[party].port_key,
				    json_integer(t->parties[party].port));
	}
	json_object_update_new(row, json_pack("{s:O*, s:o, s:o, s:b}", "job", t->job, "start",
					      time_to_json(t->start), "end", time_to_json(t->end),
					      "live", t->is_live));
	return row;
}
