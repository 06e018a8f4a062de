// SPDX-License-Identifier: GPL-2.0
#include <ftw.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "control/origin.h"
#include "history/history.h"
#include "unit.h"

static char folder[64];
static struct history history;
static struct history_limits limits;

static void reopen(const char *saved_text)
{
	history_close(&history);
	history.stems[PLACE_HOME] = xasprintf("%s/home/h", folder);
	history.stems[PLACE_SPARE] = xasprintf("%s/spare/h", folder);
	history.limits = limits;
	history_open(&history, saved_text);
}

static const char *path(const char *name)
{
	static char whole[128];

	snprintf(whole, sizeof(whole), "%s/%s", folder, name);
	return whole;
}

static void put(const char *name, const char *bytes, size_t length)
{
	FILE *file = must(fopen(path(name), "we"));

	fwrite(bytes, 1, length, file);
	fclose(file);
}

static int set_up(void **state)
{
	snprintf(folder, sizeof(folder), "/dev/shm/gwnat-history.XXXXXX");
	must(mkdtemp(folder));
	limits = (struct history_limits){ 1000, 100 << 20, 10 };
	reopen(NULL);
	return 0;
}

static int remove_one(const char *name, const struct stat *status, int type, struct FTW *at)
{
	return remove(name);
}

static int tear_down(void **state)
{
	history_close(&history);
	return nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

static void stage(const char *text)
{
	assert_int_equal(
		history_stage(&history, text, json_object(), PLACE_SPARE, &(struct error){ 0 }), 0);
}

static void save(const char *text)
{
	stage(text);
	history_commit(&history, text);
}

static void assert_version(uint64_t number, const char *wanted)
{
	struct error error = { 0 };
	char *text = history_read(&history, number, NULL, &error);

	assert_string_equal(text ? text : error.message, wanted);
	free(text);
}

static void assert_listed(uint64_t first, uint64_t last)
{
	json_t *labels = history_labels(&history, UINT64_MAX);

	assert_int_equal(json_array_size(labels), last - first + 1);
	for (uint64_t n = first; n <= last; n++)
		assert_int_equal(json_count(json_array_get(labels, n - first), "number"), n);
	json_decref(labels);
}

static void every_text_comes_back_whatever_was_discarded(void **state)
{
	char *texts[150] = { xasprintf("%*s\n%*s\n", 9000, "a", 9000, "b") };

	limits.versions_in_volume = 40;
	reopen(NULL);
	save(texts[0]);
	for (size_t i = 1; i < ARRAY_SIZE(texts); i++) {
		texts[i] = i == 100 ? xstrdup("") : mutated(texts[i - 1]);
		stage("never made");
		history_discard(&history);
		save(texts[i]);
		if (!random_below(10))
			reopen(texts[i]);
	}
	assert_listed(1, ARRAY_SIZE(texts));
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		assert_version(i + 1, texts[i]);
		free(texts[i]);
	}
}

static void the_oldest_go_when_there_are_too_many(void **state)
{
	limits.versions = 30;
	reopen(NULL);
	for (int i = 0; i < 30; i++)
		save(i % 2 ? "a" : "b");
	assert_listed(1, 30);
	save("c");
	reopen("c");
	assert_listed(11, 31);
	assert_version(10, "no version 10: the oldest that is kept is 11 and the newest is 31; "
			   "see gwctl history");
}

static void small_changes_take_little_room_and_large_ones_are_bounded(void **state)
{
	const size_t size = 1 << 20;
	char *text = memset(xzalloc(size + 1), 'a', size);

	limits.bytes = 5 * size;
	reopen(NULL);
	for (size_t i = 0; i < 5; i++) {
		text[i * size / 5] = 'b';
		save(text);
	}
	assert_in_range(history_size(&history), size, size + 1000);
	for (int i = 0; i < 6; i++) {
		save(memset(text, 'c' + i, size));
		assert_in_range(history_size(&history), size, limits.bytes);
		assert_int_equal(history_before(&history, history.next - 1), history.next - 2);
	}
	assert_int_equal(access(path("home/h.1"), F_OK), -1);
	free(text);
}

static void a_crash_at_any_byte_keeps_just_the_changes_that_were_made(void **state)
{
	size_t before;
	char *file;

	save("one");
	before = history_size(&history);
	stage("two");
	file = file_read(path("home/h.1"), &(struct error){ 0 });
	for (size_t length = before; length <= strlen(file); length++) {
		history_close(&history);
		put("home/h.1", file, length);
		reopen("one");
		save("three");
		assert_listed(1, 2);
		assert_version(2, "three");
		assert_int_equal(history.count, 1);
	}
	put("home/h.1", file, strlen(file));
	put("home/h.3", "? 12", 4);
	reopen("two");
	reopen("one");
	assert_listed(1, 2);
	assert_version(2, "two");
	free(file);
}

static void damage_gives_no_wrong_text_and_no_number_twice(void **state)
{
	static const char *const texts[] = { "one", "one two", "two" };
	char *file;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		save(texts[i]);
	file = file_read(path("home/h.1"), &(struct error){ 0 });
	for (size_t at = 0; file[at]; at++) {
		file[at] ^= 1;
		put("home/h.1", file, strlen(file));
		file[at] ^= 1;
		reopen("two");
		assert_true(history.next > ARRAY_SIZE(texts));
		json_decref(history_labels(&history, UINT64_MAX));
		for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
			char *text = history_read(&history, i + 1, NULL, &(struct error){ 0 });

			if (text)
				assert_string_equal(text, texts[i]);
			else
				assert_in_range(history_find_damage(&history, history.volumes), 1,
						i + 1);
			free(text);
		}
	}
	free(file);
}

static void versions_wait_elsewhere_until_their_home_can_be_written(void **state)
{
	struct error error = { 0 };
	char *file;

	put("home", "", 0);
	save("one");
	save("two");
	assert_int_equal(history_stage(&history, "x", json_object(), PLACE_HOME, &error), -1);
	assert_int_equal(history_bring_home(&history, &error), -1);
	reopen("two");
	assert_version(1, "one");
	file = file_read(path("spare/h.1"), &error);
	unlink(path("home"));
	assert_int_equal(history_bring_home(&history, &error), 0);
	/* As if a crash had interrupted the move. */
	put("spare/h.1", file, strlen(file));
	reopen("two");
	assert_listed(1, 2);
	assert_int_equal(access(path("spare/h.1"), F_OK), -1);
	free(file);
}

static void any_bytes_become_one_safe_line(void **state)
{
	char copy[64];

	assert_string_equal(copy_legible(copy, sizeof(copy), "Zürich\n\033[2J\xff\xc2\x9b\xe2\x80"),
			    "Zürich\\x0a\\x1b[2J\\xff\\xc2\\x9b\\xe2\\x80");
	assert_string_equal(copy_legible(copy, 8, "1234567"), "1234567");
	assert_string_equal(copy_legible(copy, 8, "123ü678"), "123...");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_text_comes_back_whatever_was_discarded),
		TEST(the_oldest_go_when_there_are_too_many),
		TEST(small_changes_take_little_room_and_large_ones_are_bounded),
		TEST(a_crash_at_any_byte_keeps_just_the_changes_that_were_made),
		TEST(damage_gives_no_wrong_text_and_no_number_twice),
		TEST(versions_wait_elsewhere_until_their_home_can_be_written),
		cmocka_unit_test(any_bytes_become_one_safe_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
