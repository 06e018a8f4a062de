// SPDX-License-Identifier: GPL-2.0
/* gwctl settings, and gwctl fastpath, which is short for two of them */
#include "gwctl/commands/settings.h"

#include "base/text.h"
#include "gwctl/cli/call.h"
#include "gwctl/cli/parse.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"

static void render_settings(const struct invocation *in)
{
	puts("settings");
	print_items(in->result, OBJECT_SETTINGS);
}

static int run_settings(struct invocation *in)
{
	int status;

	request_set_kind(in, OBJECT_SETTINGS);
	if (has_items(in))
		return call_change(in, "add");
	status = refuse_change_options(in, "a setting");
	return status ? status : call_and_print(in, "show", render_settings);
}

static int run_remove(struct invocation *in)
{
	if (!has_items(in))
		return usage_error("name a setting and its value, as in --resolver 192.0.2.53");
	request_set_kind(in, OBJECT_SETTINGS);
	return call_change(in, "remove");
}

static int switch_setting(struct invocation *in, enum item_id id)
{
	const char *word = argument_at(in, 0);

	if (!word || !lists_word(" on off ", word))
		return usage_error("say fastpath on, fastpath off, or fastpath direct on|off");
	request_set_kind(in, OBJECT_SETTINGS);
	request_set_item(in, id, word);
	return call_change(in, "add");
}

static int run_fastpath(struct invocation *in)
{
	return switch_setting(in, ITEM_FASTPATH);
}

static int run_fastpath_direct(struct invocation *in)
{
	return switch_setting(in, ITEM_FASTPATH_DIRECT);
}

static const struct command settings_verbs[] = {
	{
		.name = "remove",
		.summary = "take a value away, such as a resolver",
		.options = item_change_options,
		.run = run_remove,
	},
	{ 0 },
};

static const struct command fastpath_verbs[] = {
	{
		.name = "direct",
		.arguments = "on|off",
		.max_arguments = 1,
		.summary = "switch only the direct sending",
		.options = change_options,
		.run = run_fastpath_direct,
	},
	{ 0 },
};

const struct command settings_commands[] = {
	{
		.name = "fastpath",
		.arguments = "on|off",
		.max_arguments = 1,
		.summary = "switch the fast path on or off",
		.description =
			"Off, every packet takes the kernel's full path. With only \"direct\" off, fast packets\n"
			"are always sent through the neighbour layer. Neither interrupts a connection.",
		.options = change_options,
		.verbs = fastpath_verbs,
		.run = run_fastpath,
	},
	{
		.name = "settings",
		.summary = "show or change the global settings",
		.description =
			"Shows the settings, or changes those given.\n"
			"A change takes effect at once and is saved, unless an option says otherwise.",
		.options = item_change_options,
		.verbs = settings_verbs,
		.run = run_settings,
		.kind = OBJECT_SETTINGS,
	},
	{ 0 },
};
