// SPDX-License-Identifier: GPL-2.0
/* Matches a connection against the daemon's descriptions of traffic. */
#include "scope.h"

#include <net/netlink.h>

/* One side of a connection, as the two tuples show it. */
struct end {
	const struct net_device *dev;
	const struct nf_conntrack_tuple *from, *to;
};

void gwnat_scopes_read(struct gwnat_scopes *scopes, const struct nlattr *array)
{
	scopes->count =
		nla_memcpy(scopes->list, array, sizeof(scopes->list)) / sizeof(*scopes->list);
}

static bool has_address(const struct gwnat_scope_end *end, const union nf_inet_addr *address)
{
	return memcmp(address, end->first, sizeof(*address)) >= 0 &&
	       memcmp(address, end->last, sizeof(*address)) <= 0;
}

static bool has_port(const struct gwnat_scope_end *end, __be16 port)
{
	return ntohs(port) >= end->first_port && ntohs(port) <= end->last_port;
}

static bool has_device(const struct gwnat_scope_end *end, const struct net_device *dev)
{
	if (!dev)
		return true;
	return (!end->ifindex || end->ifindex == dev->ifindex) &&
	       !strncmp(dev->name, end->ifname, min_t(u32, end->ifname_length, IFNAMSIZ));
}

static bool end_covers(const struct gwnat_scope_end *wanted, const struct end *end)
{
	return has_device(wanted, end->dev) &&
	       (has_port(wanted, end->from->src.u.all) || has_port(wanted, end->to->dst.u.all)) &&
	       (has_address(wanted, &end->from->src.u3) || has_address(wanted, &end->to->dst.u3));
}

static u32 kind_of(const struct nf_conn *ct)
{
	u32 kind = nf_ct_protonum(ct) == IPPROTO_TCP ? GWNAT_KIND_TCP : 0;

	if (nf_ct_protonum(ct) == IPPROTO_UDP)
		kind = test_bit(IPS_SEEN_REPLY_BIT, &ct->status) ? GWNAT_KIND_UDP :
								   GWNAT_KIND_UNANSWERED_UDP;
	return nf_ct_l3num(ct) == NFPROTO_IPV6 ? kind << GWNAT_KIND_IPV6_SHIFT : kind;
}

/**
 * gwnat_scopes_cover() - whether a packet lies in one of the scopes
 * @scopes: those
 * @ct: its connection
 * @dir: its direction
 * @in: where it came in
 * @out: where it leaves, or NULL
 * @either_way: an answer to it counts as well
 */
bool gwnat_scopes_cover(const struct gwnat_scopes *scopes, const struct nf_conn *ct, int dir,
			const struct net_device *in, const struct net_device *out, bool either_way)
{
	const struct end sender = { in, &ct->tuplehash[dir].tuple, &ct->tuplehash[!dir].tuple };
	const struct end receiver = { out, sender.to, sender.from };
	u32 kind = kind_of(ct);

	for (const struct gwnat_scope *s = scopes->list; s < scopes->list + scopes->count; s++) {
		if (!(s->kinds & kind))
			continue;
		if (end_covers(&s->ends[0], &sender) && end_covers(&s->ends[1], &receiver))
			return true;
		if (either_way && end_covers(&s->ends[0], &receiver) &&
		    end_covers(&s->ends[1], &sender))
			return true;
	}
	return false;
}
