// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <libgen.h>
#include <signal.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "gwnatd/meters.h"
#include "gwnatd/server.h"
#include "gwnatd/tracking/tracking.h"

#define EXIT_USAGE 2

static const char usage[] =
	"Usage: gwnatd [--config FILE] [--socket PATH] [--cleanup]\n"
	"\n"
	"gwnat's daemon. It stays in the foreground, and leaves its rules in place when it stops.\n"
	"\n"
	"  --config FILE  the saved configuration (" CONFIG_FILE ")\n"
	"  --socket PATH  where gwctl connects (" CONTROL_SOCKET ")\n"
	"  --cleanup      remove what a stopped daemon left in the kernel, and exit\n"
	"  --help, --version\n";

static int on_hangup(sd_event_source *source, const struct signalfd_siginfo *info, void *daemon)
{
	static const char reload[] = "{\"version\": 1, \"command\": \"reload\"}";
	char *line = request_answer(daemon, info->ssi_uid, reload, strlen(reload), NULL);
	json_t *answer = json_loads(line, 0, NULL), *warning;
	size_t i;

	json_array_foreach(json_object_get(answer, "warnings"), i, warning)
		log_warning("%s", json_string_value(warning));
	if (*json_text(answer, "message"))
		log_error("%s\nthe reload changed nothing", json_text(answer, "message"));
	json_decref(answer);
	free(line);
	return 0;
}

static int open_loop(struct daemon *daemon, struct error *error)
{
	/* Without a handler, a signal ends the loop. */
	static const struct {
		int number;
		sd_event_signal_handler_t handle;
	} signals[] = { { SIGTERM, NULL }, { SIGINT, NULL }, { SIGHUP, on_hangup } };
	int result = sd_event_new(&daemon->loop);
	sigset_t blocked;

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&blocked);
	for (size_t i = 0; result >= 0 && i < ARRAY_SIZE(signals); i++) {
		sigaddset(&blocked, signals[i].number);
		sigprocmask(SIG_BLOCK, &blocked, NULL);
		result = sd_event_add_signal(daemon->loop, NULL, signals[i].number,
					     signals[i].handle, signals[i].handle ? daemon : NULL);
	}
	if (result >= 0)
		result = sd_event_set_watchdog(daemon->loop, true);
	if (result < 0)
		return fail_with(error, ERROR_KERNEL, "cannot make an event loop: %s",
				 strerror(-result));
	return 0;
}

static int serve(struct daemon *daemon, struct server *server, struct error *error)
{
	int result = -1;

	if (!open_loop(daemon, error) && !daemon_start(daemon, error) &&
	    !server_listen(server, error)) {
		log_info("ready");
		sd_notify(false, "READY=1");
		result = sd_event_loop(daemon->loop);
		if (result < 0)
			fail_with(error, ERROR_KERNEL, "the event loop failed: %s",
				  strerror(-result));
	}
	tracking_close(daemon);
	meters_close(daemon);
	fastpath_close(daemon);
	kernel_close(daemon);
	return result;
}

static int clean_up(struct daemon *daemon, struct server *server, struct error *error)
{
	if (kernel_cleanup(daemon, error))
		return -1;
	run_state_remove(&daemon->store);
	unlink(daemon->store.meters);
	unlink(daemon->store.nodes);
	unlink(daemon->store.reloaded);
	return 0;
}

static int run(int (*job)(struct daemon *daemon, struct server *server, struct error *error),
	       const char *config_path, const char *socket_path)
{
	struct daemon daemon = { .config_path = config_path };
	struct server server = { .daemon = &daemon, .lock = -1 };
	struct error error = { 0 };
	bool failed;

	umask(022);
	daemon.run_folder = xstrdup(dirname(strdupa(socket_path)));
	store_name_files(&daemon.store, config_path, socket_path);
	failed = server_claim(&server, socket_path, &error) || job(&daemon, &server, &error);
	if (failed)
		log_error("%s", error.message);

	store_close(&daemon);
	server_close(&server);
	sd_event_source_unref(daemon.deadline);
	sd_event_unref(daemon.loop);
	plan_clear(&daemon.plan);
	model_free(daemon.stock);
	free(daemon.degraded);
	free(daemon.run_folder);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "socket", required_argument, NULL, 's' },
		{ "cleanup", no_argument, NULL, 'C' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	const char *config_path = CONFIG_FILE, *socket_path = CONTROL_SOCKET;
	bool cleanup = false;
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1 && option != '?') {
		if (option == 'c') {
			config_path = optarg;
		} else if (option == 's') {
			socket_path = optarg;
		} else if (option == 'C') {
			cleanup = true;
		} else {
			fputs(option == 'h' ? usage : "gwnatd " GWNAT_RELEASE "\n", stdout);
			return EXIT_SUCCESS;
		}
	}
	if (option == '?' || optind < argc) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	return run(cleanup ? clean_up : serve, config_path, socket_path);
}
