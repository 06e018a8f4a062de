/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_BASE_TIMER_H
#define GWNAT_BASE_TIMER_H

#include <systemd/sd-event.h>

#include "base/util.h"

/* A one-shot timer on the clock of boot_time(). */
struct timer {
	sd_event_source *source;
	void (*fire)(void *context);
	void *context;
};

/* Microseconds since the boot, sleep included. */
uint64_t boot_time(void);
/* The same in seconds, for a client to work out rates by. */
double uptime(void);

void timer_init(struct timer *timer, sd_event *loop, void (*fire)(void *context), void *context);
void timer_uninit(struct timer *timer);
/* UINT64_MAX stops it. */
void timer_set(struct timer *timer, uint64_t deadline);
/* Makes it fire after @delay, unless it is due sooner. */
void timer_within(struct timer *timer, uint64_t delay);
bool timer_is_set(const struct timer *timer);

#endif
