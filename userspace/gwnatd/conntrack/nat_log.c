// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/nat_log.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/un.h>
#include <syslog.h>
#include <unistd.h>

#include "control/nat_log.h"
#include "gwnatd/conntrack/census.h"

#define JOURNAL_SOCKET "/run/systemd/journal/socket"
#define COMMON_FIELDS "\nSYSLOG_IDENTIFIER=gwnat-nat\n"
#define QUEUE_MAX 131072
#define RECORDS_A_TURN 256
#define RECORD_SIZE 1024
#define PATIENCE_AT_EXIT_MS 1000

struct record {
	STAILQ_ENTRY(record) link;
	const char *switched; /* "paused" or "resumed" for a record about the log itself */
	struct connection connection;
	bool ended;
	uint64_t start_usec, end_usec;
};

struct relisting {
	struct census census;
	struct nat_log *log;
};

static const struct counter records_lost = {
	"nat_log_lost", "Records of the NAT log that the journal did not take in time, or at all."
};

static void print_end(FILE *text, const char *field, const struct endpoint *end)
{
	char address[ADDRESS_TEXT_MAX];

	fprintf(text, "GWNAT_%s=%s\nGWNAT_%s_PORT=%u\n", field, prefix_text(&end->address, address),
		field, end->port);
}

static void print_record(FILE *text, const struct record *record)
{
	const struct connection *c = &record->connection;
	const char *event = record->ended ? "end" : "start";
	char ends[3][ENDPOINT_TEXT_MAX], number[PROTOCOL_TEXT_MAX];
	const char *protocol = protocol_text(c->protocol, number);

	fprintf(text, NAT_LOG_TRANSLATION COMMON_FIELDS "PRIORITY=%d\n", LOG_INFO);
	fprintf(text, "MESSAGE=%s %s %s as %s %s %s\n", event, protocol,
		endpoint_text(&c->node, ends[0]), endpoint_text(&c->public, ends[1]),
		c->inbound ? "from" : "to", endpoint_text(&c->remote, ends[2]));
	fprintf(text, "GWNAT_EVENT=%s\nGWNAT_ID=%016" PRIx64 "\nGWNAT_PROTOCOL=%s\n", event, c->key,
		protocol);
	print_end(text, "NODE", &c->node);
	print_end(text, "PUBLIC", &c->public);
	print_end(text, "REMOTE", &c->remote);
	if (record->start_usec)
		fprintf(text, "GWNAT_START_USEC=%" PRIu64 "\n", record->start_usec);
	if (record->ended)
		fprintf(text,
			"GWNAT_END_USEC=%" PRIu64 "\nGWNAT_OUT_BYTES=%" PRIu64
			"\nGWNAT_IN_BYTES=%" PRIu64 "\n",
			record->end_usec, c->out_bytes, c->in_bytes);
}

static void print_losses(FILE *text, uint64_t count)
{
	fprintf(text,
		NAT_LOG_GAP COMMON_FIELDS "PRIORITY=%d\nGWNAT_EVENT=lost\nGWNAT_LOST=%" PRIu64
					  "\nMESSAGE=%" PRIu64
					  " records of the NAT log were lost\n",
		LOG_WARNING, count, count);
}

static void print_switch(FILE *text, const char *event)
{
	fprintf(text,
		NAT_LOG_GAP COMMON_FIELDS
		"PRIORITY=%d\nGWNAT_EVENT=%s\nMESSAGE=the NAT log has %s\n",
		LOG_INFO, event, event);
}

static void disconnect(struct nat_log *log)
{
	log->writable = sd_event_source_unref(log->writable);
	if (log->fd >= 0)
		close(log->fd);
	log->fd = -1;
}

static void lose(struct nat_log *log, uint64_t count)
{
	log->untold_losses += count;
	counters_add(log->counters, "events", &records_lost, count);
}

static void drop_first(struct nat_log *log)
{
	struct record *first = STAILQ_FIRST(&log->queue);

	STAILQ_REMOVE_HEAD(&log->queue, link);
	log->queued--;
	free(first);
}

static void give_up(struct nat_log *log)
{
	disconnect(log);
	lose(log, log->queued);
	while (log->queued)
		drop_first(log);
}

