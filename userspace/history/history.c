// SPDX-License-Identifier: GPL-2.0
#include "history/history.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "history/volume.h"

/* A volume's differences may outweigh its whole text by this much. */
#define SLACK (1 << 20)
#define DIGITS_MAX 15

char *history_path(const struct history *history, const struct history_volume *volume)
{
	return xasprintf("%s.%" PRIu64, history->stems[volume->place], volume->first);
}

static struct history_volume *newest_volume(const struct history *history)
{
	return &history->volumes[history->count - 1];
}

static int read_volume(const struct history *history, const struct history_volume *volume,
		       bool with_bytes, struct records *records)
{
	char *path = history_path(history, volume);
	int error = volume_read(path, volume->first, with_bytes, records);

	free(path);
	return error;
}

static int cut(const struct history *history, const struct history_volume *volume, off_t size)
{
	char *path = history_path(history, volume);
	int error = volume_cut(path, size);

	free(path);
	return error;
}

static void mark(const struct history *history, const struct history_volume *volume, off_t offset)
{
	char *path = history_path(history, volume);

	volume_mark(path, offset);
	free(path);
}

static void forget(struct history *history, size_t index)
{
	history->count--;
	memmove(&history->volumes[index], &history->volumes[index + 1],
		(history->count - index) * sizeof(*history->volumes));
}

/* 0 unless @name is @stem, a dot and a number as history_path() writes it. */
static uint64_t number_in(const char *name, const char *stem)
{
	size_t digits;

	if (!starts_with(name, stem) || name[strlen(stem)] != '.')
		return 0;
	name += strlen(stem) + 1;
	digits = strspn(name, "0123456789");
	return *name == '0' || name[digits] || digits > DIGITS_MAX ? 0 : strtoull(name, NULL, 10);
}

static void find_volumes(struct history *history, enum place place)
{
	const char *stem = basename(strdupa(history->stems[place]));
	DIR *folder = opendir(dirname(strdupa(history->stems[place])));
	const struct dirent *entry;
	struct stat status;

	if (!folder)
		return;
	while ((entry = readdir(folder))) {
		uint64_t first = number_in(entry->d_name, stem);

		if (first && !fstatat(dirfd(folder), entry->d_name, &status, 0))
			*array_push(history->volumes, history->count) =
				(struct history_volume){ first, history->limits.versions_in_volume,
							 status.st_size, place };
	}
	closedir(folder);
}

/* Of two copies of a volume, the better comes first. */
static int compare_volumes(const void *left, const void *right)
{
	const struct history_volume *a = left, *b = right;

	if (a->first != b->first)
		return a->first < b->first ? -1 : 1;
	if (a->size != b->size)
		return a->size > b->size ? -1 : 1;
	return (int)a->place - (int)b->place;
}

static void order_volumes(struct history *history)
{
	if (history->count)
		qsort(history->volumes, history->count, sizeof(*history->volumes), compare_volumes);
	for (size_t i = 1; i < history->count; i++) {
		struct history_volume *volume = &history->volumes[i], *before = volume - 1;

		if (volume->first > before->first) {
			before->count = MIN(before->count, volume->first - before->first);
			continue;
		}
		/* A move that a crash interrupted. */
		if (volume->size == before->size)
			cut(history, volume, 0);
		forget(history, i--);
	}
}

static off_t full_size(off_t first_record)
{
	return 2 * first_record + SLACK;
}

static bool version_is(const struct history *history, uint64_t number, const char *wanted)
{
	char *text = history_read(history, number, NULL, &(struct error){ 0 });
	bool same = text && wanted && streq(text, wanted);

	free(text);
	return same;
}

/* Takes away what a crash has left of a change that was not made. Returns how many records stay. */
static size_t recover(struct history *history, const struct records *records,
		      const char *saved_text)
{
	struct history_volume *volume = newest_volume(history);
	const struct record *last = records->count ? &records->list[records->count - 1] : NULL;
	size_t count = records->count;

	volume->size = records->end;
	/* If the text was edited as well, nobody can tell, and the version stays. */
	if (last && last->is_pending && records->ending == VOLUME_WHOLE &&
	    version_is(history, volume->first + count - 2, saved_text)) {
		volume->size = last->offset;
		count--;
	} else if (last && last->is_pending) {
		mark(history, volume, last->offset);
	}
	if (!count || count < records->count || records->ending == VOLUME_TORN)
		cut(history, volume, volume->size);
	return count;
}

