/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_TESTS_UNIT_UNIT_H
#define GWNAT_TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>

#include "config/parse.h"

/* The same sequence on every machine, so that a failure repeats. */
static inline unsigned int random_below(size_t limit)
{
	static uint64_t state = 0x9e3779b97f4a7c15ULL;

	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return (state >> 16) % limit;
}

#define PICK(array) ((array)[random_below(ARRAY_SIZE(array))])

/* A copy of @text with a few bytes replaced, added or removed. */
static inline char *mutated(const char *text)
{
	static const char likely[] = "0123456789./:-,+*#;=[]{}\" \t\r\nafst\xc3\xff";
	size_t length = strlen(text);
	char *copy = memcpy(xzalloc(length + 8), text, length);

	for (unsigned int edits = random_below(4); edits; edits--) {
		size_t at = random_below(strlen(copy) + 1);
		unsigned int how = copy[at] ? random_below(3) : 0;

		if (how == 0)
			memmove(copy + at + 1, copy + at, strlen(copy + at) + 1);
		if (how == 1)
			memmove(copy + at, copy + at + 1, strlen(copy + at));
		else
			copy[at] = likely[random_below(sizeof(likely) - 1)];
	}
	return copy;
}

static inline void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" is not in:\n%s", part, text);
}

/* The model of a valid file. */
static inline struct model *parsed_over(const struct model *stock, const char *text)
{
	struct error error = { 0 };
	struct model *model = config_parse(text, "test.conf", stock, &error);

	if (!model)
		fail_msg("%s\nin:\n%s", error.message, text);
	return model;
}

/* Group fixtures that make the stock model every test's state. */
static inline int load_stock(void **state)
{
	*state = config_stock();
	return 0;
}

static inline int free_stock(void **state)
{
	model_free(*state);
	return 0;
}

#endif
