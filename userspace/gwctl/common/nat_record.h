/* SPDX-License-Identifier: GPL-2.0 */
/* One connection as gwctl who knows it, from the journal or from gwnatd. */
#ifndef GWNAT_GWCTL_COMMON_NAT_RECORD_H
#define GWNAT_GWCTL_COMMON_NAT_RECORD_H

#include <jansson.h>

#include "gwctl/common/journal.h"
#include "net/address_list.h"

enum party {
	PARTY_NODE,
	PARTY_PUBLIC,
	PARTY_REMOTE,
	PARTY_COUNT
};

/* What is left at zero selects all. */
struct party_filter {
	struct address_list addresses;
	uint16_t port;
};

/* Times are in microseconds since 1970, and 0 if they are not known. */
struct nat_record {
	struct endpoint parties[PARTY_COUNT];
	char protocol[JOURNAL_FIELD_SIZE], id[JOURNAL_FIELD_SIZE], boot[JOURNAL_FIELD_SIZE];
	char *tuple; /* no two can hold the same at once */
	json_t *job; /* may be NULL */
	uint64_t start, end;
	uint64_t earliest, latest; /* the bounds that hold even so */
	uint64_t written; /* its last record */
	bool has_start_record, is_live;
};

/* From the journal's present entry, and from a row of gwnatd's "connections". */
struct nat_record *nat_record_from_journal(sd_journal *journal);
struct nat_record *nat_record_from_json(const json_t *connection);
void nat_record_free(struct nat_record *t);
/* Gives @t what @earlier, an earlier record of the same connection, has told. */
void nat_record_inherit(struct nat_record *t, const struct nat_record *earlier);
bool nat_record_passes(const struct nat_record *t, const struct party_filter filters[PARTY_COUNT]);
/* Adds the matches that the journal's indexes can answer. The rest is for nat_record_passes(). */
void journal_match_parties(sd_journal *journal, const struct party_filter filters[PARTY_COUNT]);
json_t *nat_record_to_json(const struct nat_record *t);

#endif
