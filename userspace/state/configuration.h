/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_STATE_CONFIGURATION_H
#define GWNAT_STATE_CONFIGURATION_H

#include <jansson.h>

#include "model/model.h"

/* One configuration in all its forms. */
struct configuration {
	struct model *running;
	struct model *lasting; /* what .running will be when every timeout has passed */
	json_t *deadlines; /* of each difference between those two, by title and then key */
	struct model *saved;
	char *text; /* parses to .saved */
};

/* A configuration that is @text in every form. */
int configuration_parse(struct configuration *configuration, const char *text,
			const char *file_name, const struct model *stock, struct error *error);
struct configuration configuration_copy(const struct configuration *configuration);
void configuration_clear(struct configuration *configuration);
/* Ignores the text. */
bool configuration_equal(const struct configuration *a, const struct configuration *b);

#endif
