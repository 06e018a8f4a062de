/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces a file that people and other programs edit too, without losing an edit of theirs. */
#ifndef GWNAT_GWNATD_STORE_REPLACE_H
#define GWNAT_GWNATD_STORE_REPLACE_H

#include "base/file.h"

/*
 * Publishes @staged, but only over a file that still holds @expected and that no other program is
 * writing. Otherwise it fails with ERROR_FILE_EDITED. SIGIO must be ignored.
 */
int replace_unless_edited(struct staged_file *staged, const char *expected, struct error *error);
/* The check alone. */
int check_unedited(const char *path, const char *expected, struct error *error);

#endif
