// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <libgen.h>
#include <malloc.h>
#include <signal.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "config/config.h"
#include "config/file.h"
#include "gwnatd/server.h"

#define CONFIG_FILE "/etc/gwnat/gwnat.conf"
#define EXIT_USAGE 2

static const char usage[] =
	"Usage: gwnatd [--config FILE] [--socket PATH]\n"
	"\n"
	"gwnat's daemon. It stays in the foreground, and leaves its rules in place when it stops.\n"
	"\n"
	"  --config FILE  the saved configuration (" CONFIG_FILE ")\n"
	"  --socket PATH  where gwctl connects (" CONTROL_SOCKET ")\n"
	"  --help, --version\n";

static int open_loop(struct daemon *daemon, struct error *error)
{
	static const int stoppers[] = { SIGTERM, SIGINT };
	int result = sd_event_new(&daemon->loop);
	sigset_t blocked;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	sigemptyset(&blocked);
	for (size_t i = 0; result >= 0 && i < ARRAY_SIZE(stoppers); i++) {
		sigaddset(&blocked, stoppers[i]);
		sigprocmask(SIG_BLOCK, &blocked, NULL);
		result = sd_event_add_signal(daemon->loop, NULL, stoppers[i], NULL, NULL);
	}
	if (result < 0)
		return fail_with(error, ERROR_KERNEL, "cannot make an event loop: %s",
				 strerror(-result));
	return 0;
}

static int start(struct daemon *daemon, struct error *error)
{
	daemon->stock = config_stock();
	daemon->saved = configuration_load(daemon, &daemon->config_hash, error);
	if (!daemon->saved)
		return -1;
	daemon->running = model_copy(daemon->saved);
	/* A read-only /etc matters only once something is saved, and is reported then. */
	file_make_parents(daemon->config_path, &(struct error){ 0 });

	if (kernel_open(daemon, error) || fastpath_open(daemon, error) ||
	    kernel_apply(daemon, daemon->running, error))
		return -1;
	forwarding_start(daemon, NULL, daemon->running);
	malloc_trim(0);
	return 0;
}

static int serve(const char *config_path, const char *socket_path)
{
	struct daemon daemon = { .config_path = config_path };
	struct server server = { .daemon = &daemon, .lock = -1 };
	struct error error = { 0 };
	int result;

	umask(022);
	daemon.run_folder = xstrdup(dirname(strdupa(socket_path)));
	if (open_loop(&daemon, &error) || server_claim(&server, socket_path, &error) ||
	    start(&daemon, &error) || server_listen(&server, &error)) {
		log_error("%s", error.message);
		result = -1;
	} else {
		log_info("ready");
		sd_notify(false, "READY=1");
		result = sd_event_loop(daemon.loop);
	}

	server_close(&server);
	fastpath_close(&daemon);
	kernel_close(&daemon);
	sd_event_unref(daemon.loop);
	model_free(daemon.running);
	model_free(daemon.saved);
	model_free(daemon.stock);
	free(daemon.run_folder);
	return result < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "socket", required_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	const char *config_path = CONFIG_FILE, *socket_path = CONTROL_SOCKET;
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1 && option != '?') {
		if (option == 'c') {
			config_path = optarg;
		} else if (option == 's') {
			socket_path = optarg;
		} else {
			fputs(option == 'h' ? usage : "gwnatd " GWNAT_RELEASE "\n", stdout);
			return EXIT_SUCCESS;
		}
	}
	if (option == '?' || optind < argc) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	return serve(config_path, socket_path);
}
