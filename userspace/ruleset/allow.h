/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_ALLOW_H
#define GWNAT_RULESET_ALLOW_H

#include "ruleset/compiler.h"
#include "ruleset/evaluate.h"

/* A port, protocol or helper of a zone or policy, or of a service that it reaches. */
struct opening {
	const struct object *owner;
	const struct item *item;
	const struct item *through; /* the item of the object that the visit began with */
	const struct prefix *destination; /* NULL for any */
};

typedef void opening_fn(const struct opening *opening, void *context);
typedef void helped_fn(const struct helper *helper, const struct port_range *ports, void *context);

void visit_openings(const struct model *model, const struct object *object, opening_fn *visit,
		    void *context);
void match_opening(struct rule *rule, const struct opening *opening);
/* For an opening that is a helper. */
void visit_helped_ports(const struct compiler *c, const struct opening *opening, helped_fn *visit,
			void *context);
void compile_helper(const struct scope *scope, const struct rule *part, int order,
		    const struct opening *opening);
void compile_allowed(const struct scope *scope);

/* The service, port or protocol of a zone or policy that lets a packet in, or NULL. */
const struct item *opening_for(const struct model *model, const struct object *object,
			       const struct packet *packet);

#endif
