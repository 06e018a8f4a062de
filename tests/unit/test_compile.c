// SPDX-License-Identifier: GPL-2.0
#include <netinet/in.h>
#include <linux/netfilter.h>

#include "ruleset/compile.h"
#include "ruleset/evaluate.h"
#include "ruleset/names.h"
#include "unit.h"

static struct ruleset *compiled(const struct model *stock, const char *text, bool early_route_check)
{
	const struct compile_options options = { .early_route_check = early_route_check };
	struct model *model = parsed_over(stock, text);
	struct ruleset *ruleset = ruleset_compile(model, &options);

	model_free(model);
	return ruleset;
}

static struct packet tcp_from(uint32_t source, const char *interface)
{
	struct packet packet = { 0 };

	source = htonl(source);
	packet.fields[FIELD_NFPROTO][0] = NFPROTO_IPV4;
	packet.fields[FIELD_L4PROTO][0] = IPPROTO_TCP;
	packet_set(&packet, FIELD_IP_SADDR, &source);
	packet_set_interface(&packet, FIELD_IIFNAME, interface);
	return packet;
}

/* Zone zN allows port N. The prefixes lie at the top of the address space, where ranges end. */
static void overlapping_sources_go_to_the_first_zone_by_name(void **state)
{
	for (int round = 0; round < 200; round++) {
		unsigned int owner[64] = { 0 };
		bool taken[7][64] = { 0 };
		struct ruleset *ruleset;
		char *text;
		size_t size;
		FILE *file = open_memstream(&text, &size);

		for (unsigned int zone = 1; zone <= 4; zone++) {
			fprintf(file, "[zone z%u]\nport = %u/tcp\n", zone, zone);
			for (int i = 0; i < 4; i++) {
				unsigned int bits = random_below(7),
					     first = random_below(64) >> bits << bits;

				if (taken[bits][first])
					continue;
				taken[bits][first] = true;
				fprintf(file, "source = 255.255.255.%u/%u\n", 192 + first,
					32 - bits);
				for (unsigned int host = first; host < first + BIT(bits); host++)
					owner[host] = owner[host] ? owner[host] : zone;
			}
		}
		fclose(file);
		ruleset = compiled(*state, text, false);
		for (unsigned int i = 0; i < 64 * 4; i++) {
			struct packet packet = tcp_from(0xffffffc0 + i / 4, "eth0");

			packet.fields[FIELD_DPORT][1] = i % 4 + 1;
			assert_int_equal(ruleset_evaluate(ruleset, CHAIN_INPUT, &packet),
					 owner[i / 4] == i % 4 + 1 ? OUTCOME_ACCEPT :
								     OUTCOME_REJECT);
		}
		ruleset_free(ruleset);
		free(text);
	}
}

/* Neighbouring addresses join into one element, which may or may not be a prefix. */
static void a_lone_range_of_sources_is_compared_exactly(void **state)
{
	for (int round = 0; round < 200; round++) {
		const unsigned int base = 0x0a0000e0, first = random_below(64),
				   last = first + random_below(64 - first);
		struct ruleset *ruleset;
		char *text;
		size_t size;
		FILE *file = open_memstream(&text, &size);

		fputs("[zone trusted]\ntarget = accept\n", file);
		for (unsigned int host = base + first; host <= base + last; host++)
			fprintf(file, "source = 10.0.%u.%u\n", host >> 8 & 0xff, host & 0xff);
		fclose(file);
		ruleset = compiled(*state, text, false);
		assert_true(!set_find(ruleset, "input/ipv4"));
		for (unsigned int i = 0; i < 64; i++) {
			struct packet packet = tcp_from(base + i, "eth0");

			assert_int_equal(ruleset_evaluate(ruleset, CHAIN_INPUT, &packet),
					 i >= first && i <= last ? OUTCOME_ACCEPT : OUTCOME_REJECT);
		}
		ruleset_free(ruleset);
		free(text);
	}
}

static void an_old_kernel_drops_forged_sources_before_routing(void **state)
{
	struct ruleset *ruleset = compiled(*state,
					   "[zone external]\ninterface = up\nmasquerade\n"
					   "[zone trusted]\nsource = 10.0.0.0/8\n",
					   true);
	struct packet forged = tcp_from(0x0a000001, "up"), routed = forged;
	struct packet inside = tcp_from(0x0a000001, "in"), stranger = tcp_from(0x0b000001, "up");

	routed.fields[FIELD_ROUTE_BACK][0] = 1;
	assert_int_equal(ruleset_evaluate(ruleset, "route-check", &forged), OUTCOME_DROP);
	assert_int_equal(ruleset_evaluate(ruleset, "route-check", &routed), OUTCOME_ACCEPT);
	assert_int_equal(ruleset_evaluate(ruleset, "route-check", &inside), OUTCOME_ACCEPT);
	assert_int_equal(ruleset_evaluate(ruleset, "route-check", &stranger), OUTCOME_NONE);
	ruleset_free(ruleset);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overlapping_sources_go_to_the_first_zone_by_name),
		cmocka_unit_test(a_lone_range_of_sources_is_compared_exactly),
		cmocka_unit_test(an_old_kernel_drops_forged_sources_before_routing),
	};

	return cmocka_run_group_tests(tests, load_stock, free_stock);
}
