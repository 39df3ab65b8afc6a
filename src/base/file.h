/* Reads whole files up to LIMIT_FILE_BYTES, and writes them atomically by renaming a temporary
 * file. Error messages name the path. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Refuses anything but a regular file: a pipe or a device could block for ever. */
GBytes *file_read(const char *path, struct error *error);

/* Returns the path with symlinks and ".." resolved if it lies beneath one of `folders`, and
 * otherwise NULL. The caller frees it. */
char *file_beneath(const char *path, char *const *folders);

/* Returns the file's name without folder or extension, made printable. The caller frees it. */
char *file_stem(const char *path);

/* These two ignore letter case. `ending` is an extension without its dot. */
bool file_has_ending(const char *path, const char *ending);
bool file_names_alike(const char *a, const char *b);

bool file_begins_with(GBytes *bytes, const char *signature);

/* A file that is being written, and appears under its name only once it is published. */
struct atomic_file {
	FILE *stream;
	const char *path; /* The path is borrowed. */
	char *target, *temporary;
};

/* The path "-" means standard output. A pipe or a device is written to directly. */
bool atomic_file_open(struct atomic_file *file, const char *path, struct error *error);
bool atomic_file_write(struct atomic_file *file, const void *data, size_t size,
                       struct error *error);
bool atomic_file_write_bytes(struct atomic_file *file, GBytes *bytes, struct error *error);

/* Renames the file to its path. Writing may go on, if the file is valid at every length. */
bool atomic_file_publish(struct atomic_file *file, struct error *error);

/* Closes the file, and deletes its temporary file if it was never published. */
void atomic_file_close(struct atomic_file *file);

bool file_write(const char *path, GBytes *bytes, struct error *error);
