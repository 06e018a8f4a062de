// SPDX-License-Identifier: GPL-2.0
/* gwctl route */
#include "gwctl/commands/routes.h"

#include "gwctl/cli/call.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"

#define ROUTE_FORM "PREFIX via ADDRESS [dev IF] [metric N] [table N] [mtu N] [watch [ADDRESS]]"

static int change_route(struct invocation *in, const char *command)
{
	char *route;
	int status;

	if (!argument_at(in, 0))
		return usage_error("name the route: " ROUTE_FORM);
	route = xstrdup(argument_at(in, 0));
	for (size_t i = 1; argument_at(in, i); i++) {
		char *longer = xasprintf("%s %s", route, argument_at(in, i));

		free(route);
		route = longer;
	}
	request_set_kind(in, OBJECT_ROUTES);
	status = request_set_item(in, ITEM_ROUTE, route);
	free(route);
	return status ? status : call_change(in, command);
}

static int run_add(struct invocation *in)
{
	return change_route(in, "add");
}

static int run_delete(struct invocation *in)
{
	return change_route(in, "remove");
}

static void render_routes(const struct invocation *in)
{
	const json_t *routes = json_object_get(in->result, item_kinds[ITEM_ROUTE].name);

	print_joined(routes, "\n");
	if (json_array_size(routes))
		putchar('\n');
}

static int run_list(struct invocation *in)
{
	request_set_kind(in, OBJECT_ROUTES);
	return call_and_print(in, "show", render_routes);
}

static const struct command verbs[] = {
	{
		.name = "add",
		.arguments = ROUTE_FORM,
		.max_arguments = ANY_NUMBER,
		.summary = "add a route",
		.options = change_options,
		.run = run_add,
	},
	{
		.name = "delete",
		.alias = "del",
		.arguments = ROUTE_FORM,
		.max_arguments = ANY_NUMBER,
		.summary = "delete a route",
		.options = change_options,
		.run = run_delete,
	},
	{
		.name = "list",
		.summary = "print gwnat's routes",
		.options = scope_options,
		.run = run_list,
	},
	{ 0 },
};

const struct command route_commands[] = {
	{
		.name = "route",
		.summary = "static routes",
		.description =
			"Static routes, spelled as for ip route. They return when their link does.\n"
			"With watch, a route gives way to others while its next hop, or ADDRESS, answers no pings.",
		.verbs = verbs,
	},
	{ 0 },
};
