// SPDX-License-Identifier: GPL-2.0
/* gwctl settings, and the commands that are short for one setting */
#include "control/protocol.h"
#include "gwctl/gwctl.h"

static void address_settings(struct invocation *in)
{
	request_set_text(in->request, "kind", object_classes[OBJECT_SETTINGS].name);
}

static int change_setting(struct invocation *in, enum item_id id, const char *value)
{
	json_t *items = json_object();

	address_settings(in);
	json_object_set_new(in->request, "items", items);
	if (request_set_text(items, item_kinds[id].name, value))
		return EXIT_USAGE;
	return call_change(in, "add");
}

static void render_settings(const struct invocation *in)
{
	puts("settings");
	print_items(in->result, OBJECT_SETTINGS);
}

int run_settings(struct invocation *in)
{
	int status = take_items(in, OBJECT_SETTINGS, true);

	if (status)
		return status;
	address_settings(in);
	if (json_object_size(json_object_get(in->request, "items")))
		return call_change(in, "add");
	json_object_del(in->request, "items");
	return call_and_print(in, "show", 0, render_settings);
}

void help_settings(const struct command *command)
{
	puts("Usage: gwctl settings [SETTING]...\n\nShows the settings, or changes those given:");
	print_item_options(OBJECT_SETTINGS);
	print_change_options();
}

int run_fastpath(struct invocation *in)
{
	const char *word = take_word(in);
	bool direct = word && streq(word, "direct");

	if (direct)
		word = take_word(in);
	if (!word || (!streq(word, "on") && !streq(word, "off")))
		return usage_error("say fastpath on, fastpath off, or fastpath direct on|off");
	return change_setting(in, direct ? ITEM_FASTPATH_DIRECT : ITEM_FASTPATH, word);
}

void help_fastpath(const struct command *command)
{
	puts("Usage: gwctl fastpath [direct] on|off\n\n"
	     "Off, every packet takes the kernel's full path. With only \"direct\" off, fast packets\n"
	     "are always sent through the neighbour layer. Neither interrupts a connection.");
	print_change_options();
}

static void render_default_zone(const struct invocation *in)
{
	puts(json_text(in->result, item_kinds[ITEM_DEFAULT_ZONE].name));
}

int run_zone_default(struct invocation *in)
{
	const char *name = take_word(in);

	if (name)
		return change_setting(in, ITEM_DEFAULT_ZONE, name);
	address_settings(in);
	while (take_scope_option(in, false))
		continue;
	return call_and_print(in, "show", 0, render_default_zone);
}
