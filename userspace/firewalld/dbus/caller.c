// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/caller.h"

#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "control/origin.h"

#define WANTED (SD_BUS_CREDS_AUDIT_LOGIN_UID | SD_BUS_CREDS_CMDLINE | SD_BUS_CREDS_AUGMENT)

/* Nobody typed the "/usr/bin/python3 -s" before firewall-cmd. */
static char **skip_interpreter(char **words)
{
	char **script = words + 1;

	if (!starts_with(basename(*words), "python"))
		return words;
	while (*script && **script == '-' && !streq(*script, "-c"))
		script++;
	return *script && **script != '-' ? script : words;
}

/* This comes from /proc. It grants nothing, as only root gets this far. */
static json_t *origin_of_sender(struct call *call)
{
	char *method[] = { (char *)sd_bus_message_get_member(call->message), NULL }, **words = NULL;
	sd_bus_creds *sender = NULL;
	uid_t login_uid = NO_LOGIN;
	json_t *origin;

	if (sd_bus_query_sender_creds(call->message, WANTED, &sender) >= 0) {
		sd_bus_creds_get_audit_login_uid(sender, &login_uid);
		sd_bus_creds_get_cmdline(sender, &words);
	}
	if (words && *words) {
		words = skip_interpreter(words);
		origin = origin_of_process(getuid(), login_uid, basename(*words), words + 1);
	} else {
		origin = origin_of_process(getuid(), login_uid, "gwnat-firewalld", method);
	}
	sd_bus_creds_unref(sender);
	return origin;
}

json_t *caller_origin(struct call *call, const json_t *request)
{
	if (!lists_word(" add edit save apply reload ", json_text(request, "command")) ||
	    json_flag(request, "runtime") || json_flag(request, "check"))
		return NULL;
	return call_keep(call, call->message ?
				       origin_of_sender(call) :
				       origin_of_self("gwnat-firewalld", (char *[]){ NULL }));
}
