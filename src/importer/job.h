/* One run of the importer: the files that it has been given, and what it has made of them. */
#pragma once

#include "importer/reader.h"
#include "subprocess/importer_channel.h"

struct job {
	struct channel channel;
	struct memory_limits limits;
	int64_t pixel_bytes;  /* of all the textures */
	bool only_gathers;    /* so pictures are asked for, but not decoded */
	GHashTable *answers;  /* from referrer and reference to a struct note */
	GHashTable *textures; /* from bytes to a texture, or to NULL */
	GHashTable *warnings;
};

void job_init(struct job *job, bool only_gathers);
void job_finish(struct job *job);

/* Reads a file of any format into a sound sketch. On success the caller finishes that. */
bool job_read(struct input *input, struct import_scene *imported, struct error *error);
