/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_DAEMON_H
#define GWNAT_GWNATD_DAEMON_H

#include <systemd/sd-event.h>

#include "base/log.h"
#include "base/text.h"
#include "model/address_syntax.h"
#include "model/protocol_syntax.h"
#include "gwnatd/store.h"
#include "model/zone.h"
#include "netlink/module.h"
#include "uapi/gwnat.h"
#include "ruleset/compile.h"

struct daemon {
	sd_event *loop;
	const char *config_path;
	char *run_folder; /* the socket's; it does not outlive a boot */
	struct model *stock;
	struct plan plan;
	struct model *running, *saved; /* those of .plan.now */
	sd_event_source *deadline; /* the plan's next */
	struct store store;
	char *degraded; /* why the file is not in use, or NULL */

	struct netlink nft, nft_watch, rtnl;
	struct compile_options options;
	struct ruleset *installed;
	bool table_damaged; /* another program touched it, so it may differ from .installed */
	sd_event_source *repair;
	struct host *host;
	struct tracking *tracking;
	json_t *meters;

	struct module module;
	struct netlink module_watch;
	bool module_attached;
	char module_refusal[320]; /* empty if it is attached or absent */
};

/* start.c */
int daemon_start(struct daemon *daemon, struct error *error);

/* commit.c: exchanges the daemon's plan with @next, and leaves the kernel and the files alone. */
void plan_adopt(struct daemon *daemon, struct plan *next);

/* kernel.c */
int kernel_open(struct daemon *daemon, struct error *error);
void kernel_close(struct daemon *daemon);
/* Makes the ruleset and the module match @model. On failure the kernel is as it was. */
int kernel_apply(struct daemon *daemon, const struct model *model, struct error *error);
/* Commits the running model again, for a change of .options or a damaged table. */
void kernel_refresh(struct daemon *daemon);
/* Looks for untranslated connections within a second. */
void kernel_sweep_soon(struct daemon *daemon);
/* Takes all of gwnat out of the kernel. It needs no kernel_open(). */
int kernel_cleanup(struct daemon *daemon, struct error *error);

/* forwarding.c: what follows once the rules for @after are in place. @before may be NULL. */
void forwarding_start(struct daemon *daemon, const struct model *before, const struct model *after);
/* Before going back to @earlier, whose rules may not expect forwarding. */
void forwarding_take_back(struct daemon *daemon, const struct model *earlier);
bool forwarding_is_on(void);

/* fastpath.c */
int fastpath_open(struct daemon *daemon, struct error *error);
void fastpath_close(struct daemon *daemon);
/* Notices that the module has come or gone. */
void fastpath_catch_up(struct daemon *daemon);
void fastpath_configure(struct daemon *daemon, const struct model *model);
void fastpath_void_leases(struct daemon *daemon);
/* Why the module is not attached, and the cure. The caller frees it. */
char *fastpath_trouble(const struct daemon *daemon);

#endif
