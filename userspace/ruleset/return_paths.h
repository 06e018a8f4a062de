/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_RETURN_PATHS_H
#define GWNAT_RULESET_RETURN_PATHS_H

#include "ruleset/compiler.h"

/* Keeps a connection on the uplink that its far end uses, while a default route is watched. */
void compile_return_paths(struct compiler *c);
/* Lets the pings of watched routes out, whatever the policies say. */
void accept_pings(struct compiler *c, struct chain *output);

#endif
