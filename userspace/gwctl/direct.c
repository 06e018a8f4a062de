// SPDX-License-Identifier: GPL-2.0
/* gwctl direct */
#include "gwctl/gwctl.h"

static void render_direct(const struct invocation *in)
{
	puts("direct");
	print_items(in->result, OBJECT_DIRECT);
}

int run_direct(struct invocation *in)
{
	const char *verb = take_word(in);
	bool change = verb && (streq(verb, "add") || streq(verb, "remove"));
	int status;

	if (!change && !(verb && streq(verb, "list")))
		return usage_error("say direct add, direct remove or direct list");
	request_set_text(in->request, "kind", object_classes[OBJECT_DIRECT].name);
	if (!change) {
		while (take_scope_option(in, false))
			continue;
		return call_and_print(in, "show", 0, render_direct);
	}
	status = take_items(in, OBJECT_DIRECT, true);
	if (!status && !json_object_size(json_object_get(in->request, "items")))
		return usage_error("give a --rule or a --chain (see gwctl direct --help)");
	return status ? status : call_change(in, verb);
}

void help_direct(const struct command *command)
{
	puts("Usage: gwctl direct add|remove ITEM...\n"
	     "       gwctl direct list\n\n"
	     "firewalld's direct rules, which come before every zone. For example:\n"
	     "  gwctl direct add --rule 'ipv4 nat POSTROUTING 0 -o eno1 -j MASQUERADE'\n");
	print_item_options(OBJECT_DIRECT);
	print_change_options();
}
