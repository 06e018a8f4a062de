/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_BASE_ERROR_H
#define GWNAT_BASE_ERROR_H

#include "base/util.h"

enum error_code {
	ERROR_NONE,
	ERROR_BAD_REQUEST,
	ERROR_UNSUPPORTED,
	ERROR_DENIED,
	ERROR_INVALID,
	ERROR_NOT_FOUND,
	ERROR_CONFLICT,
	ERROR_EXPECTATION,
	ERROR_FILE_EDITED,
	ERROR_FILE,
	ERROR_KERNEL,
};

/* One or more complaints, a line each. All zeroes is "no error". */
struct error {
	enum error_code code; /* of the first complaint */
	const char *about; /* the kind of object that the first complaint is about, if known */
	unsigned int count;
	const char *file; /* set while a file is being read: complaints then name their line */
	size_t length;
	char message[8192];
};

/* Returns -1, for the caller to pass on. Line 0 means that there is none. */
int fail_at(struct error *error, unsigned int line, enum error_code code, const char *format, ...)
	PRINTF(4, 5);
#define fail_with(error, ...) fail_at(error, 0, __VA_ARGS__)

/* Whether further complaints are only counted. */
bool error_is_full(const struct error *error);

/* The code as the control socket spells it. */
const char *error_code_name(enum error_code code);

#endif
