// SPDX-License-Identifier: GPL-2.0
/* Feeds frames to a device's receive path and times them, as pktgen's
 * netif_receive mode does, but from any template, so TCP too. An ioctl on
 * /proc/injector runs a request in the caller's namespace.
 */
#include <linux/etherdevice.h>
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/proc_fs.h>
#include <linux/tcp.h>
#include <net/checksum.h>

#include "marks.h"
#include "older.h"

#define RUN _IO('g', 0)
#define RUN_TRACED _IO('g', 1)
#define MAX_STREAMS 2

/* One direction of every flow. Offsets are into @frame, and 0 for a field that it lacks. */
struct stream {
	u64 nanoseconds;
	u32 ifindex;
	u32 len;
	u32 port_at;
	u32 server_at;
	u32 ip_check_at;
	u32 l4_check_at;
	u32 tcp_at;
	u32 tcp_step;
	u8 frame[128];
};

/* A round is one packet of each flow, for each stream in turn. */
struct injection {
	u32 ports;
	u32 servers;
	u32 rounds;
	u32 stream_count;
	struct stream streams[MAX_STREAMS];
};

static void add16(u8 *frame, u32 at, u16 amount, u32 l4_check_at, u32 ip_check_at)
{
	__be16 *field = (__be16 *)(frame + at), old = *field;
	__sum16 *check = (__sum16 *)(frame + l4_check_at);

	be16_add_cpu(field, amount);
	csum_replace2(check, old, *field);
	if (ip_check_at)
		csum_replace2((__sum16 *)(frame + ip_check_at), old, *field);
}

static void advance_tcp(struct stream *stream)
{
	struct tcphdr *th = (struct tcphdr *)(stream->frame + stream->tcp_at);
	__be32 seq = th->seq, ack = th->ack_seq;

	be32_add_cpu(&th->seq, stream->tcp_step);
	be32_add_cpu(&th->ack_seq, stream->tcp_step);
	csum_replace4(&th->check, seq, th->seq);
	csum_replace4(&th->check, ack, th->ack_seq);
}

static int inject(struct net_device *dev, const struct stream *stream, u16 port, u16 server)
{
	struct sk_buff *skb = __netdev_alloc_skb(dev, stream->len, GFP_KERNEL);
	u8 *frame;

	if (!skb)
		return -ENOMEM;
	frame = skb_put_data(skb, stream->frame, stream->len);
	add16(frame, stream->port_at, port, stream->l4_check_at, 0);
	add16(frame, stream->server_at, server, stream->l4_check_at, stream->ip_check_at);
	if (!stream->tcp_at && !*(__sum16 *)(frame + stream->l4_check_at))
		*(__sum16 *)(frame + stream->l4_check_at) = CSUM_MANGLED_0;
	skb->protocol = eth_type_trans(skb, dev);

	local_bh_disable();
	skb_record_rx_queue(skb, smp_processor_id());
	mark(MARK_PACKET_BEGINS);
	netif_receive_skb(skb);
	mark(MARK_PACKET_ENDS);
	local_bh_enable();
	/* Timers and workers run meanwhile, and count. */
	cond_resched();
	return 0;
}

static int run_round(const struct injection *request, struct stream *stream)
{
	struct net_device *dev = dev_get_by_index(current->nsproxy->net_ns, stream->ifindex);
	u64 start = ktime_get_ns();
	int err = 0;

	if (!dev)
		return -ENODEV;
	for (u32 server = 0; server < request->servers; server++) {
		for (u32 port = 0; port < request->ports && !err; port++)
			err = inject(dev, stream, port, server);
	}
	stream->nanoseconds += ktime_get_ns() - start;
	dev_put(dev);
	if (stream->tcp_at)
		advance_tcp(stream);
	return err;
}

static long injector_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct injection request, __user *user = (void __user *)argument;
	bool traced = command == RUN_TRACED;
	int err = 0;

	if (command != RUN && !traced)
		return -ENOTTY;
	if (copy_from_user(&request, user, sizeof(request)))
		return -EFAULT;
	if (request.stream_count > MAX_STREAMS)
		return -EINVAL;

	if (traced)
		mark(MARK_TRACE_BEGINS);
	for (u32 round = 0; round < request.rounds; round++) {
		for (u32 i = 0; i < request.stream_count && !err; i++)
			err = run_round(&request, &request.streams[i]);
	}
	if (traced)
		mark(MARK_TRACE_ENDS);
	return err ?: copy_to_user(user, &request, sizeof(request)) ? -EFAULT : 0;
}

static const struct proc_ops injector_ops = { .proc_ioctl = injector_ioctl };

static int __init injector_init(void)
{
	return proc_create("injector", 0600, NULL, &injector_ops) ? 0 : -ENOMEM;
}

static void __exit injector_exit(void)
{
	remove_proc_entry("injector", NULL);
}

module_init(injector_init);
module_exit(injector_exit);
MODULE_DESCRIPTION("Packet injector for gwnat's benchmarks");
MODULE_LICENSE("GPL");
