// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family; uapi/gwnat.h explains it. The core's mutex runs
 * one command at a time.
 */
#include "netlink.h"

#include "approval.h"
#include "conn_table.h"
#include "direct.h"
#include "guard.h"
#include "lease.h"
#include "pernet.h"
#include "port.h"
#include "uapi/gwnat.h"

#include <linux/module.h>
#include <linux/rtnetlink.h>
#include <net/genetlink.h>

/* Room for the settings and for every counter with its sentence. */
#define STATE_MESSAGE_SIZE (256 + GWNAT_STAT_COUNT * 192)

static struct genl_family gwnat_family;

static const struct nla_policy gwnat_policy[GWNAT_A_MAX + 1] = {
	[GWNAT_A_ENABLED] = NLA_POLICY_MAX(NLA_U8, 1),
	[GWNAT_A_DIRECT] = NLA_POLICY_MAX(NLA_U8, 1),
	[GWNAT_A_MAX_CONNECTIONS] = { .type = NLA_U32 },
	[GWNAT_A_OPT_OUT_MARK] = { .type = NLA_U32 },
	[GWNAT_A_VERSION] = { .type = NLA_NUL_STRING },
	[GWNAT_A_RULESET] = { .type = NLA_U64 },
	[GWNAT_A_SCOPES] = { .type = NLA_BINARY,
			     .len = GWNAT_SCOPES_MAX * sizeof(struct gwnat_scope) },
	[GWNAT_A_VALID_MS] = { .type = NLA_U32 },
};

static int set_doit(struct sk_buff *request, struct genl_info *info)
{
	struct gwnat_gateway *gw = gwnat_gateway_of(genl_info_net(info));
	struct nlattr **attrs = info->attrs;
	struct gwnat_settings settings;

	if (!attrs[GWNAT_A_VERSION] || nla_strcmp(attrs[GWNAT_A_VERSION], GWNAT_VERSION)) {
		NL_SET_ERR_MSG_MOD(info->extack, "this module needs gwnatd " GWNAT_VERSION);
		return -EPROTO;
	}
	if (!gw)
		gw = gwnat_gateway_attach(genl_info_net(info));
	if (IS_ERR(gw)) {
		NL_SET_ERR_MSG_MOD(info->extack, "cannot set up the tables and hooks");
		return PTR_ERR(gw);
	}

	settings = gw->settings;
	if (attrs[GWNAT_A_ENABLED])
		settings.enabled = nla_get_u8(attrs[GWNAT_A_ENABLED]);
	if (attrs[GWNAT_A_DIRECT])
		settings.direct = nla_get_u8(attrs[GWNAT_A_DIRECT]);
	if (attrs[GWNAT_A_MAX_CONNECTIONS])
		settings.max_connections = nla_get_u32(attrs[GWNAT_A_MAX_CONNECTIONS]);
	if (attrs[GWNAT_A_OPT_OUT_MARK])
		settings.opt_out_mark = nla_get_u32(attrs[GWNAT_A_OPT_OUT_MARK]);
	gwnat_gateway_configure(gw, &settings);
	return 0;
}

static int put_stat(struct sk_buff *msg, const struct gwnat_gateway *gw, enum gwnat_stat stat)
{
	struct nlattr *nest = nla_nest_start(msg, GWNAT_A_STAT);

	if (!nest || nla_put_string(msg, GWNAT_STAT_A_NAME, gwnat_stat_texts[stat].name) ||
	    nla_put_string(msg, GWNAT_STAT_A_HELP, gwnat_stat_texts[stat].help) ||
	    nla_put_u64_64bit(msg, GWNAT_STAT_A_VALUE, gwnat_percpu_sum(&gw->stats->count[stat]),
			      GWNAT_STAT_A_PAD) ||
	    (stat >= GWNAT_DECLINE_FIRST && nla_put_flag(msg, GWNAT_STAT_A_DECLINE)))
		return -EMSGSIZE;
	nla_nest_end(msg, nest);
	return 0;
}

