// SPDX-License-Identifier: GPL-2.0
/* The input is offered to every item's parser, those of rich and direct rules among them. */
#include "model/object.h"
#include "fuzz.h"

static void check_canonical(const struct item *item)
{
	struct error error = { 0 };
	struct item *again = item_parse(item->id, item->text, "again", 0, &error);

	require(again, error.message, item->text);
	require(streq(again->text, item->text), "the canonical text is not stable", item->text);
	item_release(again);
}

/* Stock objects are in use, so what is added to them gets compiled. */
static void exercise_item(struct item *item)
{
	static const char *const names[OBJECT_KIND_COUNT] = {
		[OBJECT_ZONE] = "public",
		[OBJECT_POLICY] = "allow-host-ipv6",
		[OBJECT_SERVICE] = "ssh",
		[OBJECT_DIRECT] = "",
	};

	for (int kind = 0; kind < OBJECT_KIND_COUNT; kind++) {
		struct object *object;

		if (!names[kind] || !item_applies(item->id, kind))
			continue;
		object = object_new(kind, names[kind]);
		object_add(object, item);
		exercise_object(object);
		object_release(object);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = text_of(data, size);

	for (int id = 0; id < ITEM_ID_COUNT; id++) {
		struct error error = { 0 };
		struct item *item;

		if (item_kinds[id].arity == ARITY_FLAG)
			continue;
		item = item_parse(id, text, "fuzz", 0, &error);
		require(item || error.count, "refused without a complaint", text);
		if (!item)
			continue;
		check_canonical(item);
		/* Nearly any text is a description, and compiling for each would starve the rest. */
		if (id != ITEM_DESCRIPTION)
			exercise_item(item);
		item_release(item);
	}
	free(text);
	return 0;
}
