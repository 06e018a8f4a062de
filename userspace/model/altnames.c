// SPDX-License-Identifier: GPL-2.0
#include "model/altnames.h"

#include "model/zone.h"
#include "net/route.h"

static void rename_bindings(struct model *model, const struct model *original,
			    const struct links *links)
{
	struct dict zones = zones_by_interface(original), taken = { 0 };

	for (size_t i = 0; i < links->altname_count; i++) {
		const struct altname *altname = &links->altnames[i];
		const struct object *zone = dict_get(&zones, altname->text);
		struct object *edited;

		if (!zone || dict_get(&zones, altname->primary) ||
		    dict_get(&taken, altname->primary))
			continue;
		edited = model_edit(model, OBJECT_ZONE, zone->name);
		if (object_add_text(edited, ITEM_INTERFACE, "%s", altname->primary))
			object_remove(edited, object_find(zone, ITEM_INTERFACE, altname->text));
		dict_add(&taken, altname->primary, edited);
	}
	dict_clear(&zones);
	dict_clear(&taken);
}

static void rename_routes(struct model *model, const struct object *routes,
			  const struct links *links)
{
	const struct item *item;

	object_for_each(item, routes, ITEM_ROUTE) {
		const char *device = ((const struct route *)item->value.detail)->device;
		const char *primary = link_primary_name(links, device), *at;
		struct object *edited;

		if (primary == device)
			continue;
		at = strstr(item->text, " dev ") + strlen(" dev ");
		edited = model_edit(model, OBJECT_ROUTES, "");
		if (object_add_text(edited, ITEM_ROUTE, "%.*s%s%s", (int)(at - item->text),
				    item->text, primary, at + strlen(device)))
			object_remove(edited, item);
	}
}

static void rename_group(struct model *model, const struct object *ha, const struct links *links)
{
	static const enum item_id ids[] = { ITEM_INSIDE, ITEM_OUTSIDE, ITEM_SYNC };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		const struct item *item = object_find(ha, ids[i], "");

		if (item && link_primary_name(links, item->text) != item->text)
			object_add_text(model_edit(model, OBJECT_HA, ""), ids[i], "%s",
					link_primary_name(links, item->text));
	}
}

struct model *model_without_altnames(const struct model *model, const struct links *links)
{
	struct model *copy = model_copy(model);

	if (links->altname_count) {
		rename_bindings(copy, model, links);
		rename_routes(copy, model_routes(model), links);
		rename_group(copy, model_ha(model), links);
	}
	return copy;
}
