// SPDX-License-Identifier: GPL-2.0
/* gwctl direct */
#include "base/text.h"
#include "gwctl/gwctl.h"

int run_direct(struct invocation *in)
{
	const char *verb = take_word(in);

	if (!verb || !lists_word(" add remove list ", verb))
		return usage_error("say direct add, direct remove or direct list");
	return run_section(in, verb);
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
