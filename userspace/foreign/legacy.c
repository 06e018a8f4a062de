// SPDX-License-Identifier: GPL-2.0
#include "foreign/legacy.h"

#include <net/if.h>
#include <netinet/in.h>
#include <unistd.h>
#include <linux/netfilter_ipv4/ip_tables.h>
#include <linux/netfilter_ipv6/ip6_tables.h>

#include "base/file.h"
#include "base/text.h"

/* The two families' structs differ only in their entries. */
struct flavour {
	int family, level;
	const char *command, *names_file;
	size_t entry_size, offsets_at, selector_size;
};

static const struct flavour flavours[] = {
	{ AF_INET, IPPROTO_IP, "iptables-legacy", "/proc/net/ip_tables_names",
	  sizeof(struct ipt_entry), offsetof(struct ipt_entry, target_offset),
	  sizeof(struct ipt_ip) },
	{ AF_INET6, IPPROTO_IPV6, "ip6tables-legacy", "/proc/net/ip6_tables_names",
	  sizeof(struct ip6t_entry), offsetof(struct ip6t_entry, target_offset),
	  sizeof(struct ip6t_ip6) },
};

static const char *const chain_names[NF_INET_NUMHOOKS] = {
	[NF_INET_PRE_ROUTING] = "PREROUTING",
	[NF_INET_FORWARD] = "FORWARD",
	[NF_INET_POST_ROUTING] = "POSTROUTING",
};

struct offsets {
	uint16_t target, next;
};

static struct offsets offsets_of(const struct flavour *flavour, const uint8_t *entry)
{
	struct offsets offsets;

	memcpy(&offsets, entry + flavour->offsets_at, sizeof(offsets));
	return offsets;
}

static bool refuses_everything(const struct flavour *flavour, const uint8_t *entry)
{
	static const uint8_t anything[sizeof(struct ip6t_ip6)];
	const struct xt_standard_target *target = (const void *)(entry + flavour->entry_size);

	if (offsets_of(flavour, entry).target != flavour->entry_size ||
	    memcmp(entry, anything, flavour->selector_size) != 0)
		return false;
	return streq(target->target.u.user.name, "REJECT") ||
	       (streq(target->target.u.user.name, XT_STANDARD_TARGET) &&
		target->verdict == -NF_DROP - 1);
}

static void find_drops(const struct flavour *flavour, int fd, const struct ipt_getinfo *info,
		       struct legacy_chain *chain)
{
	socklen_t size = sizeof(struct ipt_get_entries) + info->size;
	struct ipt_get_entries *all = xzalloc(size);
	const uint8_t *entries = (const uint8_t *)all->entrytable;
	uint32_t policy = info->underflow[NF_INET_FORWARD], next, number = 0;

	memcpy(all->name, info->name, sizeof(all->name));
	all->size = info->size;
	if (!getsockopt(fd, flavour->level, IPT_SO_GET_ENTRIES, all, &size)) {
		chain->drops = refuses_everything(flavour, entries + policy);
		for (uint32_t at = info->hook_entry[NF_INET_FORWARD]; at < policy; at += next) {
			next = offsets_of(flavour, entries + at).next;
			if (next < flavour->entry_size)
				break;
			number++;
			if (at + next == policy && refuses_everything(flavour, entries + at))
				chain->refusing_rule = number;
		}
		chain->drops |= chain->refusing_rule;
	}
	free(all);
}

static void read_table(const struct flavour *flavour, const char *table, bool with_drops,
		       legacy_chain_fn *receive, void *context)
{
	int fd = socket(flavour->family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ipt_getinfo info = { 0 };
	socklen_t size = sizeof(info);
	bool unreadable;

	snprintf(info.name, sizeof(info.name), "%.31s", table);
	unreadable = fd < 0 || getsockopt(fd, flavour->level, IPT_SO_GET_INFO, &info, &size);
	for (int hook = 0; hook < NF_INET_NUMHOOKS; hook++) {
		struct legacy_chain chain = {
			flavour->family, flavour->command, table, chain_names[hook],
			.has_rules = unreadable || info.hook_entry[hook] != info.underflow[hook]
		};

		if (!chain.name ||
		    (unreadable ? hook != NF_INET_FORWARD : !(info.valid_hooks & BIT(hook))))
			continue;
		if (with_drops && !unreadable && hook == NF_INET_FORWARD)
			find_drops(flavour, fd, &info, &chain);
		receive(&chain, context);
	}
	if (fd >= 0)
		close(fd);
}

static void read_chains(bool with_drops, legacy_chain_fn *receive, void *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(flavours); i++) {
		FILE *names = fopen(flavours[i].names_file, "re");
		char table[XT_TABLE_MAXNAMELEN];

		/* The nat table sees only first packets. */
		while (names && fscanf(names, "%31s", table) == 1)
			if (!streq(table, "nat"))
				read_table(&flavours[i], table, with_drops, receive, context);
		if (names)
			fclose(names);
	}
}

bool legacy_is_present(void)
{
	char table[XT_TABLE_MAXNAMELEN];

	for (size_t i = 0; i < ARRAY_SIZE(flavours); i++)
		if (*read_line(table, sizeof(table), "%s", flavours[i].names_file))
			return true;
	return false;
}

void legacy_read_chains(legacy_chain_fn *receive, void *context)
{
	read_chains(true, receive, context);
}

static void judge_chain(const struct legacy_chain *chain, void *context)
{
	const struct gwnat_scope all =
		scope_of_kinds(chain->family == AF_INET ? KINDS_IPV4 : KINDS_IPV6);
	struct slow_rule rule = { .family = chain->command, .cause = "legacy iptables" };
	struct judgement *judgement = context;

	judgement->unannounced = true;
	copy_printable(rule.table, sizeof(rule.table), chain->table);
	copy_printable(rule.chain, sizeof(rule.chain), chain->name);
	if (chain->has_rules)
		judgement_add(judgement, &rule, &all);
}

void judge_legacy(struct judgement *judgement)
{
	read_chains(false, judge_chain, judgement);
}
