// SPDX-License-Identifier: GPL-2.0
/* The fast path: the ingress hook that repeats a lease's verdict on a packet.
 *
 * A packet passes every guard before anything in it changes, so one that is
 * declined goes up the stack as it came.
 */
#include "repeat.h"

#include "conn_table.h"
#include "generation.h"
#include "lease.h"
#include "note.h"
#include "offload.h"
#include "path.h"
#include "stacked_rx.h"
#include "tcp_track.h"
#include "transmit.h"

#include <linux/if_vlan.h>
#include <linux/udp.h>

/**
 * struct kind - a constant in each copy of the inlined code
 * @ipv6: or else IPv4
 * @tcp: or else UDP
 * @simple: this copy takes only what is_simple(), and passes all that a guard
 *	stops to the other. So it needs no fix-ups, and keeps its state in registers.
 * @merged: a simple copy for GSO buffers, and for those alone
 */
struct kind {
	bool ipv6;
	bool tcp;
	bool simple;
	bool merged;
};

typedef unsigned int repeat_fn(const struct gwnat_port *in, struct sk_buff *skb,
			       const struct gwnat_key *key);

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

static noinline __cold unsigned int decline(const struct gwnat_port *in, struct sk_buff *skb,
					    const struct gwnat_key *key, enum gwnat_stat reason)
{
	/* What br_netfilter's conntrack finds invalid has only the bridge's extension. */
	gwnat_lease_decline(in->gw, key, reason, NULL, skb->_nfct || skb_has_extensions(skb));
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
		.flow_info = gwnat_ip_flow_info(ip_header(skb)),
	};

	gwnat_sample_state(&state, in->gw, conn, gwnat_generation(in->gw));
	/* The stack must not judge the packet by rules or routes that are older than this state.
	 * Pairs with gwnat_generation_bump().
	 */
	smp_rmb();
	/* Conntrack sets it before any rule can look, so a first answer earns a lease too. */
	if (key->dir == IP_CT_DIR_REPLY)
		state.ct_status |= IPS_SEEN_REPLY;
	note.tag = gwnat_note_tag(skb, &state);
	gwnat_lease_decline(in->gw, key, reason, &note, false);
	return NF_ACCEPT;
}

/* As from a card: without another owner or attached state, and with its headers in one piece.
 * If TCP's length lies past the head, rubbish is read, but no value of it can pass.
 */
static __always_inline bool is_simple(const struct sk_buff *skb, struct kind kind)
{
	const struct tcphdr *th = l4_header(skb, kind.ipv6);

	if (unlikely(skb->cloned || skb->pfmemalloc) ||
	    unlikely((unsigned long)skb->destructor | skb->_nfct | skb->_skb_refdst))
		return false;
	return !kind.tcp ||
	       likely(gwnat_tcp_hlen(th) >= sizeof(*th) &&
		      gwnat_ip_hlen(kind.ipv6) + gwnat_tcp_hlen(th) <= skb_headlen(skb));
}

static __always_inline bool is_merged(const struct sk_buff *skb, struct kind kind)
{
	return kind.simple ? kind.merged : skb_is_gso(skb);
}

static __always_inline bool is_partial(const struct sk_buff *skb, struct kind kind)
{
	return kind.simple ? kind.merged : skb->ip_summed == CHECKSUM_PARTIAL;
}

static __always_inline bool reach(struct sk_buff *skb, u32 len, struct kind kind)
{
	return kind.simple || pskb_may_pull(skb, len);
}

/* Whether the buffer is ours to take, and nothing has attached a decision to it. */
static __always_inline enum gwnat_stat check_buffer(struct sk_buff *skb, struct kind kind)
{
	if (!kind.simple && unlikely(skb_pfmemalloc(skb) || (skb->_nfct | skb->_skb_refdst)))
		return GWNAT_DECLINE_BUFFER;
	if (unlikely(skb_shared(skb) || skb_has_extensions(skb) ||
		     compat_skb_forwarded_by_switch(skb)))
		return GWNAT_DECLINE_BUFFER;
	if (unlikely(rcu_access_pointer(skb->dev->rx_handler)))
		return GWNAT_DECLINE_SHARED_DEVICE;
	return GWNAT_PASS;
}

