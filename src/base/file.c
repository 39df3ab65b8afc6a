#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/spool.h"
#include "base/text.h"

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
	if (!g_file_get_contents(path, &data, &size, &cause))
		return fail_null(error, ERROR_BAD_FILE, "%s", cause->message);
	return g_bytes_new_take(data, size);
}

char *file_beneath(const char *path, char *const *folders)
{
	g_autofree char *real_path = realpath(path, NULL);

	for (char *const *folder = folders; real_path && *folder; folder++) {
		g_autofree char *real_folder = realpath(*folder, NULL);
		g_autofree char *prefix = real_folder ? g_build_filename(real_folder, "/", NULL) : NULL;
		if (prefix && g_str_has_prefix(real_path, prefix))
			return g_steal_pointer(&real_path);
	}
	return NULL;
}

char *file_stem(const char *path)
{
	char *name = g_path_get_basename(path), *dot = strrchr(name, '.');
	if (dot && dot != name)
		*dot = '\0';
	text_make_printable(name);
	return name;
}

bool file_has_ending(const char *path, const char *ending)
{
	const char *dot = strrchr(path, '.');
	return dot && !g_ascii_strcasecmp(dot + 1, ending);
}

/* Returns the name case-folded and in NFD, as macOS stores accents; or NULL if it is not UTF-8. */
static char *folded(const char *name)
{
	g_autofree char *lower = g_utf8_validate(name, -1, NULL) ? g_utf8_casefold(name, -1) : NULL;
	return lower ? g_utf8_normalize(lower, -1, G_NORMALIZE_NFD) : NULL;
}

bool file_names_alike(const char *a, const char *b)
{
	if (g_str_is_ascii(a) && g_str_is_ascii(b))
		return !g_ascii_strcasecmp(a, b);

	g_autofree char *plain_a = folded(a), *plain_b = folded(b);
	return plain_a && plain_b && !strcmp(plain_a, plain_b);
}

bool file_begins_with(GBytes *bytes, const char *signature)
{
	return g_bytes_get_size(bytes) >= strlen(signature) &&
	       !memcmp(g_bytes_get_data(bytes, NULL), signature, strlen(signature));
}

static bool cannot_write(const struct atomic_file *file, struct error *error)
{
	return fail(error, ERROR_SYSTEM, "cannot write %s: %s",
	            file->stream == stdout ? "to standard output" : file->path, g_strerror(errno));
}

bool atomic_file_open(struct atomic_file *file, const char *path, struct error *error)
{
	struct stat status;
	const bool exists = stat(path, &status) == 0;

	*file = (struct atomic_file){.path = path};
	if (!strcmp(path, "-")) {
		file->stream = stdout;
	} else if (exists && !S_ISREG(status.st_mode)) {
		/* Renaming a new file over /dev/null would destroy it. */
		file->stream = fopen(path, "we");
	} else {
		/* Replacing a file keeps its permissions, and keeps a symlink to it a symlink. */
		file->target = realpath(path, NULL) ?: g_strdup(path);
		file->temporary = g_strconcat(file->target, ".XXXXXX", NULL);
		const int fd = g_mkstemp_full(file->temporary, O_WRONLY | O_CLOEXEC,
		                              exists ? (int)(status.st_mode & 0777) : 0666);
		file->stream = fd < 0 ? NULL : fdopen(fd, "w");
	}
	return file->stream || cannot_write(file, error);
}

bool atomic_file_write(struct atomic_file *file, const void *data, size_t size, struct error *error)
{
	return (fwrite(data, 1, size, file->stream) == size && fflush(file->stream) == 0) ||
	       cannot_write(file, error);
}

bool atomic_file_write_bytes(struct atomic_file *file, GBytes *bytes, struct error *error)
{
	spool_for_each_slice(slice, bytes)
		if (!atomic_file_write(file, slice.data, slice.size, error))
			return false;
	return true;
}

bool atomic_file_publish(struct atomic_file *file, struct error *error)
{
	if (file->temporary && rename(file->temporary, file->target) < 0)
		return cannot_write(file, error);
	g_clear_pointer(&file->temporary, g_free);
	return true;
}

void atomic_file_close(struct atomic_file *file)
{
	if (file->stream && file->temporary)
		unlink(file->temporary);
	if (file->stream && file->stream != stdout)
		fclose(file->stream);
	g_free(file->temporary);
	g_free(file->target);
}

bool file_write(const char *path, GBytes *bytes, struct error *error)
{
	struct atomic_file file;
	const bool written = atomic_file_open(&file, path, error) &&
	                     atomic_file_write_bytes(&file, bytes, error) &&
	                     atomic_file_publish(&file, error);
	atomic_file_close(&file);
	return written;
}
