// SPDX-License-Identifier: GPL-2.0
#include "state/panic.h"

static struct item *setting_of(const struct model *model)
{
	return (struct item *)object_find(model_settings(model), ITEM_PANIC, "");
}

void panic_forget(struct model *model)
{
	const struct item *item = setting_of(model);

	if (item)
		object_remove(model_edit(model, OBJECT_SETTINGS, ""), item);
}

void panic_forget_if_off(struct model *model)
{
	if (!object_number(model_settings(model), ITEM_PANIC))
		panic_forget(model);
}

void panic_carry(const struct model *from, struct model *to)
{
	if (setting_of(from))
		object_add(model_edit(to, OBJECT_SETTINGS, ""), setting_of(from));
}

int panic_check_unsaved(const struct model *model, const char *file_name, struct error *error)
{
	const struct item *item = setting_of(model);

	if (!item || !item->value.number)
		return 0;
	error->file = file_name;
	fail_at(error, item->line, ERROR_INVALID,
		"panic mode is never saved, so that a reboot ends it; leave %s out",
		file_name ? "this line" : "--permanent");
	error->file = NULL;
	return -1;
}
