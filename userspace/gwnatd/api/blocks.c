// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/blocks.h"

#include "base/json.h"
#include "base/warnings.h"
#include "gwnatd/api/commit.h"
#include "model/address_syntax.h"
#include "state/blocks.h"

/* Uses up @blocks. */
static int commit_blocks(struct request *request, json_t *blocks)
{
	struct supplement next = supplement_copy(&request->gateway->supplement);

	json_decref(next.blocks);
	next.blocks = blocks;
	json_object_del(request->json, "addresses");
	return request_commit_supplement(request, &next, false);
}

static const struct model *whole_model(const struct request *request)
{
	return request->gateway->kernel->installed.rules->model;
}

/* One spelling, by which unblock finds it. A list of several values stays as it was typed. */
static json_t *what_of(const struct request *request)
{
	const char *what = json_text(request->json, "what");
	struct parsed parsed = { 0 };

	return json_string(
		strlen(what) < VALUE_TEXT_MAX && parse_senders(what, &parsed) ? parsed.text : what);
}

static int add_members(struct request *request, json_t *block)
{
	const char *name = source_set_name(json_text(block, "what"));
	const struct object *set = name ? model_find(whole_model(request), OBJECT_SET, name) : NULL;

	if (!name)
		return json_object_set_new(block, "addresses",
					   request_address_array(request, "addresses"));
	if (!set)
		return model_fail_missing(whole_model(request), OBJECT_SET, name, NULL, 0,
					  &request->error);
	if (object_has_any(set, ITEM_NAME))
		return fail_with(
			&request->error, ERROR_CONFLICT,
			"%s has DNS names; refuse it in a policy, with --destination set:%s "
			"--target reject",
			set->title, name);
	if (!model_find(request->gateway->state.now.saved, OBJECT_SET, name))
		warnings_add(request->warnings,
			     "%s is not saved, so this block holds nothing after a reboot",
			     set->title);
	return json_object_set_new(block, "set", json_string(name));
}

static int check_own_session(struct request *request, const json_t *block)
{
	struct address_list blocked = { 0 };
	struct parsed client = { 0 };
	bool is_cut;

	if (!json_flag(block, "all") ||
	    !parse_address(json_text(request->json, "ssh_client"), &client))
		return 0;
	block_addresses(block, whole_model(request), &blocked);
	is_cut = address_list_has(&blocked, &client.value.prefix);
	address_list_clear(&blocked);
	if (!is_cut)
		return 0;
	return fail_with(
		&request->error, ERROR_CONFLICT,
		"that would cut your own SSH connection, from %s; leave out --all, or log in "
		"from elsewhere",
		client.text);
}

static int handle_block(struct request *request)
{
	struct parsed reason = { 0 };
	json_t *block, *blocks = NULL;

	if (!*json_text(request->json, "what"))
		return fail_with(&request->error, ERROR_BAD_REQUEST, "the request needs \"what\"");
	if (*json_text(request->json, "reason") &&
	    request_value(request, "reason", parse_description, &reason))
		return -1;
	block = json_pack("{s:o, s:s, s:s, s:b, s:o*}", "what", what_of(request), "user",
			  request->user, "reason", reason.text, "all",
			  json_flag(request->json, "all"), "expires", request_expiry(request));
	if (!add_members(request, block) && !check_own_session(request, block))
		blocks = blocks_with(request->gateway->supplement.blocks, block, &request->error);
	json_decref(block);
	return blocks ? commit_blocks(request, blocks) : -1;
}

static void warn_if_still_blocked(struct request *request, const json_t *blocks,
				  const json_t *addresses)
{
	struct address_list blocked = { 0 }, freed = { 0 };
	char text[ADDRESS_TEXT_MAX];

	address_list_add_json(&freed, addresses);
	for (size_t i = 0; freed.count && i < json_array_size(blocks); i++) {
		const json_t *block = json_array_get(blocks, i);
		size_t n = 0;

		block_addresses(block, whole_model(request), &blocked);
		while (n < freed.count && !address_list_has(&blocked, &freed.prefixes[n]))
			n++;
		address_list_clear(&blocked);
		if (n == freed.count)
			continue;
		warnings_add(request->warnings, "%s is still blocked, as part of %.200s",
			     prefix_text(&freed.prefixes[n], text), json_text(block, "what"));
		break;
	}
	address_list_clear(&freed);
}

static int handle_unblock(struct request *request)
{
	json_t *addresses = NULL, *what, *blocks;

	if (json_object_get(request->json, "addresses") &&
	    !(addresses = request_address_array(request, "addresses")))
		return -1;
	what = what_of(request);
	blocks = blocks_without(request->gateway->supplement.blocks, json_string_value(what),
				addresses);
	warn_if_still_blocked(request, blocks, addresses);
	json_decref(addresses);
	json_decref(what);
	return commit_blocks(request, blocks);
}

static int handle_blocks(struct request *request)
{
	json_t *list = json_array(), *block;
	size_t i;

	json_array_foreach(request->gateway->supplement.blocks, i, block) {
		json_t *row = json_copy(block);

		json_object_update_missing_new(row, json_pack("{s:n}", "expires"));
		json_array_append_new(list, row);
	}
	return json_object_set_new(request->result, "blocks", list);
}

const struct command blocks_commands[] = {
	{ "block", handle_block, " what addresses reason all ssh_client timeout check " },
	{ "unblock", handle_unblock, " what addresses check " },
	{ "blocks", handle_blocks, "" },
	{ 0 },
};
