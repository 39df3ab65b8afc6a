/* Reference counting and interning for meshes, models, textures, fonts and shaders, which all begin
 * with a struct resource. A shared resource is immutable, so threads can pass it about. */
#pragma once

#include "base/memory.h"

/* What a file can be loaded as. */
enum file_kind {
	FILE_MODEL,
	FILE_IMAGE,
	FILE_FONT,
	FILE_SHADER,
	FILE_ENVIRONMENT,
	FILE_NORMAL_MAP, /* It is a picture whose alpha is not opacity. */
	FILE_KIND_COUNT,
};

enum resource_kind {
	RESOURCE_MODEL,
	RESOURCE_MESH,
	RESOURCE_TEXTURE,
	RESOURCE_ENVIRONMENT,
	RESOURCE_OTHER,
	RESOURCE_KIND_COUNT,
};

struct resource {
	int references;
	enum resource_kind kind;
	size_t size; /* The size of the whole struct that begins with this one. */
	void (*finish)(void *resource);

	int64_t charge; /* The bytes that it takes from the memory budget. */
	char *key;      /* The key that identifies its content, if it has been interned. */

	/* Only an alias has these references. */
	struct resource *owner;
	struct client_file *source;

	unsigned serial; /* It identifies the resource even after it is freed, as its address cannot. */
	int cache_slot;  /* The renderer notes here where it keeps the GPU's copy. */
};

/* A file as a client sent it. Snapshots keep this, and not what was decoded from it. */
struct client_file {
	struct resource resource;
	enum file_kind kind;
	char *name;
	GBytes *bytes;
};

/* The result is zeroed, and has one reference. `finish` frees what it owns. */
void *resource_create(enum resource_kind kind, size_t size, void (*finish)(void *resource));

/* Both accept NULL. */
void *resource_ref(void *resource);
void resource_unref(void *resource);

bool resource_is_shared(const void *resource);

/* Returns how many resources of that kind are alive, not counting aliases. */
int resource_count(enum resource_kind kind);

/* Sets how many bytes of the memory budget it takes until it is freed. */
void resource_charge(void *resource, int64_t bytes);

/* Returns a reference to the living resource that was interned with this key, or NULL. */
void *resource_find(const char *key);

/* Takes the reference, and lets resource_find() find the resource for as long as it lives. If
 * another already has the key, the result is a reference to that one. */
void *resource_intern(void *resource, const char *key);

/* Returns a shallow copy of `owner` that also remembers the file which it was loaded from. So the
 * config and clients can share one model, though snapshots carry only the clients' files. */
void *resource_alias(void *owner, struct client_file *source);

/* Returns the resource itself, unless it is an alias. */
static inline void *resource_owner(void *resource)
{
	return ((struct resource *)resource)->owner ?: resource;
}
