// SPDX-License-Identifier: GPL-2.0
/* The fast path: the ingress hook that repeats a lease's verdict on a packet.
 *
 * A packet passes every guard before anything in it changes, so one that is
 * declined goes up the stack as it came. @tcp is a constant in each copy of the
 * inlined code.
 */
#include "repeat.h"

#include "conn.h"
#include "direct.h"
#include "generation.h"
#include "ipv4.h"
#include "path.h"

#include <linux/if_vlan.h>
#include <linux/udp.h>
#include <net/inet_ecn.h>

static __always_inline u32 l4_hlen(bool tcp)
{
	return tcp ? sizeof(struct tcphdr) : sizeof(struct udphdr);
}

static __always_inline void *l4_header(const struct sk_buff *skb)
{
	return skb->data + GWNAT_IPV4_HLEN;
}

static noinline __cold unsigned int decline(const struct gwnat_port *in,
					    const struct gwnat_key *key, enum gwnat_stat reason)
{
	gwnat_lease_decline(in->gw, key, reason, NULL);
	return NF_ACCEPT;
}

/* For an ordinary packet without a valid lease: what the stack does to it may become one. */
static noinline unsigned int ask_stack(const struct gwnat_port *in, const struct sk_buff *skb,
				       const struct gwnat_key *key, enum gwnat_stat reason)
{
	const void *header = skb->data;
	const struct gwnat_note note = {
		.skb_tag = gwnat_skb_tag(skb),
		.mark = skb->mark,
		.priority = skb->priority,
		.generation = gwnat_generation_sample(in->gw),
		.dsfield = gwnat_ipv4_dsfield(header),
		.ttl = gwnat_ipv4_ttl(header),
	};

	gwnat_lease_decline(in->gw, key, reason, &note);
	return NF_ACCEPT;
}

/* Whether the buffer is ours to take, and nothing has attached a decision to it. */
static __always_inline enum gwnat_stat check_buffer(struct sk_buff *skb)
{
	if (unlikely(skb_shared(skb) || skb_pfmemalloc(skb) || (skb->_nfct | skb->_skb_refdst) ||
		     skb_has_extensions(skb) || compat_skb_forwarded_by_switch(skb)))
		return GWNAT_DECLINE_BUFFER;
	if (unlikely(rcu_access_pointer(skb->dev->rx_handler)))
		return GWNAT_DECLINE_SHARED_DEVICE;
	return GWNAT_PASS;
}

static __always_inline enum gwnat_stat check_tcp_flags(struct sk_buff *skb)
{
	if (unlikely(!pskb_may_pull(skb, GWNAT_IPV4_HLEN + sizeof(struct tcphdr))))
		return GWNAT_DECLINE_MALFORMED;
	if (unlikely(!gwnat_tcp_is_plain_ack(l4_header(skb))))
		return GWNAT_DECLINE_TCP_FLAGS;
	return GWNAT_PASS;
}

/* Whether the stack would still decide as it did. */
static __always_inline enum gwnat_stat check_verdict(const struct gwnat_port *in,
						     const struct sk_buff *skb,
						     const struct gwnat_conn *conn,
						     const struct gwnat_verdict *verdict)
{
	u8 dscp = gwnat_ipv4_dsfield((const void *)skb->data) & ~INET_ECN_MASK;

	/* The entry's port may already be another node's. */
	if (unlikely(nf_ct_is_dying(conn->ct)))
		return GWNAT_DECLINE_CONNTRACK_GONE;
	if (unlikely(verdict->generation != gwnat_generation(in->gw)))
		return GWNAT_DECLINE_RULES_CHANGED;
	if (unlikely(!gwnat_ipv4_route_current(verdict, in->gw->net) ||
		     READ_ONCE(verdict->neigh->dead)))
		return GWNAT_DECLINE_ROUTE_CHANGED;
	if (unlikely(verdict->in != in || verdict->dscp_in != dscp ||
		     verdict->mark_in != skb->mark || verdict->priority_in != skb->priority))
		return GWNAT_DECLINE_INPUT_CHANGED;
	return GWNAT_PASS;
}

