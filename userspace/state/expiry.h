/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_STATE_EXPIRY_H
#define GWNAT_STATE_EXPIRY_H

/* Grants and blocks outlast a boot, so their times are seconds since 1970. */
#include "model/supplement.h"

void supplement_expire(struct supplement *supplement, json_int_t now);
/* 0 if nothing expires. */
json_int_t supplement_next_expiry(const struct supplement *supplement);

#endif
