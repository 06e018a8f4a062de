/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_FACTS_H
#define GWNAT_GWNATD_ADVICE_FACTS_H

#include "foreign/judgement.h"
#include "gwnatd/apply/return_paths.h"
#include "gwnatd/apply/shaping.h"
#include "gwnatd/dns/watch.h"
#include "gwnatd/host/host.h"
#include "gwnatd/host/pinger.h"
#include "gwnatd/store/expect_file.h"
#include "gwnatd/store/versions.h"
#include "model/model.h"
#include "model/supplement.h"
#include "ruleset/ruleset.h"

/* What advice is drawn from. It holds only until the next transaction. */
struct facts {
	struct host *host;
	const struct model *stock, *running;
	const struct supplement *supplement;
	const struct dns_watch *dns;
	const struct ruleset *rules; /* of .running */
	bool early_route_check;
	const struct judgement *judgement; /* of the rules that keep traffic slow */
	const struct pinger *pinger;
	const struct return_paths *return_paths;
	const struct shaping *shaping;
	const char *degraded; /* why the file is not in use, or NULL */
	const struct versions *versions;
	struct expect_file *expect;
};

/* What the rules of another model would be on this host. */
struct ruleset *rules_for(const struct facts *facts, const struct model *model);

#endif
