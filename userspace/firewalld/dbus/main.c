// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <signal.h>
#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "control/protocol.h"
#include "firewalld/dbus/dispatch.h"
#include "firewalld/dbus/handed.h"
#include "firewalld/dbus/method.h"
#include "firewalld/dbus/site/reload.h"

#define EXIT_USAGE 2

static const char usage[] =
	"Usage: gwnat-firewalld [--socket PATH]\n"
	"\n"
	"Serves firewalld's D-Bus API, so that firewall-cmd and other clients drive gwnatd.\n"
	"\n"
	"  --socket PATH  where gwnatd listens (" CONTROL_SOCKET ")\n"
	"  --help, --version\n";

static void on_reload(struct bridge *bridge)
{
	struct call call = { .bridge = bridge, .kept = json_array() };

	handed_follow_reload(&call);
	if (call.refusal)
		log_warning("%s", call.refusal);
	call_end(&call);
	bridge_emit(bridge, ROOT_PATH, ROOT, "Reloaded", "", NULL);
}

static int on_file_written(sd_event_source *source, const struct inotify_event *event,
			   void *context)
{
	struct bridge *bridge = context;
	const char *socket_name = strrchr(bridge->daemon.sun_path, '/');
	char *wanted = xasprintf("%s" CONTROL_RELOADED,
				 socket_name ? socket_name + 1 : bridge->daemon.sun_path);

	if (event->len && streq(event->name, wanted))
		on_reload(bridge);
	free(wanted);
	return 0;
}

static int open_loop(struct bridge *bridge, sd_event **loop, sd_event_source **watch)
{
	const char *folder = dirname(strdupa(bridge->daemon.sun_path));
	int result = sd_event_new(loop);
	sigset_t stops;

	sigemptyset(&stops);
	sigaddset(&stops, SIGTERM);
	sigaddset(&stops, SIGINT);
	sigprocmask(SIG_BLOCK, &stops, NULL);
	if (result >= 0)
		result = sd_event_add_signal(*loop, NULL, SIGTERM, NULL, NULL);
	if (result >= 0)
		result = sd_event_add_signal(*loop, NULL, SIGINT, NULL, NULL);
	if (result >= 0)
		result = sd_event_add_inotify(*loop, watch, folder, IN_CLOSE_WRITE, on_file_written,
					      bridge);
	/* A reload must not take away a rule that was added after it. */
	if (result >= 0)
		result = sd_event_source_set_priority(*watch, SD_EVENT_PRIORITY_IMPORTANT);
	if (result < 0)
		log_error("cannot watch %s: %s; start gwnatd first", folder, strerror(-result));
	return result;
}

static int open_bus(struct bridge *bridge, sd_event *loop)
{
	int result = sd_bus_open_system(&bridge->bus);

	if (result >= 0)
		result = sd_bus_attach_event(bridge->bus, loop, 0);
	if (result >= 0)
		result = sd_bus_set_exit_on_disconnect(bridge->bus, true);
	if (result >= 0)
		result = dispatch_open(bridge);
	if (result >= 0)
		result = sd_bus_request_name(bridge->bus, BUS_NAME, 0);
	if (result == -EEXIST)
		log_error("another program has the name " BUS_NAME "; stop and mask firewalld");
	else if (result < 0)
		log_error("cannot take " BUS_NAME " on the system bus: %s; run this as root, with "
			  "the bus running",
			  strerror(-result));
	return result;
}

/* Offline tools count on firewalld reading their files when it starts. */
static void take_in_files(struct bridge *bridge)
{
	struct call call = { .bridge = bridge, .kept = json_array() };

	if (!site_reload(&call, RELOAD_IF_CHANGED)) {
		log_error("%s\nMend that, then run: firewall-cmd --reload", call.refusal);
		bridge->files_failed = !starts_with(call.refusal, "NOT_RUNNING");
	}
	call_end(&call);
}

static int serve(struct bridge *bridge)
{
	sd_event_source *watch = NULL;
	sd_event *loop = NULL;
	int result = -1;

	bridge_init(bridge);
	handed_load(bridge);
	if (open_loop(bridge, &loop, &watch) >= 0 && open_bus(bridge, loop) >= 0) {
		take_in_files(bridge);
		log_info("ready");
		sd_notify(false, "READY=1");
		result = sd_event_loop(loop);
	}
	sd_bus_flush_close_unref(bridge->bus);
	sd_event_source_unref(watch);
	sd_event_unref(loop);
	methods_clear(bridge);
	bridge_uninit(bridge);
	return result ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "socket", required_argument, NULL, 's' },
		{ "beside-docker", no_argument, NULL, 'd' }, /* ignored; old units pass it */
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};
	struct bridge bridge = { 0 };
	const char *socket_path = CONTROL_SOCKET;
	struct error error = { 0 };
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1 && option != '?') {
		if (option == 's') {
			socket_path = optarg;
		} else if (option != 'd') {
			fputs(option == 'h' ? usage : "gwnat-firewalld " GWNAT_RELEASE "\n",
			      stdout);
			return EXIT_SUCCESS;
		}
	}
	if (option == '?' || optind < argc) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	if (!control_address(&bridge.daemon, socket_path, &error))
		return serve(&bridge);
	log_error("%s", error.message);
	return EXIT_FAILURE;
}
