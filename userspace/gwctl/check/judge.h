/* SPDX-License-Identifier: GPL-2.0 */
/* Holds a configuration to a file of expectations. */
#ifndef GWNAT_GWCTL_CHECK_JUDGE_H
#define GWNAT_GWCTL_CHECK_JUDGE_H

#include <jansson.h>

#include "probe/expectations.h"

struct case_files {
	const char *config_path;
	const char *hosts_file; /* may be NULL */
};

/* Adds to the arrays "warnings", "places" and "expectations" of @result. */
void judge_model(const struct model *model, struct expectations *lines,
		 const struct case_files *files, json_t *result);

#endif