/* What ip_rcv_core() and ip_forward() ask of a header. Trims the link's padding. */
static __always_inline enum gwnat_stat check_ip(struct sk_buff *skb, bool tcp)
{
	const struct iphdr *header = (const void *)skb->data;
	u32 len = ntohs(header->tot_len);

	if (unlikely(!gwnat_ipv4_header_checksum_ok(header)))
		return GWNAT_DECLINE_CHECKSUM;
	if (unlikely(gwnat_ipv4_ttl(header) <= 1))
		return GWNAT_DECLINE_TTL;
	if (unlikely(len != skb->len)) {
		len = iph_totlen(skb, header);
		if (len > skb->len || len < GWNAT_IPV4_HLEN + l4_hlen(tcp))
			return GWNAT_DECLINE_MALFORMED;
		if (pskb_trim_rcsum(skb, len))
			return GWNAT_DECLINE_NO_MEMORY;
	}
	skb->transport_header = skb->network_header + GWNAT_IPV4_HLEN;
	return GWNAT_PASS;
}

/* What conntrack asks of a header. Brings TCP's options into reach. */
static __always_inline enum gwnat_stat check_l4(struct sk_buff *skb, const struct gwnat_gateway *gw,
						bool tcp)
{
	const struct udphdr *uh = l4_header(skb);
	const struct tcphdr *th = l4_header(skb);
	u32 claimed = tcp ? th->doff * 4 : ntohs(uh->len);

	if (unlikely(claimed < l4_hlen(tcp) || claimed > skb->len - GWNAT_IPV4_HLEN))
		return GWNAT_DECLINE_MALFORMED;
	if (tcp && unlikely(!pskb_may_pull(skb, GWNAT_IPV4_HLEN + claimed)))
		return GWNAT_DECLINE_NO_MEMORY;

	if ((skb->ip_summed != CHECKSUM_NONE && skb_csum_unnecessary(skb)) || (!tcp && !uh->check))
		return GWNAT_PASS;
	if (likely(gwnat_ipv4_l4_checksum_ok(skb, (void *)skb->data,
					     tcp ? IPPROTO_TCP : IPPROTO_UDP)))
		return GWNAT_PASS;
	return gw->net->ct.sysctl_checksum ? GWNAT_DECLINE_CHECKSUM : GWNAT_PASS;
}

static noinline enum gwnat_stat check_gso(const struct sk_buff *skb,
					  const struct gwnat_verdict *verdict)
{
	unsigned int type = skb_shinfo(skb)->gso_type;

	/* LRO leaves no type. A list's later segments keep their own DSCP. */
	if (!type || ((type & SKB_GSO_FRAGLIST) && verdict->dscp_flip))
		return GWNAT_DECLINE_BUFFER;
	if (skb->len > verdict->mtu && !skb_gso_validate_network_len(skb, verdict->mtu))
		return GWNAT_DECLINE_MTU;
	return GWNAT_PASS;
}

static __always_inline enum gwnat_stat check_size(const struct sk_buff *skb,
						  const struct gwnat_verdict *verdict)
{
	if (unlikely(skb_is_gso(skb)))
		return check_gso(skb, verdict);
	return likely(skb->len <= verdict->mtu) ? GWNAT_PASS : GWNAT_DECLINE_MTU;
}

/* A capture holds a clone, and must not turn the fast path off. */
static __always_inline enum gwnat_stat make_writable(struct sk_buff *skb,
						     const struct gwnat_verdict *verdict, bool tcp)
{
	if (likely(!skb_cloned(skb) && skb_headroom(skb) >= verdict->headroom))
		return GWNAT_PASS;
	if (skb_ensure_writable(skb, GWNAT_IPV4_HLEN + l4_hlen(tcp)) ||
	    skb_cow_head(skb, verdict->headroom))
		return GWNAT_DECLINE_NO_MEMORY;
	return GWNAT_PASS;
}

/* The last guard, for it records the segment as sent. */
static __always_inline enum gwnat_stat
track_tcp(const struct sk_buff *skb, const struct gwnat_key *key, struct gwnat_lease *lease)
{
	const struct tcphdr *th = l4_header(skb);
	u32 payload = skb->len - GWNAT_IPV4_HLEN - th->doff * 4;

	if (likely(gwnat_tcp_track_in_order(&lease->window, lease->window_scale, th, payload)) ||
	    gwnat_tcp_track(gwnat_conn_of(key), key->dir, th, payload))
		return GWNAT_PASS;
	return GWNAT_DECLINE_TCP_WINDOW;
}

