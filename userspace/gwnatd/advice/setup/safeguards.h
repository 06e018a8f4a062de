/* SPDX-License-Identifier: GPL-2.0 */
/* Tries a proposal with imagined packets, as rules from before it may undo what it means. */
#ifndef GWNAT_GWNATD_ADVICE_SETUP_SAFEGUARDS_H
#define GWNAT_GWNATD_ADVICE_SETUP_SAFEGUARDS_H

#include "gwnatd/advice/setup/networks.h"

/*
 * Gives the rule that @model lacks to let the administrator in again, as the only item of a zone;
 * or NULL if none is needed. @connection is as sshd's SSH_CONNECTION, and may be empty.
 */
struct object *rule_for_session(const struct facts *facts, const struct model *model,
				const char *connection);
/* Of each way between a management network and the nodes or the outside. */
void warn_of_leaky_management(const struct facts *facts, const struct model *model,
			      const struct networks *networks, json_t *warnings);
void warn_of_shared_wires(const struct networks *networks, json_t *warnings);

#endif
