// SPDX-License-Identifier: GPL-2.0
/* gwctl setup */
#include "control/protocol.h"
#include "gwctl/gwctl.h"

#define REVERT_AFTER_SECONDS 120

static void print_list(const json_t *proposal, const char *key, const char *label)
{
	if (!json_array_size(json_object_get(proposal, key)))
		return;
	printf("%-10s", label);
	print_joined(json_object_get(proposal, key), " ");
	putchar('\n');
}

static void print_proposal(const json_t *proposal)
{
	const json_t *change;
	size_t i;

	printf("%-10s%s\n", "uplink", json_text(proposal, "uplink"));
	print_list(proposal, "inside", "inside");
	print_list(proposal, "services", "services");
	putchar('\n');
	json_array_foreach(json_object_get(proposal, "changes"), i, change)
		printf("  %s\n", json_text(change, "line"));
	puts(i ? "" : "This host is set up so already.");
}

static bool agrees(unsigned long revert_after)
{
	char answer[16] = "";

	fputs("Apply this? It is reverted in ", stdout);
	print_duration((json_int_t)revert_after);
	fputs(" unless you confirm it. [y/N] ", stdout);
	fflush(stdout);
	if (scanf("%*[ \t]") == EOF || scanf("%15[^ \t\r\n]", answer) == EOF)
		putchar('\n');
	return !strcasecmp(answer, "y") || !strcasecmp(answer, "yes");
}

static int send_changes(struct invocation *in, const json_t *changes, unsigned long revert_after,
			bool check)
{
	int status = 0;

	in->quiet = !check;
	/* The uplink's comes last, as it switches forwarding on. */
	for (size_t i = json_array_size(changes); i--;) {
		json_t *change = json_array_get(changes, i);

		json_decref(in->request);
		in->request = json_pack("{s:i, s:I, s:b}", "version", CONTROL_VERSION,
					"revert_after", (json_int_t)revert_after, "check", check);
		json_object_update(in->request, change);
		json_object_del(in->request, "line");
		status = status ? status : call(in, "add", 0);
	}
	return status;
}

static int offer(struct invocation *in, json_t *proposal, unsigned long revert_after, bool yes,
		 bool check)
{
	const json_t *changes = json_object_get(proposal, "changes");
	bool applies = json_array_size(changes) && !check && (yes || !in->json);
	int status;

	if (!in->json)
		print_proposal(proposal);
	fflush(stdout);
	status = send_changes(in, changes, revert_after, true);
	if (status)
		return status;
	if (applies && !yes && !agrees(revert_after)) {
		puts("Nothing was changed.");
		return EXIT_REFUSED;
	}
	status = applies ? send_changes(in, changes, revert_after, false) : 0;
	if (status)
		return status;
	json_object_set_new(proposal, "applied", json_boolean(applies));
	if (in->json) {
		print_json(proposal);
	} else if (applies) {
		fputs("Done. Log in afresh, and within ", stdout);
		print_duration((json_int_t)revert_after);
		puts(" run: gwctl confirm");
	}
	return 0;
}

int run_setup(struct invocation *in)
{
	unsigned long revert_after = REVERT_AFTER_SECONDS;
	const char *uplink = NULL, *inside = NULL;
	json_t *insides = json_array(), *proposal;
	bool yes = false, check = false;
	int status;

	json_object_set_new(in->request, "inside", insides);
	while (take_switch(in, "yes", &yes) || take_switch(in, "check", &check) ||
	       take_seconds(in, "revert-after", &revert_after) ||
	       take_text(in, "uplink", &uplink) || take_text(in, "inside", &inside)) {
		if (inside && json_array_append_new(insides, json_string(inside)))
			return usage_error("the value of --inside is not UTF-8 text");
		inside = NULL;
	}
	if (expect_end(in) || (uplink && request_set_text(in->request, "uplink", uplink)))
		return EXIT_USAGE;
	status = call(in, "propose", 0);
	proposal = json_incref(in->result);
	if (!status)
		status = offer(in, proposal, revert_after, yes, check);
	json_decref(proposal);
	return status;
}

void help_setup(const struct command *command)
{
	puts("Usage: gwctl setup [OPTION]...\n\n"
	     "Proposes the gwctl lines that make this host a gateway, and applies them on a yes.\n\n"
	     "  --uplink IF          in place of the default route's interface\n"
	     "  --inside IF          in place of those with private addresses; it may repeat\n"
	     "  --check              only propose\n"
	     "  --yes                do not ask; --json applies nothing without it\n"
	     "  --revert-after TIME  to wait for gwctl confirm (default 2m)");
}
