/* SPDX-License-Identifier: GPL-2.0 */
/* The table, and the chains and sets that code outside the compiler looks for. */
#ifndef GWNAT_RULESET_NAMES_H
#define GWNAT_RULESET_NAMES_H

#include "base/util.h"

#define NFT_TABLE "gwnat"

#define CHAIN_INPUT "input"
#define CHAIN_FORWARD "forward"
#define CHAIN_OUTPUT "output"
#define CHAIN_DNAT "prerouting"
#define CHAIN_SNAT "postrouting"
#define CHAIN_OUTPUT_DNAT "output-nat"
#define CHAIN_MARK "marking"
#define CHAIN_ROUTE_CHECK "route-check"
#define CHAIN_UNTRANSLATED "untranslated/check"
#define CHAIN_DIRECT "direct"
#define CHAIN_REDIRECTED "redirected"
/* The base chains of direct rules in raw and mangle, each followed by iptables' name of its chain. */
#define CHAIN_RAW "raw/"
#define CHAIN_MANGLE "mangle/"
#define CHAIN_OPT_OUT "no-fastpath"
#define CHAIN_HA_LEAVING "ha/leaving"
#define CHAIN_DNS "dns"
#define CHAIN_DNS_QUEUE "dns/queue"
#define CHAIN_DNS_COPY "dns/copy"

/* Forwarded traffic by interface name, counted while the module is not there to do it. */
#define SET_SLOW_RX "slow/rx"
#define SET_SLOW_TX "slow/tx"
/* What zones and policies turned away, by the interface that it came from. */
#define SET_DENIED "denied"

#endif
