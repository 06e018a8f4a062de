/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONFIG_FILE_H
#define GWNAT_CONFIG_FILE_H

#include "base/error.h"

#define FILE_SIZE_MAX (64 << 20)

/* A text file's contents; empty if it does not exist. Returns NULL on error. */
char *file_read(const char *path, struct error *error);

/* New contents, safely on disk beside the file that they will replace. */
struct staged_file {
	char *path;
	char *temporary;
};

int file_stage(struct staged_file *staged, const char *path, const char *text, struct error *error);
int file_publish(struct staged_file *staged, struct error *error);
/* Ends the use of @staged, whether or not it was filled in or published. */
void file_discard(struct staged_file *staged);

/* Makes the missing folders above @path. */
int file_make_parents(const char *path, struct error *error);

#endif
