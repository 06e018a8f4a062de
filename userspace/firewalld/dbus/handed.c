// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/handed.h"

#include <libgen.h>

#include "base/file.h"
#include "base/log.h"
#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/fail2ban.h"
#include "firewalld/dbus/program.h"
#include "firewalld/dbus/tuple.h"
#include "firewalld/dbus/wire.h"

#define LOCK_SECONDS "10"

static char *list_path(const struct bridge *bridge)
{
	return xasprintf("%s/firewalld-iptables.json", dirname(strdupa(bridge->daemon.sun_path)));
}

void handed_load(struct bridge *bridge)
{
	char *path = list_path(bridge);
	json_t *tuples = json_load_file(path, 0, NULL), *tuple;
	const char *text;
	json_t *words;
	int priority;
	size_t i;

	json_array_foreach(tuples, i, tuple)
		if (!json_unpack(tuple, "[s, s, s, i, o!]", &text, &text, &text, &priority, &words))
			json_array_append(bridge->handed, tuple);
	json_decref(tuples);
	free(path);
}

static void save(const struct bridge *bridge)
{
	char *path = list_path(bridge), *text = must(json_dumps(bridge->handed, JSON_COMPACT));
	struct error error = { 0 };

	if (file_write(path, text, &error))
		log_warning("%s; after a restart, the bridge will not know its rules in iptables",
			    error.message);
	free(text);
	free(path);
}

json_t *handed_command(struct call *call, const char *family)
{
	if (streq(family, "eb"))
		return call_keep(call, json_pack("[s, s]", "ebtables", "--concurrent"));
	return call_keep(call,
			 json_pack("[s, s, s]", streq(family, "ipv6") ? "ip6tables" : "iptables",
				   "-w", LOCK_SECONDS));
}

/* INPUT_direct is a name for INPUT. */
static const char *chain_of(struct call *call, const json_t *tuple)
{
	const char *chain = wire_text_at(tuple, 2), *suffix = strrchr(chain, '_');

	return suffix && streq(suffix, "_direct") ?
		       call_keep_text(call, "%.*s", (int)(suffix - chain), chain) :
		       chain;
}

/* @position counts from 1, and is 0 for a verb that takes none. */
static bool run(struct call *call, const json_t *tuple, const char *verb, size_t position,
		const char **output)
{
	json_t *words = handed_command(call, wire_text_at(tuple, 0));

	json_array_extend(
		words, call_keep(call, json_pack("[s, s, s, s, o*]", "-t", wire_text_at(tuple, 1),
						 verb, chain_of(call, tuple),
						 position ? json_sprintf("%zu", position) : NULL)));
	json_array_extend(words, json_array_get(tuple, PLACE_PARTS + 1));
	return program_run(call, words, output);
}

static size_t index_of(const struct bridge *bridge, const json_t *tuple)
{
	size_t i = 0;

	while (i < json_array_size(bridge->handed) &&
	       !json_equal(json_array_get(bridge->handed, i), tuple))
		i++;
	return i;
}

bool handed_has(const struct call *call, const json_t *tuple)
{
	return !call->permanent &&
	       index_of(call->bridge, tuple) < json_array_size(call->bridge->handed);
}

static size_t position_for(struct call *call, const json_t *tuple)
{
	size_t position = 1, i;
	const json_t *other;

	json_array_foreach(call->bridge->handed, i, other)
		position += streq(wire_text_at(other, 0), wire_text_at(tuple, 0)) &&
			    streq(wire_text_at(other, 1), wire_text_at(tuple, 1)) &&
			    streq(chain_of(call, other), chain_of(call, tuple)) &&
			    tuple_priority(other) <= tuple_priority(tuple);
	return position;
}

bool handed_add(struct call *call, json_t *tuple, const char *why)
{
	bool appends = tuple_priority(tuple) >= PASSTHROUGH_PRIORITY;
	const char *output;

	if (!run(call, tuple, appends ? "-A" : "-I", appends ? 0 : position_for(call, tuple),
		 &output))
		return call_refuse(call, "COMMAND_FAILED",
				   "%s\nIt could not be handed on either: %s", why, output);
	log_info("handed to iptables, until the next reload: %s", tuple_text(call, tuple));
	json_array_append_new(call->bridge->handed, json_deep_copy(tuple));
	save(call->bridge);
	return true;
}

bool handed_remove(struct call *call, const json_t *tuple)
{
	const char *output, *ignored;

	/* A rule that somebody else has deleted is only forgotten. */
	if (!run(call, tuple, "-D", 0, &output) && run(call, tuple, "-C", 0, &ignored))
		return call_refuse(call, "COMMAND_FAILED", "cannot delete %s: %s",
				   tuple_text(call, tuple), output);
	json_array_remove(call->bridge->handed, index_of(call->bridge, tuple));
	save(call->bridge);
	return true;
}

void handed_follow_reload(struct call *call)
{
	json_t *tuples = call_keep(call, json_copy(call->bridge->handed)), *tuple;
	const char *flushes =
		json_array_size(tuples) ? daemon_setting(call, ITEM_FLUSH_ON_RELOAD) : NULL;
	size_t i;

	if (flushes && streq(flushes, "on"))
		json_array_foreach(tuples, i, tuple)
			handed_remove(call, tuple);
}

bool handed_check_saved(struct call *call)
{
	const json_t *tuple;
	size_t i;

	json_array_foreach(call->bridge->handed, i, tuple)
		if (!strstr(tuple_text(call, tuple), "--match-set " FAIL2BAN_PREFIX))
			return call_refuse(
				call, "RT_TO_PERM_FAILED",
				"all is saved but the direct rules that only iptables can run, such as %s; keep those in a table of your own",
				tuple_text(call, tuple));
	return true;
}
