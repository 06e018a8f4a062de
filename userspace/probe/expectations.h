/* SPDX-License-Identifier: GPL-2.0 */
/* A file of the verdicts that a site expects: see docs/manual/reference/expectations.md. */
#ifndef GWNAT_PROBE_EXPECTATIONS_H
#define GWNAT_PROBE_EXPECTATIONS_H

#include <net/if.h>

#include "net/address_list.h"
#include "ruleset/evaluate.h"

#define EXPECT_FILE_SIZE_MAX (1 << 20)
#define EXPECT_LINE_MAX 1000
/* Of all lines together. Each host of a host list counts. */
#define EXPECT_PAIRS_MAX 10000
#define EXPECT_FAULTS_MAX 100
#define EXPECT_EXAMPLE "10.141.0.1 192.0.2.7 27000/tcp accept"

struct expected_end {
	char *host; /* an address or a host list, in its canonical spelling */
	char interface[IFNAMSIZ]; /* that it lies behind, or empty */
	bool is_own; /* it is the gateway's */
	bool is_name;
	bool has_stand_in; /* for the address of a name that was not found */
	struct address_list addresses; /* of a name, once that has been looked up */
};

struct expectation {
	unsigned int line;
	char *text; /* canonical */
	struct expected_end ends[2]; /* by enum side */
	uint8_t protocol;
	uint16_t port;
	enum outcome verdict;
	char *failure; /* why it cannot be tried, or NULL */
};

struct expectations {
	struct expectation *list;
	size_t count;
};

#define expectations_for_each(variable, all)                \
	for (struct expectation * (variable) = (all)->list; \
	     (all)->count && (variable) < (all)->list + (all)->count; (variable)++)

/* Gives the good lines, and a complaint for each of the others. */
struct expectations expectations_parse(const char *text, const char *file_name,
				       struct error *error);
void expectations_clear(struct expectations *all);

#endif
