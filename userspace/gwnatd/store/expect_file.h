/* SPDX-License-Identifier: GPL-2.0 */
/* The site's expectations, in the file "expect" beside the configuration. */
#ifndef GWNAT_GWNATD_STORE_EXPECT_FILE_H
#define GWNAT_GWNATD_STORE_EXPECT_FILE_H

#include "probe/expectations.h"

struct expect_file {
	char *path;
	char *text; /* what .lines were read from, or NULL */
	struct expectations lines;
	struct error
		faults; /* of the file, and of the lines that are left out or cannot be tried */
	uint64_t retry_at; /* for the names that were not found; or UINT64_MAX */
};

void expect_file_init(struct expect_file *file, const char *config_path);
void expect_file_uninit(struct expect_file *file);
/* Reads the file. Its names are looked up if it has changed, or with @again. */
void expect_file_refresh(struct expect_file *file, bool again);

#endif
