// SPDX-License-Identifier: GPL-2.0
/* A kind of link, server_nic, that behaves as a server's card does: NAPI polls
 * of 64 frames, GRO, an RSS hash, CHECKSUM_COMPLETE, the headers copied and the
 * payload in a page, eight queues, TSO and VLAN offload.
 *
 * Nothing is behind it. An ioctl on /proc/server_nic plays a script of frames
 * into two of them, and counts those that they are given to send, translated.
 * It is for a VM with one CPU. tests/bench/player.py has the same structures.
 */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/jhash.h>
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/proc_fs.h>
#include <net/ip.h>
#include <net/ip6_checksum.h>
#include <net/rtnetlink.h>
#include <net/tcp.h>

#include "marks.h"
#include "older.h"

#define PLAY _IO('g', 0)
#define PLAY_TRACED _IO('g', 1)

#define QUEUES 8
#define COPIED 256
#define MTU 9000
#define TTL 64
#define SERVER_PORT 443
#define TCP_OPTIONS 12
#define PAYLOAD_ORDER 6
#define BYSTANDERS 32
#define BALLAST 2048

enum {
	INSIDE,
	OUTSIDE,
	SIDES
};

/* A number that grows with each round. */
struct ramp {
	u32 start;
	u32 step;
};

/* Each of @flows consecutive client ports gets @run buffers, one after the other. */
struct wave {
	struct ramp port, seq, ack;
	u16 flows;
	u16 run;
	u16 payload;
	u8 segments; /* more than one if the card has merged them itself */
	u8 side;
	u8 tcp_flags; /* none for UDP */
	u8 interrupts; /* or else the next wave shares its polls */
};

/* A source and a destination, as in the header. */
union addresses {
	__be32 four[2];
	u64 both_four;
	struct in6_addr six[2];
};

struct side {
	union addresses received, sent;
	u8 received_for[ETH_ALEN], next_hop[ETH_ALEN];
	u32 ifindex;
};

/* A round is every wave in turn. Play stops at @last_round, or after @nanoseconds. */
struct script {
	struct side sides[SIDES];
	u64 waves;
	u64 nanoseconds;
	u64 frames, translated, doorbells;
	u32 round, last_round;
	u16 wave_count;
	u16 vlan;
	u8 queues;
	u8 ipv6;
	u8 reuses; /* all its buffers are alike, so one that was sent can arrive again */
};

struct frame {
	const struct wave *wave;
	u32 seq, ack, hash;
	u16 port;
};

struct ring {
	struct napi_struct napi;
	int index, taken, waiting;
	struct frame frames[NAPI_POLL_WEIGHT];
};

struct nic {
	struct side side;
	struct ring rings[QUEUES];
};

static DEFINE_MUTEX(playing);
static struct script script;
static struct nic *nics[SIDES];
static struct page *zeros;
static struct sk_buff *bystanders[BYSTANDERS];
static struct sk_buff *spares;
static u8 spares_head[COPIED];

static u32 put_l4(struct sk_buff *skb, const struct frame *frame, u32 payload)
{
	/* An MSS, a window scale of 14, and SACK. */
	static const u8 syn_options[TCP_OPTIONS] = { 2, 4, 0x23, 0, 1, 3, 3, 14, 1, 1, 4, 2 };
	static const u8 timestamps[TCP_OPTIONS] = { 1, 1, 8, 10, 0, 0, 0, 1, 0, 0, 0, 1 };
	bool outward = frame->wave->side == INSIDE;
	__be16 source = htons(outward ? frame->port : SERVER_PORT);
	__be16 dest = htons(outward ? SERVER_PORT : frame->port);
	u8 flags = frame->wave->tcp_flags;
	struct tcphdr *th;
	struct udphdr *uh;

	if (!flags) {
		uh = __skb_put(skb, sizeof(*uh));
		*uh = (struct udphdr){ source, dest, htons(sizeof(*uh) + payload) };
		return sizeof(*uh);
	}
	th = __skb_put(skb, sizeof(*th) + TCP_OPTIONS);
	*th = (struct tcphdr){
		.source = source,
		.dest = dest,
		.seq = htonl(frame->seq),
		.ack_seq = htonl(frame->ack),
		.doff = (sizeof(*th) + TCP_OPTIONS) / 4,
		.window = htons(4096),
	};
	tcp_flag_byte(th) = flags;
	memcpy(th + 1, flags & TCPHDR_SYN ? syn_options : timestamps, TCP_OPTIONS);
	return sizeof(*th) + TCP_OPTIONS;
}

