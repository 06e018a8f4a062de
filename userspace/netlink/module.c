// SPDX-License-Identifier: GPL-2.0
#include "netlink/module.h"

#include <errno.h>
#include <linux/genetlink.h>
#include <netinet/in.h>

#include "netlink/conntrack.h"

struct reader {
	module_stat_fn *receive_stat;
	module_port_fn *receive_port;
	void *context;
	uint32_t connections;
	struct module *module;
};

static struct nlmsghdr *start(struct netlink_request *request, uint16_t family, uint8_t command,
			      uint16_t flags)
{
	struct nlmsghdr *message = netlink_start(request, family, flags);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	header->cmd = command;
	header->version = GWNAT_GENL_VERSION;
	return message;
}

static int ask(struct module *module, uint8_t command, uint16_t flags, netlink_receive_fn *receive,
	       void *context)
{
	struct netlink_request request;

	return netlink_ask(&module->netlink, start(&request, module->family, command, flags),
			   receive, context);
}

static void read_family(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *table[CTRL_ATTR_MAX + 1] = { 0 };
	uint16_t *family = context;

	netlink_parse(message, GENL_HDRLEN, table, CTRL_ATTR_MAX);
	if (streq(netlink_string(table[CTRL_ATTR_FAMILY_NAME]), GWNAT_GENL_NAME))
		*family = netlink_number(table[CTRL_ATTR_FAMILY_ID]);
}

static void read_identity(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *table[GWNAT_A_MAX + 1] = { 0 };
	struct module *module = context;

	netlink_parse(message, GENL_HDRLEN, table, GWNAT_A_MAX);
	module->has_direct_tier = table[GWNAT_A_HAS_DIRECT];
	snprintf(module->version, sizeof(module->version), "%s",
		 netlink_string(table[GWNAT_A_VERSION]));
}

int module_find(struct module *module)
{
	struct netlink_request request;
	/* A dump, because asking by name would have the kernel run modprobe. */
	struct nlmsghdr *message = start(&request, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, NLM_F_DUMP);
	int error;

	module->family = 0;
	error = netlink_ask(&module->netlink, message, read_family, &module->family);
	if (!module->family)
		return error ? error : -ENOENT;
	return ask(module, GWNAT_CMD_GET, 0, read_identity, module);
}

int module_configure(struct module *module, const struct module_settings *settings)
{
	struct netlink_request request;
	struct nlmsghdr *message = start(&request, module->family, GWNAT_CMD_SET, 0);

	mnl_attr_put_u8(message, GWNAT_A_ENABLED, settings->enabled);
	mnl_attr_put_strz(message, GWNAT_A_VERSION, GWNAT_RELEASE);
	mnl_attr_put_u8(message, GWNAT_A_DIRECT, settings->direct_tier);
	mnl_attr_put_u32(message, GWNAT_A_OPT_OUT_MARK, settings->opt_out_mark);
	return netlink_ask(&module->netlink, message, NULL, NULL);
}

static void read_ruleset(const struct nlmsghdr *message, void *ruleset)
{
	const struct nlattr *table[GWNAT_A_MAX + 1] = { 0 };

	netlink_parse(message, GENL_HDRLEN, table, GWNAT_A_MAX);
	*(uint64_t *)ruleset = netlink_number(table[GWNAT_A_RULESET]);
}

int module_read_ruleset(struct module *module, uint64_t *ruleset)
{
	return ask(module, GWNAT_CMD_GET_RULESET, 0, read_ruleset, ruleset);
}

static struct nlmsghdr *start_with_scopes(struct netlink_request *request,
					  const struct module *module, uint8_t command,
					  const struct scopes *scopes)
{
	struct nlmsghdr *message = start(request, module->family, command, 0);

	_Static_assert(sizeof(*scopes) + 256 < sizeof(*request), "they fit");
	mnl_attr_put(message, GWNAT_A_SCOPES, scopes->count * sizeof(*scopes->list), scopes->list);
	return message;
}

int module_approve(struct module *module, uint64_t ruleset, const struct scopes *slow,
		   uint32_t valid_ms)
{
	struct netlink_request request;
	struct nlmsghdr *message = start_with_scopes(&request, module, GWNAT_CMD_APPROVE, slow);

	mnl_attr_put_u64(message, GWNAT_A_RULESET, ruleset);
	if (valid_ms)
		mnl_attr_put_u32(message, GWNAT_A_VALID_MS, valid_ms);
	return netlink_ask(&module->netlink, message, NULL, NULL);
}

int module_guard(struct module *module, const struct scopes *doors)
{
	struct netlink_request request;

	return netlink_ask(&module->netlink,
			   start_with_scopes(&request, module, GWNAT_CMD_GUARD, doors), NULL, NULL);
}

int module_detach(struct module *module)
{
	return ask(module, GWNAT_CMD_DETACH, 0, NULL, NULL);
}

