// SPDX-License-Identifier: GPL-2.0
/* The fast path: the ingress hook that repeats a lease's verdict on a packet.
 *
 * A packet passes every guard before anything in it changes, so one that is
 * declined goes up the stack as it came.
 */
#include "repeat.h"

#include "conn.h"
#include "direct.h"
#include "generation.h"
#include "note.h"
#include "path.h"

#include <linux/if_vlan.h>
#include <linux/udp.h>
#include <net/inet_ecn.h>

/* A constant in each copy of the inlined code. */
struct kind {
	bool ipv6;
	bool tcp;
};

static __always_inline u32 l4_hlen(struct kind kind)
{
	return kind.tcp ? sizeof(struct tcphdr) : sizeof(struct udphdr);
}

static __always_inline u32 headers_len(struct kind kind)
{
	return gwnat_ip_hlen(kind.ipv6) + l4_hlen(kind);
}

static __always_inline void *ip_header(const struct sk_buff *skb)
{
	return skb->data;
}

static __always_inline void *l4_header(const struct sk_buff *skb, bool ipv6)
{
	return skb->data + gwnat_ip_hlen(ipv6);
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
	const struct gwnat_conn *conn = gwnat_conn_of(key);
	bool ipv6 = gwnat_conn_is_ipv6(conn);
	struct gwnat_verdict state;
	struct gwnat_note note = {
		.ttl = gwnat_ip(ipv6, ttl, ip_header(skb)),
		.mark = skb->mark,
		.priority = skb->priority,
		.flow_label = gwnat_ip(ipv6, flow_label, ip_header(skb)),
		.dsfield = gwnat_ip(ipv6, dsfield, ip_header(skb)),
	};

	gwnat_sample_state(&state, in->gw, conn, gwnat_generation_sample(in->gw));
	note.tag = gwnat_note_tag(skb, &state);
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

static __always_inline enum gwnat_stat check_tcp_flags(struct sk_buff *skb, struct kind kind)
{
	if (!kind.tcp)
		return GWNAT_PASS;
	if (unlikely(!pskb_may_pull(skb, headers_len(kind))))
		return GWNAT_DECLINE_MALFORMED;
	if (unlikely(!gwnat_tcp_is_plain_ack(l4_header(skb, kind.ipv6))))
		return GWNAT_DECLINE_TCP_FLAGS;
	return GWNAT_PASS;
}

/* Whether the stack would still decide as it did. */
static __always_inline enum gwnat_stat check_verdict(const struct gwnat_gateway *gw,
						     const struct gwnat_conn *conn,
						     const struct gwnat_verdict *verdict, bool ipv6)
{
	/* Above all, a dying entry's port may already be another node's. */
	if (unlikely(verdict->ct_status != (u16)READ_ONCE(conn->ct->status) ||
		     verdict->ct_mark != READ_ONCE(conn->ct->mark)))
		return nf_ct_is_dying(conn->ct) ? GWNAT_DECLINE_CONNTRACK_GONE :
						  GWNAT_DECLINE_CONNTRACK_CHANGED;
	if (unlikely(verdict->generation != gwnat_generation(gw)))
		return GWNAT_DECLINE_RULES_CHANGED;
	if (unlikely(verdict->route_generation != gwnat_ip(ipv6, route_generation, gw->net) ||
		     !gwnat_ip(ipv6, route_alive, verdict) || READ_ONCE(verdict->neigh->dead)))
		return GWNAT_DECLINE_ROUTE_CHANGED;
	return GWNAT_PASS;
}

/* Whether the packet is like the one that the stack decided on. */
static __always_inline enum gwnat_stat check_input(const struct sk_buff *skb,
						   const struct gwnat_lease *lease,
						   const struct gwnat_verdict *verdict, bool ipv6)
{
	u8 dscp = gwnat_ip(ipv6, dsfield, ip_header(skb)) & ~INET_ECN_MASK;

	if (unlikely(verdict->iif != skb->skb_iif || verdict->dscp_in != dscp ||
		     verdict->mark_in != skb->mark || verdict->priority_in != skb->priority ||
		     (ipv6 && lease->note.flow_label != gwnat_ipv6_flow_label(ip_header(skb)))))
		return GWNAT_DECLINE_INPUT_CHANGED;
	return GWNAT_PASS;
}

/* What receiving and forwarding ask of a header. Trims the link's padding. */
static __always_inline enum gwnat_stat check_ip(struct sk_buff *skb, struct kind kind)
{
	const void *header = ip_header(skb);
	u32 len = gwnat_ip(kind.ipv6, len, header);

	if (unlikely(!gwnat_ip(kind.ipv6, header_checksum_ok, header)))
		return GWNAT_DECLINE_CHECKSUM;
	if (unlikely(gwnat_ip(kind.ipv6, ttl, header) <= 1))
		return GWNAT_DECLINE_TTL;
	if (unlikely(len != skb->len)) {
		/* BIG TCP leaves the field at zero. IPv6's stays slow. */
		if (!kind.ipv6)
			len = iph_totlen(skb, header);
		if (len > skb->len || len < headers_len(kind))
			return GWNAT_DECLINE_MALFORMED;
		if (pskb_trim_rcsum(skb, len))
			return GWNAT_DECLINE_NO_MEMORY;
	}
	skb->transport_header = skb->network_header + gwnat_ip_hlen(kind.ipv6);
	return GWNAT_PASS;
}

/* What conntrack asks of a header. Brings TCP's options into reach. */
static __always_inline enum gwnat_stat check_l4(struct sk_buff *skb, const struct gwnat_gateway *gw,
						struct kind kind)
{
	const struct udphdr *uh = l4_header(skb, kind.ipv6);
	const struct tcphdr *th = l4_header(skb, kind.ipv6);
	u32 claimed = kind.tcp ? th->doff * 4 : ntohs(uh->len);
	u32 start = gwnat_ip_hlen(kind.ipv6);

	if (unlikely(claimed < l4_hlen(kind) || claimed > skb->len - start))
		return GWNAT_DECLINE_MALFORMED;
	if (kind.tcp && unlikely(!pskb_may_pull(skb, start + claimed)))
		return GWNAT_DECLINE_NO_MEMORY;

	if ((skb->ip_summed != CHECKSUM_NONE && skb_csum_unnecessary(skb)) ||
	    (!kind.tcp && !uh->check))
		return GWNAT_PASS;
	if (likely(gwnat_ip_l4_checksum_ok(skb, kind.tcp ? IPPROTO_TCP : IPPROTO_UDP, kind.ipv6)))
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
static __always_inline enum gwnat_stat
make_writable(struct sk_buff *skb, const struct gwnat_verdict *verdict, struct kind kind)
{
	if (likely(!skb_cloned(skb) && skb_headroom(skb) >= verdict->headroom))
		return GWNAT_PASS;
	if (skb_ensure_writable(skb, headers_len(kind)) || skb_cow_head(skb, verdict->headroom))
		return GWNAT_DECLINE_NO_MEMORY;
	return GWNAT_PASS;
}

/* The last guard, for it records the segment as sent. */
static __always_inline enum gwnat_stat track_tcp(const struct sk_buff *skb,
						 const struct gwnat_key *key,
						 struct gwnat_lease *lease, bool ipv6)
{
	const struct tcphdr *th = l4_header(skb, ipv6);
	u32 payload = skb->len - gwnat_ip_hlen(ipv6) - th->doff * 4;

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
				    const struct gwnat_verdict *verdict, struct kind kind)
{
	void *l4 = l4_header(skb, kind.ipv6);
	__sum16 *check = kind.tcp ? &((struct tcphdr *)l4)->check : &((struct udphdr *)l4)->check;

	gwnat_ip(kind.ipv6, rewrite, ip_header(skb), key, verdict->dscp_flip);
	put_unaligned(rol32(gwnat_key_back(key)->tuple.ports, 16), (u32 *)l4);

	/* To UDP, zero means no checksum. A partial one is the pseudo-header's sum alone. */
	if (!kind.tcp && unlikely(!*check))
		return;
	if (unlikely(skb->ip_summed == CHECKSUM_PARTIAL))
		*check = checksum_add(*check, gwnat_key_addr_delta(key));
	else if (kind.tcp)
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
	/* To conntrack, a GSO buffer is one packet. */
	atomic64_add(BIT_ULL(GWNAT_CARRIED_PACKETS_SHIFT) | bytes, &lease->carried);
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
	memset(skb->cb, 0, sizeof(skb->cb));
	skb_dst_set_noref(skb, verdict->dst);
	neigh_output(verdict->neigh, skb, false);
	return NF_STOLEN;
}

static __always_inline unsigned int repeat(const struct gwnat_port *in, struct sk_buff *skb,
					   const struct gwnat_key *key, struct kind kind)
{
	struct gwnat_conn *conn = gwnat_conn_of(key);
	struct gwnat_lease *lease = conn->leases + (size_t)key->dir;
	const struct gwnat_verdict *verdict;
	const struct gwnat_path *path;
	enum gwnat_stat reason;

	reason = check_buffer(skb) ?: check_tcp_flags(skb, kind);
	if (unlikely(reason))
		return decline(in, key, reason);

	/* Also orders the lease's own fields; pairs with gwnat_lease_grant(). */
	path = (__force struct gwnat_path *)smp_load_acquire(&lease->path);
	if (unlikely(!path))
		return ask_stack(in, skb, key, GWNAT_DECLINE_NO_LEASE);
	if (unlikely(gwnat_lease_expired(lease)))
		return ask_stack(in, skb, key, GWNAT_DECLINE_EXPIRED);
	verdict = &path->verdict;
	reason = check_verdict(in->gw, conn, verdict, kind.ipv6);
	reason = reason ?: check_input(skb, lease, verdict, kind.ipv6);
	if (unlikely(reason))
		return ask_stack(in, skb, key, reason);

	reason = check_ip(skb, kind);
	reason = reason ?: check_l4(skb, in->gw, kind);
	reason = reason ?: check_size(skb, verdict);
	reason = reason ?: make_writable(skb, verdict, kind);
	if (kind.tcp)
		reason = reason ?: track_tcp(skb, key, lease, kind.ipv6);
	if (unlikely(reason))
		return decline(in, key, reason);

	rewrite(skb, key, verdict, kind);
	turn_around(skb, verdict);
	if (unlikely(skb_is_gso(skb))) {
		account(in, key, lease, verdict, gwnat_skb_segments(skb), skb->len, kind.tcp);
		return send_general(in, skb, verdict);
	}
	account(in, key, lease, verdict, 1, skb->len, kind.tcp);
	if (unlikely(!verdict->direct || !gwnat_direct_send(skb, skb->dev, verdict->neigh)))
		return send_general(in, skb, verdict);
	gwnat_count(in->gw, GWNAT_SENT_DIRECT);
	return NF_STOLEN;
}

#define DEFINE_REPEAT(name, ...)                                                            \
	static noinline unsigned int name(const struct gwnat_port *in, struct sk_buff *skb, \
					  const struct gwnat_key *key)                      \
	{                                                                                   \
		return repeat(in, skb, key, (struct kind){ __VA_ARGS__ });                  \
	}

DEFINE_REPEAT(repeat_udp4, .ipv6 = false, .tcp = false)
DEFINE_REPEAT(repeat_tcp4, .ipv6 = false, .tcp = true)
DEFINE_REPEAT(repeat_udp6, .ipv6 = true, .tcp = false)
DEFINE_REPEAT(repeat_tcp6, .ipv6 = true, .tcp = true)

static __always_inline unsigned int repeat_any(const struct gwnat_port *in, struct sk_buff *skb,
					       const struct gwnat_key *key, bool ipv6)
{
	u8 version = ipv6 ? GWNAT_TUPLE_IPV6 : 0;

	if (unlikely(!gwnat_ip(ipv6, matches, ip_header(skb), key)))
		return NF_ACCEPT;
	if (key->tuple.protocol == (IPPROTO_UDP | version))
		return ipv6 ? repeat_udp6(in, skb, key) : repeat_udp4(in, skb, key);
	if (key->tuple.protocol == (IPPROTO_TCP | version))
		return ipv6 ? repeat_tcp6(in, skb, key) : repeat_tcp4(in, skb, key);
	return NF_ACCEPT;
}

static __always_inline u32 shortest(bool ipv6)
{
	return gwnat_ip_hlen(ipv6) + sizeof(struct udphdr);
}

static __always_inline bool is_plain(const struct sk_buff *skb, bool ipv6)
{
	return !skb_vlan_tag_present(skb) && skb_headlen(skb) >= shortest(ipv6) &&
	       gwnat_ip(ipv6, is_plain, ip_header(skb));
}

/* Serves any packet: one that we cannot repeat may still belong to a lease. */
static noinline unsigned int look_up_slowly(const struct gwnat_port *in, struct sk_buff *skb,
					    bool ipv6)
{
	enum gwnat_stat oddity = GWNAT_DECLINE_BUFFER;
	const struct gwnat_key *key;
	struct gwnat_tuple tuple;

	/* It gets its turn on the VLAN's own device. */
	if (skb_vlan_tag_present(skb) && skb_vlan_tag_get_id(skb))
		return NF_ACCEPT;
	if (!gwnat_ip(ipv6, dissect, skb, &tuple, &oddity))
		return NF_ACCEPT;
	key = gwnat_key_find(in->gw, &tuple);
	if (!key)
		return NF_ACCEPT;

	if (skb->len < shortest(ipv6))
		return decline(in, key, GWNAT_DECLINE_MALFORMED);
	/* Some drivers leave the headers in a page. */
	if (!skb_shared(skb) && pskb_may_pull(skb, shortest(ipv6)) && is_plain(skb, ipv6))
		return repeat_any(in, skb, key, ipv6);
	return decline(in, key, oddity);
}

static __always_inline unsigned int look_up(const struct gwnat_port *in, struct sk_buff *skb,
					    bool ipv6)
{
	const struct gwnat_key *key;
	struct gwnat_tuple tuple;
	bool final;

	if (unlikely(!is_plain(skb, ipv6)))
		return look_up_slowly(in, skb, ipv6);
	tuple = gwnat_ip(ipv6, tuple, ip_header(skb), l4_header(skb, ipv6));
	key = gwnat_key_find_quickly(in->gw, tuple, &final);
	if (key)
		return repeat_any(in, skb, key, ipv6);
	return likely(final) ? NF_ACCEPT : look_up_slowly(in, skb, ipv6);
}

static noinline unsigned int look_up_ipv6(const struct gwnat_port *in, struct sk_buff *skb)
{
	return look_up(in, skb, true);
}

unsigned int gwnat_repeat(void *port, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (unlikely(skb->pkt_type != PACKET_HOST))
		return NF_ACCEPT;
	if (skb->protocol == htons(ETH_P_IP))
		return look_up(port, skb, false);
	return skb->protocol == htons(ETH_P_IPV6) ? look_up_ipv6(port, skb) : NF_ACCEPT;
}
