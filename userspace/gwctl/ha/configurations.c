// SPDX-License-Identifier: GPL-2.0
/* What keepalived and conntrackd are told: see docs/manual/reference/high-availability.md. */
#include "gwctl/ha/configurations.h"

#include "model/ha.h"

/* Beyond a refresh, for conntrackd's jitter and for a link to start carrying. */
#define FAILBACK_MARGIN_SECONDS 3
#define COPY_SECONDS_MIN 180

static void print_floating(FILE *out, const struct floating *floating, const char *interface)
{
	char text[ADDRESS_TEXT_MAX];

	fprintf(out, "\t\t%s/%u dev %s\n", prefix_text(&floating->address, text),
		floating->subnet_length, interface);
}

static void print_commit(FILE *out, const struct group *group, const char *event)
{
	fprintf(out, "\t%s \"%s -C %s -c ct\"\n", event, group->conntrackd, group->conntrackd_file);
}

static void print_instance(FILE *out, const struct group *group, const struct share *share)
{
	const struct object *ha = group->ha;
	int heartbeat = object_number(ha, ITEM_HEARTBEAT);

	fprintf(out,
		"\nvrrp_instance share_%u {\n"
		"\tstate BACKUP\n"
		"\tinterface %s\n"
		"\tvirtual_router_id %u\n"
		"\tpriority %d\n"
		"\tadvert_int %d.%02d\n",
		share_router_id(share), object_text(ha, ITEM_INSIDE), share_router_id(share),
		share_priority(ha, share, group->self->name), heartbeat / 1000,
		heartbeat % 1000 / 10);
	if (object_number(ha, ITEM_FAILBACK))
		fprintf(out, "\tpreempt_delay %d\n",
			object_number(ha, ITEM_REFRESH) + FAILBACK_MARGIN_SECONDS);
	else
		fputs("\tnopreempt\n", out);
	fputs("\tvirtual_ipaddress {\n", out);
	print_floating(out, &share->inside, object_text(ha, ITEM_INSIDE));
	print_floating(out, &share->public, object_text(ha, ITEM_OUTSIDE));
	fputs("\t}\n\ttrack_script {\n\t\tgwnat\n\t}\n", out);
	print_commit(out, group, "notify_master");
	/* A member that was away without knowing it never becomes the master anew. */
	print_commit(out, group, "notify_master_rx_lower_pri");
	fputs("}\n", out);
}

char *keepalived_configuration(const struct group *group)
{
	const struct item *item;
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	fprintf(out,
		"global_defs {\n"
		"\trouter_id %s\n"
		"\tvrrp_version 3\n"
		"\tvrrp_garp_master_refresh 60\n"
		"\t# Of two masters, the one that yields says so, and the other commits.\n"
		"\tvrrp_higher_prio_send_advert true\n"
		"\t# A busy login node must not miss its heartbeats.\n"
		"\tvrrp_priority -20\n"
		"\tvrrp_no_swap\n"
		"\tmax_auto_priority\n"
		"\tscript_user root\n"
		"\tenable_script_security\n"
		"}\n\n"
		"vrrp_script gwnat {\n"
		"\tscript \"%s ha check %s\"\n"
		"\tinterval 1\n"
		"\ttimeout 10\n"
		"\tfall 2\n"
		"\tinit_fail\n"
		"}\n",
		group->self->name, group->gwctl, object_text(group->ha, ITEM_OUTSIDE));
	object_for_each(item, group->ha, ITEM_SHARE)
		print_instance(out, group, item->value.detail);
	fclose(out);
	return text;
}

static void print_ignored(FILE *out, const struct prefix *address)
{
	char text[ADDRESS_TEXT_MAX];

	fprintf(out, "\t\t\tIPv4_address %s\n", prefix_text(address, text));
}

/* A connection that ends at this host cannot move. */
static void print_filter(FILE *out, const struct group *group)
{
	const struct item *item;

	fputs("\tFilter From Userspace {\n"
	      "\t\tAddress Ignore {\n"
	      "\t\t\tIPv6_address ::/1\n"
	      "\t\t\tIPv6_address 8000::/1\n"
	      "\t\t\tIPv4_address 224.0.0.0/3\n",
	      out);
	object_for_each(item, group->ha, ITEM_SHARE)
		print_ignored(out, &((const struct share *)item->value.detail)->inside.address);
	host_addresses_for_each(own, &group->addresses)
		if (own->address.family == AF_INET && !group_floats(group, &own->address))
			print_ignored(out, &own->address);
	fputs("\t\t}\n\t}\n", out);
}

char *conntrackd_configuration(const struct group *group)
{
	int refresh = object_number(group->ha, ITEM_REFRESH);
	char address[ADDRESS_TEXT_MAX], *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	fprintf(out,
		"Sync {\n"
		"\tMode ALARM {\n"
		"\t\tRefreshTime %d\n"
		"\t\tCacheTimeout %d\n"
		"\t}\n"
		"\tMulticast {\n"
		"\t\tIPv4_address " SYNC_GROUP "\n"
		"\t\tGroup %d\n"
		"\t\tIPv4_interface %s\n"
		"\t\tInterface %s\n"
		"\t\tSndSocketBuffer 4194304\n"
		"\t\tRcvSocketBuffer 4194304\n"
		"\t\tChecksum on\n"
		"\t}\n"
		"}\n\n"
		"General {\n"
		"\tSystemd on\n"
		"\tSyslog on\n"
		"\tHashSize 262144\n"
		"\tHashLimit 4194304\n"
		"\tLockFile /run/conntrackd.lock\n"
		"\tUNIX {\n"
		"\t\tPath /run/conntrackd.sock\n"
		"\t}\n"
		"\tNetlinkBufferSize 8388608\n"
		"\tNetlinkBufferSizeMaxGrowth 67108864\n",
		refresh, COPY_SECONDS_MIN + 3 * refresh, SYNC_PORT,
		prefix_text(&group->self->address, address), object_text(group->ha, ITEM_SYNC));
	print_filter(out, group);
	fputs("}\n", out);
	fclose(out);
	return text;
}
