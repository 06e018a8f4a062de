// SPDX-License-Identifier: GPL-2.0
/* conntrackd acknowledges nothing. It has every copy once it has missed nothing for a refresh. */
#include "gwctl/ha/progress.h"

/* conntrackd rounds a refresh up by as much as a second. */
#define MARGIN_SECONDS 2
/* Each member sends a greeting every second. */
#define SILENCE_MS 4000

void progress_advance(struct progress *p, const struct conntrackd_report *report, json_int_t now)
{
	if (!report) {
		*p = (struct progress){ 0 };
	} else if (report->epoch != p->epoch) {
		*p = (struct progress){ .epoch = report->epoch, .received = report->received };
	} else if (report->received != p->received) {
		p->received = report->received;
		p->first_heard = p->first_heard ? p->first_heard : now;
		p->last_heard = now;
	} else if (now - p->last_heard > SILENCE_MS) {
		p->first_heard = p->last_heard = 0;
	}
	p->checked = now;
}

json_int_t catch_up_time(const struct object *ha)
{
	return 1000LL * (object_number(ha, ITEM_REFRESH) + MARGIN_SECONDS);
}

static json_int_t time_left(const struct progress *p, const struct object *ha)
{
	return catch_up_time(ha) - (p->last_heard - p->first_heard);
}

bool progress_is_in_step(const struct progress *p, const struct object *ha)
{
	return time_left(p, ha) <= 0;
}

char *progress_lag(const struct progress *p, const struct object *ha)
{
	if (!p->checked)
		return xstrdup(
			"keepalived does not run with gwctl's file; see systemctl status keepalived");
	if (!p->epoch)
		return xstrdup("conntrackd does not answer; run: systemctl restart conntrackd");
	if (!p->first_heard)
		return xasprintf("conntrackd hears no other member; check them, and the link %s",
				 object_text(ha, ITEM_SYNC));
	if (!progress_is_in_step(p, ha))
		return xasprintf("conntrackd is catching up; wait %lld s",
				 (time_left(p, ha) + 999) / 1000);
	return NULL;
}