/* Returns false if the volume has turned out to be empty. */
static bool open_newest(struct history *history, const char *saved_text)
{
	struct history_volume *volume = newest_volume(history);
	struct records records;
	bool is_damaged;

	read_volume(history, volume, true, &records);
	is_damaged = records.ending == VOLUME_DAMAGED;
	/* A damaged file is left alone, and no number that it may hold is used again. */
	if (!is_damaged)
		volume->count = recover(history, &records, saved_text);
	history->next = volume->first + volume->count;
	if (!is_damaged && volume->count) {
		history->text = records_text(&records, volume->count - 1);
		history->label = json_incref(records.list[volume->count - 1].label);
		history->full_at = full_size((off_t)records.list[0].length);
	}
	records_clear(&records);
	return volume->count;
}

void history_open(struct history *history, const char *saved_text)
{
	for (enum place place = 0; place < PLACE_COUNT; place++)
		if (history->stems[place])
			find_volumes(history, place);
	order_volumes(history);
	history->next = 1;
	while (history->count && !open_newest(history, saved_text))
		history->count--;
}

void history_close(struct history *history)
{
	history_discard(history);
	free(history->text);
	json_decref(history->label);
	for (enum place place = 0; place < PLACE_COUNT; place++)
		free(history->stems[place]);
	free(history->volumes);
	*history = (struct history){ 0 };
}

static int append(struct history *history, const struct history_volume *volume,
		  const struct record *record)
{
	char *path = history_path(history, volume);
	int error;

	history->staged.end = volume->size;
	error = volume_append(path, &history->staged.end, record);
	free(path);
	return error;
}

static bool extend_volume(struct history *history, const char *text, json_t *label, enum place last)
{
	const struct history_volume *volume;
	struct record record;

	if (!history->text || !history->full_at)
		return false;
	volume = newest_volume(history);
	record = record_between(history->text, text, label);
	return volume->place <= last && volume->count < history->limits.versions_in_volume &&
	       volume->size + (off_t)record.length <= history->full_at &&
	       !append(history, volume, &record);
}

static int begin_volume(struct history *history, const char *text, json_t *label, enum place last,
			struct error *error)
{
	const struct record record = record_between("", text, label);
	int causes[PLACE_COUNT] = { 0 };

	for (enum place place = 0; place <= last; place++) {
		const struct history_volume volume = { .first = history->next, .place = place };

		if (!history->stems[place])
			continue;
		file_make_parents(history->stems[place], &(struct error){ 0 });
		causes[place] = -append(history, &volume, &record);
		if (!causes[place]) {
			*array_push(history->volumes, history->count) = volume;
			return 0;
		}
	}
	for (enum place place = 0; place <= last; place++)
		if (causes[place])
			fail_with(error, ERROR_FILE, "cannot write %s.%" PRIu64 ": %s",
				  history->stems[place], history->next, strerror(causes[place]));
	return -1;
}

int history_stage(struct history *history, const char *text, json_t *label, enum place last,
		  struct error *error)
{
	json_t *numbered = json_pack("{s:I}", "number", (json_int_t)history->next);

	json_object_update_new(numbered, label);
	if (!extend_volume(history, text, numbered, last) &&
	    begin_volume(history, text, numbered, last, error)) {
		json_decref(numbered);
		return -1;
	}
	history->staged.label = numbered;
	return 0;
}

/* The version before the newest stays in any case, so that the last change can be taken back. */
static void prune(struct history *history)
{
	while (history_version_count(history) - history->volumes[0].count >= 2 &&
	       (history_version_count(history) > history->limits.versions ||
		history_size(history) > history->limits.bytes)) {
		cut(history, &history->volumes[0], 0);
		forget(history, 0);
	}
}

void history_commit(struct history *history, const char *text)
{
	struct history_volume *volume;
	size_t size;

	if (!history->staged.label)
		return;
	volume = newest_volume(history);
	mark(history, volume, volume->size);
	volume->size = history->staged.end;
	if (!volume->count++)
		history->full_at = full_size(volume->size);
	history->next++;
	/* A large text would fault every page of a fresh buffer in. */
	size = strlen(text) + 1;
	history->text = memcpy(must(realloc(history->text, size)), text, size);
	json_decref(history->label);
	history->label = history->staged.label;
	history->staged.label = NULL;
	prune(history);
}

