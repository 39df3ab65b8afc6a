/* What meshes, models, textures, fonts and shaders share: counted references, and no change once
 * they are shared, so that threads can pass them about. Each begins with this struct. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What a file can be loaded as. */
enum file_kind { FILE_MODEL, FILE_IMAGE, FILE_FONT, FILE_SHADER, FILE_KIND_COUNT };

struct resource {
	gatomicrefcount references;
	void (*finish)(void *resource);

	/* Only if a client supplied the file, which a snapshot must then carry. */
	GBytes *source;
	char *source_name;

	int cache_slot; /* the renderer's note to itself */
};

/* Zeroed, with one reference. `finish` frees what it owns. */
void *resource_create(size_t size, void (*finish)(void *resource));

/* Both accept NULL. */
void *resource_ref(void *resource);
void resource_unref(void *resource);

bool resource_is_shared(const void *resource);
