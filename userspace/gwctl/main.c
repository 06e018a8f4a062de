// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"
#include "control/protocol.h"
#include "gwctl/gwctl.h"

static const struct command commands[] = {
	{ "setup", "propose the lines that make this host a gateway", run_setup, help_setup, 0 },
	{ "status", "whether the gateway runs, and on which path", run_status, help_status, 0 },
	{ "doctor", "find what breaks or slows it", run_doctor, help_doctor, 0 },
	{ "explain", "what would become of a packet, and why", run_explain, help_explain, 0 },
	{ "counters", "traffic by interface and zone: fast, slow and denied", run_counters,
	  help_counters, 0 },
	{ "nodes", "bytes, rates and connections of each node", run_nodes, help_nodes, 0 },
	{ "top", "the same, as a live view", run_top, help_nodes, 0 },
	{ "connections", "list live translations, or end a node's", run_connections,
	  help_connections, 0 },
	{ "who", "which node had a public port at some time", run_who, help_who, 0 },
	{ "zone", "interfaces and sources, and what they may do", run_object, help_object,
	  OBJECT_ZONE },
	{ "policy", "rules for traffic between zones", run_object, help_object, OBJECT_POLICY },
	{ "service", "named groups of ports", run_object, help_object, OBJECT_SERVICE },
	{ "set", "named groups of addresses", run_object, help_object, OBJECT_SET },
	{ "direct", "rules in iptables' words, as firewalld has them", run_direct, help_direct,
	  OBJECT_DIRECT },
	{ "route", "static routes", run_route, help_route, 0 },
	{ "ha", "failover and scale-out with other gateways", run_ha, help_ha, OBJECT_HA },
	{ "fastpath", "switch the fast path on or off", run_fastpath, help_fastpath, 0 },
	{ "settings", "show or change the global settings", run_settings, help_settings, 0 },
	{ "reload", "read the configuration file again", run_plain_change, help_reload, 0 },
	{ "apply", "make a file the whole configuration", run_apply, help_apply, 0 },
	{ "import", "take over firewalld's configuration", run_import, help_import, 0 },
	{ "export", "print the configuration as a file", run_export, help_export, 0 },
	{ "save", "write the running configuration to the file", run_plain_change, help_save, 0 },
	{ "diff", "what is not saved, confirmed or loaded", run_diff, help_diff, 0 },
	{ "confirm", "keep the changes made with --revert-after", run_plain_change, help_confirm,
	  0 },
	{ "revert", "take them back now", run_plain_change, help_confirm, 0 },
};

static void help(void)
{
	puts("Usage: gwctl [--json] [--socket PATH] COMMAND ...\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-13s%s\n", commands[i].name, commands[i].summary);
	puts("\nA gateway takes two commands:\n"
	     "  gwctl zone add external --interface eno1 --masquerade\n"
	     "  gwctl zone add internal --interface eno2 --source 10.141.0.0/16\n\n"
	     "gwctl COMMAND --help says more. Exit status: 0 done, already so or yes;\n"
	     "1 refused, failed or no; 2 bad usage; 3 no daemon.");
}

static int find_command(struct invocation *in, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (streq(name, commands[i].name))
			in->command = &commands[i];
	if (in->command)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (one_slip_apart(name, commands[i].name))
			return usage_error("no command \"%s\" (did you mean \"%s\"?)", name,
					   commands[i].name);
	return usage_error("no command \"%s\" (see gwctl --help)", name);
}

static int run(struct invocation *in)
{
	char **first = in->words, **kept = first;
	const char *path = CONTROL_SOCKET, *name;
	bool wants_help = false;
	struct error error = { 0 };

	/* The global options may stand anywhere. */
	while (*in->words) {
		if (take_flag(in, "version")) {
			puts("gwctl " GWNAT_RELEASE);
			return 0;
		}
		if (take_flag(in, "json"))
			in->json = true;
		else if (streq(*in->words, "--help") || streq(*in->words, "-h"))
			wants_help = *in->words++;
		else if (!take_option(in, "socket", &path))
			*kept++ = *in->words++;
	}
	*kept = NULL;
	in->words = first;
	if (control_address(&in->address, path ? path : "", &error))
		return usage_error("--socket: %s", error.message);

	name = take_word(in);
	if (name && streq(name, "help")) {
		wants_help = true;
		name = take_word(in);
	}
	if (!name && wants_help) {
		help();
		return 0;
	}
	if (!name)
		return usage_error("name a command first (see gwctl --help)");
	if (find_command(in, name))
		return EXIT_USAGE;
	if (!wants_help)
		return in->command->run(in);
	in->command->help(in->command);
	return 0;
}

int main(int argc, char **argv)
{
	struct invocation in = {
		.words = argv + (argc > 0),
		.request = json_pack("{s:i}", "version", CONTROL_VERSION),
	};
	int status = run(&in);

	json_decref(in.request);
	json_decref(in.result);
	if (fflush(stdout) && !status) {
		perror("gwctl: standard output");
		return EXIT_REFUSED;
	}
	return status;
}
