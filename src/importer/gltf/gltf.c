/* Reads glTF 2.0, as text or as GLB, and VRM 0 and 1, which extend it. */
#include "importer/gltf/buffer.h"

static struct rows read_times(struct gltf *gltf, json_object *sampler)
{
	json_object *index = gltf_require(gltf, sampler, "input");
	const struct rows times = gltf_rows(gltf, index, 1);

	for (int key = 1; key < times.count && !gltf->failed; key++)
		if (times.numbers[key] < times.numbers[key - 1])
			gltf_fail(gltf, index, "key %d is earlier than the one before it", key);
	return times;
}

/* Copies one of `curve_count` interleaved curves. A node's morph weights share one value list. */
static struct curve copy_curve(struct curve curve, struct rows times, struct rows values, int which,
                               int curve_count)
{
	const int count = values.count / curve_count * values.width;

	curve.target += which;
	curve.times = g_memdup2(times.numbers, sizeof(float) * times.count);
	curve.values = g_new(float, count);
	for (int i = 0; i < count; i++)
		curve.values[i] = values.numbers[i * curve_count + which];
	return curve;
}

static void read_curves(struct gltf *gltf, const struct gltf_node *node, enum curve_part part,
                        json_object *sampler, struct clip *clip)
{
	static const char *const interpolations[] = {[INTERPOLATE_LINEAR] = "LINEAR",
	                                             [INTERPOLATE_STEP] = "STEP",
	                                             [INTERPOLATE_CUBIC] = "CUBICSPLINE",
	                                             NULL};
	const struct rows times = read_times(gltf, sampler);
	const struct curve curve = {
		.target = part == CURVE_WEIGHT ? node->first_morph : node->joint,
		.part = part,
		.interpolation = gltf_choice(gltf, json_member(sampler, "interpolation"), interpolations),
		.key_count = times.count,
	};
	const int curve_count = part == CURVE_WEIGHT ? node->morph_count : 1;
	const int64_t wanted =
		(int64_t)times.count * curve_count * curve_stride(&curve) / curve_width(part);
	if (!wanted)
		return;

	json_object *index = gltf_require(gltf, sampler, "output");
	const struct rows values = gltf_rows(gltf, index, curve_width(part));
	gltf_expect_rows(gltf, index, values, (int)MIN(wanted, INT_MAX));
	for (int which = 0; which < curve_count && !gltf->failed; which++)
		array_append(&clip->curves, copy_curve(curve, times, values, which, curve_count));
}

static void read_channel(struct gltf *gltf, json_object *channel, json_object *samplers,
                         struct clip *clip)
{
	static const char *const paths[] = {[CURVE_POSITION] = "translation",
	                                    [CURVE_ROTATION] = "rotation",
	                                    [CURVE_SCALE] = "scale",
	                                    [CURVE_WEIGHT] = "weights",
	                                    NULL};
	json_object *target = gltf_require(gltf, channel, "target");
	const struct gltf_node *node = gltf_follow_node(gltf, json_member(target, "node"));
	const int sampler = gltf_integer(gltf, gltf_require(gltf, channel, "sampler"), 0);

	if (!gltf_at(samplers, sampler))
		gltf_fail(gltf, channel, "there is no samplers[%d]", sampler);
	else if (gltf_extension(target, "KHR_animation_pointer"))
		input_warn(gltf->input, "what KHR_animation_pointer animates stays still");
	else if (node)
		read_curves(gltf, node, gltf_choice(gltf, gltf_require(gltf, target, "path"), paths),
		            gltf_at(samplers, sampler), clip);
}

static float read_duration(struct gltf *gltf, json_object *samplers)
{
	float seconds = 0;
	for (int i = 0; i < gltf_count(gltf, samplers); i++) {
		const struct rows times = read_times(gltf, gltf_at(samplers, i));
		if (times.count)
			seconds = fmaxf(seconds, times.numbers[times.count - 1]);
	}
	return seconds;
}

/* Converts the animations into clips. Call it once the model has all its joints. */
static void read_animations(struct gltf *gltf)
{
	json_object *animations = json_member(gltf->root, "animations");

	for (int index = 0; index < gltf_count(gltf, animations) && !gltf->failed; index++) {
		json_object *animation = gltf_at(animations, index);
		json_object *samplers = json_member(animation, "samplers");
		json_object *channels = json_member(animation, "channels");
		const char *name = gltf_name(json_member(animation, "name"));
		g_autofree char *number = g_strdup_printf("%d", index);

		struct clip *clip = model_add_keyed_clip(gltf->imported->model, name ?: number,
		                                         read_duration(gltf, samplers));
		for (int i = 0; i < gltf_count(gltf, channels); i++)
			read_channel(gltf, gltf_at(channels, i), samplers, clip);
	}
}

bool gltf_read(struct input *input, struct import_scene *imported, struct error *error)
{
	static void (*const steps[])(struct gltf *) = {
		gltf_check_extensions, gltf_read_nodes,     gltf_decode_draco, gltf_read_variants,
		gltf_read_meshes,      gltf_read_instances, gltf_read_vrm,     read_animations};
	g_autoptr(GHashTable) decoded =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
	g_autoptr(GHashTable) replaced = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct gltf gltf = {input, imported, error, .decoded = decoded, .replaced = replaced};

	gltf.failed = !gltf_parse(&gltf);
	for (int i = 0; i < COUNT_OF(steps) && !gltf.failed; i++)
		steps[i](&gltf);
	g_free(gltf.nodes.items);
	g_bytes_unref(gltf.binary);
	json_object_put(gltf.root);
	imported->model->has_units = true;
	imported->model->up = UP_Y;
	return !gltf.failed;
}
