// SPDX-License-Identifier: GPL-2.0
#include "base/tally.h"
#include "netlink/conntrack.h"
#include "unit.h"

static void nodes_on_the_same_ports_stay_apart_though_their_ids_collide(void **state)
{
	const struct endpoint server = { { AF_INET, 32, { 192, 0, 2, 1 } }, 123 };
	struct tally seen = { 0 };

	for (int number = 0; number < 10000; number++) {
		struct endpoint node = { { AF_INET, 32, { 10, 141, number >> 8, number } }, 123 };

		assert_int_equal(tally_add(&seen, conntrack_key(7, &node, &server)), 1);
		assert_int_equal(tally_add(&seen, conntrack_key(7, &server, &node)), 1);
	}
	tally_clear(&seen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nodes_on_the_same_ports_stay_apart_though_their_ids_collide),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
