// SPDX-License-Identifier: GPL-2.0
#include "history/volume.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"

#define MARK_PENDING '?'
#define MARK_MADE '+'
#define LABEL_AT (sizeof("+ 0123456789abcdef ") - 1)
#define STRIDE 4096
#define OPEN_FLAGS (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

static uint64_t checksum(const char *label, size_t label_length, const struct record *record)
{
	return hash_bytes(label, label_length) ^ hash_bytes(record->bytes, record->length);
}

static size_t text_length(const struct record *record)
{
	return record->head + record->length + record->tail;
}

static size_t take_size(json_t *label, const char *key)
{
	uint64_t size = json_count(label, key);

	json_object_del(label, key);
	return MIN(size, FILE_SIZE_MAX + 1);
}

static bool read_label(const char *line, size_t length, struct record *record)
{
	if (length <= LABEL_AT || (*line != MARK_PENDING && *line != MARK_MADE))
		return false;
	record->label = json_loadb(line + LABEL_AT, length - LABEL_AT, 0, NULL);
	record->head = take_size(record->label, "head");
	record->length = take_size(record->label, "length");
	record->tail = take_size(record->label, "tail");
	record->is_pending = *line == MARK_PENDING;
	return text_length(record) <= FILE_SIZE_MAX;
}

static bool read_bytes(FILE *file, const char *line, size_t length, struct record *record)
{
	record->bytes = must(malloc(record->length + 1));
	return fread(record->bytes, 1, record->length, file) == record->length &&
	       checksum(line + LABEL_AT, length - LABEL_AT - 1, record) ==
		       strtoull(line + 1, NULL, 16);
}

static void read_records(FILE *file, uint64_t first, bool with_bytes, struct records *records)
{
	size_t size = 0, before = 0;
	char *line = NULL;
	ssize_t length;

	while ((length = getline(&line, &size, file)) > 0) {
		struct record record = { .offset = records->end };

		if (!read_label(line, length, &record) ||
		    (uint64_t)json_count(record.label, "number") != first + records->count ||
		    record.head + record.tail > before ||
		    (with_bytes ? !read_bytes(file, line, length, &record) :
				  fseeko(file, (off_t)record.length, SEEK_CUR)) ||
		    fgetc(file) != '\n') {
			/* After a power cut, the end of a file may read as zeroes. */
			records->ending =
				*line == MARK_PENDING || !*line ? VOLUME_TORN : VOLUME_DAMAGED;
			json_decref(record.label);
			free(record.bytes);
			break;
		}
		*array_push(records->list, records->count) = record;
		records->end += (off_t)(length + record.length + 1);
		before = text_length(&record);
	}
	if (ferror(file))
		records->ending = VOLUME_DAMAGED;
	free(line);
}

int volume_read(const char *path, uint64_t first, bool with_bytes, struct records *records)
{
	int fd = open(path, O_RDONLY | OPEN_FLAGS);
	FILE *file;

	*records = (struct records){ .ending = fd < 0 ? VOLUME_DAMAGED : VOLUME_WHOLE };
	if (fd < 0)
		return -errno;
	file = must(fdopen(fd, "r"));
	read_records(file, first, with_bytes, records);
	fclose(file);
	return 0;
}

/* Takes each byte from the record that has it, so that a large text is copied only once. */
static void copy_range(const struct record *record, size_t from, size_t to, char *out)
{
	size_t tail_at = record->head + record->length;
	size_t start = MAX(from, record->head), end = MIN(to, tail_at);

	if (from < record->head)
		copy_range(record - 1, from, MIN(to, record->head), out);
	if (start < end)
		memcpy(out + (start - from), record->bytes + (start - record->head), end - start);
	start = MAX(from, tail_at);
	if (start < to) {
		size_t was_at = text_length(record - 1) - record->tail + (start - tail_at);

		copy_range(record - 1, was_at, was_at + (to - start), out + (start - from));
	}
}

char *records_text(const struct records *records, size_t index)
{
	size_t length = text_length(&records->list[index]);
	char *text = xzalloc(length + 1);

	if (length)
		copy_range(&records->list[index], 0, length, text);
	return text;
}