static __always_inline __sum16 checksum_add(__sum16 check, u16 delta)
{
	return csum16_add(check, (__force __be16)delta);
}

static __always_inline void rewrite(struct sk_buff *skb, const struct gwnat_key *key,
				    const struct gwnat_verdict *verdict, bool tcp)
{
	const struct gwnat_tuple *back = &gwnat_key_back(key)->tuple;
	u16 addr_delta = gwnat_conn_of(key)->addr_deltas[key->dir];
	void *l4 = l4_header(skb);
	__sum16 *check = tcp ? &((struct tcphdr *)l4)->check : &((struct udphdr *)l4)->check;

	gwnat_ipv4_rewrite((void *)skb->data, back, addr_delta, verdict->dscp_flip);
	put_unaligned(rol32(back->ports, 16), (u32 *)l4);

	/* To UDP, zero means no checksum. A partial one is the pseudo-header's sum alone. */
	if (!tcp && unlikely(!*check))
		return;
	if (unlikely(skb->ip_summed == CHECKSUM_PARTIAL))
		*check = checksum_add(*check, addr_delta);
	else if (tcp)
		*check = ~checksum_add(~*check, key->l4_delta);
	else /* this form yields all ones in place of zero */
		*check = checksum_add(*check, (u16)~key->l4_delta);
}

/* Leaves the buffer as the stack would hand it to the neighbour layer. */
static __always_inline void turn_around(struct sk_buff *skb, const struct gwnat_verdict *verdict)
{
	skb_forward_csum(skb);
	if (unlikely(skb->destructor))
		skb_orphan(skb);
	skb_clear_tstamp(skb);
	skb_reset_redirect(skb);
	skb->mark = verdict->mark;
	skb->priority = verdict->priority;
	skb->dev = verdict->neigh->dev;
}

static __always_inline void account(const struct gwnat_port *in, const struct gwnat_key *key,
				    struct gwnat_lease *lease, const struct gwnat_verdict *verdict,
				    u32 packets, u32 bytes, bool tcp)
{
	gwnat_volume_add(&in->counters->fast.rx, packets, bytes);
	gwnat_volume_add(&verdict->out->fast.tx, packets, bytes);
	atomic64_add((u64)packets << GWNAT_CARRIED_PACKETS_SHIFT | bytes, &lease->carried);
	if (tcp) {
		/* Pairs with gwnat_lease_end(). */
		smp_mb__after_atomic();
		if (unlikely(!gwnat_lease_held(lease)))
			gwnat_lease_catch_up(gwnat_conn_of(key), key->dir);
	}
}

/* The general tier suits every kind of device. It needs the route: IPoIB, for
 * one, reports a peer's smaller MTU through it.
 */
static noinline unsigned int send_general(const struct gwnat_port *in, struct sk_buff *skb,
					  const struct gwnat_verdict *verdict)
{
	gwnat_count(in->gw, GWNAT_SENT_GENERAL);
	memset(IPCB(skb), 0, sizeof(*IPCB(skb)));
	skb_dst_set_noref(skb, verdict->dst);
	neigh_output(verdict->neigh, skb, false);
	return NF_STOLEN;
}

static __always_inline unsigned int repeat(const struct gwnat_port *in, struct sk_buff *skb,
					   const struct gwnat_key *key, bool tcp)
{
	struct gwnat_conn *conn = gwnat_conn_of(key);
	struct gwnat_lease *lease = conn->leases + (size_t)key->dir;
	const struct gwnat_verdict *verdict;
	const struct gwnat_path *path;
	enum gwnat_stat reason;

	reason = check_buffer(skb) ?: tcp ? check_tcp_flags(skb) : GWNAT_PASS;
	if (unlikely(reason))
		return decline(in, key, reason);

	/* Also orders the lease's own fields; pairs with gwnat_lease_grant(). */
	path = (__force struct gwnat_path *)smp_load_acquire(&lease->path);
	if (unlikely(!path))
		return ask_stack(in, skb, key, GWNAT_DECLINE_NO_LEASE);
	if (unlikely(gwnat_lease_expired(lease)))
		return ask_stack(in, skb, key, GWNAT_DECLINE_EXPIRED);
	verdict = &path->verdict;
	reason = check_verdict(in, skb, conn, verdict);
	if (unlikely(reason))
		return ask_stack(in, skb, key, reason);

	reason = check_ip(skb, tcp);
	reason = reason ?: check_l4(skb, in->gw, tcp);
	reason = reason ?: check_size(skb, verdict);
	reason = reason ?: make_writable(skb, verdict, tcp);
	if (tcp)
		reason = reason ?: track_tcp(skb, key, lease);
	if (unlikely(reason))
		return decline(in, key, reason);

	rewrite(skb, key, verdict, tcp);
	turn_around(skb, verdict);
	if (unlikely(skb_is_gso(skb))) {
		account(in, key, lease, verdict, gwnat_skb_segments(skb), skb->len, tcp);
		return send_general(in, skb, verdict);
	}
	account(in, key, lease, verdict, 1, skb->len, tcp);
	if (unlikely(!verdict->direct || !gwnat_direct_send(skb, skb->dev, verdict->neigh)))
		return send_general(in, skb, verdict);
	gwnat_count(in->gw, GWNAT_SENT_DIRECT);
	return NF_STOLEN;
}