/* These two return the pseudo-header's checksum. */
static __sum16 write_ipv4(struct iphdr *ip, const __be32 *addresses, u8 protocol, u32 len)
{
	u32 total = sizeof(*ip) + len;

	*ip = (struct iphdr){
		.version = 4,
		.ihl = sizeof(*ip) / 4,
		.tot_len = htons(total > U16_MAX ? 0 : total), /* BIG TCP */
		.frag_off = htons(IP_DF),
		.ttl = TTL,
		.protocol = protocol,
	};
	ip->saddr = addresses[0];
	ip->daddr = addresses[1];
	ip_send_check(ip);
	return csum_tcpudp_magic(ip->saddr, ip->daddr, len, protocol, 0);
}

static __sum16 write_ipv6(struct ipv6hdr *ip, const struct in6_addr *addresses, u8 protocol,
			  u32 len)
{
	ip6_flow_hdr(ip, 0, 0);
	ip->payload_len = htons(len);
	ip->nexthdr = protocol;
	ip->hop_limit = TTL;
	ip->saddr = addresses[0];
	ip->daddr = addresses[1];
	return csum_ipv6_magic(&ip->saddr, &ip->daddr, len, protocol, 0);
}

/* Leaves the buffer as GRO would have. */
static void mark_merged(struct sk_buff *skb, const struct wave *wave, void *l4, __sum16 *check)
{
	struct skb_shared_info *info = skb_shinfo(skb);

	skb->ip_summed = CHECKSUM_PARTIAL;
	skb->csum_start = (u8 *)l4 - skb->head;
	skb->csum_offset = (void *)check - l4;
	info->gso_size = wave->payload;
	info->gso_segs = wave->segments;
	if (wave->tcp_flags)
		info->gso_type = script.ipv6 ? SKB_GSO_TCPV6 : SKB_GSO_TCPV4;
	else
		info->gso_type = SKB_GSO_UDP_L4;
}

static void put_headers(struct sk_buff *skb, const struct frame *frame, u32 payload)
{
	const struct wave *wave = frame->wave;
	const struct side *side = &script.sides[wave->side];
	u8 protocol = wave->tcp_flags ? IPPROTO_TCP : IPPROTO_UDP;
	struct ethhdr *eth = __skb_put(skb, ETH_HLEN);
	void *ip = __skb_put(skb, script.ipv6 ? sizeof(struct ipv6hdr) : sizeof(struct iphdr));
	void *l4 = skb_tail_pointer(skb);
	u32 l4_len = put_l4(skb, frame, payload);
	__sum16 *check = l4 + (wave->tcp_flags ? offsetof(struct tcphdr, check) :
						 offsetof(struct udphdr, check));

	ether_addr_copy(eth->h_dest, side->received_for);
	ether_addr_copy(eth->h_source, side->next_hop);
	eth->h_proto = htons(script.ipv6 ? ETH_P_IPV6 : ETH_P_IP);
	if (script.ipv6)
		*check = ~write_ipv6(ip, side->received.six, protocol, l4_len + payload);
	else
		*check = ~write_ipv4(ip, side->received.four, protocol, l4_len + payload);
	if (wave->segments > 1) {
		mark_merged(skb, wave, l4, check);
		return;
	}
	/* The payload is zeros, and adds nothing to either sum. */
	*check = csum_fold(csum_partial(l4, l4_len, 0)) ?: CSUM_MANGLED_0;
	skb->csum = csum_partial(ip, skb->len - ETH_HLEN, 0);
	skb->ip_summed = CHECKSUM_COMPLETE;
}

static struct sk_buff *build(struct ring *ring, const struct frame *frame)
{
	struct sk_buff *skb = napi_alloc_skb(&ring->napi, COPIED);
	u32 payload = frame->wave->payload * frame->wave->segments;

