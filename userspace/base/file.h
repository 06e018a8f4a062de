/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_BASE_FILE_H
#define GWNAT_BASE_FILE_H

#include <sys/stat.h>

#include "base/error.h"

#define FILE_SIZE_MAX (64 << 20)
#define STAGED_SUFFIX ".staged"

/* All text comes in through here. Returns NULL on error. */
char *text_read(FILE *stream, const char *name, struct error *error);
/* The same for a regular file, which is empty if it does not exist. */
char *file_read(const char *path, struct error *error);

/* For the kernel's one-line files, whose path is formatted. A missing one gives "", or -1. */
const char *read_line(char *line, size_t size, const char *format, ...) PRINTF(3, 4);
long read_long(const char *format, ...) PRINTF(1, 2);

static inline uint64_t file_modified_usec(const struct stat *status)
{
	return status->st_mtim.tv_sec * USEC_PER_SECOND + status->st_mtim.tv_nsec / 1000;
}

/* Its path, if a folder of PATH has it; or NULL. The caller frees it. */
char *find_program(const char *name);

/* New contents, safely on disk beside the file that they will replace. */
struct staged_file {
	char *path;
	char *temporary;
};

enum file_life {
	FILE_DURABLE,
	FILE_UNTIL_REBOOT, /* so nothing waits for the disk */
};

int file_stage(struct staged_file *staged, const char *path, const char *text, enum file_life life,
	       struct error *error);
/* Until file_sync_folder(), a power cut may bring the old contents back, whole. */
int file_publish(struct staged_file *staged, struct error *error);
void file_sync_folder(const char *path);
/* Both the file and its folder. */
void file_sync(const char *path);
/* Ends the use of @staged, whether or not it was filled in or published. */
void file_discard(struct staged_file *staged);

/* All of those steps at once. */
int file_write(const char *path, const char *text, struct error *error);

/* Makes the missing folders above @path. */
int file_make_parents(const char *path, struct error *error);

#endif