static int put_state(struct sk_buff *msg, const struct gwnat_gateway *gw)
{
	if (nla_put_string(msg, GWNAT_A_VERSION, GWNAT_VERSION) ||
	    (GWNAT_DIRECT_BUILT && nla_put_flag(msg, GWNAT_A_HAS_DIRECT)) ||
	    nla_put_u8(msg, GWNAT_A_ATTACHED, !!gw))
		return -EMSGSIZE;
	if (!gw)
		return 0;

	if (nla_put_u8(msg, GWNAT_A_ENABLED, gw->settings.enabled) ||
	    nla_put_u8(msg, GWNAT_A_DIRECT, gw->settings.direct) ||
	    nla_put_u32(msg, GWNAT_A_MAX_CONNECTIONS, gw->settings.max_connections) ||
	    nla_put_u32(msg, GWNAT_A_OPT_OUT_MARK, gw->settings.opt_out_mark) ||
	    nla_put_u64_64bit(msg, GWNAT_A_INSTANCE, gw->instance, GWNAT_A_PAD) ||
	    nla_put_u32(msg, GWNAT_A_CONNECTIONS, gwnat_conns_count(gw)))
		return -EMSGSIZE;
	for (int stat = 0; stat < GWNAT_STAT_COUNT; stat++) {
		if (put_stat(msg, gw, stat))
			return -EMSGSIZE;
	}
	return 0;
}

static int get_doit(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *msg = genlmsg_new(STATE_MESSAGE_SIZE, GFP_KERNEL);
	void *header;

	if (!msg) {
		NL_SET_ERR_MSG_MOD(info->extack, "no memory for the answer");
		return -ENOMEM;
	}
	header = genlmsg_put_reply(msg, info, &gwnat_family, 0, GWNAT_CMD_GET);
	if (!header || put_state(msg, gwnat_gateway_of(genl_info_net(info)))) {
		nlmsg_free(msg);
		NL_SET_ERR_MSG_MOD(info->extack, "the answer outgrew its buffer");
		return -EMSGSIZE;
	}
	genlmsg_end(msg, header);
	return genlmsg_reply(msg, info);
}

static int put_total(struct sk_buff *msg, int type, const u64 __percpu *counter)
{
	return nla_put_u64_64bit(msg, type, gwnat_percpu_sum(counter), GWNAT_TRAFFIC_A_PAD);
}

static int put_traffic(struct sk_buff *msg, int type, const struct gwnat_traffic __percpu *traffic)
{
	struct nlattr *nest = nla_nest_start(msg, type);

	if (!nest || put_total(msg, GWNAT_TRAFFIC_A_RX_PACKETS, &traffic->rx.packets) ||
	    put_total(msg, GWNAT_TRAFFIC_A_RX_BYTES, &traffic->rx.bytes) ||
	    put_total(msg, GWNAT_TRAFFIC_A_TX_PACKETS, &traffic->tx.packets) ||
	    put_total(msg, GWNAT_TRAFFIC_A_TX_BYTES, &traffic->tx.bytes))
		return -EMSGSIZE;
	nla_nest_end(msg, nest);
	return 0;
}

static int put_port(struct sk_buff *msg, const struct netlink_callback *cb,
		    const struct gwnat_port *port)
{
	void *header = genlmsg_put(msg, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
				   &gwnat_family, NLM_F_MULTI, GWNAT_CMD_GET_PORTS);

	if (!header)
		return -EMSGSIZE;
	if (nla_put_u32(msg, GWNAT_A_IFINDEX, port->hook.dev->ifindex) ||
	    nla_put_string(msg, GWNAT_A_IFNAME, port->hook.dev->name) ||
	    put_traffic(msg, GWNAT_A_FAST, &port->counters->fast) ||
	    put_traffic(msg, GWNAT_A_SLOW, &port->counters->slow)) {
		genlmsg_cancel(msg, header);
		return -EMSGSIZE;
	}
	genlmsg_end(msg, header);
	return 0;
}

static int get_ports_dumpit(struct sk_buff *msg, struct netlink_callback *cb)
{
	struct gwnat_gateway *gw = gwnat_gateway_of(sock_net(cb->skb->sk));
	unsigned long ifindex = cb->args[0];
	const struct gwnat_port *port;

	if (!gw)
		return 0;
	rtnl_lock();
	while ((port = xa_find(&gw->ports, &ifindex, INT_MAX, XA_PRESENT)) &&
	       !put_port(msg, cb, port))
		cb->args[0] = ++ifindex;
	rtnl_unlock();
	return msg->len;
}

