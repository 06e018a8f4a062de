/* SPDX-License-Identifier: GPL-2.0 */
/* Numbered versions of a text, each with a label, in files that are named STEM.FIRST_NUMBER. */
#ifndef GWNAT_HISTORY_HISTORY_H
#define GWNAT_HISTORY_HISTORY_H

#include <jansson.h>
#include <sys/types.h>

#include "base/error.h"

/* A version goes to the first of these that takes it. */
enum place {
	PLACE_HOME,
	PLACE_SPARE,
	PLACE_UNTIL_REBOOT,
	PLACE_COUNT
};

/* The oldest volume is deleted while either of the first two is passed. */
struct history_limits {
	uint64_t versions, bytes;
	size_t versions_in_volume;
};

struct history_volume {
	uint64_t first;
	size_t count;
	off_t size;
	enum place place;
};

struct history {
	/* The caller fills these in. A stem other than the first may be NULL. */
	char *stems[PLACE_COUNT];
	struct history_limits limits;

	struct history_volume *volumes; /* oldest first */
	size_t count;
	uint64_t next; /* the number that the next version gets */
	char *text; /* the newest version's; NULL if there is none that can be read */
	json_t *label; /* likewise */
	off_t full_at; /* the size at which the newest volume takes no more */

	struct {
		json_t *label; /* NULL if nothing is staged */
		off_t end;
	} staged;
};

/* @saved_text, which may be NULL, shows whether a change that a crash interrupted was made. */
void history_open(struct history *history, const char *saved_text);
/* Frees the stems too. */
void history_close(struct history *history);

/*
 * Puts the next version on the disk, in a place up to @last. Takes over @label, which gains its
 * "number". Commit it once the change has been made, and otherwise discard it.
 */
int history_stage(struct history *history, const char *text, json_t *label, enum place last,
		  struct error *error);
/* Both do nothing unless a version is staged. @text is that version's. */
void history_commit(struct history *history, const char *text);
void history_discard(struct history *history);
/* Moves the volumes that are elsewhere. */
int history_bring_home(struct history *history, struct error *error);

/* The labels of at least the newest @wanted versions, oldest first, in a new array. */
json_t *history_labels(const struct history *history, uint64_t wanted);
/* The caller frees the text, and releases *@label unless that is NULL. Returns NULL on error. */
char *history_read(const struct history *history, uint64_t number, json_t **label,
		   struct error *error);
/* The newest version before @number, or 0. */
uint64_t history_before(const struct history *history, uint64_t number);
uint64_t history_version_count(const struct history *history);
uint64_t history_size(const struct history *history);

/* The caller frees it. */
char *history_path(const struct history *history, const struct history_volume *volume);
/* The first version that a fault in the volume's file has made unreadable, or 0. */
uint64_t history_find_damage(const struct history *history, const struct history_volume *volume);

#endif
