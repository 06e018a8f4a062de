// SPDX-License-Identifier: GPL-2.0
#include "config/lists.h"
#include "config/parse.h"
#include "config/rewrite.h"
#include "model/edit.h"
#include "model/validate.h"
#include "unit.h"

static const char commented[] = "# head node\n"
				"format = 1\n"
				"\n"
				"[zone lab] # the new racks\n"
				"  port = 80/tcp, 443/TCP # web\n"
				"# for the scheduler\n"
				"port=6817-6819/tcp\n"
				"masquerade = no\n"
				"target = drop\n"
				"\n"
				"# the uplink\n"
				"[zone external]\n"
				"interface = eno1";

static void edit(struct model *model, bool add, enum object_kind kind, const char *name,
		 enum item_id id, const char *value)
{
	struct object *wanted = object_new(kind, name);

	assert_int_equal(object_add_list(wanted, id, value, 0, &(struct error){ 0 }), 0);
	(add ? model_add_items : model_remove_items)(model, wanted);
	object_release(wanted);
}

static void a_file_as_people_save_it_reads_like_the_clean_one(void **state)
{
	static const char *const spellings[] = {
		"\xef\xbb\xbf[zone lab]\r\nport = 1/tcp\r\nport = 2/tcp\r\nmasquerade = yes\r\n",
		"[ Zone\tlab ]\r\rPORT=1/TCP,2/tcp,\r  Masquerade  ",
		"; note\n[zone lab]\n\tport = 1/tcp  2/tcp ; two\nport=1/tcp\nmasquerade = True # nat\n",
	};
	struct model *clean =
		parsed_over(*state, "[zone lab]\nport = 1/tcp, 2/tcp\nmasquerade = yes\n");

	assert_false(model_equal(clean, *state));
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		struct model *model = parsed_over(*state, spellings[i]);

		assert_true(model_equal(model, clean));
		model_free(model);
	}
	model_free(clean);
}

static void a_reference_may_be_in_any_letter_case(void **state)
{
	struct model *clean =
		parsed_over(*state, "[set racks]\n[zone lab]\nservice = ssh\nsource = set:racks\n"
				    "rule = rule source ipset=racks service name=http accept\n"
				    "[policy p]\nfrom = lab\nto = ANY\n");
	struct model *typed =
		parsed_over(*state, "[set racks]\n[zone lab]\nservice = SSH\nsource = set:Racks\n"
				    "rule = rule source ipset=RACKS service name=HTTP accept\n"
				    "[policy p]\nfrom = Lab\nto = any\n");
	struct error error = { 0 };

	assert_true(model_equal(typed, clean));
	assert_null(
		config_parse("[service Ssh]\n[zone lab]\nservice = SSH\n", "f", *state, &error));
	assert_contains(error.message, "f:3: zone lab: no service \"SSH\"");
	model_free(typed);
	model_free(clean);
}

static void a_new_name_does_not_capture_a_reference_in_the_wrong_case(void **state)
{
	const char *text = "[zone lab]\nservice = SSH # admins\n";
	struct model *before = parsed_over(*state, text), *after = model_copy(before);
	char *rewritten;

	edit(after, true, OBJECT_SERVICE, "SSH", ITEM_PORT, "2222/tcp");
	rewritten = config_rewrite(text, *state, before, after);
	assert_contains(rewritten, "service = ssh # admins\n");
	free(rewritten);
	model_free(before);
	model_free(after);
}

static void an_invisible_character_is_shown(void **state)
{
#define NBSP "\xc2\xa0"
	static const char *const texts[] = {
		"[zone" NBSP "lab]\n",	  "[zone lab]" NBSP "\n",
		"[zone lab]\n" NBSP "\n", "[zone lab]\nport" NBSP "= 1/tcp\n",
		"format =" NBSP "1\n",	  "[zone lab]\nservice = ssh," NBSP "http\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct error error = { 0 };

		assert_null(config_parse(texts[i], "f", *state, &error));
		assert_contains(error.message, "\\xc2\\xa0");
	}
}

