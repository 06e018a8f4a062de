// SPDX-License-Identifier: GPL-2.0
/* Adopts the module whenever it is there, and does without it otherwise. */
#include <errno.h>
#include <sys/utsname.h>

#include "gwnatd/daemon.h"
#include "gwnatd/module_absence.h"

static void note_result(struct daemon *daemon, int error)
{
	daemon->module_attached = !error;
	daemon->module_refusal[0] = '\0';
	if (error && error != -ENOENT)
		snprintf(daemon->module_refusal, sizeof(daemon->module_refusal), "%s",
			 netlink_strerror(&daemon->module.netlink, error));
}

char *fastpath_trouble(const struct daemon *daemon)
{
	struct utsname kernel = { 0 };
	struct absence absence;
	char *text;

	if (daemon->module_refusal[0])
		return xasprintf("the gwnat module refused: %s", daemon->module_refusal);
	uname(&kernel);
	absence = module_absence(kernel.release);
	text = xasprintf("%s; run: %s", absence.cause, absence.cure);
	absence_free(&absence);
	return text;
}

void fastpath_configure(struct daemon *daemon, const struct model *model)
{
	const struct module_settings settings = {
		.enabled = object_number(model_settings(model), ITEM_FASTPATH),
		.direct = object_number(model_settings(model), ITEM_FASTPATH_DIRECT),
		.opt_out_mark = object_number(model_settings(model), ITEM_NO_FASTPATH_MARK),
	};

	if (daemon->module.family)
		note_result(daemon, module_configure(&daemon->module, &settings));
}

void fastpath_void_leases(struct daemon *daemon)
{
	/* This fails only if the module is going, and its leases with it. */
	if (daemon->module_attached)
		module_void_leases(&daemon->module);
}

static void adopt(struct daemon *daemon)
{
	char *trouble;

	note_result(daemon, module_find(&daemon->module));
	if (daemon->module_attached)
		fastpath_configure(daemon, daemon->running);
	if (daemon->module_attached) {
		log_info("using version %s of the gwnat module", daemon->module.version);
		return;
	}
	trouble = fastpath_trouble(daemon);
	log_info("no fast path: %s", trouble);
	free(trouble);
}

void fastpath_catch_up(struct daemon *daemon)
{
	if (!module_watch_read(&daemon->module_watch))
		return;
	adopt(daemon);
	if (daemon->options.count_slow == daemon->module_attached)
		kernel_refresh(daemon);
}

static int on_family_news(sd_event_source *source, int fd, uint32_t events, void *daemon)
{
	fastpath_catch_up(daemon);
	return 0;
}

int fastpath_open(struct daemon *daemon, struct error *error)
{
	int result = netlink_open(&daemon->module.netlink, NETLINK_GENERIC);

	if (!result)
		result = module_watch_open(&daemon->module_watch);
	if (!result)
		result = sd_event_add_io(daemon->loop, NULL, netlink_fd(&daemon->module_watch),
					 EPOLLIN, on_family_news, daemon);
	if (result < 0)
		return fail_with(error, ERROR_KERNEL, "cannot use generic netlink: %s",
				 strerror(-result));
	adopt(daemon);
	return 0;
}

void fastpath_close(struct daemon *daemon)
{
	netlink_close(&daemon->module.netlink);
	netlink_close(&daemon->module_watch);
}
