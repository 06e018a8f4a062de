// SPDX-License-Identifier: GPL-2.0
#include "dns/streams.h"

#include <arpa/nameser.h>
#include <netinet/tcp.h>

#define LENGTH_SIZE 2

struct stream {
	char key[2 * ENDPOINT_TEXT_MAX];
	uint32_t first, next; /* sequence numbers */
	unsigned int held_back; /* segments in a row that came ahead of .next */
	uint8_t *pending;
	size_t length;
};

static void forget(struct streams *streams, struct stream *stream)
{
	dict_remove(&streams->open, dict_find(&streams->open, stream->key));
	free(stream->pending);
	free(stream);
}

static struct stream *begin(struct streams *streams, const char *key, uint32_t first)
{
	struct stream *stream = dict_get(&streams->open, key);

	if (stream && stream->first == first)
		return stream;
	if (stream)
		forget(streams, stream);
	dict_for_each(stream, &streams->open) {
		if (streams->open.count < STREAMS_MAX)
			break;
		forget(streams, stream);
	}
	stream = xzalloc(sizeof(*stream));
	memcpy(stream->key, key, strlen(key));
	stream->first = stream->next = first;
	dict_add(&streams->open, stream->key, stream);
	return stream;
}

static void append(struct stream *stream, const uint8_t *data, size_t length, message_fn *receive,
		   void *context)
{
	size_t at = 0, size;

	stream->pending = must(realloc(stream->pending, stream->length + length));
	memcpy(stream->pending + stream->length, data, length);
	stream->length += length;
	stream->next += length;
	while (stream->length - at >= LENGTH_SIZE &&
	       stream->length - at - LENGTH_SIZE >= (size = ns_get16(stream->pending + at))) {
		receive(stream->pending + at + LENGTH_SIZE, size, context);
		at += LENGTH_SIZE + size;
	}
	stream->length -= at;
	memmove(stream->pending, stream->pending + at, stream->length);
}

bool streams_take(struct streams *streams, const struct segment *segment, message_fn *receive,
		  void *context)
{
	char ends[2][ENDPOINT_TEXT_MAX], key[2 * ENDPOINT_TEXT_MAX];
	bool opens = segment->tcp_flags & TH_SYN;
	uint32_t sequence = segment->sequence + opens;
	struct stream *stream;
	int32_t known;

	snprintf(key, sizeof(key), "%s %s", endpoint_text(&segment->source, ends[0]),
		 endpoint_text(&segment->destination, ends[1]));
	stream = opens ? begin(streams, key, sequence) : dict_get(&streams->open, key);
	if (!stream)
		return true;
	known = (int32_t)(stream->next - sequence);
	if (known < 0 && !segment->length)
		return true;
	if (known < 0 && ++stream->held_back <= HELD_BACK_MAX)
		return false;
	/* What is missing has passed a full queue unseen, and will not be sent again. */
	if (known < 0) {
		forget(streams, stream);
		return true;
	}
	if ((size_t)known < segment->length) {
		stream->held_back = 0;
		append(stream, segment->data + known, segment->length - known, receive, context);
	}
	if (segment->tcp_flags & (TH_FIN | TH_RST))
		forget(streams, stream);
	return true;
}

void streams_clear(struct streams *streams)
{
	struct stream *stream;

	dict_for_each(stream, &streams->open)
		forget(streams, stream);
	dict_clear(&streams->open);
}
