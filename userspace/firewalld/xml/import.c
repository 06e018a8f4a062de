// SPDX-License-Identifier: GPL-2.0
#include "firewalld/xml/import.h"

struct import import_begin(struct model *model, const char *site, const char *stock)
{
	return (struct import){ .site = site,
				.stock = stock,
				.model = model,
				.left_out = json_array(),
				.notes = json_array(),
				.files = json_object() };
}

void import_end(struct import *import)
{
	json_decref(import->left_out);
	json_decref(import->notes);
	json_decref(import->files);
}
