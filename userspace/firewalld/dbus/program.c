// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/program.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "firewalld/dbus/wire.h"

/* Returns an errno. */
static int spawn(pid_t *child, const json_t *words, int output)
{
	const char **argv = xzalloc((json_array_size(words) + 1) * sizeof(*argv));
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	int error;

	for (size_t i = 0; i < json_array_size(words); i++)
		argv[i] = wire_text_at(words, i);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	/* The bridge blocks the signals that stop it. */
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	error = posix_spawnp(child, wire_text_at(words, 0), &actions, &attributes, (char **)argv,
			     environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	free(argv);
	return error;
}

/* Closes @fd. The bus takes only UTF-8. */
static const char *read_output(struct call *call, int fd)
{
	FILE *stream = must(fdopen(fd, "r"));
	char *text = text_read(stream, "the output", &(struct error){ 0 });
	const char *kept;

	fclose(stream);
	for (char *c = text; c && *c; c++)
		*c = (char)(*c & 0x80 ? '?' : *c);
	kept = call_keep_text(call, "%s", text ? text : "");
	free(text);
	return kept;
}

bool program_run(struct call *call, const json_t *words, const char **output)
{
	int ends[2], status = -1, error = pipe2(ends, O_CLOEXEC) ? errno : 0;
	pid_t child = 0;

	if (!error) {
		error = spawn(&child, words, ends[1]);
		close(ends[1]);
		*output = read_output(call, ends[0]);
	}
	if (error)
		*output = call_keep_text(call, "cannot run %s: %s", wire_text_at(words, 0),
					 strerror(error));
	else
		waitpid(child, &status, 0);
	return !status;
}
