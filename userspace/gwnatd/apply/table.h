/* SPDX-License-Identifier: GPL-2.0 */
/* gwnat's nftables table. */
#ifndef GWNAT_GWNATD_APPLY_TABLE_H
#define GWNAT_GWNATD_APPLY_TABLE_H

#include "model/model.h"
#include "netlink/socket.h"
#include "ruleset/options.h"
#include "ruleset/ruleset.h"

/* A model, and the rules that it compiles to on this host. */
struct compiled {
	struct model *model;
	struct ruleset *rules;
	struct compile_options options; /* its lists are good only until the host is read again */
};

struct compiled compiled_from(const struct model *model, const struct compile_options *options);
void compiled_clear(struct compiled *compiled);

/*
 * Makes the table hold @next, which is compiled again if the kernel turns out to lack a feature.
 * @installed is what it holds now, or NULL if that is not known. *@replaced says whether the
 * table is a new one. On failure it is as it was.
 */
int table_commit(struct netlink *nft, const struct ruleset *installed, struct compiled *next,
		 bool *replaced, struct error *error);

#endif
