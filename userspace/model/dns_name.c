// SPDX-License-Identifier: GPL-2.0
#include "model/dns_name.h"

#include <ctype.h>

#define LABEL_MAX 63
#define MARGIN_MAX 86400

bool parse_dns_name(const char *input, struct parsed *out)
{
	size_t length = strlen(input), start, label = 0;

	length -= length && input[length - 1] == '.';
	start = length > 1 && starts_with(input, "*.") ? 2 : 0;
	if (strpbrk(input, ":/") || !input[strspn(input, "0123456789.")])
		return parse_refuse(out,
				    "give only a name such as pypi.org; an address is an entry");
	if (length >= DNS_NAME_SIZE - 2)
		return parse_refuse(out, "a name has at most %d characters", DNS_NAME_SIZE - 3);
	for (size_t i = start; i <= length; i++) {
		bool ends_label = i == length || input[i] == '.';

		if (ends_label && (!label || label > LABEL_MAX))
			return parse_refuse(out,
					    "each part has 1 to %d characters, as in "
					    "pypi.org or *.github.com",
					    LABEL_MAX);
		if (input[i] == '*')
			return parse_refuse(out, "a wildcard stands first, as in *.github.com");
		if (!ends_label && !isalnum((unsigned char)input[i]) && !strchr("-_", input[i]))
			return parse_refuse(out, "a name has only ASCII letters, digits, '-' and "
						 "'_'; write others in the xn-- form");
		label = ends_label ? 0 : label + 1;
	}
	for (size_t i = 0; i < length; i++)
		out->text[i] = (char)tolower((unsigned char)input[i]);
	return true;
}

bool parse_name_margin(const char *input, struct parsed *out)
{
	unsigned long seconds;

	if (!read_number(input, MARGIN_MAX, &seconds) || !seconds)
		return parse_refuse(out, "give a number of seconds, from 1 to %d", MARGIN_MAX);
	out->value.number = (int)seconds;
	return parsed_as(out, "%lu", seconds);
}
