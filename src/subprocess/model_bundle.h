/* Reads and writes bundles: archives of a model and the files that it refers to. docs/models.md
 * describes the format. */
#pragma once

#include "base/array.h"
#include "base/error.h"

struct bundled_file {
	char *name;
	GBytes *bytes;
};

/* The model is first, and the other names are relative to its folder. A zeroed bundle is empty. */
struct bundle {
	ARRAY(struct bundled_file) files;
};

/* Returns the SHA-256 of the file's bytes, in hexadecimal. The caller frees it. */
char *bundled_file_digest(const struct bundled_file *file);

void bundle_finish(struct bundle *bundle);

/* Copies the name and takes a reference to the bytes. */
void bundle_add(struct bundle *bundle, const char *name, GBytes *bytes);

/* Returns the file of that exact name, or else of that name in any letter case, or else NULL. */
const struct bundled_file *bundle_find(const struct bundle *bundle, const char *name);

/* Bytes in any other format become the only file, called `name`. Finish the bundle even on
 * failure. */
bool bundle_read(struct bundle *bundle, GBytes *bytes, const char *name, struct error *error);

/* Returns the bundle as spooled bytes. A bundle of one file gives that file's bytes unchanged. */
GBytes *bundle_write(const struct bundle *bundle);
