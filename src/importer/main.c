/* ringside-import: reads one model for the program that runs it. intake/channel.h says how. */
#include <errno.h>
#include <string.h>

#include "asset/pack.h"
#include "base/log.h"
#include "importer/confine.h"
#include "importer/job.h"

enum { EXIT_USAGE = 2 };

static GBytes *import(struct input *input, struct error *error)
{
	struct sketch sketch;
	if (!job_read(input, &sketch, error))
		return NULL;
	if (input->job->only_gathers) {
		sketch_finish(&sketch);
		return g_bytes_new(NULL, 0);
	}

	sketch_build_meshes(&sketch);
	struct model *model = resource_ref(sketch.model);
	sketch_finish(&sketch);
	GBytes *packed = pack_model(model);
	resource_unref(model);

	if (g_bytes_get_size(packed) > LIMIT_STORED_BYTES) {
		error_set(error, ERROR_LIMIT, "its meshes and textures are past the limit of %d MiB",
		          LIMIT_STORED_BYTES / MIB);
		g_clear_pointer(&packed, g_bytes_unref);
	}
	return packed;
}

static bool serve(struct job *job)
{
	struct note file;
	struct error error;
	if (!channel_receive(&job->channel, &file))
		return false;

	g_autoptr(GBytes) packed = import(&(struct input){file.bytes, file.text, job}, &error);
	note_finish(&file);
	return channel_send(&job->channel,
	                    packed ? &(struct note){NOTE_MODEL, .bytes = packed}
	                           : &(struct note){NOTE_FAILURE, error.code, error.message});
}

int main(int argc, char **argv)
{
	const bool gathers = argc == 2 && !strcmp(argv[1], "--gather");
	if (!gathers && (argc != 2 || strcmp(argv[1], "--import") != 0)) {
		log_error("ringside and ringctl run ringside-import themselves; try ringside inspect FILE");
		return EXIT_USAGE;
	}
	if (!confine_self()) {
		log_error("cannot limit itself: %s", g_strerror(errno));
		return EXIT_FAILURE;
	}

	struct job job;
	job_init(&job, gathers);
	const bool served = serve(&job);
	job_finish(&job);
	return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
