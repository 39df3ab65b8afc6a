/* Resolves a model's references to other files, from its bundle or the disk, and records them. */
#pragma once

#include "subprocess/model_bundle.h"

struct lookup {
	char *referrer, *reference;
	const char *name; /* The result's name, borrowed from `found`; NULL if the lookup failed. */
};

struct resolver {
	struct bundle supplied; /* The files that came with the model, which are searched first. */
	struct bundle found;    /* The model and the files that the lookups found. */
	size_t found_size;
	char **bases;               /* The folders on disk that may be the model's. */
	char *const *allowed_roots; /* The list is borrowed. */
	char **package_roots;
	GHashTable *packages; /* Maps each package that was sought to its folder, or to NULL. */
	ARRAY(struct lookup) lookups;
	GPtrArray *paths_read; /* The paths of the files that were read from the disk. */
	char *digest;          /* The cached result of resolver_digest(), or NULL. */
};

/* `bytes` are a model or a bundle, from `path`. For a client's file, `allowed_roots` lists the only
 * folders that may be read, and `path` is relative to them. The list is NULL for a file of the
 * user's own. Finish the resolver even on failure. */
bool resolver_init(struct resolver *resolver, GBytes *bytes, const char *path,
                   char *const *allowed_roots, struct error *error);
void resolver_finish(struct resolver *resolver);

/* Adds folders to the search for ROS packages. Call it before the first lookup. A client's file
 * needs no call, because its allowed roots are searched. */
void resolver_set_asset_folders(struct resolver *resolver, char *const *folders);

/* Forgets the lookups and all found files but the model. */
void resolver_rewind(struct resolver *resolver);

static inline const struct bundled_file *resolver_model(const struct resolver *resolver)
{
	return &resolver->supplied.files.items[0];
}

/* Returns whether the model is a BVH file, which refers to nothing and needs no importer. */
bool resolver_has_bvh(const struct resolver *resolver);

/* `referrer` is the name of the model or of a file found before. The result lasts until the next
 * call, and is NULL on failure. */
const struct bundled_file *resolver_open(struct resolver *resolver, const char *referrer,
                                         const char *reference, struct error *error);

/* Returns a SHA-256 of what the lookups have found so far. It is valid until the next lookup. */
const char *resolver_digest(struct resolver *resolver);
