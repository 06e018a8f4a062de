// SPDX-License-Identifier: GPL-2.0
/* Each file of commands/ has one array. This is the order in which help lists them. */
#include "gwctl/cli/complete.h"
#include "gwctl/cli/help.h"
#include "gwctl/cli/parse.h"
#include "gwctl/commands/blocks.h"
#include "gwctl/commands/check.h"
#include "gwctl/commands/configuration.h"
#include "gwctl/commands/connections.h"
#include "gwctl/commands/counters.h"
#include "gwctl/commands/denied.h"
#include "gwctl/commands/direct.h"
#include "gwctl/commands/doctor.h"
#include "gwctl/commands/explain.h"
#include "gwctl/commands/grants.h"
#include "gwctl/commands/ha.h"
#include "gwctl/commands/history.h"
#include "gwctl/commands/import.h"
#include "gwctl/commands/nodes.h"
#include "gwctl/commands/objects.h"
#include "gwctl/commands/routes.h"
#include "gwctl/commands/settings.h"
#include "gwctl/commands/setup.h"
#include "gwctl/commands/status.h"
#include "gwctl/commands/top.h"
#include "gwctl/commands/who.h"
#include "gwctl/common/report.h"

static const struct command *const command_groups[] = {
	setup_commands,	   status_commands,	   doctor_commands, explain_commands,
	counters_commands, nodes_commands,	   top_commands,    connections_commands,
	who_commands,	   denied_commands,	   object_commands, grant_commands,
	block_commands,	   direct_commands,	   route_commands,  ha_commands,
	settings_commands, configuration_commands, check_commands,  history_commands,
	import_commands,
};

/* The caller frees it. */
static struct command *all_commands(void)
{
	struct command *all = NULL;
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(command_groups); i++)
		command_for_each(command, command_groups[i])
			*array_push(all, count) = *command;
	*array_push(all, count) = (struct command){ 0 };
	return all;
}

static int run(struct invocation *in, const struct command *commands, char *const *words,
	       size_t count)
{
	struct command_line line;
	int status = 0;

	in->words = words;
	command_line_scan(&line, in, commands, words, count);
	if (line.wants_version) {
		puts("gwctl " GWNAT_RELEASE);
	} else if (line.wants_help && (in->command || !line.argument_count)) {
		print_help(in, commands);
	} else {
		status = parse_command_line(in, commands, &line);
		if (!status)
			status = in->verb->run(in);
	}
	command_line_free(&line);
	return status;
}

int main(int argc, char **argv)
{
	struct command *commands = all_commands();
	struct invocation in;
	int status = 0;

	invocation_init(&in);
	if (argc > 1 && streq(argv[1], "--complete"))
		print_completions(&in, commands, argv + 2, argc - 2);
	else
		status = run(&in, commands, argv + 1, argc > 0 ? argc - 1 : 0);
	invocation_uninit(&in);
	free(commands);
	if (fflush(stdout) && !status) {
		perror("gwctl: standard output");
		return EXIT_REFUSED;
	}
	return status;
}
