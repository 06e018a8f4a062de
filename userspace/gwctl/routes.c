// SPDX-License-Identifier: GPL-2.0
/* gwctl route */
#include "gwctl/gwctl.h"
#include "model/object.h"

#define ROUTE_FORM "PREFIX via ADDRESS [dev IF] [metric N] [table N] [mtu N]"

static int change_route(struct invocation *in, const char *command)
{
	json_t *items = json_object();
	char *route = NULL;
	const char *word;
	int status;

	json_object_set_new(in->request, "items", items);
	do {
		while ((word = take_word(in))) {
			char *longer = route ? xasprintf("%s %s", route, word) : xstrdup(word);

			free(route);
			route = longer;
		}
	} while (take_scope_option(in, true));
	if (!route)
		return usage_error("name the route: " ROUTE_FORM);
	status = request_set_text(items, item_kinds[ITEM_ROUTE].name, route);
	free(route);
	return status ? status : call_change(in, command);
}

static void render_routes(const struct invocation *in)
{
	const json_t *routes = json_object_get(in->result, item_kinds[ITEM_ROUTE].name);

	print_joined(routes, "\n");
	if (json_array_size(routes))
		putchar('\n');
}

int run_route(struct invocation *in)
{
	const char *verb = take_word(in);

	request_set_text(in->request, "kind", object_classes[OBJECT_ROUTES].name);
	if (verb && streq(verb, "add"))
		return change_route(in, "add");
	if (verb && (streq(verb, "delete") || streq(verb, "del")))
		return change_route(in, "remove");
	if (!verb || !streq(verb, "list"))
		return usage_error("say route add, route delete or route list");
	while (take_scope_option(in, false))
		continue;
	return call_and_print(in, "show", 0, render_routes);
}

void help_route(const struct command *command)
{
	puts("Usage: gwctl route add|delete " ROUTE_FORM "\n"
	     "       gwctl route list\n\n"
	     "Static routes, spelled as for ip route. They return when their link does.");
	print_change_options();
}
