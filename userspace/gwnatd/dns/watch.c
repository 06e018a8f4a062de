// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/dns/watch.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <sys/param.h>

#include "base/log.h"
#include "dns/answer.h"
#include "ruleset/names.h"

#define PACKETS_A_TURN 64
#define PACKETS_WAITING_MAX 4096
#define TOLD_KEPT 65536
#define ALIASES_KEPT 4096

static const struct counter answers_seen = { "dns_answers",
					     "DNS answers to the nodes that gwnatd has read." };
static const struct counter answers_untrusted = {
	"dns_untrusted",
	"Answers for a set's name that opened nothing, as their sender is not trusted."
};

struct delivery {
	struct dns_watch *watch;
	struct segment segment;
	bool trusted;
	struct dns_answer *answer;
	bool matched;
};

static uint64_t end_of(uint32_t ttl)
{
	return boot_time() + MIN(ttl, TTL_MAX) * USEC_PER_SECOND;
}

static void learn(const struct item *pattern, void *context)
{
	const struct delivery *d = context;

	for (size_t i = 0; i < d->answer->address_count; i++) {
		const struct dns_address *given = &d->answer->addresses[i];
		const struct learned_entry *news = entries_learn(
			&d->watch->entries, pattern->text, &given->address, end_of(given->ttl));

		if (news)
			peers_tell(&d->watch->peers, news);
	}
}

/* A resolver that does not follow a CNAME leaves the node to ask again, for its target. */
static void note_alias(const struct delivery *d, const char *name)
{
	const struct dns_answer *answer = d->answer;
	char *text;

	if (answer->address_count || answer->name_count < 2)
		return;
	text = xasprintf("%" PRIu64 " %s", end_of(answer->alias_ttl) + d->watch->entries.margin,
			 name);
	recent_put(&d->watch->aliases, answer->names[answer->name_count - 1], text);
	free(text);
}

/* The caller frees it. */
static char *alias_of(const struct dns_watch *watch, const char *target)
{
	const char *text = recent_get(&watch->aliases, target);
	char *name;

	return text && strtoull(text, &name, 10) > boot_time() ? xstrdup(name + 1) : NULL;
}

static void match(struct delivery *d, const char *name)
{
	const struct entries *entries = &d->watch->entries;
	size_t count = 0;

	for (size_t i = 0; i < entries->named_count; i++)
		count += set_match_name(entries->named[i], name, d->trusted ? learn : NULL, d);
	if (count && d->trusted && !d->matched)
		note_alias(d, name);
	d->matched |= count > 0;
}

/* What an untrusted server says names nothing for another node. */
static void remember_name(const struct delivery *d, const char *name)
{
	char node[ADDRESS_TEXT_MAX], address[ADDRESS_TEXT_MAX], key[2 * ADDRESS_TEXT_MAX];

	prefix_text(&d->segment.destination.address, node);
	for (size_t i = 0; i < d->answer->address_count; i++) {
		snprintf(key, sizeof(key), "%s %s", node,
			 prefix_text(&d->answer->addresses[i].address, address));
		recent_put(&d->watch->told, key, name);
		if (d->trusted)
			recent_put(&d->watch->told, address, name);
	}
}

static void take_message(const uint8_t *message, size_t length, void *context)
{
	static struct dns_answer answer;
	struct delivery *d = context;
	struct dns_watch *watch = d->watch;
	char *alias;

	if (!dns_answer_parse(&answer, message, length))
		return;
	d->answer = &answer;
	d->matched = false;
	alias = alias_of(watch, answer.names[0]);
	if (alias)
		match(d, alias);
	for (size_t i = 0; i < answer.name_count; i++)
		match(d, answer.names[i]);
	remember_name(d, alias ? alias : answer.names[0]);
	free(alias);
	counters_add(watch->entries.counters, "events", &answers_seen, 1);
	if (d->matched && !d->trusted) {
		counters_add(watch->entries.counters, "events", &answers_untrusted, 1);
		watch->untrusted = d->segment.source.address;
		watch->untrusted_at = boot_time();
	}
}

