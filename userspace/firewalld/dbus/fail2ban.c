// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/fail2ban.h"

#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/edits.h"

void fail2ban_make_set(struct call *call, const char *name, int family)
{
	struct object *set;

	if (!starts_with(name, FAIL2BAN_PREFIX))
		return;
	set = call_keep_object(call, object_new(OBJECT_SET, name));
	object_add_text(set, ITEM_FAMILY, family == AF_INET6 ? "ipv6" : "ipv4");
	object_add_text(set, ITEM_IPSET_TYPE, "hash:ip");
	edits_store(call, NULL, set);
}

/* gwnatd refuses while another rule uses the set, which is no fault of the caller's. */
void fail2ban_drop_set(struct call *call, const char *name)
{
	struct call own = { .bridge = call->bridge, .permanent = true, .kept = json_array() };
	json_t *edits = call_keep(&own, json_array());

	if (starts_with(name, FAIL2BAN_PREFIX) && !daemon_has(&own, OBJECT_SET, name) &&
	    !own.refusal) {
		own.permanent = false;
		edits_plan(&own, edits, call_keep_object(&own, object_new(OBJECT_SET, name)), NULL);
		edits_commit(&own, "COMMAND_FAILED", edits);
	}
	call_end(&own);
}
