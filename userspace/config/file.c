// SPDX-License-Identifier: GPL-2.0
#include "config/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

static char *read_text(FILE *file, const char *path, struct error *error)
{
	struct stat status;
	size_t length;
	char *text;

	if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode)) {
		fail_with(error, ERROR_FILE, "%s is not a regular file", path);
		return NULL;
	}
	if (status.st_size > FILE_SIZE_MAX) {
		fail_with(error, ERROR_FILE, "%s is over the limit of %d MiB", path,
			  FILE_SIZE_MAX >> 20);
		return NULL;
	}
	text = xzalloc(status.st_size + 1);
	length = fread(text, 1, status.st_size, file);
	if (ferror(file))
		fail_with(error, ERROR_FILE, "cannot read %s: %m", path);
	else if (strlen(text) != length)
		fail_with(error, ERROR_FILE, "%s has NUL bytes, as UTF-16 does; save it as UTF-8",
			  path);
	else
		return text;
	free(text);
	return NULL;
}

char *file_read(const char *path, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	FILE *file;
	char *text;

	if (fd < 0 && errno == ENOENT)
		return xstrdup("");
	if (fd < 0) {
		fail_with(error, ERROR_FILE, "cannot read %s: %m", path);
		return NULL;
	}
	file = must(fdopen(fd, "r"));
	text = read_text(file, path, error);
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
