/* The state of one run of the importer: the files that it has received, the textures that it has
 * decoded and the warnings that it has sent. */
#pragma once

#include "importer/reader.h"
#include "subprocess/importer_channel.h"

struct job {
	struct channel channel;
	struct memory_limits limits;
	int64_t pixel_bytes;  /* The total size of all the textures. */
	bool only_gathers;    /* Pictures are requested, but not decoded. */
	GHashTable *answers;  /* Maps a referrer and a reference to a struct note. */
	GHashTable *textures; /* Maps a picture's bytes to its texture, or to NULL. */
	GHashTable *warnings;
};

void job_init(struct job *job, bool only_gathers);
void job_finish(struct job *job);

/* Reads a file of any format into a valid import scene, which the caller finishes on success. */
bool job_read(struct input *input, struct import_scene *imported, struct error *error);
