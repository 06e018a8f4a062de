// SPDX-License-Identifier: GPL-2.0
#include "state/liveness.h"
#include "unit.h"

#define INTERVALS_PER_MINUTE (60 * USEC_PER_SECOND / PING_INTERVAL_USEC)

/* Returns the milliseconds that it took. */
static unsigned int reach(struct liveness *liveness, enum route_health health)
{
	unsigned int intervals = 0;

	for (; liveness->health != health; intervals++)
		liveness_advance(liveness, health != ROUTE_DOWN);
	return intervals * (PING_INTERVAL_USEC / 1000);
}

static void a_lossy_route_stays_up(void **state)
{
	struct liveness liveness = { 0 };

	for (int i = 0; i < 1000; i++)
		liveness_advance(&liveness, i % 5 == 0);
	assert_int_equal(liveness.failures, 0);
}

static void a_flapping_route_stays_away(void **state)
{
	struct liveness liveness = { 0 };

	assert_in_range(reach(&liveness, ROUTE_DOWN), 1000, 2000);
	for (int i = 0; i < 1000; i++) {
		liveness_advance(&liveness, i % 16 >= 2);
		assert_int_not_equal(liveness.health, ROUTE_UP);
	}
}

static void each_relapse_doubles_the_wait_until_it_is_forgiven(void **state)
{
	static const unsigned int seconds[] = { 5, 10, 20, 40, 80, 80 };
	struct liveness liveness = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(seconds); i++) {
		reach(&liveness, ROUTE_DOWN);
		assert_int_equal(reach(&liveness, ROUTE_UP) / 1000, seconds[i]);
	}
	for (size_t i = 0; i < 2 * INTERVALS_PER_MINUTE; i++)
		liveness_advance(&liveness, true);
	reach(&liveness, ROUTE_DOWN);
	assert_int_equal(reach(&liveness, ROUTE_UP) / 1000, seconds[0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_lossy_route_stays_up),
		cmocka_unit_test(a_flapping_route_stays_away),
		cmocka_unit_test(each_relapse_doubles_the_wait_until_it_is_forgiven),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
