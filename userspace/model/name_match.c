// SPDX-License-Identifier: GPL-2.0
#include "model/name_match.h"

size_t set_match_name(const struct object *set, const char *name, pattern_fn *visit, void *context)
{
	char wildcard[DNS_NAME_SIZE + 1];
	const char *pattern = name;
	size_t count = 0;

	/* A backslash escapes a dot that lies within a label. */
	if (strchr(name, '\\') || strlen(name) >= DNS_NAME_SIZE)
		return 0;
	for (const char *dot = name; dot; pattern = wildcard) {
		const struct item *item = object_find(set, ITEM_NAME, pattern);

		count += item != NULL;
		if (item && visit)
			visit(item, context);
		dot = *dot ? strchr(dot + 1, '.') : NULL;
		if (dot)
			snprintf(wildcard, sizeof(wildcard), "*%s", dot);
	}
	return count;
}
