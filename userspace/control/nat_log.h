/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONTROL_NAT_LOG_H
#define GWNAT_CONTROL_NAT_LOG_H

#include "base/util.h"

/* The NAT log's entries in the journal: see docs/manual/tasks/trace-a-connection.md. */

#define NAT_LOG_TRANSLATION "MESSAGE_ID=6f0d1c5ba7e44b0c9d53e1a2c84f7b31"
#define NAT_LOG_GAP "MESSAGE_ID=b29a44e07c1d4f6e8a35d0c6f19e2a58"
#define NAT_LOG_BATCH "GWNAT_BATCH"
/* Any user can write to the journal, but journald alone sets this field. */
#define NAT_LOG_FROM_ROOT "_UID=0"
/* A batch of entries stays open for this long, and is then read back. */
#define NAT_LOG_BATCH_USEC USEC_PER_SECOND

#endif
