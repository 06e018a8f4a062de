/* SPDX-License-Identifier: GPL-2.0 */
/* The transactions that nobody asks for: at a deadline, and when a watcher has marked something. */
#ifndef GWNAT_GWNATD_UPKEEP_H
#define GWNAT_GWNATD_UPKEEP_H

#include <systemd/sd-event.h>

#include "gwnatd/transaction.h"

void gateway_init(struct gateway *gateway, sd_event *loop, struct store *store,
		  struct kernel *kernel);
void gateway_uninit(struct gateway *gateway);
/* Deals now with whatever is stale, so that an answer is about the host as it is. */
void gateway_catch_up(struct gateway *gateway);
/* Resumes @waiter in a later turn of the loop, when the kernel is settled. */
void gateway_await(struct gateway *gateway, struct settle_waiter *waiter);

#endif
