/* The main program of ringside-import, which reads one model or picture for its parent process.
 * subprocess/importer_channel.h describes the protocol. */
#include <errno.h>
#include <string.h>

#include "base/log.h"
#include "importer/job.h"
#include "importer/pictures/texture.h"
#include "importer/sandbox.h"
#include "load/serialize.h"
#include "subprocess/run_importer.h"

enum { EXIT_USAGE = 2 };

static GBytes *import_model(struct input *input, struct error *error)
{
	struct import_scene imported;
	if (!job_read(input, &imported, error))
		return NULL;
	if (input->job->only_gathers) {
		import_scene_finish(&imported);
		return g_bytes_new(NULL, 0);
	}

	import_scene_build_meshes(&imported);
	struct model *model = resource_ref(imported.model);
	import_scene_finish(&imported);
	GBytes *packed = serialize_model(model);
	resource_unref(model);

	if (g_bytes_get_size(packed) > LIMIT_STORED_BYTES) {
		error_set(error, ERROR_LIMIT, "its meshes and textures are past the limit of %d MiB",
		          LIMIT_STORED_BYTES / MIB);
		g_clear_pointer(&packed, g_bytes_unref);
	}
	return packed;
}

static GBytes *import_picture(struct input *input, struct error *error)
{
	struct texture *texture =
		texture_decode(input->bytes, input->path, input->job->limits.max_texture, error);
	GBytes *packed = texture ? serialize_picture(texture) : NULL;

	resource_unref(texture);
	return packed;
}

static bool receive_limits(struct job *job)
{
	struct note note;
	const bool ok = channel_receive(&job->channel, &note) &&
	                g_bytes_get_size(note.bytes) == sizeof(job->limits);

	if (ok)
		memcpy(&job->limits, g_bytes_get_data(note.bytes, NULL), sizeof(job->limits));
	note_finish(&note);
	return ok;
}

static bool serve(struct job *job, enum child_task task)
{
	struct note file;
	struct error error;
	if (!receive_limits(job) || !channel_receive(&job->channel, &file))
		return false;

	struct input input = {file.bytes, file.text, job};
	g_autoptr(GBytes) packed =
		task == CHILD_PICTURE ? import_picture(&input, &error) : import_model(&input, &error);
	note_finish(&file);
	return channel_send(&job->channel,
	                    packed ? &(struct note){NOTE_PACKED, .bytes = packed}
	                           : &(struct note){NOTE_FAILURE, error.code, error.message});
}

int main(int argc, char **argv)
{
	enum child_task task = 0;
	while (task < CHILD_TASK_COUNT &&
	       (argc != 2 || strcmp(argv[1], child_task_arguments[task]) != 0))
		task++;
	if (task == CHILD_TASK_COUNT) {
		log_error("ringside and ringctl run ringside-import themselves; try ringside inspect FILE");
		return EXIT_USAGE;
	}
	if (!sandbox_self()) {
		log_error("cannot limit itself: %s", g_strerror(errno));
		return EXIT_FAILURE;
	}

	struct job job;
	job_init(&job, task == CHILD_GATHER);
	const bool served = serve(&job, task);
	job_finish(&job);
	return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
