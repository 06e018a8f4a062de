// SPDX-License-Identifier: GPL-2.0
#include "net/host_list.h"

#include <ctype.h>

#define DIGITS "0123456789"
#define DIGITS_MAX 9
#define HOST_NAME_SIZE 254

struct expansion {
	char name[HOST_NAME_SIZE + DIGITS_MAX];
	size_t count;
	host_fn *visit;
	void *context;
};

size_t host_list_span(const char *list, const char *separators)
{
	const char *at = list;

	for (; *at && !strchr(separators, *at); at++) {
		size_t inside = *at == '[' ? strspn(at + 1, DIGITS ",- ") : 0;

		if (inside && at[inside + 1] == ']')
			at += inside + 1;
	}
	return at - list;
}

bool looks_like_host_list(const char *text)
{
	return !strpbrk(text, ":/") && text[strspn(text, DIGITS ".-")];
}

static bool take_number(const char **text, unsigned long *number, int *width)
{
	*text += strspn(*text, " ");
	*width = (int)strspn(*text, DIGITS);
	*number = strtoul(*text, NULL, 10);
	*text += *width;
	*text += strspn(*text, " ");
	return *width && *width <= DIGITS_MAX;
}

static const char *expand(struct expansion *e, const char *rest, size_t length);

/* The first number of a range sets the width of all. */
static const char *expand_ranges(struct expansion *e, const char *ranges, size_t length)
{
	const char *end = strchr(ranges, ']'), *fault = NULL;

	if (!end)
		return "a '[' has no ']'; write such as cn[001-128,200]";
	do {
		unsigned long first, last;
		int width, ignored;
		bool valid = take_number(&ranges, &first, &width);

		last = first;
		if (valid && *ranges == '-') {
			ranges++;
			valid = take_number(&ranges, &last, &ignored);
		}
		if (!valid || (*ranges != ',' && ranges != end))
			return "brackets hold numbers and ranges, as in cn[001-128,200]";
		if (last < first)
			return "a range runs backwards; put the lower number first";
		for (; !fault && first <= last; first++)
			fault = expand(e, end + 1,
				       length + sprintf(e->name + length, "%0*lu", width, first));
	} while (!fault && ranges++ != end);
	return fault;
}

static const char *expand(struct expansion *e, const char *rest, size_t length)
{
	for (; length < HOST_NAME_SIZE && *rest && *rest != '['; rest++) {
		if (!isalnum((unsigned char)*rest) && !strchr("-._", *rest))
			return "not an address, a prefix or a host list such as cn[001-128]";
		e->name[length++] = *rest;
	}
	if (length >= HOST_NAME_SIZE)
		return "a host's name has at most 253 characters";
	if (*rest)
		return expand_ranges(e, rest + 1, length);
	if (++e->count > HOST_LIST_NAMES_MAX)
		return "a host list has at most 65536 names; use a prefix";
	e->name[length] = '\0';
	if (e->visit)
		e->visit(e->name, e->context);
	return NULL;
}

const char *host_list_expand(const char *part, host_fn *visit, void *context)
{
	return expand(&(struct expansion){ .visit = visit, .context = context }, part, 0);
}