/* Losses are told as soon as the journal takes anything. Returns 0 or an errno. */
static int send_next(struct nat_log *log)
{
	char buffer[RECORD_SIZE];
	FILE *text = must(fmemopen(buffer, sizeof(buffer), "w"));

	if (log->untold_losses)
		print_losses(text, log->untold_losses);
	else if (STAILQ_FIRST(&log->queue)->switched)
		print_switch(text, STAILQ_FIRST(&log->queue)->switched);
	else
		print_record(text, STAILQ_FIRST(&log->queue));
	fclose(text);
	if (send(log->fd, buffer, strlen(buffer), MSG_NOSIGNAL) < 0)
		return errno;
	if (log->untold_losses)
		log->untold_losses = 0;
	else
		drop_first(log);
	return 0;
}

static bool has_work(const struct nat_log *log)
{
	return log->fd >= 0 && (log->queued || log->untold_losses);
}

static int on_writable(sd_event_source *source, int fd, uint32_t events, void *context)
{
	struct nat_log *log = context;
	int error = 0;

	for (int i = 0; !error && has_work(log) && i < RECORDS_A_TURN; i++)
		error = send_next(log);
	if (error && error != EAGAIN)
		give_up(log);
	else if (!has_work(log))
		sd_event_source_set_enabled(source, SD_EVENT_OFF);
	return 0;
}

static void wake(struct nat_log *log)
{
	static const struct sockaddr_un journal = { AF_UNIX, JOURNAL_SOCKET };

	if (log->fd >= 0) {
		sd_event_source_set_enabled(log->writable, SD_EVENT_ON);
		return;
	}
	log->fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (log->fd < 0 || connect(log->fd, (const struct sockaddr *)&journal, sizeof(journal)) ||
	    sd_event_add_io(log->loop, &log->writable, log->fd, EPOLLOUT, on_writable, log) < 0)
		give_up(log);
}

static void queue(struct nat_log *log, const struct record *record)
{
	struct record *copy;

	if (log->queued >= QUEUE_MAX && !record->switched) {
		lose(log, 1);
		return;
	}
	copy = memcpy(xzalloc(sizeof(*copy)), record, sizeof(*copy));
	STAILQ_INSERT_TAIL(&log->queue, copy, link);
	log->queued++;
	wake(log);
}

void nat_log_write(struct nat_log *log, const struct conntrack_entry *entry,
		   const struct connection *connection)
{
	uint64_t now = clock_usec(CLOCK_REALTIME);

	if (!connection->translated || !log->on)
		return;
	queue(log,
	      &(struct record){
		      .connection = *connection,
		      .ended = entry->destroyed,
		      .start_usec = entry->start_usec || entry->destroyed ? entry->start_usec : now,
		      .end_usec = entry->stop_usec ? entry->stop_usec : now,
	      });
}

static void relist(struct census *census, const struct conntrack_entry *entry,
		   const struct connection *connection)
{
	nat_log_write(container_of(census, struct relisting, census)->log, entry, connection);
}

static void end_relisting(struct census *census, const struct tally *seen, int error)
{
	free(container_of(census, struct relisting, census));
}

void nat_log_resume(struct nat_log *log, struct walker *walker, struct locator *locator)
{
	struct relisting *relisting = xzalloc(sizeof(*relisting));

	log->on = true;
	lose(log, 0); /* so that the counter is listed */
	queue(log, &(struct record){ .switched = "resumed" });
	*relisting = (struct relisting){ { .visit = relist, .finish = end_relisting }, log };
	census_queue(&relisting->census, walker, locator);
}

void nat_log_pause(struct nat_log *log)
{
	log->on = false;
	queue(log, &(struct record){ .switched = "paused" });
}

void nat_log_note_loss(struct nat_log *log, uint32_t events)
{
	if (!log->on)
		return;
	log->untold_losses += events;
	wake(log);
}

void nat_log_init(struct nat_log *log, sd_event *loop, struct counters *counters)
{
	*log = (struct nat_log){ .loop = loop, .counters = counters, .fd = -1 };
	STAILQ_INIT(&log->queue);
}

void nat_log_uninit(struct nat_log *log)
{
	if (log->on)
		nat_log_pause(log);
	while (has_work(log) &&
	       poll(&(struct pollfd){ log->fd, POLLOUT, 0 }, 1, PATIENCE_AT_EXIT_MS) > 0 &&
	       !send_next(log))
		continue;
	if (log->queued)
		give_up(log);
	disconnect(log);
}
