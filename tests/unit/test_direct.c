// SPDX-License-Identifier: GPL-2.0
#include "model/direct.h"
#include "model/item.h"
#include "unit.h"

static const char *const chains[] = {
	"ipv4 filter INPUT 0",	    "ipv6 filter FORWARD_direct -7", "ipv4  filter bans 1000",
	"ipv4 'nat' POSTROUTING 0", "ipv6 nat PREROUTING 1",	     "ipv4 mangle FORWARD 0",
	"ipv4 raw PREROUTING 0",
};

static const char *const matches[] = {
	"-i eno2",
	"! -o \"ib+\"",
	"-s 10.141.3.7/16",
	"! --destination FD00::/64",
	"-p tcp --dport ssh",
	"-p udp -m multiport ! --sports 53,90:99",
	"-m set --match-set campus src",
	"-m state --state RELATED,ESTABLISHED",
	"-p icmp --icmp-type 8",
	"-m comment --comment \"it's # 1\"",
	"--comment 'say \"caf\xc3\xa9\"'",
	"--comment '!'",
	"-ptcp --dport=80 ! --syn",
	"! -p gre",
	"-m limit --limit 5/min --limit-burst=9",
	"-m policy --pol none --dir in",
	"-m physdev ! --physdev-is-bridged",
	"-m mark --mark 0x10/0xf0",
	"-m conntrack ! --ctstate NEW,DNAT",
};

static const char *const targets[] = {
	"-j ACCEPT",
	"--jump bans",
	"-p tcp -j REJECT --reject-with tcp-reset",
	"-j MASQUERADE",
	"-p udp -j MASQUERADE --to-ports 1024-2047 --random-fully",
	"-p tcp -j DNAT --to-destination=:8080",
	"-j LOG --log-prefix='a b: ' --log-level 6",
	"-j MARK --set-xmark 1/3",
	"-p tcp -j CT --helper ftp",
	"-j SNAT --to 192.0.2.1-192.0.2.9",
	"-p tcp -j DNAT --to-destination [fd00::1]:22",
	"-p tcp --tcp-flags SYN,RST SYN -j TCPMSS --clamp-mss-to-pmtu",
};

static char *random_rule(void)
{
	char text[VALUE_TEXT_MAX], *end = stpcpy(text, PICK(chains));

	for (unsigned int count = random_below(4); count; count--)
		end += sprintf(end, " %s", PICK(matches));
	sprintf(end, " %s", PICK(targets));
	return mutated(text);
}

static void canonical_text_parses_to_the_same_rule(void **state)
{
	int accepted = 0;

	for (int round = 0; round < 30000; round++) {
		char *input = random_rule();
		struct error error = { 0 };
		struct item *item = item_parse(ITEM_DIRECT_RULE, input, "", 0, &error), *again;

		assert_int_equal(error.count, !item);
		if (item) {
			again = item_parse(ITEM_DIRECT_RULE, item->text, "", 0, &error);
			assert_string_equal(again ? again->text : error.message, item->text);
			assert_true(again && !memcmp(again->value.detail, item->value.detail,
						     sizeof(struct direct_rule)));
			item_release(again);
			accepted++;
		}
		item_release(item);
		free(input);
	}
	assert_in_range(accepted, 1000, 20000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(canonical_text_parses_to_the_same_rule),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