static int put_conn(struct sk_buff *msg, const struct netlink_callback *cb, struct gwnat_conn *conn)
{
	void *header = genlmsg_put(msg, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
				   &gwnat_family, NLM_F_MULTI, GWNAT_CMD_GET_CONNS);
	const struct nf_conntrack_tuple *tuple = nf_ct_tuple(conn->ct, IP_CT_DIR_ORIGINAL);
	bool leased;

	if (!header)
		return -EMSGSIZE;
	spin_lock_bh(&conn->lock);
	gwnat_leases_flush(conn);
	leased = gwnat_lease_held(&conn->leases[0]) || gwnat_lease_held(&conn->leases[1]);
	spin_unlock_bh(&conn->lock);

	if (nla_put_u32(msg, GWNAT_A_CT_ID, nf_ct_get_id(conn->ct)) ||
	    nla_put_u32(msg, GWNAT_A_PORTS, conn->keys[IP_CT_DIR_ORIGINAL].tuple.ports) ||
	    nla_put_in6_addr(msg, GWNAT_A_SOURCE, &tuple->src.u3.in6) ||
	    nla_put_in6_addr(msg, GWNAT_A_DESTINATION, &tuple->dst.u3.in6) ||
	    (leased && nla_put_flag(msg, GWNAT_A_LEASED))) {
		genlmsg_cancel(msg, header);
		return -EMSGSIZE;
	}
	genlmsg_end(msg, header);
	return 0;
}

/* Goes on from the bucket in args[1]. One that does not fit is begun again next time. */
static int put_conns(struct sk_buff *msg, struct netlink_callback *cb, struct bucket_table *table)
{
	struct rhash_head *node;
	struct gwnat_key *key;

	for (; cb->args[1] < table->size; cb->args[1]++) {
		rht_for_each_entry_rcu(key, node, table, cb->args[1], node)
		{
			if (key->dir == IP_CT_DIR_ORIGINAL && put_conn(msg, cb, gwnat_conn_of(key)))
				return -EMSGSIZE;
		}
	}
	return 0;
}

/* A walker would outlive a gateway that is detached in mid-dump. So the place is
 * kept as a bucket of the table whose seed is in args[0], and a resize starts it over.
 */
static int get_conns_dumpit(struct sk_buff *msg, struct netlink_callback *cb)
{
	struct gwnat_gateway *gw = gwnat_gateway_of(sock_net(cb->skb->sk));
	struct bucket_table *oldest, *table;

	if (!gw)
		return 0;
	rcu_read_lock();
	oldest = rht_dereference_rcu(gw->conns.tbl, &gw->conns);
	table = oldest;
	while (table && table->hash_rnd != (u32)cb->args[0])
		table = rht_dereference_rcu(table->future_tbl, &gw->conns);
	for (table = table ?: oldest; table;
	     table = rht_dereference_rcu(table->future_tbl, &gw->conns)) {
		if (table->hash_rnd != (u32)cb->args[0]) {
			cb->args[0] = table->hash_rnd;
			cb->args[1] = 0;
		}
		if (put_conns(msg, cb, table))
			break;
	}
	rcu_read_unlock();
	return msg->len;
}

/* NULL, with the sentence set, before the first SET. */
static struct gwnat_gateway *attached_gateway(struct genl_info *info)
{
	struct gwnat_gateway *gw = gwnat_gateway_of(genl_info_net(info));

	if (!gw)
		NL_SET_ERR_MSG_MOD(info->extack, "not attached; send the settings first");
	return gw;
}

static int get_ruleset_doit(struct sk_buff *request, struct genl_info *info)
{
	struct gwnat_gateway *gw = attached_gateway(info);
	struct sk_buff *msg;
	void *header;
	u64 ruleset;

	if (!gw)
		return -ENODEV;
	rcu_read_lock();
	ruleset = gwnat_ruleset_id(gw);
	rcu_read_unlock();

	msg = genlmsg_new(nla_total_size_64bit(sizeof(ruleset)), GFP_KERNEL);
	header = msg ? genlmsg_put_reply(msg, info, &gwnat_family, 0, GWNAT_CMD_GET_RULESET) : NULL;
	if (!header || nla_put_u64_64bit(msg, GWNAT_A_RULESET, ruleset, GWNAT_A_PAD)) {
		nlmsg_free(msg);
		NL_SET_ERR_MSG_MOD(info->extack, "no memory for the answer");
		return -ENOMEM;
	}
	genlmsg_end(msg, header);
	return genlmsg_reply(msg, info);
}

