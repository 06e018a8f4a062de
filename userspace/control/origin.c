// SPDX-License-Identifier: GPL-2.0
#include "control/origin.h"

#include <pthread.h>
#include <pwd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define LOOKUP_SECONDS 1
#define ELLIPSIS "..."

/* The C1 controls, and the characters that break a line or turn its direction. */
static bool is_control(const unsigned char *c)
{
	return (c[0] == 0xc2 && c[1] < 0xa0) ||
	       (c[0] == 0xe2 && c[1] == 0x80 && c[2] >= 0xa8 && c[2] <= 0xae) ||
	       (c[0] == 0xe2 && c[1] == 0x81 && c[2] >= 0xa6 && c[2] <= 0xa9);
}

/* The bytes of the character at @text, or 0 if it is not one to print. */
static size_t legible_length(const char *text)
{
	const unsigned char *c = (const unsigned char *)text;
	size_t length = *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : 4;
	json_t *valid;

	if (*c < 0x80)
		return *c >= ' ' && *c <= '~';
	valid = json_stringn(text, strnlen(text, length));
	if (!valid || is_control(c))
		length = 0;
	json_decref(valid);
	return length;
}

char *copy_legible(char *copy, size_t size, const char *text)
{
	size_t used = 0, cut = 0;

	while (*text) {
		size_t length = legible_length(text);

		if (used + sizeof(ELLIPSIS) <= size)
			cut = used;
		if (used + (length ? length : strlen("\\xNN")) >= size) {
			memcpy(copy + cut, ELLIPSIS, sizeof(ELLIPSIS));
			return copy;
		}
		if (length)
			memcpy(copy + used, text, length);
		else
			used += sprintf(copy + used, "\\x%02x", (unsigned char)*text++);
		used += length;
		text += length;
	}
	copy[used] = '\0';
	return copy;
}

char *user_by_number(char name[ORIGIN_USER_SIZE], uid_t uid)
{
	if (uid)
		snprintf(name, ORIGIN_USER_SIZE, "uid %u", uid);
	else
		snprintf(name, ORIGIN_USER_SIZE, "root");
	return name;
}

static void *look_up(void *uid)
{
	struct passwd entry, *found = NULL;
	char buffer[16384];

	getpwuid_r((uintptr_t)uid, &entry, buffer, sizeof(buffer), &found);
	return found ? xstrdup(found->pw_name) : NULL;
}

/* The directory server may be behind the very rule that this change is to mend. */
static char *name_user(char name[ORIGIN_USER_SIZE], uid_t uid)
{
	struct timespec deadline;
	void *found = NULL;
	pthread_t thread;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += LOOKUP_SECONDS;
	if (uid && !pthread_create(&thread, NULL, look_up, (void *)(uintptr_t)uid) &&
	    pthread_timedjoin_np(thread, &found, &deadline))
		pthread_detach(thread);
	if (!found)
		return user_by_number(name, uid);
	copy_legible(name, ORIGIN_USER_SIZE, found);
	free(found);
	return name;
}

static json_t *origin_new(const char *user, const char *program, char *const *arguments)
{
	char command[ORIGIN_COMMAND_SIZE], *line = shell_word(program);

	for (; *arguments && strlen(line) < sizeof(command); arguments++) {
		char *word = shell_word(*arguments), *longer = xasprintf("%s %s", line, word);

		free(word);
		free(line);
		line = longer;
	}
	copy_legible(command, sizeof(command), line);
	free(line);
	return json_pack("{s:s, s:s}", "user", user, "command", command);
}

json_t *origin_of_process(uid_t uid, uid_t login_uid, const char *program, char *const *arguments)
{
	char user[ORIGIN_USER_SIZE];

	return origin_new(name_user(user, login_uid == NO_LOGIN ? uid : login_uid), program,
			  arguments);
}

/* "sudo su -" clears sudo's variable, but the kernel still knows who logged in. */
json_t *origin_of_self(const char *program, char *const *arguments)
{
	const char *sudoer = getenv("SUDO_USER");
	char user[ORIGIN_USER_SIZE];

	if (sudoer && *sudoer && !streq(sudoer, "root"))
		return origin_new(copy_legible(user, sizeof(user), sudoer), program, arguments);
	return origin_of_process(getuid(), read_long("/proc/self/loginuid"), program, arguments);
}
