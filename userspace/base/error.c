// SPDX-License-Identifier: GPL-2.0
#include "base/error.h"

#include "base/text.h"

#define COMPLAINT_MAX 640

static void append(struct error *error, const char *text)
{
	if (error->length)
		error->message[error->length++] = '\n';
	/* Complaints quote bad input, and go on to terminals, logs and JSON. */
	error->length += strlen(copy_escaped(error->message + error->length, COMPLAINT_MAX, text));
}

bool error_is_full(const struct error *error)
{
	return error->length > sizeof(error->message) - 2 * (size_t)COMPLAINT_MAX;
}

int fail_at(struct error *error, unsigned int line, enum error_code code, const char *format, ...)
{
	char text[COMPLAINT_MAX];
	va_list arguments;
	int used = 0;

	if (!error->count++)
		error->code = code;
	if (error_is_full(error))
		return -1;
	if (error->file && line)
		used = snprintf(text, sizeof(text), "%.200s:%u: ", error->file, line);
	else if (error->file)
		used = snprintf(text, sizeof(text), "%.200s: ", error->file);
	va_start(arguments, format);
	vsnprintf(text + used, sizeof(text) - used, format, arguments);
	va_end(arguments);
	append(error, text);
	if (error_is_full(error))
		append(error, "too many errors to list; fix these first");
	return -1;
}

const char *error_code_name(enum error_code code)
{
	static const char *const names[] = {
		[ERROR_NONE] = "none",
		[ERROR_BAD_REQUEST] = "bad-request",
		[ERROR_UNSUPPORTED] = "unsupported",
		[ERROR_DENIED] = "denied",
		[ERROR_INVALID] = "invalid",
		[ERROR_NOT_FOUND] = "not-found",
		[ERROR_CONFLICT] = "conflict",
		[ERROR_EXPECTATION] = "expectation",
		[ERROR_FILE_EDITED] = "file-edited",
		[ERROR_FILE] = "file",
		[ERROR_KERNEL] = "kernel",
	};

	return names[code];
}
