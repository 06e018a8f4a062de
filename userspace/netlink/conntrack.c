// SPDX-License-Identifier: GPL-2.0
#include "netlink/conntrack.h"

struct sweep {
	struct netlink dump, deletions; /* a socket in mid-dump can ask nothing else */
	conntrack_test_fn *doomed;
	void *context;
	int family;
	int deleted;
};

static struct nlmsghdr *start(struct netlink_request *request, int type, int family, uint16_t flags)
{
	struct nlmsghdr *message = netlink_start(request, NFNL_SUBSYS_CTNETLINK << 8 | type, flags);
	struct nfgenmsg *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	header->nfgen_family = family;
	return message;
}

static int delete_entry(struct sweep *sweep, const struct nlmsghdr *entry)
{
	static const uint16_t identity[] = { CTA_TUPLE_ORIG, CTA_ZONE, CTA_ID };
	const struct nlattr *table[CTA_MAX + 1] = { 0 };
	struct netlink_request request;
	struct nlmsghdr *message = start(&request, IPCTNL_MSG_CT_DELETE, sweep->family, 0);

	netlink_parse(entry, sizeof(struct nfgenmsg), table, CTA_MAX);
	/* Without a tuple, the request would flush the whole table. */
	if (!table[CTA_TUPLE_ORIG])
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(identity); i++) {
		const struct nlattr *part = table[identity[i]];

		if (part &&
		    !mnl_attr_put_check(message, sizeof(request), part->nla_type,
					mnl_attr_get_payload_len(part), mnl_attr_get_payload(part)))
			return -1;
	}
	return netlink_ask(&sweep->deletions, message, NULL, NULL);
}

static void judge(const struct nlmsghdr *message, void *context)
{
	struct nf_conntrack *ct = must(nfct_new());
	struct sweep *sweep = context;

	if (!nfct_nlmsg_parse(message, ct) && sweep->doomed(ct, sweep->context) &&
	    !delete_entry(sweep, message))
		sweep->deleted++;
	nfct_destroy(ct);
}

int conntrack_delete_if(int family, conntrack_test_fn *doomed, void *context)
{
	struct sweep sweep = { .doomed = doomed, .context = context, .family = family };
	struct netlink_request request;
	int error = netlink_open(&sweep.dump, NETLINK_NETFILTER);

	if (!error)
		error = netlink_open(&sweep.deletions, NETLINK_NETFILTER);
	if (!error)
		error = netlink_ask(&sweep.dump,
				    start(&request, IPCTNL_MSG_CT_GET, family, NLM_F_DUMP), judge,
				    &sweep);
	netlink_close(&sweep.dump);
	netlink_close(&sweep.deletions);
	return error ? error : sweep.deleted;
}