static __always_inline enum gwnat_stat check_tcp_flags(struct sk_buff *skb, struct kind kind)
{
	if (!kind.tcp)
		return GWNAT_PASS;
	if (unlikely(!reach(skb, headers_len(kind), kind)))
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
	if (unlikely(verdict->ct_status != gwnat_conn_status(conn) ||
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
	__be32 changed = gwnat_ip_flow_info(ip_header(skb)) ^ lease->note.flow_info;

	if (unlikely(verdict->iif != skb->skb_iif || (changed & gwnat_ip(ipv6, flow_info_mask)) ||
		     verdict->mark_in != skb->mark || verdict->priority_in != skb->priority))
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
		if (kind.simple || len > skb->len || len < headers_len(kind))
			return GWNAT_DECLINE_MALFORMED;
		if (pskb_trim_rcsum(skb, len))
			return GWNAT_DECLINE_NO_MEMORY;
	}
	skb->transport_header = skb->network_header + gwnat_ip_hlen(kind.ipv6);
	return GWNAT_PASS;
}

/* Whether the checksum is right, as far as that is cheap to tell. */
static __always_inline bool checksum_is_plainly_right(struct sk_buff *skb, struct kind kind)
{
	const struct udphdr *uh = l4_header(skb, kind.ipv6);
	u8 protocol = kind.tcp ? IPPROTO_TCP : IPPROTO_UDP;

	if (kind.merged)
		return skb->ip_summed == CHECKSUM_PARTIAL;
	if (skb->ip_summed == CHECKSUM_NONE)
		return (!kind.tcp && unlikely(!uh->check)) ||
		       (likely(skb->len <= GWNAT_SUM_MAX_LEN && !skb_is_nonlinear(skb)) &&
			gwnat_ip_l4_sum_is_zero(skb, protocol, kind.ipv6));
	if (skb->ip_summed != CHECKSUM_COMPLETE)
		return !kind.simple || skb->ip_summed == CHECKSUM_UNNECESSARY;

	/* A driver must not get this state, and conntrack would end it too. */
	if (likely(gwnat_ip_card_sum_is_zero(skb, protocol, kind.ipv6)))
		skb->ip_summed = CHECKSUM_UNNECESSARY;
	else if (!kind.tcp && !uh->check)
		skb->ip_summed = CHECKSUM_NONE;
	else
		return false;
	return true;
}

/* What conntrack asks of a header. Brings TCP's options into reach. */
static __always_inline enum gwnat_stat check_l4(struct sk_buff *skb, const struct gwnat_port *in,
						struct kind kind)
{
	const struct udphdr *uh = l4_header(skb, kind.ipv6);
	const struct tcphdr *th = l4_header(skb, kind.ipv6);
	u32 claimed = kind.tcp ? gwnat_tcp_hlen(th) : ntohs(uh->len);
	u32 start = gwnat_ip_hlen(kind.ipv6);

	if (!(kind.simple && kind.tcp) &&
	    unlikely(claimed < l4_hlen(kind) || claimed > skb->len - start))
		return GWNAT_DECLINE_MALFORMED;
	if (kind.tcp && unlikely(!reach(skb, start + claimed, kind)))
		return GWNAT_DECLINE_NO_MEMORY;

	if (likely(checksum_is_plainly_right(skb, kind)))
		return GWNAT_PASS;
	if (kind.simple)
		return GWNAT_DECLINE_CHECKSUM;
	if (skb_csum_unnecessary(skb) || !in->gw->net->ct.sysctl_checksum ||
	    !nf_checksum(skb, NF_INET_PRE_ROUTING, start, kind.tcp ? IPPROTO_TCP : IPPROTO_UDP,
			 kind.ipv6 ? AF_INET6 : AF_INET))
		return GWNAT_PASS;
	return GWNAT_DECLINE_CHECKSUM;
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

/* The same for what GRO makes of TCP. */
static __always_inline enum gwnat_stat
check_merged_tcp(const struct sk_buff *skb, const struct gwnat_verdict *verdict, bool ipv6)
{
	const struct tcphdr *th = l4_header(skb, ipv6);

	if (unlikely(!gwnat_skb_is_plain_tso(skb)))
		return GWNAT_DECLINE_BUFFER;
	if (unlikely(gwnat_ip_hlen(ipv6) + gwnat_tcp_hlen(th) + skb_shinfo(skb)->gso_size >
		     verdict->mtu))
		return GWNAT_DECLINE_MTU;
	return GWNAT_PASS;
}

static __always_inline enum gwnat_stat
check_size(const struct sk_buff *skb, const struct gwnat_verdict *verdict, struct kind kind)
{
	if (kind.merged)
		return check_merged_tcp(skb, verdict, kind.ipv6);
	if (is_merged(skb, kind))
		return check_gso(skb, verdict);
	return likely(skb->len <= verdict->mtu) ? GWNAT_PASS : GWNAT_DECLINE_MTU;
}

/* A capture holds a clone, and must not turn the fast path off. */
static __always_inline enum gwnat_stat
make_writable(struct sk_buff *skb, const struct gwnat_verdict *verdict, struct kind kind)
{
	if (likely((kind.simple || !skb_cloned(skb)) && skb_headroom(skb) >= verdict->headroom))
		return GWNAT_PASS;
	if (kind.simple || skb_ensure_writable(skb, headers_len(kind)) ||
	    skb_cow_head(skb, verdict->headroom))
		return GWNAT_DECLINE_NO_MEMORY;
	return GWNAT_PASS;
}

/* The last guard, for it records the segment as sent. */
static __always_inline enum gwnat_stat track_tcp(const struct sk_buff *skb,
						 const struct gwnat_key *key,
						 struct gwnat_lease *lease, struct kind kind)
{
	const struct tcphdr *th = l4_header(skb, kind.ipv6);
	const struct gwnat_lease *peer = gwnat_conn_other_lease(gwnat_conn_of(key), lease);
	u32 payload = skb->len - gwnat_ip_hlen(kind.ipv6) - gwnat_tcp_hlen(th);

	if (likely(gwnat_lease_track_in_order(lease, peer, th, payload)) ||
	    (!kind.simple && gwnat_tcp_track(gwnat_conn_of(key), key->dir, th, payload)))
		return GWNAT_PASS;
	return GWNAT_DECLINE_TCP_WINDOW;
}

static __always_inline __sum16 checksum_add(__sum16 check, u16 delta)
{
	return (__force __sum16)gwnat_sum16_add((__force u16)check, delta);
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
	if (is_partial(skb, kind))
		*check = checksum_add(*check, gwnat_ip(kind.ipv6, addr_delta, key));
	else if (kind.tcp)
		*check = gwnat_check_adjust(*check, key->l4_delta);
	else /* this form yields all ones in place of zero */
		*check = checksum_add(*check, (u16)~key->l4_delta);
}

/* Leaves the buffer as the stack would hand it to the neighbour layer. */
static __always_inline void turn_around(struct sk_buff *skb, const struct gwnat_verdict *verdict,
					struct kind kind)
{
	if (!kind.simple) {
		skb_forward_csum(skb);
		if (skb->destructor)
			skb_orphan(skb);
	}
	skb_clear_tstamp(skb);
	skb_reset_redirect(skb);
	skb->mark = verdict->mark;
	skb->priority = verdict->priority;
}

static __always_inline void account(const struct gwnat_port *in, const struct gwnat_key *key,
				    struct gwnat_lease *lease, const struct gwnat_verdict *verdict,
				    u32 packets, u32 bytes, bool tcp)
{
	gwnat_volume_add(&in->counters->fast.rx, packets, bytes);
	gwnat_volume_add(&verdict->out->fast.tx, packets, bytes);
	/* The barrier between these two pairs with gwnat_lease_end(). */
	if (unlikely(gwnat_lease_carry(lease, bytes)) ||
	    (tcp && unlikely(!gwnat_lease_held(lease))))
		gwnat_lease_catch_up(gwnat_conn_of(key), key->dir);
}

/* @otherwise is the copy that is not simple, if this one is. */
static __always_inline unsigned int repeat(const struct gwnat_port *in, struct sk_buff *skb,
					   const struct gwnat_key *key, struct kind kind,
					   repeat_fn *otherwise)
{
	struct gwnat_conn *conn = gwnat_conn_of(key);
	struct gwnat_lease *lease = gwnat_key_lease(key);
	const struct gwnat_verdict *verdict;
	const struct gwnat_path *path;
	enum gwnat_stat reason;

	if (unlikely(!gwnat_ip(kind.ipv6, matches, ip_header(skb), key)))
		return NF_ACCEPT;
	if (kind.simple && unlikely(!is_simple(skb, kind)))
		return otherwise(in, skb, key);
	reason = check_buffer(skb, kind) ?: check_tcp_flags(skb, kind);
	if (unlikely(reason))
		return decline(in, skb, key, reason);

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
	reason = reason ?: check_l4(skb, in, kind);
	reason = reason ?: check_size(skb, verdict, kind);
	reason = reason ?: make_writable(skb, verdict, kind);
	if (kind.tcp)
		reason = reason ?: track_tcp(skb, key, lease, kind);
	if (unlikely(reason))
		return kind.simple ? otherwise(in, skb, key) : decline(in, skb, key, reason);

	rewrite(skb, key, verdict, kind);
	turn_around(skb, verdict, kind);
	account(in, key, lease, verdict, is_merged(skb, kind) ? gwnat_skb_segments(skb) : 1,
		skb->len, kind.tcp);
	if (kind.merged)
		return gwnat_transmit_tso(in->gw, skb, verdict);
	return kind.simple ? gwnat_transmit_packet(in->gw, skb, verdict) :
			     gwnat_transmit(in->gw, skb, verdict);
}

#define DEFINE_COPY(name, otherwise, ...)                                                   \
	static noinline unsigned int name(const struct gwnat_port *in, struct sk_buff *skb, \
					  const struct gwnat_key *key)                      \
	{                                                                                   \
		return repeat(in, skb, key, (struct kind){ __VA_ARGS__ }, otherwise);       \
	}

#define DEFINE_REPEAT(name, ...)                   \
	DEFINE_COPY(name##_any, NULL, __VA_ARGS__) \
	DEFINE_COPY(name, name##_any, __VA_ARGS__, .simple = true)

DEFINE_REPEAT(repeat_udp4, .ipv6 = false, .tcp = false)
DEFINE_REPEAT(repeat_tcp4, .ipv6 = false, .tcp = true)
DEFINE_REPEAT(repeat_udp6, .ipv6 = true, .tcp = false)
DEFINE_REPEAT(repeat_tcp6, .ipv6 = true, .tcp = true)
DEFINE_COPY(repeat_tso4, repeat_tcp4_any, .ipv6 = false, .tcp = true, .simple = true,
	    .merged = true)
DEFINE_COPY(repeat_tso6, repeat_tcp6_any, .ipv6 = true, .tcp = true, .simple = true, .merged = true)

static __always_inline unsigned int dispatch(const struct gwnat_port *in, struct sk_buff *skb,
					     const struct gwnat_key *key, bool ipv6)
{
	u8 version = ipv6 ? GWNAT_TUPLE_IPV6 : 0;

	if (key->tuple.protocol == (IPPROTO_UDP | version)) {
		if (unlikely(skb_is_gso(skb)))
			return ipv6 ? repeat_udp6_any(in, skb, key) : repeat_udp4_any(in, skb, key);
		return ipv6 ? repeat_udp6(in, skb, key) : repeat_udp4(in, skb, key);
	}
	if (key->tuple.protocol == (IPPROTO_TCP | version)) {
		if (skb_is_gso(skb))
			return ipv6 ? repeat_tso6(in, skb, key) : repeat_tso4(in, skb, key);
		return ipv6 ? repeat_tcp6(in, skb, key) : repeat_tcp4(in, skb, key);
	}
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

	if (!gwnat_ip(ipv6, dissect, skb, &tuple, &oddity))
		return NF_ACCEPT;
	key = gwnat_key_find(in->gw, &tuple);
	if (!key)
		return NF_ACCEPT;

	if (skb->len < shortest(ipv6))
		return decline(in, skb, key, GWNAT_DECLINE_MALFORMED);
	/* Some drivers leave the headers in a page. */
	if (!skb_shared(skb) && pskb_may_pull(skb, shortest(ipv6)) && is_plain(skb, ipv6))
		return dispatch(in, skb, key, ipv6);
	return decline(in, skb, key, oddity);
}

/* The packet gets its turn on the VLAN's own device: now, or in the stack's next round. */
static noinline unsigned int repeat_tagged(const struct gwnat_port *parent, struct sk_buff *skb)
{
	struct gwnat_port *vlan = gwnat_stacked_leave_parent(parent, skb, gwnat_repeat);

	if (vlan)
		return gwnat_repeat(vlan, skb, NULL);
	return skb_vlan_tag_get_id(skb) ?
		       NF_ACCEPT :
		       look_up_slowly(parent, skb, skb->protocol == htons(ETH_P_IPV6));
}

static __always_inline unsigned int look_up(const struct gwnat_port *in, struct sk_buff *skb,
					    bool ipv6)
{
	const struct gwnat_key *key;
	struct gwnat_tuple tuple;
	bool final;

	if (unlikely(skb_vlan_tag_present(skb)))
		return repeat_tagged(in, skb);
	/* IPv6's next header is part of the tuple, so only a miss needs a look at it. */
	if (unlikely(ipv6 ? skb_headlen(skb) < shortest(ipv6) : !is_plain(skb, ipv6)))
		return look_up_slowly(in, skb, ipv6);
	tuple = gwnat_ip(ipv6, tuple, ip_header(skb), l4_header(skb, ipv6));
	key = gwnat_key_find_quickly(in->gw, tuple, &final);
	if (key)
		return dispatch(in, skb, key, ipv6);
	if (likely(final && (!ipv6 || gwnat_ipv6_is_plain(ip_header(skb)))))
		return NF_ACCEPT;
	return look_up_slowly(in, skb, ipv6);
}

static __always_inline bool is_ip_for_us(const struct sk_buff *skb)
{
	return skb->pkt_type == PACKET_HOST &&
	       (skb->protocol == htons(ETH_P_IP) || skb->protocol == htons(ETH_P_IPV6));
}

unsigned int gwnat_repeat_member(void *port, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct gwnat_port *upper;

	if (unlikely(!is_ip_for_us(skb)))
		return NF_ACCEPT;
	upper = gwnat_stacked_leave_member(port, skb, gwnat_repeat);
	if (unlikely(IS_ERR_OR_NULL(upper)))
		return upper ? NF_STOLEN : NF_ACCEPT;
	return gwnat_repeat(upper, skb, NULL);
}

unsigned int gwnat_repeat(void *port, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (unlikely(skb->pkt_type != PACKET_HOST))
		return NF_ACCEPT;
	if (skb->protocol == htons(ETH_P_IP))
		return look_up(port, skb, false);
	return skb->protocol == htons(ETH_P_IPV6) ? look_up(port, skb, true) : NF_ACCEPT;
}