static void every_error_is_reported_with_its_line(void **state)
{
	struct error error = { 0 };

	assert_null(
		config_parse("format = 9\n[zone a]\nsource = 10.0.0.0/8\nprot = 1/tcp\n"
			     "service = shh\n[zone b]\nsource = 10.0.0.0/8\nport = 1/tcp;2/tcp\n"
			     "[zone b]\n[service s]\ninclude = s\nwhat is this\n",
			     "f", *state, &error));
	assert_contains(error.message, "f:1: format 9 is newer");
	assert_contains(error.message, "f:4: zone a: no item \"prot\" (did you mean \"port\"?)");
	assert_contains(error.message, "f:5: zone a: no service \"shh\" (did you mean \"ssh\"?");
	assert_contains(error.message, "f:7: source 10.0.0.0/8 cannot be in both zone a (line 3)");
	assert_contains(error.message, "f:8: zone b: port 1/tcp;2/tcp");
	assert_contains(error.message, "f:9: [zone b] appears twice");
	assert_contains(error.message, "f:11: service s: include s makes a loop");
	assert_contains(error.message, "f:12: expected");
}

static void a_rewrite_touches_only_the_affected_lines(void **state)
{
	struct model *before = parsed_over(*state, commented), *after = model_copy(before);
	char *text;

	edit(after, false, OBJECT_ZONE, "lab", ITEM_PORT, "80/tcp");
	edit(after, true, OBJECT_ZONE, "lab", ITEM_TARGET, "reject");
	edit(after, true, OBJECT_ZONE, "lab", ITEM_SERVICE, "dns");
	edit(after, true, OBJECT_ZONE, "external", ITEM_MASQUERADE, "");
	model_delete(after, OBJECT_POLICY, "cluster-out");
	text = config_rewrite(commented, *state, before, after);
	assert_string_equal(text,
			    "# head node\nformat = 1\n\n[zone lab] # the new racks\n"
			    "  port = 443/tcp # web\n# for the scheduler\nport=6817-6819/tcp\n"
			    "masquerade = no\ntarget = reject\nservice = dns\n\n# the uplink\n"
			    "[zone external]\ninterface = eno1\nmasquerade = yes\n\n"
			    "[policy cluster-out]\ndeleted = yes\n");
	free(text);
	model_free(before);
	model_free(after);
}

static void edit_at_random(struct model *model, const struct model *stock)
{
	static const struct target_object {
		enum object_kind kind;
		const char *name;
	} objects[] = { { OBJECT_ZONE, "lab" },
			{ OBJECT_ZONE, "external" },
			{ OBJECT_ZONE, "new" },
			{ OBJECT_POLICY, "cluster-out" },
			{ OBJECT_SETTINGS, "" } };
	static const struct value_of {
		enum item_id id;
		const char *text;
	} values[] = { { ITEM_PORT, "80/tcp" },
		       { ITEM_PORT, "443/tcp" },
		       { ITEM_MASQUERADE, "" },
		       { ITEM_TARGET, "drop" },
		       { ITEM_TARGET, "default" },
		       { ITEM_INTERFACE, "eno1" },
		       { ITEM_DESCRIPTION, "# a, b = [c]" },
		       { ITEM_FASTPATH, "off" },
		       { ITEM_FASTPATH, "on" },
		       { ITEM_SERVICE, "ssh" },
		       { ITEM_RULE, "rule protocol value=47 accept" },
		       { ITEM_RULE, "rule protocol value=47 drop" },
		       { ITEM_FORWARD_PORT, "81/tcp::82" },
		       { ITEM_FORWARD_PORT, "81/tcp::83" } };
	const struct target_object *object = &PICK(objects);
	const struct value_of *value = &PICK(values);
	struct object *wanted = object_new(object->kind, object->name);

	if (!random_below(8))
		model_delete_object(model, stock, wanted, &(struct error){ 0 });
	else if (item_applies(value->id, object->kind) &&
		 (value->id != ITEM_FORWARD_PORT || object->kind == OBJECT_ZONE))
		edit(model, random_below(2), object->kind, object->name, value->id, value->text);
	object_release(wanted);
}

/* Takes over @text and @model, and makes a series of changes to both. */
static void check_rewrites(const struct model *stock, char *text, struct model *model)
{
	for (int step = 0; step < 8; step++) {
		struct model *next = model_copy(model), *read;
		char *rewritten;

		edit_at_random(next, stock);
		edit_at_random(next, stock);
		rewritten = config_rewrite(text, stock, model, next);
		read = parsed_over(stock, rewritten);
		if (!model_equal(read, next))
			fail_msg("this:\n%s\nwas wrongly rewritten as:\n%s", text, rewritten);
		model_free(read);
		model_free(model);
		free(text);
		model = next;
		text = rewritten;
	}
	model_free(model);
	free(text);
}

