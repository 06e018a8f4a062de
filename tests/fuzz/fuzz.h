/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_TESTS_FUZZ_FUZZ_H
#define GWNAT_TESTS_FUZZ_FUZZ_H

#include "config/parse.h"
#include "config/rewrite.h"
#include "model/edit.h"
#include "model/validate.h"
#include "ruleset/compile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *what, const char *detail)
{
	if (holds)
		return;
	fprintf(stderr, "%s:\n%s\n", what, detail);
	abort();
}

static inline char *text_of(const uint8_t *data, size_t size)
{
	return must(strndup((const char *)data, size));
}

static inline const struct model *stock_model(void)
{
	static struct model *stock;

	if (!stock)
		stock = config_stock();
	return stock;
}

/* A valid model compiles, and comes back whole from the file that @text is rewritten to. */
static inline void exercise(const struct model *model, const char *text, const struct model *before)
{
	const struct compile_options options = { .count_slow = true };
	char *written = config_rewrite(text, stock_model(), before, model);
	struct error error = { 0 };
	struct model *again = config_parse(written, "written.conf", stock_model(), &error);

	require(again, error.message, written);
	require(model_equal(model, again), "the written file means something else", written);
	ruleset_free(ruleset_compile(model, &options));
	model_free(again);
	free(written);
}

/* Adds an object's items to the stock model, as a change does. */
static inline void exercise_object(const struct object *object)
{
	struct model *model = model_copy(stock_model());
	struct error error = { 0 };

	model_add_items(model, object);
	if (!model_validate(model, &error))
		exercise(model, "", stock_model());
	model_free(model);
}

#endif
