// SPDX-License-Identifier: GPL-2.0
#include "control/protocol.h"
#include "unit.h"

static const struct example {
	enum item_id id;
	const char *input, *expected;
} good[] = {
	{ ITEM_SOURCE, "10.141.3.7/16", "10.141.0.0/16" },
	{ ITEM_SOURCE, "10.0.0.0/255.0.0.0", "10.0.0.0/8" },
	{ ITEM_SOURCE, "10.0.0.1/32", "10.0.0.1" },
	{ ITEM_SOURCE, "FD00:0::1/64", "fd00::/64" },
	{ ITEM_SOURCE, "02-AB-00-00-00-01", "02:ab:00:00:00:01" },
	{ ITEM_SOURCE, "SET:nodes", "set:nodes" },
	{ ITEM_PORT, "6817-6819/TCP", "6817-6819/tcp" },
	{ ITEM_PORT, "053-53/udp", "53/udp" },
	{ ITEM_PROTOCOL, "112", "vrrp" },
	{ ITEM_INTERFACE, "ib*", "ib+" },
	{ ITEM_TARGET, "ACCEPT", "accept" },
	{ ITEM_PRIORITY, "-32768", "-32768" },
	{ ITEM_FASTPATH, "No", "off" },
	{ ITEM_ICMP_BLOCK, "Redirect", "redirect" },
	{ ITEM_DESCRIPTION, "caf\xc3\xa9, #1", "caf\xc3\xa9, #1" },
}, bad[] = {
	{ ITEM_SOURCE, "10.141.0.0/33", "zone z: source 10.141.0.0/33: a prefix length is at most 32" },
	{ ITEM_SOURCE, "10.141.0/16", "not an address" },
	{ ITEM_SOURCE, "10.0.0.0/255.0.255.0", "not a netmask" },
	{ ITEM_SOURCE, "10.0.0.0/", "at most 32" },
	{ ITEM_PORT, "22", "name the protocol" },
	{ ITEM_PORT, "65536/tcp", "1 to 65535" },
	{ ITEM_PORT, "18446744073709551638/tcp", "1 to 65535" },
	{ ITEM_PORT, "9-5/udp", "5-9/udp" },
	{ ITEM_PORT, "22/icmp", "tcp, udp" },
	{ ITEM_INTERFACE, "eth0:1", "address label" },
	{ ITEM_INTERFACE, "sixteen-letters0", "1 to 15" },
	{ ITEM_PRIORITY, "0", "1 to 32767" },
	{ ITEM_DESCRIPTION, "two\n[zone lines]", "one line" },
	{ ITEM_DESCRIPTION, "\xff", "UTF-8" },
};

static void values_get_one_spelling(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		struct item *item =
			item_parse(good[i].id, good[i].input, "", 0, &(struct error){ 0 });

		assert_string_equal(item ? item->text : "refused", good[i].expected);
		item_release(item);
	}
}

static void refusals_name_the_cause(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		struct error error = { 0 };

		assert_null(item_parse(bad[i].id, bad[i].input, "zone z", 0, &error));
		assert_contains(error.message, bad[i].expected);
	}
}

static void any_value_is_refused_or_has_a_stable_spelling(void **state)
{
	for (int round = 0; round < 20000; round++) {
		const struct example *example = &PICK(good);
		char *input = mutated(example->input);
		struct error error = { 0 };
		struct item *item = item_parse(example->id, input, "", 0, &error), *again;

		assert_int_equal(error.count, !item);
		if (item) {
			again = item_parse(example->id, item->text, "", 0, &error);
			assert_string_equal(again ? again->text : error.message, item->text);
			item_release(again);
		}
		item_release(item);
		free(input);
	}
}

static void any_request_is_refused_or_survives_a_round_trip(void **state)
{
	static const char valid[] =
		"{\"version\":1,\"command\":\"add\",\"kind\":\"zone\",\"name\":\"z\",\"items\":"
		"{\"port\":[\"1/tcp\",\"2-3/udp\"],\"masquerade\":true,\"target\":\"drop\"}}";
	int accepted = 0;

	for (int round = 0; round < 5000; round++) {
		char *text = mutated(valid);
		struct error error = { 0 };
		json_t *request = request_parse(text, strlen(text), &error), *items;
		struct object *object = request ? object_from_request(request, &error) : NULL,
			      *again;

		assert_int_equal(!error.count, !!object);
		if (object) {
			items = object_to_json(object);
			json_object_del(items, "name");
			json_object_set_new(request, "items", items);
			again = object_from_request(request, &error);
			assert_true(again && object_contains(object, again) &&
				    object_contains(again, object));
			object_release(again);
			accepted++;
		}
		object_release(object);
		json_decref(request);
		free(text);
	}
	assert_in_range(accepted, 1000, 4000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_get_one_spelling),
		cmocka_unit_test(refusals_name_the_cause),
		cmocka_unit_test(any_value_is_refused_or_has_a_stable_spelling),
		cmocka_unit_test(any_request_is_refused_or_survives_a_round_trip),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
