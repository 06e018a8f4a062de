// SPDX-License-Identifier: GPL-2.0
/* The input is a configuration file. */
#include "config/parse.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = text_of(data, size);
	struct error error = { 0 };
	struct model *model = config_parse(text, "fuzz.conf", stock_model(), &error);

	require(model || error.count, "refused without a complaint", text);
	if (model) {
		exercise(model, "", stock_model());
		exercise(stock_model(), text, model);
		model_free(model);
	}
	free(text);
	return 0;
}