void records_clear(struct records *records)
{
	for (size_t i = 0; i < records->count; i++) {
		json_decref(records->list[i].label);
		free(records->list[i].bytes);
	}
	free(records->list);
	*records = (struct records){ 0 };
}

struct record record_between(const char *before, const char *text, json_t *label)
{
	size_t old_length = strlen(before), length = strlen(text), left = MIN(old_length, length);
	const char *old_end = before + old_length, *end = text + length;
	size_t head = 0, tail = 0;

	while (head + STRIDE <= left && !memcmp(before + head, text + head, STRIDE))
		head += STRIDE;
	while (head < left && before[head] == text[head])
		head++;
	left -= head;
	while (tail + STRIDE <= left &&
	       !memcmp(old_end - tail - STRIDE, end - tail - STRIDE, STRIDE))
		tail += STRIDE;
	while (tail < left && *(old_end - tail - 1) == *(end - tail - 1))
		tail++;
	return (struct record){ .label = label,
				.head = head,
				.length = length - head - tail,
				.tail = tail,
				.bytes = (char *)text + head };
}

static int write_record(FILE *file, const struct record *record)
{
	json_t *label = json_copy(record->label);
	char *line;
	int error = 0;

	json_object_update_new(label, json_pack("{s:I, s:I, s:I}", "head", (json_int_t)record->head,
						"tail", (json_int_t)record->tail, "length",
						(json_int_t)record->length));
	line = must(json_dumps(label, JSON_COMPACT));
	if (fprintf(file, "%c %016" PRIx64 " %s\n", MARK_PENDING,
		    checksum(line, strlen(line), record), line) < 0 ||
	    fwrite(record->bytes, 1, record->length, file) != record->length ||
	    fputc('\n', file) == EOF || fflush(file) || fdatasync(fileno(file)))
		error = -errno;
	json_decref(label);
	free(line);
	return error;
}

int volume_append(const char *path, off_t *size, const struct record *record)
{
	int fd = open(path, O_WRONLY | OPEN_FLAGS | (*size ? 0 : O_CREAT | O_EXCL), 0600), error;
	FILE *file;
	off_t end;

	if (fd < 0)
		return -errno;
	/* Somebody else has written to it. */
	if (lseek(fd, 0, SEEK_END) != *size) {
		close(fd);
		return -ESTALE;
	}
	file = must(fdopen(fd, "w"));
	error = write_record(file, record);
	end = lseek(fd, 0, SEEK_CUR);
	fclose(file);
	if (error) {
		volume_cut(path, *size);
		return error;
	}
	if (!*size)
		file_sync_folder(path);
	*size = end;
	return 0;
}

/* It need not reach the disk, because a start compares a pending record with the saved text. */
void volume_mark(const char *path, off_t offset)
{
	int fd = open(path, O_WRONLY | OPEN_FLAGS);

	if (fd < 0)
		return;
	(void)!pwrite(fd, &(char){ MARK_MADE }, 1, offset);
	close(fd);
}

int volume_cut(const char *path, off_t size)
{
	return (size ? truncate(path, size) : unlink(path)) ? -errno : 0;
}

static int copy_whole(int from, int to)
{
	struct stat status;
	off_t done = 0;
	int error;

	if (fstat(from, &status))
		return -errno;
	/* A disk that is still full says so before anything is copied. */
	error = status.st_size ? posix_fallocate(to, 0, status.st_size) : 0;
	if (error == ENOSPC || error == EDQUOT)
		return -error;
	while (done < status.st_size) {
		ssize_t count = sendfile(to, from, &done, status.st_size - done);

		if (count <= 0)
			return count ? -errno : -EIO;
	}
	return fsync(to) ? -errno : 0;
}

int volume_move(const char *from, const char *to)
{
	int source = open(from, O_RDONLY | OPEN_FLAGS), copy, error;
	char *temporary;

	if (source < 0)
		return -errno;
	temporary = xasprintf("%s" STAGED_SUFFIX, to);
	copy = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | OPEN_FLAGS, 0600);
	error = copy < 0 ? -errno : copy_whole(source, copy);
	if (!error && rename(temporary, to))
		error = -errno;
	if (error) {
		unlink(temporary);
	} else {
		file_sync_folder(to);
		unlink(from);
	}
	if (copy >= 0)
		close(copy);
	close(source);
	free(temporary);
	return error;
}
