// SPDX-License-Identifier: GPL-2.0
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

char *text_read(FILE *stream, const char *name, struct error *error)
{
	size_t length = 0, size = BUFSIZ;
	char *text = NULL;

	do {
		size = MIN(2 * size, FILE_SIZE_MAX + 1);
		text = must(realloc(text, size + 1));
		length += fread(text + length, 1, size - length, stream);
	} while (length == size && length <= FILE_SIZE_MAX);
	text[length] = '\0';

	if (ferror(stream)) {
		fail_with(error, ERROR_FILE, "cannot read %s: %m", name);
	} else if (length > FILE_SIZE_MAX) {
		fail_with(error, ERROR_FILE, "%s is over the limit of %d MiB; make it smaller",
			  name, FILE_SIZE_MAX >> 20);
	} else if (strlen(text) != length) {
		fail_with(error, ERROR_FILE, "%s has NUL bytes; save it as UTF-8 text", name);
	} else {
		return text;
	}
	free(text);
	return NULL;
}

char *file_read(const char *path, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	char *text = NULL;
	FILE *file;

	if (fd < 0 && errno == ENOENT)
		return xstrdup("");
	if (fd < 0) {
		fail_with(error, ERROR_FILE, "cannot read %s: %m", path);
		return NULL;
	}
	file = must(fdopen(fd, "r"));
	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		fail_with(error, ERROR_FILE, "%s is not a regular file", path);
	else
		text = text_read(file, path, error);
	fclose(file);
	return text;
}

int file_make_parents(const char *path, struct error *error)
{
	char *copy = xstrdup(path);
	int result = 0;

	for (char *slash = copy; !result && *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(copy, 0755) && errno != EEXIST)
			result =
				fail_with(error, ERROR_FILE, "cannot make the folder %s: %m", copy);
		*slash = '/';
	}
	free(copy);
	return result;
}

static int fill(int fd, const char *text, const char *original)
{
	struct stat old;

	if (!stat(original, &old) &&
	    ((fchown(fd, old.st_uid, old.st_gid) && errno != EPERM && errno != EINVAL) ||
	     fchmod(fd, old.st_mode & 0777)))
		return -1;
	for (size_t left = strlen(text); left;) {
		ssize_t written = write(fd, text, left);

		if (written < 0)
			return -1;
		text += written;
		left -= written;
	}
	return 0;
}

int file_stage(struct staged_file *staged, const char *path, const char *text, enum file_life life,
	       struct error *error)
{
	int fd, result = 0;

	if (file_make_parents(path, error))
		return -1;
	/* A symbolic link stays one. */
	staged->path = realpath(path, NULL);
	if (!staged->path)
		staged->path = xstrdup(path);
	staged->temporary = xasprintf("%s" STAGED_SUFFIX, staged->path);

	unlink(staged->temporary);
	fd = open(staged->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
	if (fd < 0 || fill(fd, text, staged->path) || (life == FILE_DURABLE && fsync(fd)))
		result = fail_with(error, ERROR_FILE, "cannot write %s: %m", path);
	if (fd >= 0)
		close(fd);
	return result;
}

int file_publish(struct staged_file *staged, struct error *error)
{
	if (rename(staged->temporary, staged->path))
		return fail_with(error, ERROR_FILE, "cannot replace %s: %m", staged->path);
	free(staged->temporary);
	staged->temporary = NULL;
	return 0;
}

void file_sync_folder(const char *path)
{
	char *real = realpath(path, NULL);
	int folder = open(dirname(real ? real : strdupa(path)), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (folder >= 0) {
		fsync(folder);
		close(folder);
	}
	free(real);
}

void file_sync(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	file_sync_folder(path);
}

int file_write(const char *path, const char *text, struct error *error)
{
	struct staged_file staged = { 0 };
	bool failed = file_stage(&staged, path, text, FILE_DURABLE, error) ||
		      file_publish(&staged, error);

	file_discard(&staged);
	file_sync_folder(path);
	return failed ? -1 : 0;
}

void file_discard(struct staged_file *staged)
{
	if (staged->temporary)
		unlink(staged->temporary);
	free(staged->temporary);
	free(staged->path);
	*staged = (struct staged_file){ 0 };
}

PRINTF(3, 0)
static void read_first_line(char *line, size_t size, const char *format, va_list arguments)
{
	char *path = xvasprintf(format, arguments);
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, (int)size, file))
		line[0] = '\0';
	line[strcspn(line, "\n")] = '\0';
	if (file)
		fclose(file);
	free(path);
}

const char *read_line(char *line, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	read_first_line(line, size, format, arguments);
	va_end(arguments);
	return line;
}

long read_long(const char *format, ...)
{
	va_list arguments;
	char line[32];

	va_start(arguments, format);
	read_first_line(line, sizeof(line), format, arguments);
	va_end(arguments);
	return *line ? strtol(line, NULL, 10) : -1;
}

char *find_program(const char *name)
{
	const char *folders = getenv("PATH"), *folder;
	char *rest = strdupa(folders ? folders : "/usr/sbin:/usr/bin");

	while ((folder = strsep(&rest, ":"))) {
		char *path = xasprintf("%s/%s", folder, name);

		if (*folder == '/' && !access(path, X_OK))
			return path;
		free(path);
	}
	return NULL;
}
