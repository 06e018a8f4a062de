// SPDX-License-Identifier: GPL-2.0
/* gwctl direct */
#include "gwctl/commands/direct.h"

#include "gwctl/commands/objects.h"

static const struct command verbs[] = {
	{
		.name = "add",
		.arguments = "ITEM...",
		.summary = "add rules or chains",
		.options = item_change_options,
		.run = run_change_items,
	},
	{
		.name = "remove",
		.arguments = "ITEM...",
		.summary = "take them away",
		.options = item_change_options,
		.run = run_change_items,
	},
	{
		.name = "list",
		.summary = "print them",
		.options = scope_options,
		.run = run_show,
	},
	{ 0 },
};

const struct command direct_commands[] = {
	{
		.name = "direct",
		.summary = "rules in iptables' words, as firewalld has them",
		.description =
			"firewalld's direct rules, which come before every zone. For example:\n"
			"  gwctl direct add --rule 'ipv4 nat POSTROUTING 0 -o eno1 -j MASQUERADE'",
		.verbs = verbs,
		.kind = OBJECT_DIRECT,
	},
	{ 0 },
};
