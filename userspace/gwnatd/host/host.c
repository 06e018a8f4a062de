// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/host/host.h"

#include <errno.h>
#include <sys/utsname.h>
#include <systemd/sd-id128.h>

#include "base/log.h"
#include "gwnatd/host/module_absence.h"
#include "gwnatd/host/sysctl.h"
#include "netlink/link.h"
#include "netlink/route.h"

int host_open(struct host *host, struct error *error)
{
	int result = netlink_open(&host->nft, NETLINK_NETFILTER);

	if (!result)
		result = netlink_open(&host->rtnl, NETLINK_ROUTE);
	if (!result)
		result = netlink_open(&host->module.netlink, NETLINK_GENERIC);
	if (result)
		return fail_with(error, ERROR_KERNEL,
				 "cannot open a netlink socket: %s (the kernel needs nf_tables)",
				 strerror(-result));
	return 0;
}

void host_close(struct host *host)
{
	netlink_close(&host->nft);
	netlink_close(&host->rtnl);
	netlink_close(&host->module.netlink);
	links_clear(&host->links);
	free(host->addresses.list);
	free(host->default_routes.list);
}

bool host_read_links(struct host *host)
{
	struct links old = host->links;
	bool changed;

	links_read(&host->rtnl, &host->links);
	changed = !links_equal(&old, &host->links);
	links_clear(&old);
	return changed;
}

bool host_read_addresses(struct host *host)
{
	struct host_addresses old = host->addresses, *now = &host->addresses;
	bool changed;

	/* A dump that a change interrupts is followed by that change's event. */
	addresses_read(&host->rtnl, now);
	changed = now->count != old.count ||
		  (old.count && memcmp(old.list, now->list, old.count * sizeof(*old.list)) != 0);
	free(old.list);
	return changed;
}

bool host_read_default_routes(struct host *host)
{
	struct interface_names old = host->default_routes, now = default_routes_read(&host->rtnl);
	bool changed = now.count != old.count ||
		       (old.count && memcmp(old.list, now.list, old.count * IFNAMSIZ) != 0);

	host->default_routes = now;
	free(old.list);
	return changed;
}

bool host_read_forwarding(struct host *host)
{
	bool old = host->forwards_ipv6;

	host->forwards_ipv6 = sysctl_read(IPV6_FORWARDING) > 0;
	return host->forwards_ipv6 != old;
}

bool host_module_is_usable(const struct host *host)
{
	return host->module.family && !*host->module_refusal;
}

char *host_module_trouble(const struct host *host)
{
	struct utsname kernel = { 0 };
	struct absence absence;
	char *text;

	if (*host->module_refusal)
		return xasprintf("%s; run: " MODULE_RELOAD, host->module_refusal);
	uname(&kernel);
	absence = module_absence(kernel.release);
	text = xasprintf("%s; run: %s", absence.cause, absence.cure);
	absence_free(&absence);
	return text;
}

void host_find_module(struct host *host)
{
	struct module *module = &host->module;
	int error = module_find(module);
	char *trouble;

	module->attached = false;
	*host->module_refusal = '\0';
	if (error && error != -ENOENT)
		host_note_module_refusal(host, error);
	else if (!error && !streq(module->version, GWNAT_RELEASE))
		snprintf(host->module_refusal, sizeof(host->module_refusal),
			 "the loaded module is version %s, but gwnatd is version " GWNAT_RELEASE,
			 module->version);
	if (host_module_is_usable(host)) {
		log_info("using version %s of the gwnat module", module->version);
		return;
	}
	trouble = host_module_trouble(host);
	log_info("no fast path: %s", trouble);
	free(trouble);
}

void host_note_module_refusal(struct host *host, int error)
{
	snprintf(host->module_refusal, sizeof(host->module_refusal), "the gwnat module refused: %s",
		 netlink_strerror(&host->module.netlink, error));
}

const char *boot_id(void)
{
	static char text[SD_ID128_STRING_MAX];
	sd_id128_t id = { 0 };

	sd_id128_get_boot(&id);
	return sd_id128_to_string(id, text);
}