void history_discard(struct history *history)
{
	const struct history_volume *volume;

	if (!history->staged.label)
		return;
	volume = newest_volume(history);
	/* If this fails, the next version finds the wrong size and begins a volume. */
	cut(history, volume, volume->size);
	if (!volume->count)
		history->count--;
	json_decref(history->staged.label);
	history->staged.label = NULL;
}

static int bring_home(const struct history *history, struct history_volume *volume,
		      struct error *error)
{
	char *from = history_path(history, volume);
	char *to = history_path(history, &(struct history_volume){ .first = volume->first });
	int cause;

	file_make_parents(to, &(struct error){ 0 });
	cause = -volume_move(from, to);
	/* One that somebody has deleted needs no moving. */
	if (cause && (!access(from, F_OK) || errno != ENOENT))
		fail_with(error, ERROR_FILE, "cannot write %s: %s, so its versions are in %s", to,
			  strerror(cause), from);
	else
		volume->place = PLACE_HOME;
	free(from);
	free(to);
	return volume->place == PLACE_HOME ? 0 : -1;
}

int history_bring_home(struct history *history, struct error *error)
{
	for (size_t i = 0; i < history->count; i++)
		if (history->volumes[i].place != PLACE_HOME &&
		    bring_home(history, &history->volumes[i], error))
			return -1;
	return 0;
}

json_t *history_labels(const struct history *history, uint64_t wanted)
{
	json_t *labels = json_array();

	for (size_t i = history->count; i-- && json_array_size(labels) < wanted;) {
		json_t *earlier = json_array();
		struct records records;

		read_volume(history, &history->volumes[i], false, &records);
		for (size_t r = 0; r < MIN(records.count, history->volumes[i].count); r++)
			json_array_append(earlier, records.list[r].label);
		records_clear(&records);
		json_array_extend(earlier, labels);
		json_decref(labels);
		labels = earlier;
	}
	return labels;
}

static const struct history_volume *volume_with(const struct history *history, uint64_t number)
{
	for (size_t i = 0; i < history->count; i++)
		if (number - history->volumes[i].first < history->volumes[i].count)
			return &history->volumes[i];
	return NULL;
}

static void explain_absence(const struct history *history, uint64_t number, struct error *error)
{
	if (history->count)
		fail_with(error, ERROR_NOT_FOUND,
			  "no version %" PRIu64 ": the oldest that is kept is %" PRIu64
			  " and the newest is %" PRIu64 "; see gwctl history",
			  number, history->volumes[0].first, history->next - 1);
	else
		fail_with(error, ERROR_NOT_FOUND,
			  "no version has been saved yet; the next change makes one");
}

char *history_read(const struct history *history, uint64_t number, json_t **label,
		   struct error *error)
{
	const struct history_volume *volume = volume_with(history, number);
	struct records records;
	char *text = NULL, *path;
	int cause;

	if (!volume) {
		explain_absence(history, number, error);
		return NULL;
	}
	path = history_path(history, volume);
	cause = -volume_read(path, volume->first, true, &records);
	if (number - volume->first < records.count) {
		text = records_text(&records, number - volume->first);
		if (label)
			*label = json_incref(records.list[number - volume->first].label);
	} else {
		fail_with(error, ERROR_FILE,
			  "cannot read version %" PRIu64 " from %s: %s; gwctl history lists others",
			  number, path, cause ? strerror(cause) : "the file is damaged");
	}
	records_clear(&records);
	free(path);
	return text;
}

uint64_t history_before(const struct history *history, uint64_t number)
{
	for (size_t i = history->count; i--;)
		if (history->volumes[i].first < number)
			return MIN(number, history->volumes[i].first + history->volumes[i].count) -
			       1;
	return 0;
}

uint64_t history_version_count(const struct history *history)
{
	uint64_t count = 0;

	for (size_t i = 0; i < history->count; i++)
		count += history->volumes[i].count;
	return count;
}

uint64_t history_size(const struct history *history)
{
	uint64_t size = 0;

	for (size_t i = 0; i < history->count; i++)
		size += history->volumes[i].size;
	return size;
}

uint64_t history_find_damage(const struct history *history, const struct history_volume *volume)
{
	struct records records;
	uint64_t lost = 0;

	if (read_volume(history, volume, true, &records) != -ENOENT &&
	    records.ending != VOLUME_WHOLE && records.count < volume->count)
		lost = volume->first + records.count;
	records_clear(&records);
	return lost;
}