static bool take_packet(const struct handed_packet *packet, void *context)
{
	struct delivery d = { .watch = context };
	struct dns_watch *watch = context;

	if (!segment_parse(&d.segment, packet->bytes, packet->length))
		return true;
	d.trusted =
		resolvers_trust(&watch->resolvers, watch->model, packet, &d.segment.source.address);
	if (d.segment.protocol == IPPROTO_UDP) {
		take_message(d.segment.data, d.segment.length, &d);
		return true;
	}
	/* Apart, so that no forged segment becomes part of a genuine message. */
	return streams_take(&watch->streams[d.trusted], &d.segment, take_message, &d) || !d.trusted;
}

static void read_packets(struct dns_watch *watch, int most)
{
	while (watch->readable && most-- && packets_read(&watch->packets, take_packet, watch))
		continue;
}

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *watch)
{
	read_packets(watch, PACKETS_A_TURN);
	return 0;
}

void dns_watch_catch_up(struct dns_watch *watch)
{
	read_packets(watch, PACKETS_WAITING_MAX);
}

/* The kernel drops what is still in a queue that closes. */
static void stop_reading(struct dns_watch *watch)
{
	dns_watch_catch_up(watch);
	watch->readable = sd_event_source_unref(watch->readable);
	netlink_close(&watch->packets);
	streams_clear(&watch->streams[false]);
	streams_clear(&watch->streams[true]);
}

static int start_reading(struct dns_watch *watch)
{
	int result = watch->mode == DNS_HELD ? packets_open_queue(&watch->packets, DNS_QUEUE) :
					       packets_open_log(&watch->packets, DNS_QUEUE);

	if (!result)
		result = sd_event_add_io(watch->loop, &watch->readable, netlink_fd(&watch->packets),
					 EPOLLIN, on_readable, watch);
	if (result >= 0)
		return 0;
	netlink_close(&watch->packets);
	if (!watch->error)
		log_warning("cannot read the nodes' DNS answers: %s; see gwctl doctor",
			    strerror(-result));
	return result;
}

void dns_watch_configure(struct dns_watch *watch, const struct ruleset *rules)
{
	enum dns_mode mode = dict_get(&rules->chains, CHAIN_DNS_QUEUE) ? DNS_HELD :
			     dict_get(&rules->chains, CHAIN_DNS_COPY)  ? DNS_COPIED :
									 DNS_UNWATCHED;

	watch->model = rules->model;
	entries_configure(&watch->entries, rules);
	resolvers_clear(&watch->resolvers);
	watch->group_error = peers_configure(&watch->peers, rules->model, mode == DNS_HELD);
	if (mode == watch->mode && !watch->error)
		return;
	stop_reading(watch);
	watch->mode = mode;
	watch->error = mode == DNS_UNWATCHED ? 0 : start_reading(watch);
	if (mode == DNS_HELD) {
		counters_add(watch->entries.counters, "events", &answers_seen, 0);
		counters_add(watch->entries.counters, "events", &answers_untrusted, 0);
	}
}

const char *dns_name_of(const struct dns_watch *watch, const struct prefix *node,
			const struct prefix *address)
{
	char texts[2][ADDRESS_TEXT_MAX], key[2 * ADDRESS_TEXT_MAX];
	const char *name;

	snprintf(key, sizeof(key), "%s %s", prefix_text(node, texts[0]),
		 prefix_text(address, texts[1]));
	name = recent_get(&watch->told, key);
	return name ? name : recent_get(&watch->told, texts[1]);
}

void dns_watch_open(struct dns_watch *watch, sd_event *loop, struct host *host,
		    struct counters *counters, struct kept_file *file)
{
	*watch = (struct dns_watch){ .entries = { .counters = counters, .file = file },
				     .peers = { .entries = &watch->entries, .host = host },
				     .resolvers.host = host,
				     .told.size = TOLD_KEPT,
				     .aliases.size = ALIASES_KEPT,
				     .loop = loop };
	entries_open(&watch->entries, loop);
	peers_open(&watch->peers, loop);
}

void dns_watch_close(struct dns_watch *watch)
{
	stop_reading(watch);
	peers_close(&watch->peers);
	entries_close(&watch->entries);
	resolvers_clear(&watch->resolvers);
	recent_clear(&watch->told);
	recent_clear(&watch->aliases);
}
