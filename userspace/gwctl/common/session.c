// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/session.h"

#include <unistd.h>

#include "base/file.h"

static bool find_in_environment(long process, char text[SSH_CONNECTION_MAX])
{
	char *path = xasprintf("/proc/%ld/environ", process), *variable = NULL;
	FILE *file = fopen(path, "re");
	bool found = false;
	size_t size = 0;

	while (file && !found && getdelim(&variable, &size, '\0', file) > 0)
		found = sscanf(variable, "SSH_CONNECTION=%159[ -~]", text) == 1;
	if (file)
		fclose(file);
	free(variable);
	free(path);
	return found;
}

/* The field after the name, which may hold any character, and the state. */
static long parent_of(long process)
{
	char line[512];
	const char *end = strrchr(read_line(line, sizeof(line), "/proc/%ld/stat", process), ')');

	return end && strlen(end) > 3 ? strtol(end + 3, NULL, 10) : 0;
}

/* sudo and su take the variable away, but the shell that started them still has it. */
const char *ssh_connection(char text[SSH_CONNECTION_MAX])
{
	*text = '\0';
	for (long process = getpid(); process > 0 && !find_in_environment(process, text);)
		process = parent_of(process);
	return text;
}

const char *ssh_client(char text[ADDRESS_TEXT_MAX])
{
	char connection[SSH_CONNECTION_MAX];

	if (sscanf(ssh_connection(connection), "%50[0-9a-fA-F:.]", text) != 1)
		*text = '\0';
	return text;
}
