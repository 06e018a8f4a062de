/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_EVALUATE_H
#define GWNAT_RULESET_EVALUATE_H

#include "ruleset/rule.h"

struct packet {
	uint8_t fields[FIELD_COUNT][KEY_SIZE];
};

enum outcome {
	OUTCOME_NONE,
	OUTCOME_ACCEPT,
	OUTCOME_DROP,
	OUTCOME_REJECT,
	OUTCOME_TRANSLATE
};

void packet_set(struct packet *packet, enum field field, const void *value);
void packet_set_interface(struct packet *packet, enum field field, const char *name);
/* Sets the family, and one side's address and interface. */
void packet_set_end(struct packet *packet, enum side side, int family, const void *address,
		    const char *interface);

/* What the kernel would do with the packet in one base chain. OUTCOME_NONE lets it pass. */
enum outcome ruleset_evaluate(const struct ruleset *ruleset, const char *chain,
			      const struct packet *packet);

#endif
