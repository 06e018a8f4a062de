/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_DNS_STREAMS_H
#define GWNAT_DNS_STREAMS_H

/* Cuts DNS messages out of what resolvers send by TCP. */
#include "base/dict.h"
#include "dns/segment.h"

/* In a row, before a stream is given up. */
#define HELD_BACK_MAX 3
/* Past this, the oldest is forgotten. */
#define STREAMS_MAX 2048

/* All zeroes is empty. */
struct streams {
	struct dict open;
};

typedef void message_fn(const uint8_t *message, size_t length, void *context);

/*
 * Passes on each message that @segment completes. Returns false if it has overtaken another, and
 * so must be sent again. A stream whose start was missed gives nothing: its receiver can choose
 * where segments begin, and could pass a record's text off as a message.
 */
bool streams_take(struct streams *streams, const struct segment *segment, message_fn *receive,
		  void *context);
void streams_clear(struct streams *streams);

#endif
