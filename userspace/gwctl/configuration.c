// SPDX-License-Identifier: GPL-2.0
/* Commands about the configuration as a whole. */
#include "gwctl/gwctl.h"

int run_reload(struct invocation *in)
{
	return call_change(in, "reload");
}

void help_reload(const struct command *command)
{
	puts("Usage: gwctl reload [--check]\n\n"
	     "Makes the configuration file the running configuration, which ends --runtime changes.\n"
	     "A file with an error changes nothing.");
}
