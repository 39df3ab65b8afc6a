/* The main program of ringside-import, which reads one model, picture or environment for its
 * parent process. subprocess/importer_channel.h describes the protocol. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/limit.h"
#include "base/log.h"
#include "importer/pictures/environment.h"
#include "importer/pictures/texture.h"
#include "importer/reader.h"
#include "load/environment/serialize.h"
#include "load/serialize_model.h"
#include "subprocess/run_importer.h"

enum { EXIT_USAGE = 2 };

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

/* AddressSanitizer's own mappings exceed any rlimit, so its options limit the memory instead. */
static const rlim_t memory = RLIM_INFINITY;

const char *__asan_default_options(void)
{
	return "hard_rss_limit_mb=2048:max_allocation_size_mb=1024:allocator_may_return_null=1";
}

const char *__lsan_default_suppressions(void)
{
	return "leak:libassimp.so";
}
#else
static const rlim_t memory = LIMIT_IMPORT_MEMORY;
#endif

/* A limit that is already lower stays as it is. */
static bool lower_limit(int resource, rlim_t soft, rlim_t hard)
{
	struct rlimit limit = {0};
	return getrlimit(resource, &limit) == 0 &&
	       setrlimit(resource,
	                 &(struct rlimit){MIN(soft, limit.rlim_cur), MIN(hard, limit.rlim_max)}) == 0;
}

/* Sets the importer's rlimits. Returns false, with errno set, if one could not be applied. */
static bool sandbox_self(void)
{
	/* If memory runs out before the limit is reached, the OOM killer should choose the importer and
	 * not the daemon. */
	g_file_set_contents_full("/proc/self/oom_score_adj", "1000", -1, G_FILE_SET_CONTENTS_NONE, 0,
	                         NULL);
	/* `systemctl kill` sends the daemon's reload signal to all of the service's processes. */
	signal(SIGHUP, SIG_IGN);

	return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && lower_limit(RLIMIT_DATA, memory, memory) &&
	       lower_limit(RLIMIT_CPU, LIMIT_IMPORT_SECONDS, LIMIT_IMPORT_SECONDS + 1) &&
	       lower_limit(RLIMIT_FSIZE, MIB, MIB) && lower_limit(RLIMIT_CORE, 0, 0);
}

static struct model *import_model(struct input *input, struct error *error)
{
	struct import_scene imported;
	if (!input_read(input, &imported, error))
		return NULL;
	if (!input->context->only_gathers)
		import_scene_build_meshes(&imported);

	struct model *model = resource_ref(imported.model);
	import_scene_finish(&imported);
	return model;
}

static struct texture *import_picture(struct input *input, bool alpha_is_data, struct error *error)
{
	struct texture *texture =
		texture_decode(input->bytes, input->path, input->context->limits.max_texture, error);

	if (texture && alpha_is_data)
		texture_decode_again(texture, input->bytes, ALPHA_IS_DATA);
	return texture;
}

/* The file is read as it arrives, because it may be larger than the memory. */
static struct environment *import_environment(struct input *input, size_t size, struct error *error)
{
	FILE *file = channel_open_stream(&input->context->channel, size);
	struct environment *environment = environment_read(input, file, size, error);

	fclose(file);
	return environment;
}

static size_t serialize(enum importer_task task, void *resource, FILE *stream)
{
	switch (task) {
	case TASK_MODEL:
		return serialize_model(resource, stream);
	case TASK_PICTURE:
	case TASK_NORMAL_MAP:
		return serialize_picture(resource, stream);
	case TASK_ENVIRONMENT:
		return serialize_environment(resource, stream);
	default:
		return 0;
	}
}

static bool send_failure(struct channel *channel, struct error *error)
{
	return channel_send(channel, &(struct packet){PACKET_FAILURE, error->code, error->message});
}

/* The resource is measured and then serialized straight into the pipe, which is standard output, so
 * that it is never in memory twice. */
static bool send_result(struct channel *channel, enum importer_task task, void *resource)
{
	const size_t size = serialize(task, resource, NULL);
	struct error error;

	if (size > LIMIT_STORED_BYTES) {
		error_set(&error, ERROR_LIMIT, "its meshes and textures are past the limit of %d MiB",
		          LIMIT_STORED_BYTES / MIB);
		return send_failure(channel, &error);
	}
	if (!channel_send_head(channel, &(struct packet){PACKET_RESULT}, size))
		return false;
	serialize(task, resource, stdout);
	return fflush(stdout) == 0 && !ferror(stdout);
}

static bool receive_limits(struct import_context *context)
{
	struct packet packet;
	const bool ok = channel_receive(&context->channel, &packet) &&
	                g_bytes_get_size(packet.bytes) == sizeof(context->limits);

	if (ok)
		memcpy(&context->limits, g_bytes_get_data(packet.bytes, NULL), sizeof(context->limits));
	packet_finish(&packet);
	return ok;
}

static bool serve(struct import_context *context, enum importer_task task)
{
	const bool streams = task == TASK_ENVIRONMENT;
	struct packet file;
	struct error error;
	size_t size = 0;
	if (!receive_limits(context) ||
	    !(streams ? channel_receive_head(&context->channel, &file, &size)
	              : channel_receive(&context->channel, &file)))
		return false;

	struct input input = {file.bytes, file.text, context};
	void *resource = NULL;
	if (streams)
		resource = import_environment(&input, size, &error);
	else if (task == TASK_PICTURE || task == TASK_NORMAL_MAP)
		resource = import_picture(&input, task == TASK_NORMAL_MAP, &error);
	else
		resource = import_model(&input, &error);
	packet_finish(&file);

	const bool sent = resource ? send_result(&context->channel, task, resource)
	                           : send_failure(&context->channel, &error);
	resource_unref(resource);
	return sent;
}

int main(int argc, char **argv)
{
	enum importer_task task = 0;
	while (task < TASK_COUNT && (argc != 2 || strcmp(argv[1], importer_task_arguments[task]) != 0))
		task++;
	if (task == TASK_COUNT) {
		log_error("ringside and ringctl run ringside-import themselves; try ringside inspect FILE");
		return EXIT_USAGE;
	}
	if (!sandbox_self()) {
		log_error("cannot limit itself: %s", g_strerror(errno));
		return EXIT_FAILURE;
	}

	struct import_context context;
	import_context_init(&context, task == TASK_GATHER);
	const bool served = serve(&context, task);
	import_context_finish(&context);
	return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
