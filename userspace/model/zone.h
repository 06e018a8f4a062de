/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_ZONE_H
#define GWNAT_MODEL_ZONE_H

#include "model/model.h"
#include "model/nat.h"
#include "model/rich_words.h"

/* The only policy that may lead to UPLINK. */
#define POLICY_CLUSTER_OUT "cluster-out"
#define POLICY_HOST_IPV6 "allow-host-ipv6"

const struct object *zone_default(const struct model *model);
/* The zone that gets traffic which no source binding claims. */
const struct object *zone_of_interface(const struct model *model, const char *interface);
/* For many such questions. Clear the index with dict_clear(), before the model changes. */
struct dict zones_by_interface(const struct model *model);
const struct object *zone_in_index(const struct model *model, const struct dict *index,
				   const char *interface);
/* NULL if no zone binds it. */
const struct object *zone_binding(const struct dict *index, const char *interface);
/* Whether its sources are banned: it is block or drop, and has not been made to accept. */
bool zone_bans(const struct object *zone);
/* One of its two priorities, as its sources have it against another zone's interface. */
int zone_rank(const struct object *zone, enum item_id priority);
/* Whether a source of @inner keeps its addresses, where one of @outer holds them too. */
bool zone_beats(const struct object *inner, const struct object *outer);
/* The zone whose source binding claims all of @prefix, or NULL. */
const struct object *zone_of_source(const struct model *model, const struct prefix *prefix);
/* The zone of one end of a packet. @priority is the item that counts at that end. */
const struct object *zone_of_end(const struct model *model, const struct prefix *address,
				 const char *interface, enum item_id priority);
bool zone_is_bound(const struct object *zone);
/* Its bandwidth or its node-rate. */
struct bit_rates zone_rates(const struct object *zone, enum item_id id);
/* Bound, or the default. */
bool zone_is_active(const struct model *model, const struct object *zone);

/* Whether it rewrites source addresses: masquerade, snat, or a rich rule that masquerades. */
bool item_masquerades(const struct item *item);
/* Of a forward-port, or a rich rule with one; otherwise NULL. */
const struct port_forward *item_port_forward(const struct item *item);
bool object_has_rule_with(const struct object *object, enum rich_part element);
bool object_forwards_ports(const struct object *object);
/* Whether the policy's count as the zone's: it is from that zone, or from ANY for an uplink. */
bool policy_forwards_ports_of(const struct object *policy, const struct object *zone);
/* Its own, or such a policy's. */
bool zone_has_port_forwards(const struct model *model, const struct object *zone);
bool model_forwards_ports(const struct model *model);
bool direct_rules_redirect(const struct model *model);
/* Whether a zone or a policy rewrites source addresses. */
bool object_masquerades(const struct object *object);

/* Whether traffic can match both of its ends. */
bool policy_is_active(const struct model *model, const struct object *policy);

/* Whether the configuration needs the kernel to forward this family. */
bool model_forwards(const struct model *model, int family);

#endif
