#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/limit.h"

static bool check_readable(const char *path, struct error *error)
{
	struct stat status;
	if (stat(path, &status) < 0)
		return fail(error, ERROR_BAD_FILE, "cannot read %s: %s", path, g_strerror(errno));
	if (!S_ISREG(status.st_mode))
		return fail(error, ERROR_BAD_FILE, "cannot read %s: not a regular file", path);
	if (status.st_size > LIMIT_FILE_BYTES)
		return fail(error, ERROR_LIMIT, "%s is past the limit of %d MiB", path,
		            LIMIT_FILE_BYTES / MIB);
	return true;
}

GBytes *file_read(const char *path, struct error *error)
{
	g_autoptr(GError) cause = NULL;
	char *data = NULL;
	size_t size = 0;

	if (!check_readable(path, error))
		return NULL;
	if (!g_file_get_contents(path, &data, &size, &cause)) {
		error_set(error, ERROR_BAD_FILE, "%s", cause->message);
		return NULL;
	}
	return g_bytes_new_take(data, size);
}

static bool write_stream(FILE *stream, const char *path, GBytes *bytes, struct error *error)
{
	const size_t size = g_bytes_get_size(bytes);
	if (!stream || fwrite(g_bytes_get_data(bytes, NULL), 1, size, stream) != size || fflush(stream))
		return fail(error, ERROR_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
	return true;
}

bool file_write(const char *path, GBytes *bytes, struct error *error)
{
	if (!strcmp(path, "-"))
		return write_stream(stdout, "to standard output", bytes, error);

	/* Renaming a new file over /dev/null, a pipe or a link would destroy it. */
	struct stat status;
	if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
		FILE *stream = fopen(path, "we");
		const bool written = write_stream(stream, path, bytes, error);
		if (stream)
			fclose(stream);
		return written;
	}

	g_autoptr(GError) cause = NULL;
	if (!g_file_set_contents(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes),
	                         &cause))
		return fail(error, ERROR_SYSTEM, "cannot write %s: %s", path, cause->message);
	return true;
}
