/* Loads the files that a request names or uploads. */
#pragma once

#include "config/section.h"
#include "protocol/wire.h"
#include "scene/resource.h"

/* At most one file of each kind. It owns all that it points to. */
struct uploads {
	struct wanted_file {
		char *path; /* It is NULL if no file of this kind is wanted. */
		const char *key;
		struct resource *loaded;
	} files[FILE_KIND_COUNT];
	char **folders;               /* The folders in which a client may name files. */
	struct section *text_section; /* A section whose text needs installed fonts, or NULL. */
};

void uploads_finish(struct uploads *uploads);

/*
 * Each file comes from the request's bytes, or else from the folders. Several in one request lie
 * end to end, and its "uploads" gives each key's size, in their order.
 *
 * Afterwards the request carries them all as spooled bytes, so that a recording of it stands alone.
 * Safe on any thread.
 */
bool uploads_load(struct uploads *uploads, struct message *request,
                  const struct memory_limits *limits, struct error *error);
