// SPDX-License-Identifier: GPL-2.0
/* gwctl zone, policy, service and set */
#include "gwctl/commands/objects.h"

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/cli/parse.h"
#include "gwctl/common/plan.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"
#include "model/object.h"

/* Beyond this many values, a list gives their number. */
#define LISTED_VALUES_MAX 6

/* Puts the command's kind into the request, and the object's name if the verb takes one. */
static int name_object(struct invocation *in)
{
	const char *kind = in->command->name, *name = argument_at(in, 0);

	request_set_kind(in, in->command->kind);
	if (!in->verb->max_arguments)
		return 0;
	if (!name)
		return usage_error("name the %s first (see gwctl %s list)", kind, kind);
	return request_set_text(in->request, "name", name);
}

static int name_object_with_items(struct invocation *in)
{
	int status = name_object(in);

	if (!status && !has_items(in))
		return usage_error("name at least one item (see %s --help)", in->title);
	return status;
}

static int run_add(struct invocation *in)
{
	int status = name_object(in);

	return status ? status : call_change(in, "add");
}

int run_change_items(struct invocation *in)
{
	int status = name_object_with_items(in);

	return status ? status : call_change(in, in->verb->name);
}

static int run_delete(struct invocation *in)
{
	int status = name_object(in);

	return status ? status : call_change(in, "delete");
}

static void render_has(const struct invocation *in)
{
	puts(json_flag(in->result, "has") ? "yes" : "no");
}

static int run_has(struct invocation *in)
{
	int status = name_object_with_items(in);

	if (!status)
		status = call_and_print(in, "has", render_has);
	return status ? status : !json_flag(in->result, "has");
}

static const char *state_of(const json_t *object)
{
	if (json_flag(object, "default"))
		return "default";
	return json_flag(object, "active") ? "active" : "";
}

static void render_show(const struct invocation *in)
{
	const char *name = json_text(in->result, "name");

	printf("%s%s%s", in->command->name, *name ? " " : "", name);
	if (*state_of(in->result))
		printf(" (%s)", state_of(in->result));
	putchar('\n');
	print_items(in->result, in->command->kind);
	if (json_object_get(in->result, "file_entries"))
		printf("  (%lld entries come from its file)\n",
		       json_count(in->result, "file_entries"));
}

static void print_summary(const json_t *object)
{
	static const enum item_id telling[] = { ITEM_FROM,   ITEM_TO,	   ITEM_INTERFACE,
						ITEM_SOURCE, ITEM_INCLUDE, ITEM_PORT,
						ITEM_ENTRY,  ITEM_NAME };
	const char *separator = "";

	for (size_t i = 0; i < ARRAY_SIZE(telling); i++) {
		const char *name = item_json_key(telling[i]);
		const json_t *values = json_object_get(object, name);

		if (!json_array_size(values))
			continue;
		printf("%s%s ", separator, name);
		if (json_array_size(values) > LISTED_VALUES_MAX)
			printf("(%zu)", json_array_size(values));
		else
			print_joined(values, " ");
		separator = ", ";
	}
	if (!*separator)
		fputs(json_text(object, "description"), stdout);
	else if (json_flag(object, "masquerade"))
		fputs(", masquerade", stdout);
}

static void render_list(const struct invocation *in)
{
	const json_t *list = json_object_get(in->result, object_classes[in->command->kind].plural);
	const json_t *object;
	int width = 0;
	size_t i;

	json_array_foreach(list, i, object)
		if ((int)strlen(json_text(object, "name")) > width)
			width = (int)strlen(json_text(object, "name"));
	json_array_foreach(list, i, object) {
		printf("%-*s  ", width, json_text(object, "name"));
		if (json_object_get(object, "active"))
			printf("%-9s", state_of(object));
		print_summary(object);
		putchar('\n');
	}
}

int run_show(struct invocation *in)
{
	int status = name_object(in);

	return status ? status : call_and_print(in, "show", render_show);
}

static int run_list(struct invocation *in)
{
	int status = name_object(in);

	return status ? status : call_and_print(in, "list", render_list);
}

static void render_zone_of(const struct invocation *in)
{
	puts(json_text(in->result, "zone"));
}

static int run_zone_of(struct invocation *in)
{
	const char *name = argument_at(in, 0);

	if (!name)
		return usage_error("name an interface or an address");
	if (request_set_text(in->request, "name", name))
		return EXIT_USAGE;
	return call_and_print(in, "zone-of", render_zone_of);
}

static void render_default_zone(const struct invocation *in)
{
	puts(json_text(in->result, item_kinds[ITEM_DEFAULT_ZONE].name));
}

static int run_zone_default(struct invocation *in)
{
	const char *name = argument_at(in, 0);
	int status;

	request_set_kind(in, OBJECT_SETTINGS);
	if (name) {
		status = request_set_item(in, ITEM_DEFAULT_ZONE, name);
		return status ? status : call_change(in, "add");
	}
	status = refuse_change_options(in, "a zone");
	return status ? status : call_and_print(in, "show", render_default_zone);
}

