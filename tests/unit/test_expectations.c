// SPDX-License-Identifier: GPL-2.0
#include "unit.h"

#include <ctype.h>

#include "probe/expectations.h"

static const char *const lines[][4] = {
	{ "10.141.0.1", "203.0.113.1", "27000/tcp", "accept" },
	{ "cn[001-004,007]", "pypi.org", "443/tcp", "reject" },
	{ "fd00:141::1%eno2", "fd00:141::fffe%host", "icmp", "drop" },
	{ "admin%host", "10.148.0.1", "623/udp", "accept" },
};

/* One line for each expectation. The caller frees it. */
static char *canonical(const char *text, struct error *error)
{
	struct expectations all = expectations_parse(text, "expect", error);
	char *joined;
	size_t size;
	FILE *out = open_memstream(&joined, &size);

	expectations_for_each(e, &all) fprintf(out, "%s\n", e->text);
	fclose(out);
	expectations_clear(&all);
	return joined;
}

static void print_as_saved(FILE *out, const char *const words[4], const char *ending)
{
	static const char *const gaps[] = { " ", "\t", "   ", ",", ", ", ";", "\xc2\xa0", "\",\"" };
	static const char *const tails[] = { "", " ", ",", " # why", "#", " ; why, \xff" };
	static const char *const fillers[] = { "", "  ", "# a b c d", "; no", ",,," };

	fprintf(out, "%s%s", PICK(fillers), ending);
	for (size_t i = 0; i < 4; i++) {
		fputs(i ? PICK(gaps) : "", out);
		for (const char *c = words[i]; *c; c++)
			if (*c == '/' && random_below(2))
				fputs(" / ", out);
			else
				fputc(random_below(2) ? toupper(*c) : *c, out);
	}
	fprintf(out, "%s%s", PICK(tails), ending);
}

static void a_file_as_people_save_it_means_what_the_clean_one_does(void **state)
{
	static const char *const endings[] = { "\n", "\r\n", "\r" };

	for (int round = 0; round < 500; round++) {
		const char *const *words = PICK(lines);
		char *clean = xasprintf("%s %s %s %s\n", words[0], words[1], words[2], words[3]);
		struct error error = { 0 };
		char *saved, *read;
		size_t size;
		FILE *out = open_memstream(&saved, &size);

		fputs(random_below(2) ? "\xef\xbb\xbf" : "", out);
		fputs(random_below(2) ? "Source,Destination,Port,Verdict\n" : "", out);
		print_as_saved(out, words, PICK(endings));
		fclose(out);
		read = canonical(saved, &error);
		/* An interface keeps its letter case until it meets a host's. */
		if (error.count || strcasecmp(read, clean) != 0)
			fail_msg("%s\n%s\nfrom:\n%s", error.message, read, saved);
		free(read);
		free(saved);
		free(clean);
	}
}

static void a_damaged_line_is_named_or_reads_back_as_itself(void **state)
{
	for (int round = 0; round < 3000; round++) {
		const char *const *words = PICK(lines);
		char *clean = xasprintf("%s %s %s %s", words[0], words[1], words[2], words[3]);
		char *damaged = mutated(clean), *read, *again;
		struct error error = { 0 }, second = { 0 };

		read = canonical(damaged, &error);
		again = canonical(read, &second);
		assert_true(!error.count || starts_with(error.message, "expect:"));
		assert_string_equal(read, again);
		free(again);
		free(read);
		free(damaged);
		free(clean);
	}
}

static void a_faulty_line_leaves_the_others(void **state)
{
	static const char *const cases[][2] = {
		{ "a b 80 accept", "its protocol" },
		{ "a b tcp accept", "its protocol" },
		{ "a b 80-81/tcp accept", "a line of its own" },
		{ "a b 80/tcp allow", "accept, reject or drop" },
		{ "a,b c 80/tcp accept", "4 words, not 5" },
		{ "10.0.0.0/8 b 80/tcp accept", "one address" },
		{ "10.0.0.1 ::1 80/tcp accept", "IP versions" },
		{ "a%ib+ b 80/tcp accept", "in full" },
		{ "a[1-101] b[1-100] 80/tcp accept", "10000 pairs" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text = xasprintf("a b gre drop\n%s", cases[i][0]);
		struct error error = { 0 };
		char *read = canonical(text, &error);

		assert_string_equal(read, "a b gre drop\n");
		assert_contains(error.message, "expect:2: ");
		assert_contains(error.message, cases[i][1]);
		free(read);
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_as_people_save_it_means_what_the_clean_one_does),
		cmocka_unit_test(a_damaged_line_is_named_or_reads_back_as_itself),
		cmocka_unit_test(a_faulty_line_leaves_the_others),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
