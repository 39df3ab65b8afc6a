/* The files that a request names or brings. */
#pragma once

#include "protocol/wire.h"
#include "scene/resource.h"

/* At most one of each kind. It owns all that it points to. */
struct uploads {
	struct wanted_file {
		char *path; /* NULL if none of this kind is wanted */
		const char *key;
		struct resource *loaded;
	} files[FILE_KIND_COUNT];
	char **folders;     /* where a client may name files */
	bool wants_catalog; /* of installed fonts, for a text's fallback */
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
