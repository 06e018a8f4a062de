// SPDX-License-Identifier: GPL-2.0
#include "dns/answer.h"

#include <ctype.h>
#include <resolv.h>
#include <sys/param.h>

static void push_name(struct dns_answer *answer, const char *name)
{
	char *copy = answer->names[answer->name_count++];

	while ((*copy++ = (char)tolower((unsigned char)*name++)))
		continue;
}

/* One with its highest bit set counts as 0. */
static uint32_t ttl_of(const ns_rr *record)
{
	return ns_rr_ttl(*record) > INT32_MAX ? 0 : ns_rr_ttl(*record);
}

static void take_address(struct dns_answer *answer, const ns_rr *record, int family)
{
	if (ns_rr_rdlen(*record) == (family == AF_INET ? NS_INADDRSZ : NS_IN6ADDRSZ))
		answer->addresses[answer->address_count++] =
			(struct dns_address){ prefix_of_address(family, ns_rr_rdata(*record)),
					      ttl_of(record) };
}

/* Takes the records of the last name, which may come in any order. Returns whether it is an alias. */
static bool follow(struct dns_answer *answer, ns_msg *message)
{
	int count = MIN(ns_msg_count(*message, ns_s_an), ANSWER_RECORDS_MAX);
	char target[NS_MAXDNAME];
	ns_rr record;

	answer->address_count = 0;
	for (int i = 0; i < count && !ns_parserr(message, ns_s_an, i, &record); i++) {
		if (ns_rr_class(record) != ns_c_in ||
		    strcasecmp(ns_rr_name(record), answer->names[answer->name_count - 1]) != 0)
			continue;
		if (ns_rr_type(record) == ns_t_a || ns_rr_type(record) == ns_t_aaaa)
			take_address(answer, &record,
				     ns_rr_type(record) == ns_t_a ? AF_INET : AF_INET6);
		if (ns_rr_type(record) != ns_t_cname || answer->name_count == CHAIN_NAMES_MAX ||
		    ns_name_uncompress(ns_msg_base(*message), ns_msg_end(*message),
				       ns_rr_rdata(record), target, sizeof(target)) < 0)
			continue;
		push_name(answer, target);
		answer->alias_ttl = ttl_of(&record);
		return true;
	}
	return false;
}

bool dns_answer_parse(struct dns_answer *answer, const uint8_t *bytes, size_t length)
{
	ns_rr question;
	ns_msg message;

	answer->name_count = answer->address_count = 0;
	if (ns_initparse(bytes, (int)length, &message) || !ns_msg_getflag(message, ns_f_qr) ||
	    ns_msg_getflag(message, ns_f_opcode) != ns_o_query ||
	    ns_msg_getflag(message, ns_f_rcode) != ns_r_noerror ||
	    ns_msg_count(message, ns_s_qd) != 1 || ns_parserr(&message, ns_s_qd, 0, &question))
		return false;
	push_name(answer, ns_rr_name(question));
	while (follow(answer, &message))
		continue;
	return true;
}
