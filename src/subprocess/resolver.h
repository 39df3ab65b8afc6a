/* Finds the files that a model refers to, and remembers what it found. */
#pragma once

#include "subprocess/bundle.h"

struct lookup {
	char *referrer, *reference;
	const char *name; /* borrowed from `found`, or NULL */
};

struct resolver {
	struct bundle brought; /* with the model, so looked at first */
	struct bundle found;   /* the model, and what was asked for */
	size_t found_size;
	char **bases;               /* where on disk the model's folder may be */
	char *const *allowed_roots; /* borrowed */
	char **package_roots;
	GHashTable *packages; /* by name, the folder of each that was looked for, or NULL */
	ARRAY(struct lookup) lookups;
	GPtrArray *paths_read; /* from the disk */
	char *digest;          /* or NULL until resolver_digest() is next called */
};

/*
 * `bytes` are a model or a bundle, from `path`. For a client's file, `fence` lists the only folders
 * that may be read, and `path` counts from them. It is NULL for a file of the user's own.
 *
 * Finish it either way.
 */
bool resolver_init(struct resolver *resolver, GBytes *bytes, const char *path,
                   char *const *allowed_roots, struct error *error);
void resolver_finish(struct resolver *resolver);

/* Has packages looked for in these folders too. Call it before the first lookup. A client's file
 * needs no call, because its fence is searched. */
void resolver_set_asset_folders(struct resolver *resolver, char *const *folders);

/* Forgets all but the model. */
void resolver_rewind(struct resolver *resolver);

static inline const struct bundled_file *resolver_model(const struct resolver *resolver)
{
	return &resolver->brought.files.items[0];
}

/* Whether the model is a BVH file, which refers to nothing and needs no importer. */
bool resolver_has_bvh(const struct resolver *resolver);

/* `referrer` is the name of the model or of a file found before. The result lasts until the next
 * call, and is NULL on failure. */
const struct bundled_file *resolver_open(struct resolver *resolver, const char *referrer,
                                         const char *reference, struct error *error);

/* Returns a SHA-256 of what the lookups have found so far, which lasts until the next of them. */
const char *resolver_digest(struct resolver *resolver);
