// SPDX-License-Identifier: GPL-2.0
#include "gwctl/cli/command.h"

#include "control/protocol.h"

const struct option_spec scope_options[] = { SCOPE_OPTIONS, { 0 } };
const struct option_spec change_options[] = { CHANGE_OPTIONS, { 0 } };
const struct option_spec item_change_options[] = { ITEM_OPTIONS, CHANGE_OPTIONS, { 0 } };

const struct option_spec global_options[] = {
	{ "json", .help = "print JSON" },
	{ "socket", "PATH", "in place of " CONTROL_SOCKET, .type = OPTION_LIST },
	{ "help", .help = "describe a command" },
	{ "version", .help = "print the version" },
	{ 0 },
};

const struct command *command_find(const struct command *commands, const char *name)
{
	command_for_each(command, commands)
		if (streq(name, command->name) || (command->alias && streq(name, command->alias)))
			return command;
	return NULL;
}

static void add_items(struct option_list *list, enum object_kind kind)
{
	static const struct option_spec files[] = {
		{ "entries-from", "FILE", "each address in a file, or - for standard input",
		  .type = OPTION_ENTRY_FILE, .item = &item_kinds[ITEM_ENTRY] },
		{ "names-from", "FILE", "each name in a file, or - for standard input",
		  .type = OPTION_ENTRY_FILE, .item = &item_kinds[ITEM_NAME] },
	};

	for (int id = 0; id < ITEM_ID_COUNT; id++) {
		const struct item_kind *item = &item_kinds[id];

		if (!item_applies(id, kind))
			continue;
		*array_push(list->rows, list->count) =
			(struct option_spec){ item->name, item->argument, item->help,
					      .type = OPTION_ITEM, .item = item };
		for (size_t i = 0; i < ARRAY_SIZE(files); i++)
			if (item == files[i].item)
				*array_push(list->rows, list->count) = files[i];
	}
}

void option_list_add(struct option_list *list, const struct option_spec *table,
		     enum object_kind kind)
{
	for (const struct option_spec *row = table; row && row->name; row++)
		if (row->type == OPTION_ITEM)
			add_items(list, kind);
		else
			*array_push(list->rows, list->count) = *row;
}

const struct option_spec *option_list_find(const struct option_list *list, const char *name)
{
	size_t length = strcspn(name, "=");

	for (size_t i = 0; i < list->count; i++)
		if (!strncmp(list->rows[i].name, name, length) && !list->rows[i].name[length])
			return &list->rows[i];
	return NULL;
}