static noinline unsigned int repeat_tcp(const struct gwnat_port *in, struct sk_buff *skb,
					const struct gwnat_key *key)
{
	return repeat(in, skb, key, true);
}

static noinline unsigned int repeat_udp(const struct gwnat_port *in, struct sk_buff *skb,
					const struct gwnat_key *key)
{
	return repeat(in, skb, key, false);
}

static __always_inline unsigned int repeat_any(const struct gwnat_port *in, struct sk_buff *skb,
					       const struct gwnat_key *key)
{
	if (key->tuple.protocol == IPPROTO_TCP)
		return repeat_tcp(in, skb, key);
	return repeat_udp(in, skb, key);
}

static __always_inline bool is_plain(const struct sk_buff *skb)
{
	return !skb_vlan_tag_present(skb) &&
	       skb_headlen(skb) >= GWNAT_IPV4_HLEN + sizeof(struct udphdr) &&
	       gwnat_ipv4_is_plain((const void *)skb->data);
}

/* Serves any packet: one that we cannot repeat may still belong to a lease. */
static noinline unsigned int look_up_slowly(const struct gwnat_port *in, struct sk_buff *skb)
{
	const struct gwnat_key *key;
	struct gwnat_tuple tuple;
	struct iphdr header;
	u32 ports;

	/* It gets its turn on the VLAN's own device. */
	if (skb_vlan_tag_present(skb) && skb_vlan_tag_get_id(skb))
		return NF_ACCEPT;
	if (skb_copy_bits(skb, 0, &header, sizeof(header)) || header.version != 4 ||
	    header.ihl < 5 || (header.frag_off & htons(IP_OFFSET)) ||
	    skb_copy_bits(skb, header.ihl * 4, &ports, sizeof(ports)))
		return NF_ACCEPT;
	tuple = gwnat_ipv4_tuple(&header, &ports);
	key = gwnat_key_find(in->gw, &tuple);
	if (!key)
		return NF_ACCEPT;

	/* Some drivers leave the headers in a page. */
	if (!skb_shared(skb) && pskb_may_pull(skb, GWNAT_IPV4_HLEN + sizeof(struct udphdr)) &&
	    is_plain(skb))
		return repeat_any(in, skb, key);
	if (ip_is_fragment(&header))
		return decline(in, key, GWNAT_DECLINE_FRAGMENT);
	if (header.ihl > 5)
		return decline(in, key, GWNAT_DECLINE_IP_OPTIONS);
	if (skb->len < GWNAT_IPV4_HLEN + sizeof(struct udphdr))
		return decline(in, key, GWNAT_DECLINE_MALFORMED);
	return decline(in, key, GWNAT_DECLINE_BUFFER);
}

unsigned int gwnat_repeat(void *port, struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct gwnat_port *in = port;
	const struct gwnat_key *key;
	bool final;

	if (unlikely(skb->pkt_type != PACKET_HOST || skb->protocol != htons(ETH_P_IP)))
		return NF_ACCEPT;
	if (unlikely(!is_plain(skb)))
		return look_up_slowly(in, skb);

	key = gwnat_key_find_quickly(in->gw, gwnat_ipv4_tuple((void *)skb->data, l4_header(skb)),
				     &final);
	if (key)
		return repeat_any(in, skb, key);
	return likely(final) ? NF_ACCEPT : look_up_slowly(in, skb);
}
