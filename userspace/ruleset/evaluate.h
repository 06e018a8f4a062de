/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_EVALUATE_H
#define GWNAT_RULESET_EVALUATE_H

#include "ruleset/ruleset.h"

/* For an imagined packet, where no port is given. */
#define CLIENT_PORT 40000

struct packet {
	uint8_t fields[FIELD_COUNT][KEY_SIZE];
	const char *name; /* that its sender has just looked up, or NULL */
	bool began_earlier; /* so an address whose time in a set has run out still counts */
	bool passes_blocks;
};

enum outcome {
	OUTCOME_NONE,
	OUTCOME_ACCEPT,
	OUTCOME_DROP,
	OUTCOME_REJECT,
	OUTCOME_TRANSLATE
};

/* How a packet came to its outcome. It points into the ruleset, and into its model. */
struct trace {
	const struct object *zone; /* the one that the packet was given to, or NULL */
	struct origin origin; /* of the rule that decided */
	const struct step *last; /* the step that gave the outcome */
	bool helped; /* a conntrack helper was attached */
	bool unsure; /* it met a rule that asks about IPsec or the sending user */
};

void packet_set(struct packet *packet, enum field field, const void *value);
void packet_set_interface(struct packet *packet, enum field field, const char *name);
/* Sets the family, and one side's address and interface. As ICMP, the packet is a ping. */
void packet_set_end(struct packet *packet, enum side side, int family, const void *address,
		    const char *interface);
/* A connection's first packet, whose source has a route back. */
struct packet packet_opening(uint8_t protocol, uint16_t source_port, uint16_t destination_port);

/* Its present destination is the one that conntrack remembers. */
void packet_note_original(struct packet *packet);

/* Rates and connection limits count as not reached. */
bool rule_matches(const struct rule *rule, const struct packet *packet);

/* What the kernel would do with the packet in one base chain. OUTCOME_NONE lets it pass. */
enum outcome ruleset_evaluate(const struct ruleset *ruleset, const char *chain,
			      const struct packet *packet);
/* The same, but it says why, and changes the packet's marks as the rules do. */
enum outcome ruleset_trace(const struct ruleset *ruleset, const char *chain, struct packet *packet,
			   struct trace *trace);
/* Whether it reaches this host, rather than being refused or forwarded elsewhere. */
bool rules_admit(const struct ruleset *rules, const struct packet *packet);

#endif
