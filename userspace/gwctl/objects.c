// SPDX-License-Identifier: GPL-2.0
/* gwctl zone, policy, service and set */
#include "base/text.h"
#include "control/protocol.h"
#include "gwctl/gwctl.h"

#define ANY_KIND (~0U)
/* Beyond this many values, a list gives their number. */
#define LISTED_VALUES_MAX 6

static int name_object(struct invocation *in, bool with_name)
{
	const char *kind = in->command->name, *name;

	request_set_text(in->request, "kind", kind);
	if (!with_name)
		return 0;
	name = take_word(in);
	if (!name)
		return usage_error("name the %s first (see gwctl %s list)", kind, kind);
	return request_set_text(in->request, "name", name);
}

static int describe_object(struct invocation *in, bool change, bool needs_item)
{
	int status = name_object(in, object_classes[in->command->kind].parse_name);

	if (!status)
		status = take_items(in, in->command->kind, change);
	if (!status && needs_item && !json_object_size(json_object_get(in->request, "items")))
		return usage_error("name at least one item (see gwctl %s --help)",
				   in->command->name);
	return status;
}

static int run_add(struct invocation *in)
{
	int status = describe_object(in, true, false);

	return status ? status : call_change(in, "add");
}

static int run_remove(struct invocation *in)
{
	int status = describe_object(in, true, true);

	return status ? status : call_change(in, "remove");
}

static int run_delete(struct invocation *in)
{
	int status = name_object(in, true);

	return status ? status : call_change(in, "delete");
}

static void render_has(const struct invocation *in)
{
	puts(json_flag(in->result, "has") ? "yes" : "no");
}

static int run_has(struct invocation *in)
{
	int status = describe_object(in, false, true);

	if (!status)
		status = call_and_print(in, "has", 0, render_has);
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
}

static void print_summary(const json_t *object)
{
	static const enum item_id telling[] = { ITEM_FROM,   ITEM_TO,	   ITEM_INTERFACE,
						ITEM_SOURCE, ITEM_INCLUDE, ITEM_PORT,
						ITEM_ENTRY };
	const char *separator = "";

	for (size_t i = 0; i < ARRAY_SIZE(telling); i++) {
		const char *name = item_kinds[telling[i]].name;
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

static int look(struct invocation *in, const char *command, bool with_name,
		void (*render)(const struct invocation *in))
{
	int status = name_object(in, with_name);

	while (take_scope_option(in, false))
		continue;
	return status ? status : call_and_print(in, command, 0, render);
}

static int run_show(struct invocation *in)
{
	return look(in, "show", true, render_show);
}

int run_section(struct invocation *in, const char *verb)
{
	int status;

	if (!lists_word(" add remove ", verb))
		return look(in, "show", false, render_show);
	status = describe_object(in, true, true);
	return status ? status : call_change(in, verb);
}

static int run_list(struct invocation *in)
{
	return look(in, "list", false, render_list);
}

static void render_zone_of(const struct invocation *in)
{
	puts(json_text(in->result, "zone"));
}

static int run_zone_of(struct invocation *in)
{
	const char *name = take_word(in);

	if (!name)
		return usage_error("name an interface or an address");
	while (take_scope_option(in, false))
		continue;
	if (request_set_text(in->request, "name", name))
		return EXIT_USAGE;
	return call_and_print(in, "zone-of", 0, render_zone_of);
}

static const struct verb {
	const char *name, *arguments, *help;
	int (*run)(struct invocation *in);
	unsigned int kinds;
} verbs[] = {
	{ "add", "NAME [ITEM]...", "create or extend", run_add, ANY_KIND },
	{ "remove", "NAME ITEM...", "take items away", run_remove, ANY_KIND },
	{ "has", "NAME ITEM...", "exit 0 if it has them all", run_has, ANY_KIND },
	{ "delete", "NAME", "delete it whole", run_delete, ANY_KIND },
	{ "list", "", "one line for each", run_list, ANY_KIND },
	{ "show", "NAME", "all its items", run_show, ANY_KIND },
	{ "default", "[NAME]", "show or set the zone of unbound traffic", run_zone_default,
	  BIT(OBJECT_ZONE) },
	{ "of", "IF|ADDRESS", "the zone that its traffic belongs to", run_zone_of,
	  BIT(OBJECT_ZONE) },
};

int run_object(struct invocation *in)
{
	const char *name = take_word(in), *kind = in->command->name;

	if (!name)
		return usage_error("%s needs a verb, such as list (see gwctl %s --help)", kind,
				   kind);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if ((verbs[i].kinds & BIT(in->command->kind)) && streq(name, verbs[i].name))
			return verbs[i].run(in);
	return usage_error("%s has no verb \"%s\" (see gwctl %s --help)", kind, name, kind);
}

void help_object(const struct command *command)
{
	printf("Usage: gwctl %s VERB ...\n\n", command->name);
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (verbs[i].kinds & BIT(command->kind))
			printf("  %-8s%-18s%s\n", verbs[i].name, verbs[i].arguments, verbs[i].help);
	puts("\nItems, which may repeat:");
	print_item_options(command->kind);
	print_change_options();
	if (command->kind == OBJECT_ZONE)
		puts("\nA new name that is one slip away from another zone's needs --new.");
}
