// SPDX-License-Identifier: GPL-2.0
/* Talks to this host's conntrackd through its own client, as their protocol is private. */
#include "gwctl/ha/conntrackd.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "model/ha.h"

/* The client would wait for ever on a daemon that hangs. */
#define ANSWER_SECONDS 2
#define UDP_DROPS_COLUMN 13

static char *program_path(void)
{
	char *path = find_program("conntrackd");

	return path ? path : xstrdup("/usr/sbin/conntrackd");
}

/* Advances @text past the label. */
static bool read_after(const char **text, const char *label, json_int_t *number)
{
	const char *found = strstr(*text, label);

	if (!found)
		return false;
	*text = found + strlen(label);
	*number = strtoll(*text, NULL, 10);
	return true;
}

static bool read_statistics(const char *file, struct conntrackd_report *report)
{
	char *path = program_path(), *program = shell_word(path), *word = shell_word(file);
	char *command =
		xasprintf("exec timeout %d %s -C %s -s 2>/dev/null", ANSWER_SECONDS, program, word);
	FILE *output = must(popen(command, "r")); /* NOLINT(cert-env33-c): each word is quoted */
	char *text = text_read(output, "conntrackd", &(struct error){ 0 });
	const char *rest = text;
	bool answered = !pclose(output) && text &&
			read_after(&rest, "active connections:", &report->announced) &&
			read_after(&rest, "active connections:", &report->copies) &&
			read_after(&rest, "Pckts sent", &report->received);

	free(text);
	free(command);
	free(word);
	free(program);
	free(path);
	return answered;
}

/* What the kernel dropped because conntrackd read too slowly. */
static long socket_drops(void)
{
	FILE *sockets = fopen("/proc/net/udp", "re");
	char line[256];
	long drops = 0;

	while (sockets && fgets(line, sizeof(line), sockets)) {
		char *rest, *word = strtok_r(line, " ", &rest);
		const char *port = NULL;

		for (int column = 2; word && column <= UDP_DROPS_COLUMN; column++) {
			word = strtok_r(NULL, " ", &rest);
			if (word && column == 2)
				port = strchr(word, ':');
		}
		if (word && port && strtol(port + 1, NULL, 16) == SYNC_PORT)
			drops += strtol(word, NULL, 10);
	}
	if (sockets)
		fclose(sockets);
	return drops;
}

static json_int_t epoch(const char *sync)
{
	struct stat socket = { 0 };
	/* conntrackd makes its socket anew at each start. */
	int error = stat(CONNTRACKD_SOCKET, &socket);
	const long signs[] = { error, socket.st_mtim.tv_sec, socket.st_mtim.tv_nsec, socket_drops(),
			       read_long("/sys/class/net/%s/carrier_changes", sync) };

	return (json_int_t)(hash_bytes(signs, sizeof(signs)) >> 1);
}

bool conntrackd_ask(const struct group *group, struct conntrackd_report *report)
{
	*report = (struct conntrackd_report){ 0 };
	if (!read_statistics(group->conntrackd_file, report))
		return false;
	report->epoch = epoch(object_text(group->ha, ITEM_SYNC));
	return true;
}

void conntrackd_commit(const char *file)
{
	char *program = program_path();

	execl(program, program, "-C", file, "-c", "ct", NULL);
	free(program);
}