static void any_file_is_refused_or_rewrites_to_what_was_meant(void **state)
{
	int accepted = 0;

	for (int round = 0; round < 2000; round++) {
		char *text = mutated(round % 10 ? commented : "");
		struct error error = { 0 };
		struct model *model = config_parse(text, "f", *state, &error);

		assert_int_equal(!error.count, !!model);
		accepted += !!model;
		if (model)
			check_rewrites(*state, text, model);
		else
			free(text);
	}
	assert_in_range(accepted, 500, 1900);
}

static void items_that_have_moved_are_written_in_their_new_order(void **state)
{
	static const char text[] = "[zone lab]\nforward-port = 1/tcp::9, 2/tcp::9\n# stays\n"
				   "port = 80/tcp\nforward-port = 3/tcp::9\n";
	struct model *before = parsed_over(*state, text), *after = model_copy(before);
	char *rewritten;

	edit(after, false, OBJECT_ZONE, "lab", ITEM_FORWARD_PORT, "1/tcp::9");
	edit(after, true, OBJECT_ZONE, "lab", ITEM_FORWARD_PORT, "1/tcp::9");
	assert_false(model_equal(before, after));
	rewritten = config_rewrite(text, *state, before, after);
	assert_string_equal(rewritten,
			    "[zone lab]\nforward-port = 2/tcp::9\n# stays\nport = 80/tcp\n"
			    "forward-port = 3/tcp::9\nforward-port = 1/tcp::9\n");
	free(rewritten);
	model_free(before);
	model_free(after);
}

static void a_file_past_a_limit_is_refused_with_the_limit(void **state)
{
	static const struct {
		const char *first, *line, *message;
		int count;
	} cases[] = {
		{ "", "[zone z%d_%d]\n", "over 10000 zones", OBJECTS_MAX },
		{ "[zone lab]\n", "snat = fd00::%x:%x=fd01::1\n", "over 100000 snat", 100001 },
		{ "", "[zone z%1$d_%2$d]\ninterface = e%1$d_%2$d\nforward-to = z%1$d_%2$d\n",
		  "2001 different lists", 2001 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct error error = { 0 };
		size_t size;
		char *text;
		FILE *out = open_memstream(&text, &size);

		fputs(cases[i].first, out);
		for (int n = 0; n < cases[i].count; n++)
			fprintf(out, cases[i].line, n >> 8, n & 0xff);
		fclose(out);
		assert_null(config_parse(text, "f", *state, &error));
		assert_contains(error.message, cases[i].message);
		free(text);
	}
}

static void a_range_becomes_prefixes_that_cover_exactly_it(void **state)
{
	for (int round = 0; round < 2000; round++) {
		unsigned int first = random_below(1024), last = first + random_below(1024 - first);
		char *text =
			xasprintf(round % 2 ? "10.0.%u.%u - 10.0.%u.%u;x\r\n" : "::%x%02x-::%x%02x",
				  first >> 8, first & 255, last >> 8, last & 255);
		struct object *set = object_new(OBJECT_SET, "s");
		char *spoilt = mutated(text);
		const struct item *item;

		assert_int_equal(list_parse(set, ITEM_ENTRY, text, &(struct error){ 0 }), 0);
		dict_for_each(item, &set->items)
		{
			const struct prefix *prefix = &item->value.prefix;
			unsigned int bits = round % 2 ? 32 : 128;

			assert_int_equal(prefix->address[bits / 8 - 2] << 8 |
						 prefix->address[bits / 8 - 1],
					 first);
			first += 1U << (bits - prefix->length);
		}
		assert_int_equal(first, last + 1);
		list_parse(set, round % 4 ? ITEM_ENTRY : ITEM_NAME, spoilt, &(struct error){ 0 });
		object_release(set);
		free(spoilt);
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_range_becomes_prefixes_that_cover_exactly_it),
		cmocka_unit_test(a_file_as_people_save_it_reads_like_the_clean_one),
		cmocka_unit_test(a_reference_may_be_in_any_letter_case),
		cmocka_unit_test(a_new_name_does_not_capture_a_reference_in_the_wrong_case),
		cmocka_unit_test(an_invisible_character_is_shown),
		cmocka_unit_test(every_error_is_reported_with_its_line),
		cmocka_unit_test(a_rewrite_touches_only_the_affected_lines),
		cmocka_unit_test(items_that_have_moved_are_written_in_their_new_order),
		cmocka_unit_test(a_file_past_a_limit_is_refused_with_the_limit),
		cmocka_unit_test(any_file_is_refused_or_rewrites_to_what_was_meant),
	};

	return cmocka_run_group_tests(tests, load_stock, free_stock);
}
