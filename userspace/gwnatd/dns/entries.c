// SPDX-License-Identifier: GPL-2.0
/*
 * An element of the kernel's sets lasts for the margin. So it is renewed while its TTL runs, and
 * once more when that has ended. Without the daemon, it lapses by itself.
 */
#include "gwnatd/dns/entries.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/param.h>
#include <unistd.h>

#include "model/address_syntax.h"

#define TICK_MAX (30 * USEC_PER_SECOND)
/* As long as conntrack keeps an idle connection. */
#define LAPSED_USEC (USEC_PER_SECOND * 86400 * 5)
#define DISCARD_PORT 9

static const struct counter over_limit = {
	"names_over_limit", "Addresses in DNS answers that stayed closed, as too many were open."
};

struct sweep {
	struct entries *entries;
	uint64_t now, keep_lapsed;
};

static uint64_t tick_of(const struct entries *entries)
{
	return MIN(entries->margin / 4, TICK_MAX);
}

/* The rule that takes the datagram drops it, so a refusal means success. */
static int add_to_set(struct entries *entries, const struct set *set, const struct prefix *address)
{
	const struct sockaddr_in self = { .sin_family = AF_INET,
					  .sin_port = htons(DISCARD_PORT),
					  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct learn_request request = { .tag = learned_set_tag(set->name) };

	if (entries->socket < 0) {
		entries->socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
		setsockopt(entries->socket, SOL_SOCKET, SO_MARK, &(int){ LEARN_MARK }, sizeof(int));
	}
	memcpy(request.address, address->address, sizeof(request.address));
	if (sendto(entries->socket, &request, sizeof(request), 0, (const struct sockaddr *)&self,
		   sizeof(self)) >= 0)
		return ENOSPC;
	return errno == EPERM ? 0 : errno;
}

static void tell_kernel(struct entries *entries, struct learned_entry *entry, uint64_t now)
{
	for (size_t i = 0; i < entries->set_count; i++) {
		const struct set *set = entries->sets[i];

		if ((set->key == FIELD_IP_DADDR) == (entry->address.family == AF_INET) &&
		    object_find(set->named, ITEM_NAME, entry->pattern))
			entries->kernel_error = add_to_set(entries, set, &entry->address);
	}
	entry->told_kernel = now;
}

static bool is_in_a_set(const struct entries *entries, const char *pattern)
{
	for (size_t i = 0; i < entries->named_count; i++)
		if (object_find(entries->named[i], ITEM_NAME, pattern))
			return true;
	return false;
}

static bool tend(struct learned_entry *entry, void *context)
{
	const struct sweep *sweep = context;
	struct entries *entries = sweep->entries;
	uint64_t end = entry->ttl_end + entries->margin, now = sweep->now;

	entry->lapsed = now >= end;
	if (now >= end + sweep->keep_lapsed || !is_in_a_set(entries, entry->pattern))
		return false;
	if (now < entry->ttl_end ? now >= entry->told_kernel + entries->margin / 2 :
				   entry->told_kernel < entry->ttl_end && !entry->lapsed)
		tell_kernel(entries, entry, now);
	return true;
}

static void sweep(struct entries *entries, uint64_t keep_lapsed)
{
	entries->swept_at = boot_time();
	learned_sweep(&entries->learned, tend,
		      &(struct sweep){ entries, entries->swept_at, keep_lapsed });
}

size_t entry_to_line(const struct learned_entry *entry, uint64_t epoch, char line[ENTRY_LINE_SIZE])
{
	char address[ADDRESS_TEXT_MAX];

	return snprintf(line, ENTRY_LINE_SIZE, "%s %s %lld\n", entry->pattern,
			prefix_text(&entry->address, address),
			(long long)(entry->ttl_end - epoch) / (long long)USEC_PER_SECOND + 1);
}

static void rewrite_file(struct entries *entries)
{
	const struct learned_entry *entry;
	char line[ENTRY_LINE_SIZE], *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	dict_for_each(entry, &entries->learned.by_address)
		for (; entry; entry = entry->next)
			fwrite(line, 1, entry_to_line(entry, 0, line), out);
	fclose(out);
	kept_file_write(entries->file, text);
	free(text);
	if (entries->log >= 0)
		close(entries->log);
	entries->log = -1;
	entries->logged_lines = entries->learned.count;
}

static void append_to_file(struct entries *entries, const struct learned_entry *entry)
{
	char line[ENTRY_LINE_SIZE];
	size_t length = entry_to_line(entry, 0, line);

	if (entries->log < 0)
		entries->log =
			open(entries->file->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	entries->logged_lines++;
	/* The next tick then writes it all. */
	if (entries->file->failure || write(entries->log, line, length) != (ssize_t)length)
		entries->logged_lines = SIZE_MAX / 2;
}

static void on_tick(void *context)
{
	struct entries *entries = context;

	sweep(entries, LAPSED_USEC);
	if (entries->logged_lines > 2 * entries->learned.count)
		rewrite_file(entries);
	if (entries->learned.count)
		timer_within(&entries->tick, tick_of(entries));
}

static bool has_room(struct entries *entries, uint64_t now)
{
	if (entries->learned.count >= LEARNED_MAX && now > entries->swept_at + USEC_PER_SECOND)
		sweep(entries, 0);
	return entries->learned.count < LEARNED_MAX;
}

const struct learned_entry *entries_learn(struct entries *entries, const char *pattern,
					  const struct prefix *address, uint64_t ttl_end)
{
	struct learned_entry *entry = learned_find(&entries->learned, address, pattern);
	uint64_t now = boot_time();

	if (!entry && !has_room(entries, now)) {
		counters_add(entries->counters, "events", &over_limit, 1);
		return NULL;
	}
	if (!entry)
		entry = learned_add(&entries->learned, address, pattern);
	entry->ttl_end = MAX(entry->ttl_end, ttl_end);
	/* The file is read before the first rules, which then come with its addresses. */
	if (!entries->margin) {
		entry->told_kernel = now;
		return NULL;
	}
	entry->lapsed = now >= entry->ttl_end + entries->margin;
	if (!entry->lapsed)
		tell_kernel(entries, entry, now);
	timer_within(&entries->tick, tick_of(entries));
	if (entry->recorded && entry->ttl_end < entry->recorded + tick_of(entries))
		return NULL;
	entry->recorded = entry->ttl_end;
	append_to_file(entries, entry);
	return entry;
}

void entries_learn_lines(struct entries *entries, const char *text, uint64_t epoch)
{
	char *copy = xstrdup(text), *rest = copy, *line;

	while ((line = strsep(&rest, "\n")) && rest) {
		const char *pattern = strsep(&line, " "), *address = strsep(&line, " ");
		long long seconds = line ? strtoll(line, NULL, 10) : 0;
		struct parsed name = { 0 }, parsed = { 0 };
		int64_t ttl_end;

		if (!line || seconds < INT32_MIN || seconds > INT32_MAX ||
		    !parse_dns_name(pattern, &name) || !parse_address(address, &parsed))
			continue;
		ttl_end = (int64_t)epoch + seconds * (int64_t)USEC_PER_SECOND;
		entries_learn(
			entries, name.text, &parsed.value.prefix,
			MIN((uint64_t)MAX(ttl_end, 0), boot_time() + TTL_MAX * USEC_PER_SECOND));
	}
	free(copy);
}

size_t entries_open_count(const struct entries *entries)
{
	const struct learned_entry *entry;
	size_t count = 0;

	dict_for_each(entry, &entries->learned.by_address)
		for (; entry; entry = entry->next)
			count += !entry->lapsed;
	return count;
}

static void forget_sets(struct entries *entries)
{
	free(entries->named);
	free(entries->sets);
	entries->named = NULL;
	entries->sets = NULL;
	entries->named_count = entries->set_count = 0;
}

void entries_configure(struct entries *entries, const struct ruleset *rules)
{
	const struct object *object;
	const struct set *set;

	forget_sets(entries);
	model_for_each(object, rules->model, OBJECT_SET)
		if (object_has_any(object, ITEM_NAME))
			*array_push(entries->named, entries->named_count) = object;
	dict_for_each(set, &rules->sets)
		if (set->named)
			*array_push(entries->sets, entries->set_count) = set;
	entries->margin =
		object_number(model_settings(rules->model), ITEM_NAME_MARGIN) * USEC_PER_SECOND;
	if (entries->named_count)
		counters_add(entries->counters, "events", &over_limit, 0);
	if (entries->learned.count)
		timer_within(&entries->tick, 0);
}

void entries_open(struct entries *entries, sd_event *loop)
{
	char *text = kept_file_read(entries->file);

	entries->socket = entries->log = -1;
	timer_init(&entries->tick, loop, on_tick, entries);
	if (text) {
		entries_learn_lines(entries, text, 0);
		entries->logged_lines = SIZE_MAX / 2;
	}
	free(text);
}

void entries_close(struct entries *entries)
{
	timer_uninit(&entries->tick);
	if (entries->socket >= 0)
		close(entries->socket);
	if (entries->log >= 0)
		close(entries->log);
	learned_clear(&entries->learned);
	forget_sets(entries);
}
