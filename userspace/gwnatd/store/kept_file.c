// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/store/kept_file.h"

#include <unistd.h>

#include "base/log.h"

#define RETRY_USEC USEC_PER_SECOND
#define OUTDATED_SUFFIX ".outdated"

static void forget_failure(struct kept_file *file)
{
	free(file->unwritten);
	free(file->failure);
	file->unwritten = file->failure = NULL;
}

static void succeed(struct kept_file *file)
{
	char *outdated = xasprintf("%s" OUTDATED_SUFFIX, file->path);

	if (file->failure)
		log_info("wrote %s after all", file->path);
	forget_failure(file);
	if (file->durable) {
		unlink(outdated);
		timer_within(&file->timer, SYNC_DELAY_USEC);
	}
	free(outdated);
}

static void fail(struct kept_file *file, const char *text, const struct error *error)
{
	char *outdated = xasprintf("%s" OUTDATED_SUFFIX, file->path), *copy = xstrdup(text);
	bool is_first = !file->failure;

	forget_failure(file);
	file->unwritten = copy;
	file->failure = xasprintf("%s; gwnatd tries again each second", error->message);
	if (is_first)
		log_warning("%s", file->failure);
	if (file->durable && !file->old_will_do && !rename(file->path, outdated))
		file_sync_folder(file->path);
	timer_within(&file->timer, RETRY_USEC);
	free(outdated);
}

void kept_file_publish(struct kept_file *file, struct staged_file *staged, const char *text)
{
	struct error error = { 0 };

	if (file_publish(staged, &error))
		fail(file, text, &error);
	else
		succeed(file);
}

void kept_file_write(struct kept_file *file, const char *text)
{
	struct staged_file staged = { 0 };
	struct error error = { 0 };

	if (file_stage(&staged, file->path, text, FILE_UNTIL_REBOOT, &error))
		fail(file, text, &error);
	else
		kept_file_publish(file, &staged, text);
	file_discard(&staged);
}

void kept_file_remove(struct kept_file *file)
{
	forget_failure(file);
	unlink(file->path);
}

/* Not file_read(), because it may hold several configurations of the largest size. */
char *kept_file_read(const struct kept_file *file)
{
	FILE *stream = file->unwritten ? NULL : fopen(file->path, "re");
	char *text = NULL;
	size_t size = 0;

	if (!stream)
		return file->unwritten ? xstrdup(file->unwritten) : NULL;
	if (getdelim(&text, &size, '\0', stream) < 0) {
		free(text);
		text = ferror(stream) ? NULL : xstrdup("");
	}
	fclose(stream);
	return text;
}

void kept_file_flush(struct kept_file *file)
{
	if (file->unwritten)
		kept_file_write(file, file->unwritten);
	if (file->durable && !file->unwritten) {
		file_sync(file->path);
		timer_set(&file->timer, UINT64_MAX);
	}
}

static void on_due(void *file)
{
	kept_file_flush(file);
}

void kept_file_init(struct kept_file *file, sd_event *loop, char *path, bool durable)
{
	*file = (struct kept_file){ .durable = durable };
	file->path = path;
	timer_init(&file->timer, loop, on_due, file);
}

void kept_file_uninit(struct kept_file *file)
{
	if (timer_is_set(&file->timer))
		kept_file_flush(file);
	timer_uninit(&file->timer);
	forget_failure(file);
	free(file->path);
}
