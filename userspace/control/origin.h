/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A request's "origin": the person behind it, and the command as typed. The client works it out,
 * because gwnatd may not read other processes' environments, and must never wait for a name service.
 */
#ifndef GWNAT_CONTROL_ORIGIN_H
#define GWNAT_CONTROL_ORIGIN_H

#include <jansson.h>
#include <sys/types.h>

#include "base/util.h"

#define ORIGIN_USER_SIZE 128
#define ORIGIN_COMMAND_SIZE 1024
#define NO_LOGIN ((uid_t)-1)

/* Of this process. @arguments follow @program, and end with NULL. */
json_t *origin_of_self(const char *program, char *const *arguments);
/* Of a process that runs as @uid, in a session that @login_uid began. */
json_t *origin_of_process(uid_t uid, uid_t login_uid, const char *program, char *const *arguments);

/* "root" or "uid N", with no lookup. Returns @name. */
char *user_by_number(char name[ORIGIN_USER_SIZE], uid_t uid);
/*
 * Makes one line of UTF-8 that is safe on a terminal. Any other byte becomes \xNN, and a text that
 * does not fit ends with "...". Returns @copy.
 */
char *copy_legible(char *copy, size_t size, const char *text);

#endif