static void read_stats(const struct nlmsghdr *message, void *context)
{
	struct reader *reader = context;
	const struct nlattr *attribute;

	mnl_attr_for_each(attribute, message, GENL_HDRLEN) {
		const struct nlattr *table[GWNAT_STAT_A_MAX + 1] = { 0 };
		struct module_stat stat;

		if (mnl_attr_get_type(attribute) == GWNAT_A_CONNECTIONS)
			reader->connections = netlink_number(attribute);
		if (mnl_attr_get_type(attribute) == GWNAT_A_INSTANCE)
			reader->module->instance = netlink_number(attribute);
		if (mnl_attr_get_type(attribute) != GWNAT_A_STAT || !reader->receive_stat)
			continue;
		netlink_parse_nest(attribute, table, GWNAT_STAT_A_MAX);
		stat.name = netlink_string(table[GWNAT_STAT_A_NAME]);
		stat.help = netlink_string(table[GWNAT_STAT_A_HELP]);
		stat.value = netlink_number(table[GWNAT_STAT_A_VALUE]);
		stat.decline = table[GWNAT_STAT_A_DECLINE];
		reader->receive_stat(&stat, reader->context);
	}
}

int module_read_stats(struct module *module, uint32_t *connections, module_stat_fn *receive,
		      void *context)
{
	struct reader reader = { .receive_stat = receive, .context = context, .module = module };
	int error = ask(module, GWNAT_CMD_GET, 0, read_stats, &reader);

	*connections = reader.connections;
	return error;
}

static struct traffic read_traffic(const struct nlattr *nest)
{
	const struct nlattr *table[GWNAT_TRAFFIC_A_MAX + 1] = { 0 };

	netlink_parse_nest(nest, table, GWNAT_TRAFFIC_A_MAX);
	return (struct traffic){
		.rx_packets = netlink_number(table[GWNAT_TRAFFIC_A_RX_PACKETS]),
		.rx_bytes = netlink_number(table[GWNAT_TRAFFIC_A_RX_BYTES]),
		.tx_packets = netlink_number(table[GWNAT_TRAFFIC_A_TX_PACKETS]),
		.tx_bytes = netlink_number(table[GWNAT_TRAFFIC_A_TX_BYTES]),
	};
}

static void read_port(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *table[GWNAT_A_MAX + 1] = { 0 };
	const struct reader *reader = context;
	struct module_port port;

	netlink_parse(message, GENL_HDRLEN, table, GWNAT_A_MAX);
	port.name = netlink_string(table[GWNAT_A_IFNAME]);
	port.ifindex = netlink_number(table[GWNAT_A_IFINDEX]);
	port.fast = read_traffic(table[GWNAT_A_FAST]);
	port.slow = read_traffic(table[GWNAT_A_SLOW]);
	reader->receive_port(&port, reader->context);
}

int module_read_ports(struct module *module, module_port_fn *receive, void *context)
{
	struct reader reader = { .receive_port = receive, .context = context };

	return ask(module, GWNAT_CMD_GET_PORTS, NLM_F_DUMP, read_port, &reader);
}

int module_connections_open(const struct module *module, struct dump *dump)
{
	start(&dump->request, module->family, GWNAT_CMD_GET_CONNS, NLM_F_DUMP);
	return dump_open(dump, NETLINK_GENERIC);
}

static struct endpoint endpoint_of(const struct nlattr *address, uint16_t port)
{
	struct endpoint end = { .port = port };

	if (address && mnl_attr_get_payload_len(address) == sizeof(end.address.address))
		end.address = prefix_of_address(AF_INET6, mnl_attr_get_payload(address));
	return end;
}

static void read_connection(const struct nlmsghdr *message, void *fast)
{
	const struct nlattr *table[GWNAT_A_MAX + 1] = { 0 };
	struct endpoint source, destination;
	uint32_t ports;

	netlink_parse(message, GENL_HDRLEN, table, GWNAT_A_MAX);
	ports = ntohl(netlink_number(table[GWNAT_A_PORTS]));
	source = endpoint_of(table[GWNAT_A_SOURCE], ports >> 16);
	destination = endpoint_of(table[GWNAT_A_DESTINATION], ports);
	if (table[GWNAT_A_LEASED])
		tally_add(fast, conntrack_key(ntohl(netlink_number(table[GWNAT_A_CT_ID])), &source,
					      &destination));
}

int module_connections_continue(struct dump *dump, struct tally *fast)
{
	return dump_continue(dump, read_connection, fast);
}

int module_watch_open(struct netlink *watch)
{
	/* The controller's one multicast group has the controller's own number. */
	return netlink_listen(watch, NETLINK_GENERIC, GENL_ID_CTRL);
}

bool module_watch_read(struct netlink *watch)
{
	uint16_t family = 0;

	return netlink_drain(watch, read_family, &family) || family;
}
