// SPDX-License-Identifier: GPL-2.0
/* [ha] without the daemon. keepalived's file has a copy, so its script sees the same group. */
#include "gwctl/ha/section.h"

#include "base/file.h"
#include "config/line.h"

#define LINE_MARK "\n#| "
/* keepalived limits the length of a line, so each further word of a value has its own. */
#define WORD_MARK "\n#+ "
#define WORDS_ON_FIRST_LINE 5

void section_embed(FILE *out, const struct object *ha)
{
	const struct item *item;

	fputs("# gwctl ha track reads these lines." LINE_MARK "[ha]", out);
	dict_for_each(item, &ha->items) {
		int words = 1;

		fprintf(out, LINE_MARK "%s = ", item_kind(item)->name);
		for (const char *c = item->text; *c; c++) {
			if (*c == ' ' && ++words > WORDS_ON_FIRST_LINE)
				fputs(WORD_MARK, out);
			else
				fputc(*c, out);
		}
	}
	fputc('\n', out);
}

/* It looks at no other section, so a mistake there does no harm. Frees @text. */
static json_t *section_of(char *text)
{
	struct line line = { .raw = text ? text : "" };
	json_t *section = json_object();
	bool within = false;

	while (line_next(&line)) {
		if (line.type == LINE_SECTION)
			within = streq(line.key, object_classes[OBJECT_HA].name);
		if (!within || line.type != LINE_ITEM || !line.value)
			continue;
		line_cut_comment(&line);
		if (!json_object_get(section, line.key))
			json_object_set_new(section, line.key, json_array());
		json_array_append_new(json_object_get(section, line.key), json_string(line.value));
	}
	free(text);
	return section;
}

json_t *section_embedded(const char *keepalived_file)
{
	char *file = file_read(keepalived_file, &(struct error){ 0 }), *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (const char *at = file; at && (at = strchr(at, '\n')); at++) {
		bool is_line = starts_with(at, LINE_MARK);

		if (is_line || starts_with(at, WORD_MARK)) {
			const char *rest = at + strlen(LINE_MARK);

			fprintf(out, "%c%.*s", is_line ? '\n' : ' ', (int)strcspn(rest, "\n"),
				rest);
		}
	}
	fclose(out);
	free(file);
	return section_of(text);
}

json_t *section_saved(const char *gwnat_file)
{
	return section_of(file_read(gwnat_file, &(struct error){ 0 }));
}