static bool has_scopes(struct genl_info *info)
{
	const struct nlattr *scopes = info->attrs[GWNAT_A_SCOPES];

	if (scopes && nla_len(scopes) % sizeof(struct gwnat_scope) == 0)
		return true;
	NL_SET_ERR_MSG_MOD(info->extack, "SCOPES is missing, or is not an array of them");
	return false;
}

static int approve_doit(struct sk_buff *request, struct genl_info *info)
{
	struct gwnat_gateway *gw = attached_gateway(info);
	struct nlattr **attrs = info->attrs;
	struct gwnat_approval *approval;
	int err;

	if (!gw)
		return -ENODEV;
	if (!has_scopes(info))
		return -EINVAL;
	approval = kzalloc(sizeof(*approval), GFP_KERNEL);
	if (!approval)
		return -ENOMEM;
	gwnat_scopes_read(&approval->slow, attrs[GWNAT_A_SCOPES]);
	if (attrs[GWNAT_A_RULESET])
		approval->ruleset = nla_get_u64(attrs[GWNAT_A_RULESET]);
	approval->lapses = attrs[GWNAT_A_VALID_MS];
	if (approval->lapses)
		approval->expires =
			jiffies + msecs_to_jiffies(nla_get_u32(attrs[GWNAT_A_VALID_MS]));

	err = gwnat_approve(gw, approval);
	if (err) {
		kfree(approval);
		NL_SET_ERR_MSG_MOD(info->extack, "the ruleset has changed since");
	}
	return err;
}

static int guard_doit(struct sk_buff *request, struct genl_info *info)
{
	struct gwnat_gateway *gw = attached_gateway(info);
	int err;

	if (!gw)
		return -ENODEV;
	if (!has_scopes(info))
		return -EINVAL;
	err = gwnat_guard_set(gw, info->attrs[GWNAT_A_SCOPES]);
	if (err)
		NL_SET_ERR_MSG_MOD(info->extack, "cannot set up the guard's hooks");
	return err;
}

static int void_doit(struct sk_buff *request, struct genl_info *info)
{
	struct gwnat_gateway *gw = gwnat_gateway_of(genl_info_net(info));

	if (gw)
		gwnat_generation_bump(gw);
	return 0;
}

static int detach_doit(struct sk_buff *request, struct genl_info *info)
{
	gwnat_gateway_detach(genl_info_net(info));
	return 0;
}

static const struct genl_ops gwnat_ops[] = {
	{ .cmd = GWNAT_CMD_SET, .doit = set_doit, .flags = GENL_ADMIN_PERM },
	{ .cmd = GWNAT_CMD_GET, .doit = get_doit, .flags = GENL_ADMIN_PERM },
	{ .cmd = GWNAT_CMD_GET_PORTS, .dumpit = get_ports_dumpit, .flags = GENL_ADMIN_PERM },
	{ .cmd = GWNAT_CMD_GET_CONNS, .dumpit = get_conns_dumpit, .flags = GENL_ADMIN_PERM },
	{ .cmd = GWNAT_CMD_GET_RULESET, .doit = get_ruleset_doit, .flags = GENL_ADMIN_PERM },
	{ .cmd = GWNAT_CMD_APPROVE, .doit = approve_doit, .flags = GENL_ADMIN_PERM },
	{ .cmd = GWNAT_CMD_GUARD, .doit = guard_doit, .flags = GENL_ADMIN_PERM },
	{ .cmd = GWNAT_CMD_VOID, .doit = void_doit, .flags = GENL_ADMIN_PERM },
	{ .cmd = GWNAT_CMD_DETACH, .doit = detach_doit, .flags = GENL_ADMIN_PERM },
};

static struct genl_family gwnat_family __ro_after_init = {
	.name = GWNAT_GENL_NAME,
	.version = GWNAT_GENL_VERSION,
	.maxattr = GWNAT_A_MAX,
	.policy = gwnat_policy,
	.netnsok = true,
	.module = THIS_MODULE,
	.ops = gwnat_ops,
	.n_ops = ARRAY_SIZE(gwnat_ops),
};

int __init gwnat_netlink_init(void)
{
	return genl_register_family(&gwnat_family);
}

void gwnat_netlink_uninit(void)
{
	genl_unregister_family(&gwnat_family);
}
