// SPDX-License-Identifier: GPL-2.0
/* Running and saved models, timeouts and the revert, on a clock that the test turns. */
#include "config/parse.h"
#include "model/edit.h"
#include "model/validate.h"
#include "state/change.h"
#include "state/rebase.h"
#include "state/snapshot.h"
#include "unit.h"

#define BOOT "this boot"
#define ACCEPT "rule protocol value=47 accept"
#define DROP "rule protocol value=47 drop"
#define FILE_TEXT "[zone lab]\nport = 1/tcp\nrule = " ACCEPT "\nrule = " DROP "\n"

struct fixture {
	struct model *stock;
	struct state state;
	json_t *warnings;
};

static int set_up(void **state)
{
	struct fixture *f = *state = xzalloc(sizeof(*f));

	f->stock = config_stock();
	f->warnings = json_array();
	return configuration_parse(&f->state.now, FILE_TEXT, "f", f->stock, &(struct error){ 0 });
}

static int tear_down(void **state)
{
	struct fixture *f = *state;

	state_clear(&f->state);
	model_free(f->stock);
	json_decref(f->warnings);
	free(f);
	return 0;
}

static int add_items(struct model *model, const void *wanted, struct error *error)
{
	model_add_items(model, wanted);
	return 0;
}

static int remove_items(struct model *model, const void *wanted, struct error *error)
{
	model_remove_items(model, wanted);
	return 0;
}

/* Edits zone lab, and returns whether the change was taken. */
static bool edit(struct fixture *f, struct change change, edit_fn *verb, enum item_id id,
		 const char *text)
{
	struct object *wanted = object_new(OBJECT_ZONE, "lab");
	struct state next;
	bool taken;

	assert_true(object_add_text(wanted, id, "%s", text));
	change.stock = f->stock;
	change.warnings = f->warnings;
	taken = !change_edit(&next, &f->state, &change, verb, wanted, &(struct error){ 0 });
	if (taken) {
		state_clear(&f->state);
		f->state = next;
	}
	object_release(wanted);
	return taken;
}

static void open_port(struct fixture *f, struct change change, const char *port)
{
	assert_true(edit(f, change, add_items, ITEM_PORT, port));
}

/* Zone lab's ports, which have one digit each. */
static const char *ports(const struct model *model)
{
	static char digits[10];
	char *end = digits;

	for (char port[] = "1/tcp"; *port <= '9'; ++*port)
		if (object_find(model_find(model, OBJECT_ZONE, "lab"), ITEM_PORT, port))
			*end++ = *port;
	*end = '\0';
	return digits;
}

static const char *first_rule(const struct model *model)
{
	const struct object *zone = model_find(model, OBJECT_ZONE, "lab");
	const struct item *item;

	object_for_each(item, zone, ITEM_RULE) return item->text;
	return "";
}

static void rebase(struct fixture *f, const char *text)
{
	struct configuration file;

	assert_int_equal(configuration_parse(&file, text, "f", f->stock, &(struct error){ 0 }), 0);
	state_rebase(&f->state, &file, f->stock, f->warnings);
	configuration_clear(&file);
}

static void a_change_goes_where_it_is_sent(void **state)
{
	struct fixture *f = *state;

	open_port(f, (struct change){ 0 }, "2/tcp");
	assert_false(snapshot_is_needed(&f->state));
	open_port(f, (struct change){ .runtime = true }, "3/tcp");
	open_port(f, (struct change){ .permanent = true }, "4/tcp");
	assert_string_equal(ports(f->state.now.running), "123");
	assert_string_equal(ports(f->state.now.saved), "124");
	assert_string_equal(state_file_text(&f->state), FILE_TEXT "port = 2/tcp\nport = 4/tcp\n");
	assert_false(edit(f, (struct change){ 0 }, add_items, ITEM_SERVICE, "none-such"));
}

static void timeouts_end_one_by_one_and_are_never_saved(void **state)
{
	struct fixture *f = *state;
	struct state saved;

	open_port(f, (struct change){ .timeout_at = 10 }, "2/tcp");
	open_port(f, (struct change){ .timeout_at = 20 }, "3/tcp");
	open_port(f, (struct change){ .timeout_at = 30 }, "2/tcp");
	assert_int_equal(state_next_deadline(&f->state), 20);
	assert_int_equal(change_save(&saved, &f->state,
				     &(struct change){ .stock = f->stock, .warnings = f->warnings },
				     false, &(struct error){ 0 }),
			 0);
	assert_string_equal(saved.now.text, FILE_TEXT);
	state_clear(&saved);
	state_expire(&f->state, 19);
	assert_string_equal(ports(f->state.now.running), "123");
	state_expire(&f->state, 20);
	assert_string_equal(ports(f->state.now.running), "12");
	state_expire(&f->state, 30);
	assert_string_equal(ports(f->state.now.running), "1");
	assert_true(state_next_deadline(&f->state) == UINT64_MAX);
}

