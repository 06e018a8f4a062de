// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <signal.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "control/origin.h"
#include "control/protocol.h"
#include "gwnatd/api/server.h"
#include "gwnatd/apply/cleanup.h"
#include "gwnatd/load.h"
#include "gwnatd/startup.h"
#include "gwnatd/upkeep.h"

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

/* The daemon takes requests only once its first configuration is in full effect. */
struct readiness {
	struct settle_waiter settle;
	struct server *server;
	struct error *error;
};

static int on_hangup(sd_event_source *source, const struct signalfd_siginfo *info, void *context)
{
	struct gateway *gateway = context;
	const struct change change = { .stock = gateway->stock, .warnings = json_array() };
	char user[ORIGIN_USER_SIZE];
	struct transaction transaction = {
		.author = { info->ssi_uid, user_by_number(user, info->ssi_uid),
			    "(reload on SIGHUP)" },
		.heeds_expectations = true,
		.warnings = change.warnings,
	};
	struct error error = { 0 };
	json_t *warning;
	size_t i;

	if (load_file(gateway, &change, &transaction, &error))
		log_error("%s\nthe reload changed nothing", error.message);
	else if (transaction.changed)
		log_info("change by uid %u: reload, on SIGHUP", info->ssi_uid);
	json_array_foreach(change.warnings, i, warning)
		log_warning("%s", json_string_value(warning));
	json_decref(change.warnings);
	return 0;
}

static int take_signals(sd_event *loop, struct gateway *gateway, struct error *error)
{
	/* Without a handler, a signal ends the loop. */
	static const struct {
		int number;
		sd_event_signal_handler_t handle;
	} signals[] = { { SIGTERM, NULL }, { SIGINT, NULL }, { SIGHUP, on_hangup } };
	int result = sd_event_set_watchdog(loop, true);
	sigset_t blocked;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGIO, SIG_IGN);
	sigemptyset(&blocked);
	for (size_t i = 0; result >= 0 && i < ARRAY_SIZE(signals); i++) {
		sigaddset(&blocked, signals[i].number);
		sigprocmask(SIG_BLOCK, &blocked, NULL);
		result = sd_event_add_signal(loop, NULL, signals[i].number, signals[i].handle,
					     signals[i].handle ? gateway : NULL);
	}
	if (result < 0)
		return fail_with(error, ERROR_KERNEL, "cannot take signals: %s", strerror(-result));
	return 0;
}

static void open_to_clients(struct settle_waiter *waiter)
{
	struct readiness *readiness = container_of(waiter, struct readiness, settle);
	sd_event *loop = readiness->server->loop;

	if (sd_event_get_state(loop) == SD_EVENT_FINISHED)
		return;
	if (server_listen(readiness->server, readiness->error)) {
		sd_event_exit(loop, 0);
		return;
	}
	log_info("ready");
	sd_notify(false, "READY=1");
}

static void run_loop(struct gateway *gateway, struct readiness *readiness)
{
	int result;

	if (kernel_is_settled(gateway->kernel))
		open_to_clients(&readiness->settle);
	else
		gateway_await(gateway, &readiness->settle);
	result = sd_event_loop(readiness->server->loop);
	if (result < 0)
		fail_with(readiness->error, ERROR_KERNEL, "the event loop failed: %s",
			  strerror(-result));
}

static void serve(struct host *host, struct store *store, struct server *server,
		  struct error *error)
{
	struct readiness readiness = { .settle.resume = open_to_clients,
				       .server = server,
				       .error = error };
	struct counters counters;
	struct tracking tracking;
	struct dns_watch dns;
	struct kernel kernel = { .host = host,
				 .tracking = &tracking,
				 .counters = &counters,
				 .dns = &dns,
				 .sysctls = &store->kept[KEPT_SYSCTLS] };
	sd_event *loop = server->loop;
	struct gateway gateway;

	counters_open(&counters, &store->kept[KEPT_COUNTERS]);
	dns_watch_open(&dns, loop, host, &counters, &store->kept[KEPT_NAMES]);
	gateway_init(&gateway, loop, store, &kernel);
	server->gateway = &gateway;
	if (!tracking_open(&tracking, loop, host, &counters, &store->kept[KEPT_NODES], error) &&
	    !kernel_open(&kernel, loop, error) && !take_signals(loop, &gateway, error) &&
	    !gateway_start(&gateway, error))
		run_loop(&gateway, &readiness);

	dns_watch_close(&dns);
	tracking_close(&tracking);
	gateway_uninit(&gateway);
	kernel_close(&kernel);
	counters_close(&counters);
	server->gateway = NULL;
}

static void clean_up(struct host *host, struct store *store, struct error *error)
{
	if (!kernel_cleanup(host, store, error))
		store_forget_boot(store);
}

static int run(const char *config_path, const char *socket_path, bool cleanup)
{
	struct server server = { .lock = -1 };
	struct error error = { 0 };
	struct host host = { 0 };
	struct store store;
	int result = sd_event_new(&server.loop);

	if (result < 0) {
		log_error("cannot make an event loop: %s", strerror(-result));
		return EXIT_FAILURE;
	}
	umask(022);
	/* Nothing else is answered while a host list is looked up. */
	setenv("RES_OPTIONS", "timeout:1 attempts:2", false);
	store_open(&store, server.loop, config_path, socket_path);
	if (!server_claim(&server, socket_path, &error) && !host_open(&host, &error)) {
		if (cleanup)
			clean_up(&host, &store, &error);
		else
			serve(&host, &store, &server, &error);
	}
	if (error.count)
		log_error("%s", error.message);

	store_close(&store);
	server_close(&server);
	host_close(&host);
	sd_event_unref(server.loop);
	return error.count ? EXIT_FAILURE : EXIT_SUCCESS;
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
	return run(config_path, socket_path, cleanup);
}
