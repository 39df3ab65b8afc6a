#include "fuzz.h"
#include "load/import.h"

static void play_on(struct model *figure, struct model *source)
{
	g_autofree struct transform *pose = g_new(struct transform, figure->joints.count);
	struct humanoid_pose_space space = {0};
	struct body body;
	struct clip_binding binding;
	struct error error;

	body_init(&body, figure, 0, UP_AUTO);
	body_rest_pose(&body, pose);
	if (source->clips.count &&
	    clip_binding_init(&binding, &body, source, source->clips.items, &error)) {
		body_sample(&body, &binding, clip_end(binding.clip) / 3, &space, pose);
		clip_binding_finish(&binding);
	}
	humanoid_pose_space_finish(&space);
	body_finish(&body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct builtins builtins;
	g_autoptr(GBytes) bytes = g_bytes_new(data, size);
	const struct memory_limits limits = memory_limits_for(0, 0);
	struct error error = {0};
	struct model *model = (struct model *)import_file(
		(struct file_input){FILE_MODEL, bytes, "input.bvh"}, &limits, &error);

	if (!model) {
		check_error(&error);
		return 0;
	}
	play_on(model, model);
	play_on(builtins_boxer(&builtins), model);
	play_on(model, builtins_boxer(&builtins));
	resource_unref(model);
	return 0;
}
