// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/dispatch.h"

#include "base/json.h"
#include "control/protocol.h"
#include "gwnatd/api/advice.h"
#include "gwnatd/api/blocks.h"
#include "gwnatd/api/configuration.h"
#include "gwnatd/api/connections.h"
#include "gwnatd/api/counters.h"
#include "gwnatd/api/edit.h"
#include "gwnatd/api/egress.h"
#include "gwnatd/api/feeds.h"
#include "gwnatd/api/grants.h"
#include "gwnatd/api/history.h"
#include "gwnatd/api/nodes.h"
#include "gwnatd/api/query.h"
#include "gwnatd/api/status.h"
#include "gwnatd/upkeep.h"

static const struct command *const groups[] = {
	edit_commands,	   query_commands,  configuration_commands, status_commands,
	counters_commands, nodes_commands,  connections_commands,   advice_commands,
	egress_commands,   grants_commands, blocks_commands,	    feeds_commands,
	history_commands,
};

static const struct command *command_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		for (const struct command *command = groups[i]; command->name; command++)
			if (streq(name, command->name))
				return command;
	return NULL;
}

static int handle(struct request *request)
{
	const char *name = json_text(request->json, "command");
	const struct command *command = command_named(name);

	if (!command)
		return fail_with(&request->error, ERROR_UNSUPPORTED,
				 "gwnatd knows no command \"%.100s\"; restart it after an upgrade",
				 name);
	if (request_take_origin(request) ||
	    request_check_keys(request, request->json, command->keys))
		return -1;
	/* A script may ask at once after it has loaded the module or added an address. */
	gateway_catch_up(request->gateway);
	return command->handle(request);
}

char *dispatch(struct gateway *gateway, uid_t uid, const char *text, size_t length,
	       struct waiter *waiter)
{
	struct request *request = request_new(gateway, uid, waiter);
	int result;

	request->json = request_parse(text, length, &request->error);
	result = request->json ? handle(request) : -1;
	return result == REQUEST_PENDING ? NULL : request_conclude(request, result);
}
