// SPDX-License-Identifier: GPL-2.0
#include "netlink/qdisc.h"

#include <errno.h>
#include <linux/rtnetlink.h>

/* The kernel's scheduler counts in 64 ns. */
#define TICKS_PER_SECOND 15625000ULL
#define HTB_VERSION 3
#define HTB_DIRECT_PACKETS 1000
#define ONLY_NEW (NLM_F_CREATE | NLM_F_EXCL)

struct qdisc_reader {
	qdisc_fn *receive;
	void *context;
};

static void read_qdisc(const struct nlmsghdr *message, void *context)
{
	const struct tcmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[TCA_MAX + 1] = { 0 };
	const struct qdisc_reader *reader = context;
	struct qdisc qdisc = { .place = { header->tcm_ifindex, header->tcm_parent,
					  header->tcm_handle } };

	netlink_parse(message, sizeof(*header), table, TCA_MAX);
	qdisc.kind = netlink_string(table[TCA_KIND]);
	if (table[TCA_STATS] && mnl_attr_get_payload_len(table[TCA_STATS]) >= sizeof(qdisc.stats))
		memcpy(&qdisc.stats, mnl_attr_get_payload(table[TCA_STATS]), sizeof(qdisc.stats));
	reader->receive(&qdisc, reader->context);
}

struct nlmsghdr *tc_start(struct netlink_request *request, uint16_t type, uint16_t flags,
			  struct tc_place place, const char *kind)
{
	struct nlmsghdr *message = netlink_start(request, type, flags);
	struct tcmsg *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	header->tcm_ifindex = (int)place.device;
	header->tcm_parent = place.parent;
	header->tcm_handle = place.handle;
	if (kind)
		mnl_attr_put_strz(message, TCA_KIND, kind);
	return message;
}

int qdiscs_read(struct netlink *netlink, qdisc_fn *receive, void *context)
{
	struct netlink_request request;

	return netlink_ask(
		netlink, tc_start(&request, RTM_GETQDISC, NLM_F_DUMP, (struct tc_place){ 0 }, NULL),
		read_qdisc, &(struct qdisc_reader){ receive, context });
}

/* Without NLM_F_REPLACE, the kernel itself spares a qdisc that somebody has set. */
static struct nlmsghdr *start_setting(struct netlink_request *request, struct tc_place place,
				      const char *kind)
{
	return tc_start(request, RTM_NEWQDISC, NLM_F_CREATE, place, kind);
}

static uint32_t saturated(uint64_t number)
{
	return number < UINT32_MAX ? number : UINT32_MAX;
}

/* Naming a link layer spares us the table of sending times. */
static struct tc_ratespec rate_spec(uint64_t rate)
{
	return (struct tc_ratespec){ .linklayer = TC_LINKLAYER_ETHERNET, .rate = saturated(rate) };
}

int qdisc_set_tbf(struct netlink *netlink, struct tc_place place, uint64_t rate, uint32_t burst)
{
	const struct tc_tbf_qopt parameters = { .rate = rate_spec(rate),
						.limit = saturated(64ULL * burst) };
	struct netlink_request request;
	struct nlmsghdr *message = start_setting(&request, place, "tbf");
	struct nlattr *options = mnl_attr_nest_start(message, TCA_OPTIONS);

	mnl_attr_put(message, TCA_TBF_PARMS, sizeof(parameters), &parameters);
	mnl_attr_put_u64(message, TCA_TBF_RATE64, rate);
	mnl_attr_put_u32(message, TCA_TBF_BURST, burst);
	mnl_attr_nest_end(message, options);
	return netlink_ask(netlink, message, NULL, NULL);
}

int qdisc_set_bfifo(struct netlink *netlink, struct tc_place place, uint32_t limit)
{
	struct netlink_request request;
	struct nlmsghdr *message = start_setting(&request, place, "bfifo");

	mnl_attr_put(message, TCA_OPTIONS, sizeof(struct tc_fifo_qopt),
		     &(struct tc_fifo_qopt){ limit });
	return netlink_ask(netlink, message, NULL, NULL);
}

/* Only a new one can be told its number of flows. */
static int send_fq_codel(struct netlink *netlink, struct tc_place place, uint32_t flows,
			 uint32_t memory)
{
	struct netlink_request request;
	struct nlmsghdr *message =
		tc_start(&request, RTM_NEWQDISC, flows ? ONLY_NEW : 0, place, "fq_codel");
	struct nlattr *options = mnl_attr_nest_start(message, TCA_OPTIONS);

	if (flows)
		mnl_attr_put_u32(message, TCA_FQ_CODEL_FLOWS, flows);
	mnl_attr_put_u32(message, TCA_FQ_CODEL_MEMORY_LIMIT, memory);
	mnl_attr_nest_end(message, options);
	return netlink_ask(netlink, message, NULL, NULL);
}

int qdisc_set_fq_codel(struct netlink *netlink, struct tc_place place, uint32_t flows,
		       uint32_t memory)
{
	int error = send_fq_codel(netlink, place, flows, memory);

	return error == -EEXIST ? send_fq_codel(netlink, place, 0, memory) : error;
}

int qdisc_add_htb(struct netlink *netlink, struct tc_place place, uint32_t default_class)
{
	const struct tc_htb_glob parameters = { .version = HTB_VERSION,
						.defcls = TC_H_MIN(default_class) };
	struct netlink_request request;
	struct nlmsghdr *message = tc_start(&request, RTM_NEWQDISC, ONLY_NEW, place, "htb");
	struct nlattr *options = mnl_attr_nest_start(message, TCA_OPTIONS);

	mnl_attr_put(message, TCA_HTB_INIT, sizeof(parameters), &parameters);
	mnl_attr_put_u32(message, TCA_HTB_DIRECT_QLEN, HTB_DIRECT_PACKETS);
	mnl_attr_nest_end(message, options);
	return netlink_ask(netlink, message, NULL, NULL);
}

int qdisc_add_clsact(struct netlink *netlink, unsigned int device)
{
	const struct tc_place place = { device, TC_H_CLSACT, TC_H_MAJ(TC_H_CLSACT) };
	struct netlink_request request;

	return netlink_ask(netlink, tc_start(&request, RTM_NEWQDISC, ONLY_NEW, place, "clsact"),
			   NULL, NULL);
}

int qdisc_delete(struct netlink *netlink, struct tc_place place)
{
	struct netlink_request request;

	return netlink_ask(netlink, tc_start(&request, RTM_DELQDISC, 0, place, NULL), NULL, NULL);
}

int htb_set_class(struct netlink *netlink, struct tc_place place, const struct htb_class *class)
{
	const struct tc_htb_opt parameters = {
		.rate = rate_spec(class->rate),
		.ceil = rate_spec(class->ceiling),
		.buffer = saturated(class->burst * TICKS_PER_SECOND / class->rate),
		.cbuffer = saturated(class->ceiling_burst * TICKS_PER_SECOND / class->ceiling),
		.quantum = class->quantum,
	};
	struct netlink_request request;
	struct nlmsghdr *message = tc_start(&request, RTM_NEWTCLASS, NLM_F_CREATE, place, "htb");
	struct nlattr *options = mnl_attr_nest_start(message, TCA_OPTIONS);

	mnl_attr_put(message, TCA_HTB_PARMS, sizeof(parameters), &parameters);
	mnl_attr_put_u64(message, TCA_HTB_RATE64, class->rate);
	mnl_attr_put_u64(message, TCA_HTB_CEIL64, class->ceiling);
	mnl_attr_nest_end(message, options);
	return netlink_ask(netlink, message, NULL, NULL);
}