	if (!skb)
		return NULL;
	put_headers(skb, frame, payload);
	if (skb->len + payload <= COPIED) {
		skb_put_zero(skb, payload);
	} else {
		get_page(zeros);
		skb_add_rx_frag(skb, 0, zeros, 0, payload, payload);
	}
	if (script.reuses)
		memcpy(spares_head, skb->data, skb_headlen(skb));
	return skb;
}

/* To free a buffer and build another takes longer than 64 KiB do at 400 Gbit/s. */
static struct sk_buff *reuse(void)
{
	struct sk_buff *skb = spares;

	spares = skb->next;
	skb_mark_not_on_list(skb);
	memcpy(skb->data, spares_head, skb_headlen(skb));
	return skb;
}

static void receive(struct ring *ring, const struct frame *frame)
{
	struct sk_buff *skb = spares ? reuse() : build(ring, frame);

	if (!skb)
		return;
	skb->protocol = eth_type_trans(skb, ring->napi.dev);
	skb_set_hash(skb, frame->hash, PKT_HASH_TYPE_L4);
	skb_record_rx_queue(skb, ring->index);
	if (script.vlan)
		__vlan_hwaccel_put_tag(skb, htons(ETH_P_8021Q), script.vlan);
	if (skb_is_gso(skb))
		netif_receive_skb(skb);
	else
		napi_gro_receive(&ring->napi, skb);
}

static int poll(struct napi_struct *napi, int budget)
{
	struct ring *ring = container_of(napi, struct ring, napi);
	int done = 0;

	for (; done < budget && ring->taken < ring->waiting; done++)
		receive(ring, &ring->frames[ring->taken++]);
	if (done < budget)
		napi_complete_done(napi, done);
	return done;
}

/* A steady stream of buffers falls into one pattern of slabs and stays there, and
 * the patterns differ by up to 80 instructions a frame. Other buffers that come
 * and go make a run average over them.
 */
static void stir_slabs(void)
{
	static u32 turn;
	struct sk_buff **next = &bystanders[++turn % BYSTANDERS];

	consume_skb(*next);
	*next = jhash_1word(turn, 0) & 1 ? alloc_skb(0, GFP_KERNEL) : NULL;
}

/* Spinning until ksoftirqd gets its turn would count as work. */
static void finish_poll(struct ring *ring)
{
	while (test_bit(NAPI_STATE_SCHED, &ring->napi.state)) {
		local_bh_disable();
		local_bh_enable();
		if (test_bit(NAPI_STATE_SCHED, &ring->napi.state))
			yield();
	}
	ring->taken = ring->waiting = 0;
}

/* One softirq polls every ring that has frames. */
static void interrupt(void)
{
	struct ring *raised[SIDES * QUEUES];
	int count = 0;

	local_bh_disable();
	for (int side = 0; side < SIDES; side++) {
		for (int queue = 0; queue < script.queues; queue++) {
			struct ring *ring = &nics[side]->rings[queue];

			if (ring->waiting) {
				raised[count++] = ring;
				napi_schedule(&ring->napi);
			}
		}
	}
	local_bh_enable();

	while (count--)
		finish_poll(raised[count]);
	stir_slabs();
	/* Timers, workers and the daemon run meanwhile, and count. */
	cond_resched();
}

static u32 value_now(struct ramp ramp)
{
	return ramp.start + script.round * ramp.step;
}

static void play_wave(const struct wave *wave)
{
	struct frame frame = { wave, .ack = value_now(wave->ack), .port = value_now(wave->port) };

	for (u32 flow = 0; flow < wave->flows; flow++, frame.port++) {
		struct ring *ring;

		frame.seq = value_now(wave->seq);
		frame.hash = jhash_1word(frame.port, wave->side);
		ring = &nics[wave->side]->rings[frame.hash % script.queues];
		for (u32 i = 0; i < wave->run; i++) {
			ring->frames[ring->waiting++] = frame;
			frame.seq += wave->payload * wave->segments;
			if (ring->waiting == NAPI_POLL_WEIGHT)
				interrupt();
		}
	}
	script.frames += (u64)wave->flows * wave->run * wave->segments;
	if (wave->interrupts)
		interrupt();
}

