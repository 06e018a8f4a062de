// SPDX-License-Identifier: GPL-2.0
#include "state/configuration.h"

#include "config/parse.h"
#include "state/panic.h"

int configuration_parse(struct configuration *configuration, const char *text,
			const char *file_name, const struct model *stock, struct error *error)
{
	struct model *model = config_parse(text, file_name, stock, error);

	if (!model || panic_check_unsaved(model, file_name, error)) {
		model_free(model);
		return -1;
	}
	*configuration = (struct configuration){
		.running = model_copy(model),
		.lasting = model_copy(model),
		.deadlines = json_object(),
		.saved = model,
		.text = xstrdup(text),
	};
	return 0;
}

struct configuration configuration_copy(const struct configuration *configuration)
{
	return (struct configuration){
		.running = model_copy(configuration->running),
		.lasting = model_copy(configuration->lasting),
		.deadlines = json_incref(configuration->deadlines),
		.saved = model_copy(configuration->saved),
		.text = xstrdup(configuration->text),
	};
}

void configuration_clear(struct configuration *configuration)
{
	model_free(configuration->running);
	model_free(configuration->lasting);
	json_decref(configuration->deadlines);
	model_free(configuration->saved);
	free(configuration->text);
	*configuration = (struct configuration){ 0 };
}

bool configuration_equal(const struct configuration *a, const struct configuration *b)
{
	return model_equal(a->running, b->running) && model_equal(a->saved, b->saved) &&
	       json_equal(a->deadlines, b->deadlines) && model_equal(a->lasting, b->lasting);
}
