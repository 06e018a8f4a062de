/* SPDX-License-Identifier: GPL-2.0 */
/* Counts the connections that reconcile() would have deleted for a goal, with the same judge. */
#ifndef GWNAT_GWNATD_APPLY_FORECAST_H
#define GWNAT_GWNATD_APPLY_FORECAST_H

#include "gwnatd/apply/reconcile.h"

/* @error is a negative errno, or 0. */
typedef void forecast_fn(void *context, size_t count, int error);

/* NULL if the goal touches no connection. Otherwise it must be started, and outlives the goal. */
struct forecast *forecast_new(struct kernel *kernel, const struct goal *goal);
/* Calls @done on a later turn of the loop, and then frees the forecast. */
void forecast_start(struct forecast *forecast, forecast_fn *done, void *context);

#endif
