// SPDX-License-Identifier: GPL-2.0
/* Names from the kernel and from files may hold any bytes. */
#include "gwnatd/advice/doctor/examination.h"

#include "base/text.h"
#include "gwnatd/host/sysctl.h"

PRINTF(3, 0)
static void put_text(json_t *found, const char *key, const char *format, va_list arguments)
{
	char *text = xvasprintf(format, arguments);

	json_object_set_new(found, key, json_string(copy_printable(text, strlen(text) + 1, text)));
	free(text);
}

json_t *finding(struct examination *e, enum severity severity, const char *id, const char *format,
		...)
{
	static const char *const names[] = {
		[SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_INFO] = "info"
	};
	json_t *found = json_pack("{s:s, s:s}", "id", id, "severity", names[severity]);
	va_list arguments;

	va_start(arguments, format);
	put_text(found, "message", format, arguments);
	va_end(arguments);
	json_array_append_new(e->findings[severity], found);
	return found;
}

void fix_by(json_t *found, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	put_text(found, "fix", format, arguments);
	va_end(arguments);
}

void fix_by_sysctl(json_t *found, const char *name, long value)
{
	char *word = sysctl_word(name);

	fix_by(found, "sysctl -w %s=%ld", word, value);
	free(word);
}
