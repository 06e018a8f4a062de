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
	{ ITEM_SOURCE, "Rack[1-2]n[001-128, 200]-ib", "rack[1-2]n[001-128,200]-ib" },
	{ ITEM_NAME, "*.GitHub.com.", "*.github.com" },
	{ ITEM_POLICY_DESTINATION, "Set:repos", "set:repos" },
	{ ITEM_PORT, "6817-6819/TCP", "6817-6819/tcp" },
	{ ITEM_PORT, "053-53/udp", "53/udp" },
	{ ITEM_PROTOCOL, "112", "vrrp" },
	{ ITEM_INTERFACE, "ib*", "ib+" },
	{ ITEM_TARGET, "ACCEPT", "accept" },
	{ ITEM_PRIORITY, "-32768", "-32768" },
	{ ITEM_FASTPATH, "No", "off" },
	{ ITEM_ICMP_BLOCK, "Redirect", "redirect" },
	{ ITEM_FORWARD_PORT, "2222/TCP:[10.141.0.1]:22", "2222/tcp:10.141.0.1:22" },
	{ ITEM_FORWARD_PORT, "[2001:DB8::1]:1-2/udp:[fd00::1]:", "[2001:db8::1]:1-2/udp:[fd00::1]" },
	{ ITEM_FORWARD_PORT, "443/tcp:8443", "443/tcp::8443" },
	{ ITEM_SNAT, "10.141.3.0/16=192.0.2.1-192.0.2.9", "10.141.0.0/16=192.0.2.1-192.0.2.9" },
	{ ITEM_SNAT, "2001:db8::1-2001:db8::1", "2001:db8::1" },
	{ ITEM_ROUTE, "default  mtu 9000 VIA fe80::1 dev ib0 table main",
	  "::/0 via fe80::1 dev ib0 mtu 9000" },
	{ ITEM_ROUTE, "10.9.0.0/16 via 10.8.0.1 metric 4 table 9 # storage",
	  "10.9.0.0/16 via 10.8.0.1 metric 4 table 9" },
	{ ITEM_ROUTE, "default WATCH via 192.0.2.1 metric 9", "0.0.0.0/0 via 192.0.2.1 metric 9 watch" },
	{ ITEM_ROUTE, "default watch 2001:DB8::9 dev ppp0", "::/0 dev ppp0 watch 2001:db8::9" },
	{ ITEM_BANDWIDTH, "2.5Gbit/1000mbit", "2500mbit/1gbit" },
	{ ITEM_BANDWIDTH, "None", "none" },
	{ ITEM_NODE_RATE, "100mbps/800000000", "800mbit" },
	{ ITEM_NODE_RATE, "1mibit/1tbit", "1048576bit/1tbit" },
	{ ITEM_UPLINK_MARK, "240", "0xf0" },
	{ ITEM_HELPER, "FTP", "ftp" },
	{ ITEM_MEMBER, "head1,  192.168.255.1 # rack 4", "head1 192.168.255.1" },
	{ ITEM_SHARE, "head1 10.141.255.1/255.255.0.0 192.0.2.7/24 10.141.1.9/24,10.141.2.0/24",
	  "head1 10.141.255.1/16 192.0.2.7/24 10.141.1.0/24 10.141.2.0/24" },
	{ ITEM_RULE, "rule service name=ssh source not address='10.0.0.1' drop priority=-3",
	  "rule priority=\"-3\" family=\"ipv4\" source NOT address=\"10.0.0.1\" "
	  "service name=\"ssh\" drop" },
	{ ITEM_RULE, "rule port port=1-2 protocol=udp log prefix=\"a b\" limit value=3/minute accept",
	  "rule port port=\"1-2\" protocol=\"udp\" log prefix=\"a b\" limit value=\"3/m\" accept" },
	{ ITEM_RULE, "rule forward-port port=1 protocol=tcp to-port=2 to-addr=fd00::1",
	  "rule family=\"ipv6\" forward-port port=\"1\" protocol=\"tcp\" to-port=\"2\" "
	  "to-addr=\"fd00::1\"" },
	{ ITEM_RULE, "rule source ipset=s nflog group=1 audit mark set=16/0xFF limit value=1/s burst=2",
	  "rule source ipset=\"s\" nflog group=\"1\" audit mark set=0x10/0xff "
	  "limit value=\"1/s\" burst=\"2\"" },
	{ ITEM_RULE, "RULE tcp-mss-clamp # why", "rule tcp-mss-clamp value=\"pmtu\"" },
	{ ITEM_DESCRIPTION, "caf\xc3\xa9, #1", "caf\xc3\xa9, #1" },
}, bad[] = {
	{ ITEM_SOURCE, "10.141.0.0/33", "zone z: source 10.141.0.0/33: a prefix length is at most 32" },
	{ ITEM_SOURCE, "10.141.0/16", "not an address" },
	{ ITEM_SOURCE, "10.0.0.0/255.0.255.0", "not a netmask" },
	{ ITEM_SOURCE, "10.0.0.0/", "at most 32" },
	{ ITEM_SOURCE, "cn[1-]", "numbers and ranges" },
	{ ITEM_SOURCE, "a[0-999]b[0-999]", "at most 65536" },
	{ ITEM_NAME, "git*.com", "wildcard stands first" },
	{ ITEM_NAME, "*.", "wildcard stands first" },
	{ ITEM_NAME, "a..b", "each part" },
	{ ITEM_NAME, "192.0.2.1", "is an entry" },
	{ ITEM_POLICY_DESTINATION, "pypi.org", "--name" },
	{ ITEM_PORT, "22", "name the protocol" },
	{ ITEM_PORT, "65536/tcp", "1 to 65535" },
	{ ITEM_PORT, "18446744073709551638/tcp", "1 to 65535" },
	{ ITEM_PORT, "9-5/udp", "5-9/udp" },
	{ ITEM_PORT, "22/icmp", "tcp, udp" },
	{ ITEM_INTERFACE, "eth0:1", "address label" },
	{ ITEM_INTERFACE, "sixteen-letters0", "1 to 15" },
	{ ITEM_FORWARD_PORT, "2222/tcp", "as in 2222/tcp:10.141.0.1:22" },
	{ ITEM_FORWARD_PORT, "2222/tcp::", "say where it goes" },
	{ ITEM_FORWARD_PORT, "2222/tcp:fd00::1:22", "in brackets" },
	{ ITEM_FORWARD_PORT, "1-2000/tcp::3001-5000", "at most 1024" },
	{ ITEM_SNAT, "10.0.0.0/8=fd00::1", "all IPv6" },
	{ ITEM_SNAT, "192.0.2.9-192.0.2.1", "lower address" },
	{ ITEM_ROUTE, "10.0.0.0/8 via", "lacks its value" },
	{ ITEM_ROUTE, "default via 192.0.2.1 watch 2001:db8::9", "both be IPv4" },
	{ ITEM_ROUTE, "default via 192.0.2.1 watch 224.0.0.1", "one other host" },
	{ ITEM_ROUTE, "default via 192.0.2.1 watch example.org", "watch example.org" },
	{ ITEM_ROUTE, "default via 192.0.2.1 metric 1000000000 watch", "metric is below" },
	{ ITEM_ROUTE, "default via 192.0.2.1 table 7100001", "gwnat's own" },
	{ ITEM_BANDWIDTH, "10G", "as in 500mbit" },
	{ ITEM_BANDWIDTH, "1gbit/", "as in 500mbit" },
	{ ITEM_BANDWIDTH, "1e9bit", "as in 500mbit" },
	{ ITEM_NODE_RATE, "500", "from 100kbit to 1tbit" },
	{ ITEM_UPLINK_MARK, "0x1f", "four bits" },
	{ ITEM_ICMP_BLOCK, "echo-reqest", "did you mean \"echo-request\"" },
	{ ITEM_RULE, "service name=ssh accept", "starts with \"rule\"" },
	{ ITEM_RULE, "rule service name=ssh acept", "did you mean \"accept\"" },
	{ ITEM_RULE, "rule service name=ssh", "does nothing" },
	{ ITEM_RULE, "rule accept", "needs a priority" },
	{ ITEM_RULE, "rule port port=1 accept", "port needs protocol=" },
	{ ITEM_RULE, "rule service name=ssh accept drop", "write two rules" },
	{ ITEM_RULE, "rule family=ipv6 source address=10.0.0.1 drop", "the rule is IPv6" },
	{ ITEM_RULE, "rule service name=\"ssh accept", "not closed" },
	{ ITEM_RULE, "rule masquerade accept", "an action itself" },
	{ ITEM_RULE, "rule service name=ssh accept limit value=1/w", "per s, m, h or d" },
	{ ITEM_RULE, "rule limit value=1/s service name=ssh accept", "a limit follows" },
	{ ITEM_RULE, "rule masquerade limit value=1/s", "a limit follows" },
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
	for (int round = 0; round < 50000; round++) {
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
			items = object_to_json(object, false);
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
