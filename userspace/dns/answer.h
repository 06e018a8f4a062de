/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_DNS_ANSWER_H
#define GWNAT_DNS_ANSWER_H

/* What a DNS answer says of its question. The C library's resolver does the parsing. */
#include <arpa/nameser.h>

#include "net/address.h"

#define CHAIN_NAMES_MAX 16
#define ANSWER_RECORDS_MAX 512

struct dns_answer {
	char names[CHAIN_NAMES_MAX]
		  [NS_MAXDNAME]; /* the question's, then each CNAME's; lower case */
	size_t name_count;
	uint32_t alias_ttl; /* of the last CNAME */
	struct dns_address {
		struct prefix address;
		uint32_t ttl;
	} addresses[ANSWER_RECORDS_MAX]; /* of the last name */
	size_t address_count;
};

/* Returns false unless it is a successful answer to one question. */
bool dns_answer_parse(struct dns_answer *answer, const uint8_t *message, size_t length);

#endif
