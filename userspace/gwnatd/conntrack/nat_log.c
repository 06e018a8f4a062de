// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/nat_log.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/log.h"
#include "control/nat_log.h"
#include "gwnatd/conntrack/census.h"

#define JOURNAL_SOCKET "/run/systemd/journal/socket"
#define COMMON_FIELDS "\nSYSLOG_IDENTIFIER=gwnat-nat\n"
#define QUEUE_MAX 131072
#define RECORDS_A_TURN 256
#define RECORD_SIZE 1536
#define BATCH_MAX 8192
/* An entry without fields, which journald reads and does not store. */
#define SEAL "\n"
#define SEAL_POLL_USEC 5000
#define PATIENCE_AT_EXIT_MS 5000

struct record {
	STAILQ_ENTRY(record) link;
	const char *switched; /* "paused" or "resumed" for a record about the log itself */
	struct connection connection;
	bool ended;
	uint64_t start_usec, end_usec, queued_usec;
};

struct relisting {
	struct census census;
	struct nat_log *log;
};

static const struct counter records_lost = {
	"nat_log_lost",
	"Records of the NAT log that the journal did not take in time, or did not store."
};

static void print_end(FILE *text, const char *field, const struct endpoint *end)
{
	char address[ADDRESS_TEXT_MAX];

	fprintf(text, "GWNAT_%s=%s\nGWNAT_%s_PORT=%u\n", field, prefix_text(&end->address, address),
		field, end->port);
}

static void print_record(FILE *text, const struct record *record, const struct jobs *jobs)
{
	const struct connection *c = &record->connection;
	const char *event = record->ended ? "end" : "start";
	char ends[3][ENDPOINT_TEXT_MAX], number[PROTOCOL_TEXT_MAX], labels[JOB_LABELS_SIZE];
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
	if (record->start_usec && *jobs_of(jobs, &c->node.address, record->start_usec, labels))
		fprintf(text, "GWNAT_JOB=%s\n", labels);
	if (record->start_usec)
		fprintf(text, "GWNAT_START_USEC=%" PRIu64 "\n", record->start_usec);
	if (record->ended)
		fprintf(text,
			"GWNAT_END_USEC=%" PRIu64 "\nGWNAT_OUT_BYTES=%" PRIu64
			"\nGWNAT_IN_BYTES=%" PRIu64 "\n",
			record->end_usec, c->out_bytes, c->in_bytes);
}

/* journald limits each priority apart, so a flood of translations cannot crowd out a warning. */
static void print_gap(FILE *text, const char *event)
{
	fprintf(text, NAT_LOG_GAP COMMON_FIELDS "PRIORITY=%d\nGWNAT_EVENT=%s\n", LOG_WARNING,
		event);
}

static void print_losses(FILE *text, uint64_t count, uint64_t since_usec)
{
	print_gap(text, "lost");
	fprintf(text, "GWNAT_LOST=%" PRIu64 "\nGWNAT_START_USEC=%" PRIu64 "\n", count, since_usec);
	fprintf(text, "MESSAGE=%" PRIu64 " records of the NAT log were lost\n", count);
}

static void print_switch(FILE *text, const char *event)
{
	print_gap(text, event);
	fprintf(text, "MESSAGE=the NAT log has %s\n", event);
}

static void disconnect(struct nat_log *log)
{
	log->writable = sd_event_source_unref(log->writable);
	if (log->fd >= 0)
		close(log->fd);
	log->fd = -1;
}

static void tell_later(struct nat_log *log, uint64_t count, uint64_t since_usec)
{
	if (count && (!log->untold_losses || since_usec < log->untold_since_usec))
		log->untold_since_usec = since_usec;
	log->untold_losses += count;
}

static void lose(struct nat_log *log, uint64_t count, uint64_t since_usec)
{
	tell_later(log, count, since_usec);
	counters_add(log->counters, "events", &records_lost, count);
}

static void end_batch(struct nat_log *log)
{
	struct nat_batch *batch = &log->batch;

	if (batch->state == BATCH_EMPTY)
		return;
	nat_batch_read_back(batch);
	if (batch->records && !log->has_complained) {
		log->has_complained = true;
		log_warning(
			"journald did not store all of the NAT log; check its disk, and in journald.conf Storage=, MaxLevelStore= and, before systemd 240, RateLimitIntervalSec=0");
	}
	lose(log, batch->records, batch->since_usec);
	tell_later(log, batch->losses, batch->losses_since_usec);
	nat_batch_reset(batch);
	timer_set(&log->batch_timer, UINT64_MAX);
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
	end_batch(log);
	if (log->queued)
		lose(log, log->queued, STAILQ_FIRST(&log->queue)->queued_usec);
	while (log->queued)
		drop_first(log);
}

/* Only a batch's first entry does, which keeps these below any rate limit. */
static bool tells_losses(const struct nat_log *log)
{
	return log->untold_losses && log->batch.state == BATCH_EMPTY;
}

static int send_text(const struct nat_log *log, const char *text)
{
	return send(log->fd, text, strlen(text), MSG_NOSIGNAL) < 0 ? errno : 0;
}

static int send_seal(struct nat_log *log)
{
	int error = send_text(log, SEAL);

	if (error)
		return error;
	log->batch.state = BATCH_SEALED;
	timer_within(&log->batch_timer, SEAL_POLL_USEC);
	return 0;
}

