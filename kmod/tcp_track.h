/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_TCP_TRACK_H
#define _GWNAT_TCP_TRACK_H

#include "tcp.h"

bool gwnat_tcp_track(struct gwnat_conn *conn, int dir, const struct tcphdr *th, u32 payload);

#endif /* _GWNAT_TCP_TRACK_H */
