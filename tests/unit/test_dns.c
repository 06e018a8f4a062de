// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "dns/answer.h"
#include "dns/streams.h"
#include "net/host_list.h"
#include "unit.h"

/* WWW.a is an alias of b.a, which has 192.0.2.1. The names are compressed. */
static const uint8_t message[] = "\0\7\x81\x80\0\1\0\2\0\0\0\0"
				 "\3WWW\001a\0\0\1\0\1"
				 "\xc0\x0c\0\5\0\1\0\0\0\x09\0\4\001b\xc0\x10"
				 "\xc0\x23\0\1\0\1\0\0\1\0\0\4\xc0\0\2\1";
#define MESSAGE_LENGTH (sizeof(message) - 1)

static struct dns_answer answer;

static void a_chain_of_compressed_names_is_followed(void **state)
{
	assert_true(dns_answer_parse(&answer, message, MESSAGE_LENGTH));
	assert_string_equal(answer.names[0], "www.a");
	assert_string_equal(answer.names[1], "b.a");
	assert_int_equal(answer.address_count, 1);
	assert_int_equal(answer.addresses[0].ttl, 256);
}

static void any_bytes_are_read_within_their_bounds(void **state)
{
	int accepted = 0;

	for (int round = 0; round < 20000; round++) {
		size_t length = round % 4 ? MESSAGE_LENGTH : 1 + random_below(MESSAGE_LENGTH);
		uint8_t *bytes = memcpy(xzalloc(length), message, length);
		struct segment segment;

		bytes[random_below(length)] = random_below(256);
		accepted += dns_answer_parse(&answer, bytes, length);
		assert_in_range(answer.address_count, 0, 1);
		bytes[0] = round % 2 ? 0x40 + random_below(16) : 0x60;
		bytes[(round % 2 ? 9 : 6) % length] = round % 3 ? IPPROTO_TCP : IPPROTO_UDP;
		if (segment_parse(&segment, bytes, length))
			assert_ptr_equal(segment.data + segment.length, bytes + length);
		free(bytes);
	}
	assert_in_range(accepted, 2000, 15000);
}

static void count_message(const uint8_t *bytes, size_t length, void *count)
{
	assert_int_equal(length, MESSAGE_LENGTH);
	assert_memory_equal(bytes, message, length);
	++*(int *)count;
}

static void segments_in_any_order_give_each_message_once(void **state)
{
	uint8_t bytes[3][2 + MESSAGE_LENGTH] = { { 0 } };

	for (size_t i = 0; i < ARRAY_SIZE(bytes); i++) {
		bytes[i][1] = MESSAGE_LENGTH;
		memcpy(bytes[i] + 2, message, MESSAGE_LENGTH);
	}
	for (int round = 0; round < 500; round++) {
		const uint32_t first = UINT32_MAX - random_below(200);
		struct segment s = { .source.address.family = AF_INET,
				     .destination.address.family = AF_INET,
				     .sequence = first,
				     .data = bytes[0],
				     .length = sizeof(bytes) };
		struct streams streams = { 0 };
		size_t delivered = 0;
		int count = 0, held_back = 0;

		/* Its start was missed. */
		assert_true(streams_take(&streams, &s, count_message, &count));
		s = (struct segment){ s.source, s.destination, IPPROTO_TCP, TH_SYN, first - 1, NULL,
				      0 };
		streams_take(&streams, &s, count_message, &count);
		while (delivered < sizeof(bytes)) {
			size_t at = random_below(held_back < HELD_BACK_MAX ? sizeof(bytes) :
									     delivered + 1);

			s = (struct segment){ s.source,
					      s.destination,
					      IPPROTO_TCP,
					      TH_ACK,
					      first + at,
					      (uint8_t *)bytes + at,
					      1 + random_below(sizeof(bytes) - at) };
			assert_int_equal(streams_take(&streams, &s, count_message, &count),
					 at <= delivered);
			held_back += at > delivered;
			if (at <= delivered && at + s.length > delivered) {
				delivered = at + s.length;
				held_back = 0;
			}
			assert_int_equal(count, delivered / sizeof(bytes[0]));
		}
		/* A hole that is never filled does not stall the connection. */
		s.sequence = first + sizeof(bytes) + 1;
		for (int i = 0; i <= HELD_BACK_MAX + 1; i++)
			assert_int_equal(streams_take(&streams, &s, count_message, &count),
					 i >= HELD_BACK_MAX);
		assert_int_equal(count, ARRAY_SIZE(bytes));
		streams_clear(&streams);
	}
}

static void append_name(const char *name, void *text)
{
	sprintf(strchr(text, '\0'), "%s ", name);
}

static void a_host_list_expands_as_in_slurm(void **state)
{
	char text[200] = "";

	assert_null(host_list_expand("r[9-10]n[08-10,7]x", append_name, text));
	assert_string_equal(text, "r9n08x r9n09x r9n10x r9n7x r10n08x r10n09x r10n10x r10n7x ");
	assert_int_equal(host_list_span("a[1,2]b,c", ","), 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_chain_of_compressed_names_is_followed),
		cmocka_unit_test(any_bytes_are_read_within_their_bounds),
		cmocka_unit_test(segments_in_any_order_give_each_message_once),
		cmocka_unit_test(a_host_list_expands_as_in_slurm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