static void render_refresh(const struct invocation *in)
{
	print_plan(stdout, json_object_get(in->result, "plan"));
	printf("%lld %s: %lld came, and %lld went%s\n", json_count(in->result, "entries"),
	       json_count(in->result, "entries") == 1 ? "entry" : "entries",
	       json_count(in->result, "added"), json_count(in->result, "removed"),
	       json_flag(in->request, "check") ? "; nothing was changed" : "");
}

static int run_refresh(struct invocation *in)
{
	int status = name_object(in);

	return status ? status : call_and_print(in, "refresh", render_refresh);
}

static void render_addresses(const struct invocation *in)
{
	struct table table = { 0 };
	const json_t *row;
	size_t i;

	table_text_column(&table, "NAME");
	table_text_column(&table, "ADDRESS");
	table_number_column(&table, "SECONDS LEFT");
	json_array_foreach(json_object_get(in->result, "addresses"), i, row) {
		table_add(&table, "%s", json_text(row, "name"));
		table_add(&table, "%s", json_text(row, "address"));
		table_add(&table, "%lld", json_count(row, "seconds"));
	}
	table_finish(&table);
}

static int run_addresses(struct invocation *in)
{
	int status = name_object(in);

	return status ? status : call_and_print(in, "names", render_addresses);
}

static const struct option_spec add_options[] = {
	ITEM_OPTIONS,
	{ "new", NULL, "create it, though its name resembles another's", .key = "new" },
	CHANGE_OPTIONS,
	{ 0 },
};

static const struct option_spec refresh_options[] = { CHECK_OPTION, { 0 } };
static const struct option_spec has_options[] = { ITEM_OPTIONS, SCOPE_OPTIONS, { 0 } };

/* clang-format off */
#define OBJECT_VERBS \
	{ "add", .arguments = "NAME [ITEM]...", .max_arguments = 1, \
	  .summary = "create or extend", .options = add_options, .run = run_add }, \
	{ "remove", .arguments = "NAME ITEM...", .max_arguments = 1, \
	  .summary = "take items away", .options = item_change_options, .run = run_change_items }, \
	{ "has", .arguments = "NAME ITEM...", .max_arguments = 1, \
	  .summary = "exit 0 if it has them all", .options = has_options, .run = run_has }, \
	{ "delete", .arguments = "NAME", .max_arguments = 1, \
	  .summary = "delete it whole", .options = change_options, .run = run_delete }, \
	{ "list", .summary = "one line for each", .options = scope_options, .run = run_list }, \
	{ "show", .arguments = "NAME", .max_arguments = 1, \
	  .summary = "all its items", .options = scope_options, .run = run_show }
/* clang-format on */

static const struct command object_verbs[] = { OBJECT_VERBS, { 0 } };

static const struct command set_verbs[] = {
	OBJECT_VERBS,
	{
		.name = "refresh",
		.arguments = "NAME",
		.max_arguments = 1,
		.summary = "read its file again",
		.options = refresh_options,
		.run = run_refresh,
	},
	{
		.name = "addresses",
		.arguments = "NAME",
		.max_arguments = 1,
		.summary = "those that its names stand for now",
		.run = run_addresses,
	},
	{ 0 },
};

static const struct command zone_verbs[] = {
	OBJECT_VERBS,
	{
		.name = "default",
		.arguments = "[NAME]",
		.max_arguments = 1,
		.summary = "show or set the zone of unbound traffic",
		.options = change_options,
		.run = run_zone_default,
	},
	{
		.name = "of",
		.arguments = "IF|ADDRESS",
		.max_arguments = 1,
		.summary = "the zone that its traffic belongs to",
		.options = scope_options,
		.run = run_zone_of,
	},
	{ 0 },
};

static const char description[] =
	"An ITEM is one of the options that add, remove and has share. Items may repeat.\n"
	"A change takes effect at once and is saved, unless an option says otherwise.";

const struct command object_commands[] = {
	{
		.name = "zone",
		.summary = "interfaces and sources, and what they may do",
		.description = description,
		.verbs = zone_verbs,
		.kind = OBJECT_ZONE,
	},
	{
		.name = "policy",
		.summary = "rules for traffic between zones",
		.description = description,
		.verbs = object_verbs,
		.kind = OBJECT_POLICY,
	},
	{
		.name = "service",
		.summary = "named groups of ports",
		.description = description,
		.verbs = object_verbs,
		.kind = OBJECT_SERVICE,
	},
	{
		.name = "set",
		.summary = "named groups of addresses",
		.description = description,
		.verbs = set_verbs,
		.kind = OBJECT_SET,
	},
	{ 0 },
};
