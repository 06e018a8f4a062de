/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONFIG_REWRITE_H
#define GWNAT_CONFIG_REWRITE_H

#include "model/model.h"

/*
 * Edits @text, which parses to @before over @stock, so that it parses to @after. Only the
 * affected lines change. From empty text and @before = @stock, it writes a fresh file.
 */
char *config_rewrite(const char *text, const struct model *stock, const struct model *before,
		     const struct model *after);

#endif
