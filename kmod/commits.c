// SPDX-License-Identifier: GPL-2.0
/* Counts nftables' commits. Many kernels keep their own count from modules, and the cursor is
 * one bit. So this subscribes to the events that each commit sends before the next can begin.
 */
#include "commits.h"

#include "generation.h"

#include <linux/netfilter/nfnetlink.h>
#include <linux/netlink.h>
#include <net/sock.h>

static void on_event(struct sock *sk)
{
	struct gwnat_gateway *gw = sk->sk_user_data;

	atomic_inc(&gw->commits);
	/* Pairs with gwnat_commit_is_under_way(). */
	smp_mb__after_atomic();
	WRITE_ONCE(gw->announced_cursor, READ_ONCE(gw->net->nft.gencursor));
	gwnat_generation_bump(gw);
	skb_queue_purge(&sk->sk_receive_queue);
}

/* An event was lost, and netlink delivers no more until somebody has tried to read. */
static void on_loss(struct sock *sk)
{
	struct gwnat_gateway *gw = sk->sk_user_data;

	on_event(sk);
	schedule_work(&gw->commit_recovery);
}

static void recover(struct work_struct *work)
{
	struct gwnat_gateway *gw = container_of(work, struct gwnat_gateway, commit_recovery);
	struct socket *socket = READ_ONCE(gw->commit_events);
	struct msghdr message = {};

	if (!socket)
		return;
	kernel_recvmsg(socket, &message, NULL, 0, 0, MSG_DONTWAIT);
	/* For the commits since the loss. */
	on_event(socket->sk);
}

int gwnat_commits_listen(struct gwnat_gateway *gw)
{
	struct sockaddr_nl group = { .nl_family = AF_NETLINK,
				     .nl_groups = BIT(NFNLGRP_NFTABLES - 1) };
	struct sock *sk;
	int err;

	err = sock_create_kern(gw->net, AF_NETLINK, SOCK_RAW, NETLINK_NETFILTER,
			       &gw->commit_events);
	if (err)
		return err;
	INIT_WORK(&gw->commit_recovery, recover);
	sk = gw->commit_events->sk;
	sk->sk_user_data = gw;
	sk->sk_data_ready = on_event;
	sk->sk_error_report = on_loss;
	/* The argument's type differs between kernels. */
	err = kernel_bind(gw->commit_events, (void *)&group, sizeof(group));
	if (err)
		sock_release(gw->commit_events);
	WRITE_ONCE(gw->announced_cursor, READ_ONCE(gw->net->nft.gencursor));
	return err;
}

/* Netlink waits for a broadcast that is under way. */
void gwnat_commits_stop(struct gwnat_gateway *gw)
{
	struct socket *socket = xchg(&gw->commit_events, NULL);

	flush_work(&gw->commit_recovery);
	sock_release(socket);
	cancel_work_sync(&gw->commit_recovery);
}
