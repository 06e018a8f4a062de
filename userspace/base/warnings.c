// SPDX-License-Identifier: GPL-2.0
#include "base/warnings.h"

#define WARNINGS_MAX 50

bool warnings_are_full(const json_t *warnings)
{
	return json_array_size(warnings) > WARNINGS_MAX;
}

void warnings_add(json_t *warnings, const char *format, ...)
{
	json_t *warning, *earlier;
	bool is_new = true;
	va_list arguments;
	size_t i;

	if (warnings_are_full(warnings))
		return;
	va_start(arguments, format);
	warning = json_vsprintf(format, arguments);
	va_end(arguments);
	json_array_foreach(warnings, i, earlier)
		is_new &= !json_equal(earlier, warning);
	if (is_new && json_array_size(warnings) == WARNINGS_MAX)
		json_array_append_new(warnings, json_string("further warnings are left out"));
	else if (is_new)
		json_array_append(warnings, warning);
	json_decref(warning);
}