static void a_rule_returns_to_its_place(void **state)
{
	struct fixture *f = *state;

	open_port(f, (struct change){ .timeout_at = 99 }, "2/tcp");
	assert_true(edit(f, (struct change){ .timeout_at = 10 }, remove_items, ITEM_RULE, ACCEPT));
	assert_contains(first_rule(f->state.now.running), "drop");
	state_expire(&f->state, 10);
	assert_contains(first_rule(f->state.now.running), "accept");
	assert_int_equal(state_next_deadline(&f->state), 99);
}

static void a_revert_takes_back_only_what_asked_for_one(void **state)
{
	struct fixture *f = *state;
	struct state confirmed;

	open_port(f, (struct change){ .revert_at = 10 }, "2/tcp");
	open_port(f, (struct change){ 0 }, "3/tcp");
	open_port(f, (struct change){ .timeout_at = 15 }, "4/tcp");
	open_port(f, (struct change){ .revert_at = 20 }, "5/tcp");
	assert_string_equal(state_file_text(&f->state), FILE_TEXT "port = 3/tcp\n");
	confirmed = state_copy(&f->state);
	state_confirm(&confirmed);
	state_expire(&confirmed, 20);
	assert_string_equal(ports(confirmed.now.running), "1235");
	assert_contains(state_file_text(&confirmed), "5/tcp");
	state_clear(&confirmed);
	state_expire(&f->state, 20);
	assert_string_equal(ports(f->state.now.running), "13");
}

static void unsaved_changes_are_laid_over_an_edited_file(void **state)
{
	struct fixture *f = *state;

	open_port(f, (struct change){ .runtime = true }, "2/tcp");
	open_port(f, (struct change){ .timeout_at = 10 }, "3/tcp");
	open_port(f, (struct change){ .revert_at = 20 }, "4/tcp");
	rebase(f, "[zone lab]\nport = 5/tcp\n");
	assert_string_equal(ports(f->state.now.running), "2345");
	assert_string_equal(f->state.now.text, "[zone lab]\nport = 5/tcp\nport = 4/tcp\n");
	state_expire(&f->state, 10);
	assert_string_equal(ports(f->state.now.running), "245");
	state_expire(&f->state, 20);
	assert_string_equal(ports(f->state.now.running), "25");
	assert_string_equal(state_file_text(&f->state), "[zone lab]\nport = 5/tcp\n");
	assert_int_equal(json_array_size(f->warnings), 0);
}

static void edit_at_random(struct fixture *f, uint64_t now)
{
	static const char *const texts[] = { "1/tcp", "2/tcp", "3/tcp", ACCEPT, DROP };
	const struct change changes[] = { { 0 },
					  { .runtime = true },
					  { .permanent = true },
					  { .timeout_at = now + 1 + random_below(6) },
					  { .revert_at = now + 1 + random_below(6) } };
	const char *text = PICK(texts);

	edit(f, PICK(changes), random_below(2) ? add_items : remove_items,
	     *text == 'r' ? ITEM_RULE : ITEM_PORT, text);
}

static void any_state_is_consistent_and_outlives_the_daemon(void **state)
{
	struct fixture *f = *state;

	for (uint64_t now = 1; now < 1500; now++) {
		struct state decoded;
		struct model *saved;
		char *snapshot;

		edit_at_random(f, now);
		state_expire(&f->state, now);
		assert_true(state_next_deadline(&f->state) > now);
		if (!json_object_size(f->state.now.deadlines))
			assert_true(model_equal(f->state.now.running, f->state.now.lasting));
		saved = parsed_over(f->stock, f->state.now.text);
		assert_true(model_equal(saved, f->state.now.saved));
		snapshot = snapshot_encode(&f->state, BOOT, f->stock);
		assert_true(snapshot_decode(&decoded, snapshot, BOOT, NULL, f->stock));
		assert_true(state_equal(&decoded, &f->state));
		state_clear(&decoded);
		model_free(saved);
		free(snapshot);
	}
}

static void a_damaged_snapshot_or_one_of_another_boot_does_no_harm(void **state)
{
	struct fixture *f = *state;
	struct state decoded;
	char *snapshot;

	open_port(f, (struct change){ .timeout_at = 10 }, "2/tcp");
	open_port(f, (struct change){ .revert_at = 20 }, "3/tcp");
	snapshot = snapshot_encode(&f->state, BOOT, f->stock);
	assert_false(snapshot_decode(&decoded, snapshot, "the next boot", FILE_TEXT, f->stock));
	for (int round = 0; round < 1000; round++) {
		char *damaged = mutated(snapshot);

		if (snapshot_decode(&decoded, damaged, BOOT, FILE_TEXT, f->stock)) {
			state_expire(&decoded, 15);
			assert_int_equal(model_validate(decoded.now.running, &(struct error){ 0 }),
					 0);
			state_clear(&decoded);
		}
		free(damaged);
	}
	free(snapshot);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_change_goes_where_it_is_sent),
		TEST(timeouts_end_one_by_one_and_are_never_saved),
		TEST(a_rule_returns_to_its_place),
		TEST(a_revert_takes_back_only_what_asked_for_one),
		TEST(unsaved_changes_are_laid_over_an_edited_file),
		TEST(any_state_is_consistent_and_outlives_the_daemon),
		TEST(a_damaged_snapshot_or_one_of_another_boot_does_no_harm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
