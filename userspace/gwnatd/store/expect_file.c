// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/store/expect_file.h"

#include <libgen.h>

#include "base/file.h"
#include "base/timer.h"
#include "probe/expected_names.h"

/* A silent name server must not hold up every change. */
#define RETRY_USEC (60 * USEC_PER_SECOND)

void expect_file_init(struct expect_file *file, const char *config_path)
{
	const char *folder = dirname(strdupa(config_path));

	*file = (struct expect_file){ .path = xasprintf("%s/expect", folder) };
}

void expect_file_uninit(struct expect_file *file)
{
	expectations_clear(&file->lines);
	free(file->text);
	free(file->path);
}

static void read_lines(struct expect_file *file)
{
	file->lines = expectations_parse(file->text, file->path, &file->faults);
	expectations_look_up(&file->lines, &(struct name_sources){ 0 });
	file->retry_at = UINT64_MAX;
	file->faults.file = file->path;
	expectations_for_each(e, &file->lines) {
		if (!e->failure)
			continue;
		fail_at(&file->faults, e->line, ERROR_INVALID, "%s", e->failure);
		file->retry_at = boot_time() + RETRY_USEC;
	}
}

void expect_file_refresh(struct expect_file *file, bool again)
{
	struct error error = { 0 };
	char *text = file_read(file->path, &error);
	bool is_same = text && file->text && streq(text, file->text);

	free(file->text);
	file->text = text;
	if (is_same && !again && boot_time() < file->retry_at)
		return;
	expectations_clear(&file->lines);
	file->faults = error;
	if (text)
		read_lines(file);
}
