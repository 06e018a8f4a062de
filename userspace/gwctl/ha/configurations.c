// SPDX-License-Identifier: GPL-2.0
/* What keepalived and conntrackd are told: see docs/manual/reference/high-availability.md. */
#include "gwctl/ha/configurations.h"

#include <unistd.h>

#include "gwctl/ha/conntrackd.h"
#include "gwctl/ha/section.h"
#include "gwctl/ha/track.h"
#include "model/ha.h"

/* Longer than it takes gwctl ha track to lower the priority of a member that was away. */
#define PREEMPT_SECONDS 2
#define COPY_SECONDS_MIN 180
/* SELinux lets only the programs of this folder act for keepalived beyond its own domain. */
#define PACKAGED_SCRIPT "/usr/libexec/keepalived/gwnat"

static void print_floating(FILE *out, const struct floating *floating, const char *interface)
{
	char text[ADDRESS_TEXT_MAX];

	/* The host does not choose a deprecated address for connections of its own. */
	fprintf(out, "\t\t%s/%u dev %s%s\n", prefix_text(&floating->address, text),
		floating->subnet_length, interface,
		floating->address.family == AF_INET6 ? " preferred_lft 0" : "");
}

static void print_pair(FILE *out, const struct object *ha, const char *keyword,
		       const struct floating_pair *pair)
{
	if (!pair)
		return;
	fprintf(out, "\t%s {\n", keyword);
	print_floating(out, &pair->inside, object_text(ha, ITEM_INSIDE));
	print_floating(out, &pair->public, object_text(ha, ITEM_OUTSIDE));
	fputs("\t}\n", out);
}

/* Leaves the command's quotation open. */
static void print_command(FILE *out, const struct group *group, const char *keyword,
			  const char *verb)
{
	if (streq(group->gwctl, "/usr/bin/gwctl") && !access(PACKAGED_SCRIPT, X_OK))
		fprintf(out, "\t%s \"" PACKAGED_SCRIPT, keyword);
	else
		fprintf(out, "\t%s \"%s ha", keyword, group->gwctl);
	fprintf(out, " %s --conntrackd %s", verb, group->conntrackd_file);
}

static void print_commit(FILE *out, const struct group *group, const char *event)
{
	print_command(out, group, event, "commit");
	fputs("\"\n", out);
}

static void print_instance(FILE *out, const struct group *group, const struct share *share)
{
	const struct object *ha = group->ha;
	int heartbeat = object_number(ha, ITEM_HEARTBEAT);
	unsigned int id = share_router_id(share);

	fprintf(out,
		"\ntrack_file standing_%u {\n"
		"\tfile " BONUS_FILE "\n"
		"\tweight 1\n"
		"\tinit_file 0 overwrite\n"
		"}\n",
		id, id);
	fprintf(out,
		"\nvrrp_instance share_%u {\n"
		"\tstate BACKUP\n"
		"\tinterface %s\n"
		"\tvirtual_router_id %u\n"
		"\tpriority %d\n"
		"\tadvert_int %d.%02d\n",
		id, object_text(ha, ITEM_INSIDE), id,
		share_priority(ha, share, group->self->name, STANDING_STOPPED), heartbeat / 1000,
		heartbeat % 1000 / 10);
	fprintf(out, "\tpreempt_delay %d\n", PREEMPT_SECONDS);
	print_pair(out, ha, "virtual_ipaddress", share_pair(share, AF_INET));
	/* These move with the others, but a heartbeat has room for one family. */
	print_pair(out, ha, "virtual_ipaddress_excluded", share_pair(share, AF_INET6));
	fprintf(out, "\ttrack_script {\n\t\tgwnat\n\t}\n\ttrack_file {\n\t\tstanding_%u\n\t}\n",
		id);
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

	section_embed(out, group->ha);
	fprintf(out,
		"\nglobal_defs {\n"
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
		"vrrp_script gwnat {\n",
		group->self->name);
	print_command(out, group, "script", "track");
	fprintf(out,
		" --keepalived %s --member %s\"\n"
		"\tinterval 1\n"
		"\ttimeout 10\n"
		"\tfall 2\n"
		"\tinit_fail\n"
		"}\n",
		group->keepalived_file, group->self->name);
	object_for_each(item, group->ha, ITEM_SHARE)
		print_instance(out, group, item->value.detail);
	fclose(out);
	return text;
}

static void print_ignored(FILE *out, const struct prefix *address)
{
	char text[ADDRESS_TEXT_MAX];

	fprintf(out, "\t\t\tIPv%d_address %s\n", address->family == AF_INET ? 4 : 6,
		prefix_text(address, text));
}

/* A connection that ends at this host cannot move. */
static void print_filter(FILE *out, const struct group *group)
{
	bool ipv6 = ha_has_ipv6(group->ha);
	const struct item *item;

	fprintf(out,
		"\tFilter From Userspace {\n"
		"\t\tAddress Ignore {\n"
		"\t\t\tIPv6_address %s\n"
		"\t\t\tIPv6_address %s\n"
		"\t\t\tIPv4_address 224.0.0.0/3\n",
		ipv6 ? "fe80::/10" : "::/1", ipv6 ? "ff00::/8" : "8000::/1");
	object_for_each(item, group->ha, ITEM_SHARE) {
		const struct share *share = item->value.detail;

		print_ignored(out, &share->ipv4.inside.address);
		if (share_pair(share, AF_INET6))
			print_ignored(out, &share->ipv6.inside.address);
	}
	host_addresses_for_each(own, &group->addresses)
		if ((own->address.family == AF_INET || ipv6) &&
		    !prefix_is_link_local(&own->address) && !group_floats(group, &own->address))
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
		"\t\tPath " CONNTRACKD_SOCKET "\n"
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
