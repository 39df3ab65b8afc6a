/* A model with the files that it refers to, as one run of bytes. docs/import.md has the format. */
#pragma once

#include "base/array.h"
#include "base/error.h"

struct bundled_file {
	char *name;
	GBytes *bytes;
};

/* The model comes first. The other names are paths from its folder. A zeroed one is empty. */
struct bundle {
	ARRAY(struct bundled_file) files;
};

void bundle_finish(struct bundle *bundle);

/* Copies the name and takes a reference to the bytes. */
void bundle_add(struct bundle *bundle, const char *name, GBytes *bytes);

/* By its exact name, or else in any letter case; or NULL. */
const struct bundled_file *bundle_find(const struct bundle *bundle, const char *name);

/* Any bytes that are no bundle become its only file, called `name`. Finish it either way. */
bool bundle_read(struct bundle *bundle, GBytes *bytes, const char *name, struct error *error);

/* The result is spooled. A file that stands alone is left as it is. */
GBytes *bundle_write(const struct bundle *bundle);