/* Fills the gaps that earlier work left in the slabs, which would make frames dearer. */
static void take_ballast(struct sk_buff_head *ballast)
{
	__skb_queue_head_init(ballast);
	local_bh_disable();
	for (int i = 0; i < BALLAST; i++) {
		struct sk_buff *skb = napi_alloc_skb(&nics[INSIDE]->rings[0].napi, 0);

		if (skb)
			__skb_queue_tail(ballast, skb);
	}
	local_bh_enable();
}

static void free_buffers(struct sk_buff_head *ballast)
{
	__skb_queue_purge(ballast);
	for (int i = 0; i < BYSTANDERS; i++)
		consume_skb(xchg(&bystanders[i], NULL));
	while (spares)
		consume_skb(reuse());
}

static void play(const struct wave *waves, bool traced)
{
	struct sk_buff_head ballast;
	u64 start, elapsed = 0;

	take_ballast(&ballast);
	start = ktime_get_ns();
	if (traced)
		mark(MARK_TRACE_BEGINS);
	for (; script.round < script.last_round && elapsed < script.nanoseconds; script.round++) {
		for (u32 i = 0; i < script.wave_count; i++)
			play_wave(&waves[i]);
		elapsed = ktime_get_ns() - start;
	}
	if (traced)
		mark(MARK_TRACE_ENDS);
	script.nanoseconds = elapsed;
	free_buffers(&ballast);
}

/* Every gateway pays for this, so it is brief. */
static bool is_translated(const struct sk_buff *skb, const struct side *side)
{
	const struct ipv6hdr *six = (void *)skb->data + ETH_HLEN;
	const struct iphdr *four = (void *)skb->data + ETH_HLEN;

	if (!ether_addr_equal_64bits(skb->data, side->next_hop) ||
	    (skb_vlan_tag_present(skb) ? skb->vlan_tci : 0) != script.vlan)
		return false;
	if (script.ipv6)
		return six->hop_limit == TTL - 1 && ipv6_addr_equal(&six->saddr, side->sent.six) &&
		       ipv6_addr_equal(&six->daddr, side->sent.six + 1);
	return four->ttl == TTL - 1 &&
	       get_unaligned((u64 *)((void *)four + offsetof(struct iphdr, saddr))) ==
		       side->sent.both_four;
}

static bool is_reusable(const struct sk_buff *skb)
{
	return skb_is_gso(skb) && !skb_cloned(skb) && !skb_get_nfct(skb) && !skb_dst(skb);
}

static netdev_tx_t nic_transmit(struct sk_buff *skb, struct net_device *dev)
{
	const struct nic *nic = netdev_priv(dev);

	if (likely(is_translated(skb, &nic->side)))
		script.translated += skb_shinfo(skb)->gso_segs ?: 1;
	script.doorbells += !netdev_xmit_more();
	if (unlikely(script.reuses) && is_reusable(skb)) {
		skb->next = spares;
		spares = skb;
	} else {
		consume_skb(skb);
	}
	return NETDEV_TX_OK;
}

static int nic_init(struct net_device *dev)
{
	struct nic *nic = netdev_priv(dev);

	for (int queue = 0; queue < QUEUES; queue++) {
		nic->rings[queue].index = queue;
		netif_napi_add(dev, &nic->rings[queue].napi, poll);
	}
	return 0;
}

static int nic_open(struct net_device *dev)
{
	struct nic *nic = netdev_priv(dev);

	for (int queue = 0; queue < QUEUES; queue++)
		napi_enable(&nic->rings[queue].napi);
	return 0;
}

static int nic_stop(struct net_device *dev)
{
	struct nic *nic = netdev_priv(dev);

	mutex_lock(&playing);
	for (int queue = 0; queue < QUEUES; queue++)
		napi_disable(&nic->rings[queue].napi);
	mutex_unlock(&playing);
	return 0;
}

static const struct net_device_ops nic_ops = {
	.ndo_init = nic_init,
	.ndo_open = nic_open,
	.ndo_stop = nic_stop,
	.ndo_start_xmit = nic_transmit,
	.ndo_set_mac_address = eth_mac_addr,
};

