// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/store/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

static int refuse_edited(const char *path, struct error *error)
{
	return fail_with(error, ERROR_FILE_EDITED,
			 "%s was edited while this change was being made, so nothing changed; "
			 "run gwctl reload, and then try again",
			 path);
}

static int compare(char *text, const char *path, const char *expected, struct error *error)
{
	int result = !text ? -1 : streq(text, expected) ? 0 : refuse_edited(path, error);

	free(text);
	return result;
}

int check_unedited(const char *path, const char *expected, struct error *error)
{
	return compare(file_read(path, error), path, expected, error);
}

static int rename_staged(const struct staged_file *staged, unsigned int flags)
{
	return renameat2(AT_FDCWD, staged->temporary, AT_FDCWD, staged->path, flags);
}

static int create(struct staged_file *staged, const char *expected, struct error *error)
{
	if (*expected)
		return refuse_edited(staged->path, error);
	if (!rename_staged(staged, RENAME_NOREPLACE))
		return 0;
	return errno == EEXIST ? refuse_edited(staged->path, error) : file_publish(staged, error);
}

static bool is_open_as(const char *path, int fd)
{
	struct stat named, opened;

	return !stat(path, &named) && !fstat(fd, &opened) && named.st_ino == opened.st_ino;
}

/* NFS 4 refuses a lease with EAGAIN whenever the server has delegated nothing. */
static bool is_on_nfs(int fd)
{
	struct statfs filesystem;

	return !fstatfs(fd, &filesystem) && filesystem.f_type == NFS_SUPER_MAGIC;
}

/*
 * A read lease is refused while anyone has the file open for writing, and makes later writers wait
 * in open(). The exchange shows whether another file was renamed into its place meanwhile, as
 * sed -i does, and can be undone. NFS has neither, and is left with the comparison.
 */
static int exchange(struct staged_file *staged, FILE *old, const char *expected,
		    struct error *error)
{
	int fd = fileno(old);
	bool leased = !fcntl(fd, F_SETLEASE, F_RDLCK);

	if (!leased && errno == EAGAIN && !is_on_nfs(fd))
		return fail_with(error, ERROR_FILE_EDITED,
				 "another program has %s open for writing, so nothing changed; try "
				 "again when it has finished",
				 staged->path);
	if (compare(text_read(old, staged->path, error), staged->path, expected, error))
		return -1;
	if (rename_staged(staged, RENAME_EXCHANGE))
		return errno == ENOENT ? refuse_edited(staged->path, error) :
					 file_publish(staged, error);
	if (is_open_as(staged->temporary, fd) && (!leased || fcntl(fd, F_GETLEASE) == F_RDLCK))
		return 0;
	rename_staged(staged, RENAME_EXCHANGE);
	return refuse_edited(staged->path, error);
}

int replace_unless_edited(struct staged_file *staged, const char *expected, struct error *error)
{
	FILE *old = fopen(staged->path, "re");
	int result;

	if (!old && errno == ENOENT)
		return create(staged, expected, error);
	if (!old)
		return fail_with(error, ERROR_FILE, "cannot read %s: %m", staged->path);
	result = exchange(staged, old, expected, error);
	fclose(old);
	return result;
}