static void note_sent(struct nat_log *log)
{
	struct nat_batch *batch = &log->batch;

	if (batch->state == BATCH_EMPTY)
		timer_within(&log->batch_timer, NAT_LOG_BATCH_USEC);
	if (tells_losses(log)) {
		batch->losses = log->untold_losses;
		batch->losses_since_usec = log->untold_since_usec;
		log->untold_losses = 0;
	} else {
		if (!batch->records++)
			batch->since_usec = STAILQ_FIRST(&log->queue)->queued_usec;
		drop_first(log);
	}
	batch->state = batch->records < BATCH_MAX ? BATCH_OPEN : BATCH_FULL;
}

/* Returns 0 or an errno. */
static int send_next(struct nat_log *log)
{
	char buffer[RECORD_SIZE];
	FILE *text;
	int error;

	if (log->batch.state == BATCH_FULL)
		return send_seal(log);
	text = must(fmemopen(buffer, sizeof(buffer), "w"));
	if (tells_losses(log))
		print_losses(text, log->untold_losses, log->untold_since_usec);
	else if (STAILQ_FIRST(&log->queue)->switched)
		print_switch(text, STAILQ_FIRST(&log->queue)->switched);
	else
		print_record(text, STAILQ_FIRST(&log->queue), log->jobs);
	fprintf(text, "%s\n", log->batch.field);
	fclose(text);
	error = send_text(log, buffer);
	if (!error)
		note_sent(log);
	return error;
}

static bool has_work(const struct nat_log *log)
{
	return log->fd >= 0 && log->batch.state != BATCH_SEALED &&
	       (log->queued || tells_losses(log) || log->batch.state == BATCH_FULL);
}

/* A datagram counts against its sender until it has been read. */
static bool all_is_read(const struct nat_log *log)
{
	int unread = 0;

	ioctl(log->fd, SIOCOUTQ, &unread);
	return !unread;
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

static void on_batch_due(void *context)
{
	struct nat_log *log = context;

	if (log->batch.state != BATCH_SEALED)
		log->batch.state = BATCH_FULL;
	else if (all_is_read(log))
		end_batch(log);
	else
		timer_within(&log->batch_timer, SEAL_POLL_USEC);
	if (has_work(log))
		wake(log);
}

static void queue(struct nat_log *log, const struct record *record)
{
	uint64_t now = clock_usec(CLOCK_REALTIME);
	struct record *copy;

	if (log->queued >= QUEUE_MAX && !record->switched) {
		lose(log, 1, now);
		return;
	}
	copy = memcpy(xzalloc(sizeof(*copy)), record, sizeof(*copy));
	copy->queued_usec = now;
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
		      .connection = connection_traced(connection, entry),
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
	lose(log, 0, 0); /* so that the counter is listed */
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
	tell_later(log, events, clock_usec(CLOCK_REALTIME));
	wake(log);
}

uint64_t nat_log_delay_usec(const struct nat_log *log)
{
	uint64_t now = clock_usec(CLOCK_REALTIME), oldest = now;

	if (log->queued)
		oldest = MIN(oldest, STAILQ_FIRST(&log->queue)->queued_usec);
	if (log->untold_losses)
		oldest = MIN(oldest, log->untold_since_usec);
	if (log->batch.records)
		oldest = MIN(oldest, log->batch.since_usec);
	if (log->batch.losses)
		oldest = MIN(oldest, log->batch.losses_since_usec);
	return now - oldest;
}

void nat_log_init(struct nat_log *log, sd_event *loop, struct counters *counters,
		  const struct jobs *jobs)
{
	*log = (struct nat_log){ .loop = loop, .counters = counters, .jobs = jobs, .fd = -1 };
	STAILQ_INIT(&log->queue);
	nat_batch_reset(&log->batch);
	timer_init(&log->batch_timer, loop, on_batch_due, log);
}

static bool send_and_wait(struct nat_log *log)
{
	while (has_work(log))
		if (poll(&(struct pollfd){ log->fd, POLLOUT, 0 }, 1, PATIENCE_AT_EXIT_MS) <= 0 ||
		    send_next(log))
			return false;
	for (int waited = 0; !all_is_read(log); waited += SEAL_POLL_USEC) {
		if (waited > PATIENCE_AT_EXIT_MS * 1000)
			return false;
		usleep(SEAL_POLL_USEC);
	}
	return true;
}

/* Returns whether every record has been stored or counted. */
static bool flush(struct nat_log *log)
{
	while (log->queued || log->batch.state != BATCH_EMPTY) {
		if (log->batch.state == BATCH_OPEN && !log->queued)
			log->batch.state = BATCH_FULL;
		if (!send_and_wait(log))
			return false;
		if (log->batch.state == BATCH_SEALED)
			end_batch(log);
	}
	return true;
}

/* "paused" vouches that all before it is accounted for. Without it, who doubts the log. */
void nat_log_uninit(struct nat_log *log)
{
	if (flush(log)) {
		if (log->on)
			nat_log_pause(log);
		if (send_and_wait(log))
			flush(log);
	}
	give_up(log);
	timer_uninit(&log->batch_timer);
}