static void nic_setup(struct net_device *dev)
{
	ether_setup(dev);
	eth_hw_addr_random(dev);
	dev->netdev_ops = &nic_ops;
	dev->needs_free_netdev = true;
	dev->mtu = dev->max_mtu = MTU;
	dev->vlan_features = NETIF_F_SG | NETIF_F_HW_CSUM | NETIF_F_ALL_TSO | NETIF_F_GSO_UDP_L4 |
			     NETIF_F_RXCSUM | NETIF_F_HIGHDMA;
	dev->features = dev->vlan_features | NETIF_F_HW_VLAN_CTAG_RX | NETIF_F_HW_VLAN_CTAG_TX;
#ifdef HAVE_gso_ipv4_max_size
	netif_set_tso_max_size(dev, GSO_MAX_SIZE);
	dev->gso_ipv4_max_size = GSO_MAX_SIZE;
#endif
}

static unsigned int nic_queues(void)
{
	return QUEUES;
}

static struct rtnl_link_ops link_ops = {
	.kind = KBUILD_MODNAME,
	.priv_size = sizeof(struct nic),
	.setup = nic_setup,
	.get_num_tx_queues = nic_queues,
	.get_num_rx_queues = nic_queues,
};

/* They stay until play ends, since nic_stop() waits for that. */
static bool find_nics(void)
{
	int found = 0;

	rcu_read_lock();
	for (int side = 0; side < SIDES; side++) {
		struct net_device *dev =
			dev_get_by_index_rcu(current->nsproxy->net_ns, script.sides[side].ifindex);

		if (dev && dev->netdev_ops == &nic_ops && (dev->flags & IFF_UP) &&
		    netif_running(dev)) {
			nics[side] = netdev_priv(dev);
			nics[side]->side = script.sides[side];
			found++;
		}
	}
	rcu_read_unlock();
	return found == SIDES;
}

static bool is_playable(const struct wave *waves)
{
	for (u32 i = 0; i < script.wave_count; i++) {
		if (waves[i].side >= SIDES ||
		    waves[i].payload * waves[i].segments > PAGE_SIZE << PAYLOAD_ORDER)
			return false;
	}
	return script.queues && script.queues <= QUEUES && script.wave_count &&
	       waves[script.wave_count - 1].interrupts;
}

static int play_for_user(struct script __user *user, bool traced)
{
	struct wave *waves;
	bool playable;

	if (copy_from_user(&script, user, sizeof(script)))
		return -EFAULT;
	if (!find_nics())
		return -ENODEV;
	waves = memdup_user(u64_to_user_ptr(script.waves), script.wave_count * sizeof(*waves));
	if (IS_ERR(waves))
		return PTR_ERR(waves);
	playable = is_playable(waves);
	if (playable)
		play(waves, traced);
	kfree(waves);
	if (!playable)
		return -EINVAL;
	return copy_to_user(user, &script, sizeof(script)) ? -EFAULT : 0;
}

static long player_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	int err;

	if (command != PLAY && command != PLAY_TRACED)
		return -ENOTTY;
	mutex_lock(&playing);
	err = play_for_user((void __user *)argument, command == PLAY_TRACED);
	mutex_unlock(&playing);
	return err;
}

static const struct proc_ops player_ops = { .proc_ioctl = player_ioctl };

static int __init server_nic_init(void)
{
	int err = -ENOMEM;

	zeros = alloc_pages(GFP_KERNEL | __GFP_COMP | __GFP_ZERO, PAYLOAD_ORDER);
	if (!zeros)
		return err;
	if (!proc_create(KBUILD_MODNAME, 0600, NULL, &player_ops))
		goto free_zeros;
	err = rtnl_link_register(&link_ops);
	if (!err)
		return 0;
	remove_proc_entry(KBUILD_MODNAME, NULL);
free_zeros:
	put_page(zeros);
	return err;
}

static void __exit server_nic_exit(void)
{
	remove_proc_entry(KBUILD_MODNAME, NULL);
	rtnl_link_unregister(&link_ops);
	put_page(zeros);
}

module_init(server_nic_init);
module_exit(server_nic_exit);
MODULE_DESCRIPTION("Links shaped like a server's NIC, for gwnat's benchmarks");
MODULE_LICENSE("GPL");
