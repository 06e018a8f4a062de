// SPDX-License-Identifier: GPL-2.0
/* sd-event would otherwise put a timer off by up to 250 ms. */
#include "base/timer.h"

#include "base/util.h"

#define ACCURACY_USEC 1

uint64_t boot_time(void)
{
	return clock_usec(CLOCK_BOOTTIME);
}

double uptime(void)
{
	return (double)boot_time() / USEC_PER_SECOND;
}

static int on_due(sd_event_source *source, uint64_t now, void *context)
{
	struct timer *timer = context;

	timer->fire(timer->context);
	return 0;
}

void timer_init(struct timer *timer, sd_event *loop, void (*fire)(void *context), void *context)
{
	*timer = (struct timer){ .fire = fire, .context = context };
	/* Only memory can be lacking. */
	sd_event_add_time(loop, &timer->source, CLOCK_BOOTTIME, UINT64_MAX, ACCURACY_USEC, on_due,
			  timer);
	sd_event_source_set_enabled(must(timer->source), SD_EVENT_OFF);
}

void timer_uninit(struct timer *timer)
{
	timer->source = sd_event_source_unref(timer->source);
}

void timer_set(struct timer *timer, uint64_t deadline)
{
	sd_event_source_set_time(timer->source, deadline);
	sd_event_source_set_enabled(timer->source,
				    deadline == UINT64_MAX ? SD_EVENT_OFF : SD_EVENT_ONESHOT);
}

void timer_within(struct timer *timer, uint64_t delay)
{
	uint64_t wanted = boot_time() + delay, due = UINT64_MAX;

	if (timer_is_set(timer))
		sd_event_source_get_time(timer->source, &due);
	if (wanted < due)
		timer_set(timer, wanted);
}

bool timer_is_set(const struct timer *timer)
{
	int enabled = SD_EVENT_OFF;

	sd_event_source_get_enabled(timer->source, &enabled);
	return enabled != SD_EVENT_OFF;
}
