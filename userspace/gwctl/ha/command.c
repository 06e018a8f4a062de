// SPDX-License-Identifier: GPL-2.0
/* gwctl ha */
#include "base/text.h"
#include "control/protocol.h"
#include "gwctl/ha/ha.h"
#include "netlink/route.h"

#define KEEPALIVED_FILE "/etc/keepalived/keepalived.conf"
#define CONNTRACKD_FILE "/etc/conntrackd/conntrackd.conf"

bool group_holds(const struct group *group, const struct prefix *address)
{
	for (size_t i = 0; i < group->address_count; i++)
		if (prefix_equal(&group->addresses[i].address, address))
			return true;
	return false;
}

bool group_floats(const struct group *group, const struct prefix *address)
{
	const struct item *item;

	object_for_each(item, group->ha, ITEM_SHARE) {
		const struct share *share = item->value.detail;

		if (prefix_equal(address, &share->inside.address) ||
		    prefix_equal(address, &share->public.address))
			return true;
	}
	return false;
}

static int find_self(struct group *group, const char *name, struct error *error)
{
	const struct item *item;

	object_for_each(item, group->ha, ITEM_MEMBER) {
		const struct member *member = item->value.detail;

		if (name ? streq(name, member->name) : group_holds(group, &member->address))
			group->self = member;
	}
	if (group->self)
		return 0;
	if (name)
		return fail_with(error, ERROR_NOT_FOUND, "no member \"%.100s\"; see gwctl ha show",
				 name);
	return fail_with(error, ERROR_NOT_FOUND,
			 "this host has no member's address; give %s its own, or say --member NAME",
			 object_text(group->ha, ITEM_SYNC));
}

static int read_group(struct invocation *in, struct group *group, const char *name,
		      struct error *error)
{
	struct netlink rtnl = { 0 };

	json_object_del(in->result, "name");
	json_object_set(in->request, "items", in->result);
	group->ha = object_from_request(in->request, error);
	if (!group->ha)
		return -1;
	if (!ha_is_on(group->ha))
		return fail_with(
			error, ERROR_NOT_FOUND,
			"there is no group; describe one in the section [ha] (see man gwnat.conf)");
	if (!netlink_open(&rtnl, NETLINK_ROUTE))
		addresses_read(&rtnl, &group->addresses, &group->address_count);
	netlink_close(&rtnl);
	group->gwctl = must(realpath("/proc/self/exe", NULL));
	group->conntrackd = find_program("conntrackd");
	if (!group->conntrackd)
		group->conntrackd = xstrdup("/usr/sbin/conntrackd");
	return find_self(group, name, error);
}

static int run_on_group(struct invocation *in, bool writing)
{
	struct group group = { 0 };
	struct error error = { 0 };
	const char *name = NULL;
	bool check = false;
	int status;

	while (take_text(in, "keepalived", &group.keepalived_file) ||
	       take_text(in, "conntrackd", &group.conntrackd_file) ||
	       (writing && (take_text(in, "member", &name) || take_switch(in, "check", &check))))
		continue;
	if (!group.keepalived_file)
		group.keepalived_file = KEEPALIVED_FILE;
	if (!group.conntrackd_file)
		group.conntrackd_file = CONNTRACKD_FILE;
	status = expect_end(in);
	if (!status)
		status = call(in, "show", 0);
	if (!status && read_group(in, &group, name, &error)) {
		print_complaint(error.message);
		status = EXIT_REFUSED;
	}
	group.is_named = name;
	if (!status)
		status = writing ? write_configurations(in, &group, check) : show_group(in, &group);
	object_release(group.ha);
	free(group.addresses);
	free(group.gwctl);
	free(group.conntrackd);
	return status;
}

static int run_check(struct invocation *in)
{
	const char *outside = take_word(in), *cause;
	json_t *result;

	if (!outside)
		return usage_error("name the outside interface");
	if (expect_end(in))
		return EXIT_USAGE;
	cause = unfitness(outside);
	result = json_pack("{s:b, s:s*}", "fit", !cause, "reason", cause);
	if (in->json)
		print_json(result);
	else
		puts(cause ? cause : "fit to serve");
	json_decref(result);
	return cause ? EXIT_REFUSED : 0;
}

int run_ha(struct invocation *in)
{
	const char *verb = take_word(in);

	request_set_text(in->request, "kind", object_classes[OBJECT_HA].name);
	if (!verb || streq(verb, "status") || streq(verb, "write"))
		return run_on_group(in, verb && streq(verb, "write"));
	if (streq(verb, "check"))
		return run_check(in);
	if (lists_word(" add remove show ", verb))
		return run_section(in, verb);
	return usage_error("ha has no verb \"%s\" (see gwctl ha --help)", verb);
}

void help_ha(const struct command *command)
{
	puts("Usage: gwctl ha [VERB] ...\n\n"
	     "A group of gateways that stand by for each other, through keepalived and conntrackd.\n\n"
	     "  status            each member's role and sync state; exit 1 if something is wrong\n"
	     "  write             make this member's files for keepalived and conntrackd\n"
	     "  show              the section [ha]\n"
	     "  add ITEM...       extend it\n"
	     "  remove ITEM...    take items away\n"
	     "  check IF          whether this host is fit to serve; keepalived asks\n\n"
	     "For status and write:\n"
	     "  --keepalived FILE                in place of " KEEPALIVED_FILE "\n"
	     "  --conntrackd FILE                in place of " CONNTRACKD_FILE "\n"
	     "write takes --check, and --member NAME if this host lacks its sync address as yet.\n\n"
	     "Items:");
	print_item_options(OBJECT_HA);
	print_change_options();
}
