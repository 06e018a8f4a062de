/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One file of the history. Its first record holds a whole text, and each later one holds what lies
 * between the head and the tail that its text shares with the one before:
 *
 *   MARK CHECKSUM {"number": 7, "time": ..., "head": 410, "tail": 96, "length": 14}
 *   BYTES
 *
 * A record reaches the disk before its change is made, with the mark '?'. That then becomes '+'.
 */
#ifndef GWNAT_HISTORY_VOLUME_H
#define GWNAT_HISTORY_VOLUME_H

#include <jansson.h>
#include <sys/types.h>

#include "base/util.h"

struct record {
	json_t *label; /* its "number", and whatever else the writer gave */
	size_t head, length, tail;
	char *bytes;
	off_t offset;
	bool is_pending;
};

enum volume_ending {
	VOLUME_WHOLE,
	VOLUME_TORN, /* by a crash, in a record whose change was never made */
	VOLUME_DAMAGED,
};

/* Those before the first fault. */
struct records {
	struct record *list;
	size_t count;
	off_t end;
	enum volume_ending ending;
};

/* Functions that return an int give 0 or a negative errno. */

/* @first is the number of its first record. Without @with_bytes, no checksum is looked at. */
int volume_read(const char *path, uint64_t first, bool with_bytes, struct records *records);
/* Of records that were read with their bytes. The caller frees it. */
char *records_text(const struct records *records, size_t index);
void records_clear(struct records *records);

/* A record of @text, which it points into. @before is "" for a volume's first. */
struct record record_between(const char *before, const char *text, json_t *label);
/*
 * Writes a pending record to the disk, and moves *@size past it. A size of 0 makes the file. On
 * failure the file is as it was, if that can be done.
 */
int volume_append(const char *path, off_t *size, const struct record *record);
/* Says that the change of the record at @offset was made. */
void volume_mark(const char *path, off_t offset);
/* A size of 0 deletes it. */
int volume_cut(const char *path, off_t size);
/* To another file system. At each moment one of the two is whole, and on the disk. */
int volume_move(const char *from, const char *to);

#endif
