/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_RULE_H
#define GWNAT_RULESET_RULE_H

#include "model/helper.h"
#include "ruleset/ruleset.h"

/* The words that rules are written in. A match adds the tests that it depends on. */

enum field interface_field(enum side side);
/* @family is that of a struct prefix. */
enum field address_field(enum side side, int family);
struct element prefix_element(const struct prefix *prefix);
struct element interface_element(const char *name);
struct element ports_element(const struct port_range *ports);

struct step *rule_step(struct rule *rule, enum step_kind kind, enum field field);
/* Adds the steps of @part, which belongs to no chain. */
void rule_extend(struct rule *rule, const struct rule *part);
struct rule *rule_add_matching(struct chain *chain, int order, const struct rule *part);
void rule_replace_field(struct rule *rule, enum field old, enum field new);
bool rule_reads(const struct rule *rule, enum field field);
bool rule_has_step(const struct rule *rule, enum step_kind kind);

static inline bool step_reads_field(const struct step *step)
{
	return step->kind <= STEP_DISPATCH;
}

/* Those that return their last step let the caller negate it. */
struct step *match_interface(struct rule *rule, enum side side, const char *name);
struct step *match_interface_in(struct rule *rule, enum field field, const char *name);
/* An interface's name that ends in '+' is no wildcard here. */
void match_whole_name(struct rule *rule, enum field field, const char *name);
struct step *match_prefix(struct rule *rule, enum side side, const struct prefix *prefix);
struct step *match_ports(struct rule *rule, enum side side, const struct port_range *ports);
struct step *match_set(struct rule *rule, enum field field, const struct set *set);
struct step *match_number(struct rule *rule, enum field field, uint32_t number);
void match_family(struct rule *rule, int family);
void match_protocol(struct rule *rule, uint8_t protocol);
void match_icmp(struct rule *rule, int family, const struct icmp_type *icmp);
void match_packet_type(struct rule *rule, uint8_t type);
void match_forwarded(struct rule *rule);
/* Adds nothing if there is no limit. */
void match_rate(struct rule *rule, const struct rate *rate);
struct step *match_bits(struct rule *rule, enum field field, uint32_t mask, uint32_t value);
struct step *match_any_bit(struct rule *rule, enum field field, uint32_t bits);
struct step *match_tcp_flag(struct rule *rule, uint8_t flag);
void match_over_limit(struct rule *rule, const struct set *set, uint32_t connections);
void match_no_route_back(struct rule *rule);

void then_count(struct rule *rule, struct ruleset *ruleset, const struct counter *counter);
void then_count_by(struct rule *rule, const struct set *set);
void then_dispatch(struct rule *rule, const struct set *map);
void then_verdict(struct rule *rule, struct verdict verdict);
void then_accept(struct rule *rule);
void then_drop(struct rule *rule);
void then_reject(struct rule *rule);
/* NULL answers "port unreachable". */
void then_reject_with(struct rule *rule, const struct reject_type *type);
void then_log(struct rule *rule, const struct rich_log *log);
void then_assign(struct rule *rule, enum field field, uint32_t kept, uint32_t flipped);
void then_take_turn(struct rule *rule, uint32_t first, uint32_t count);
void then_clamp_mss(struct rule *rule, uint16_t mss);
void then_help(struct rule *rule, struct ruleset *ruleset, const struct helper *helper);
void then_translate(struct rule *rule, const struct translation *translation);
void then_masquerade(struct rule *rule);
void then_goto(struct rule *rule, const struct chain *chain);
void then_jump(struct rule *rule, const struct chain *chain);

#endif
