/* Converts assimp's animations into clips. assimp times keyframes in ticks, and always means them
 * to be interpolated linearly. */
#include <string.h>

#include "importer/assimp/conversion.h"

struct clip_builder {
	const struct conversion *conversion;
	double ticks_per_second;
	ARRAY(struct curve) curves;
};

/* Returns NULL if there is nothing to add. The pointer is valid until the next curve is added. */
static struct curve *add_curve(struct clip_builder *builder, int target, enum curve_part part,
                               unsigned count)
{
	if (count == 0)
		return NULL;
	array_append(&builder->curves,
	             (struct curve){target, part, INTERPOLATE_LINEAR, (int)count, g_new(float, count),
	                            g_new0(float, (size_t)count *curve_width(part))});
	return &builder->curves.items[builder->curves.count - 1];
}

static void set_key(const struct clip_builder *builder, struct curve *curve, int key, double ticks,
                    const float *value)
{
	const size_t width = (size_t)curve_width(curve->part);
	curve->times[key] = (float)(ticks / builder->ticks_per_second);
	memcpy(&curve->values[key * width], value, width * sizeof(float));
}

static void add_vectors(struct clip_builder *builder, int joint, enum curve_part part,
                        const struct aiVectorKey *keys, unsigned count)
{
	struct curve *curve = add_curve(builder, joint, part, count);
	for (int key = 0; curve && key < curve->key_count; key++)
		set_key(builder, curve, key, keys[key].mTime, convert_vector(keys[key].mValue).raw);
}

static void add_channel(struct clip_builder *builder, int joint, const struct aiNodeAnim *channel)
{
	struct curve *curve = add_curve(builder, joint, CURVE_ROTATION, channel->mNumRotationKeys);

	for (int key = 0; curve && key < curve->key_count; key++) {
		const struct aiQuaternion q = channel->mRotationKeys[key].mValue;
		set_key(builder, curve, key, channel->mRotationKeys[key].mTime,
		        (float[]){q.x, q.y, q.z, q.w});
	}
	add_vectors(builder, joint, CURVE_POSITION, channel->mPositionKeys, channel->mNumPositionKeys);
	add_vectors(builder, joint, CURVE_SCALE, channel->mScalingKeys, channel->mNumScalingKeys);
}

/* Returns the key times of all the curves, with more between distant ones, because a rotation about
 * a pivot follows an arc. */
static GArray *key_times(const struct clip_builder *links)
{
	const float longest_step = 1.0f / 20;
	g_autoptr(GArray) all = g_array_new(false, false, sizeof(float));
	GArray *times = g_array_new(false, false, sizeof(float));

	array_for_each(curve, &links->curves)
		if (curve->key_count > 1)
			g_array_append_vals(all, curve->times, curve->key_count);
	if (!all->len && links->curves.count)
		g_array_append_vals(all, links->curves.items[0].times, 1);
	g_array_sort(all, floats_ascending);
	for (guint i = 0; i < all->len; i++) {
		const float time = g_array_index(all, float, i);
		const float gap = i ? time - g_array_index(all, float, i - 1) : FLT_MIN;

		for (int steps = (int)fminf(ceilf(gap / longest_step), 64), left = steps; left-- > 0;)
			g_array_append_vals(times, &(float){time - gap * (float)left / (float)steps}, 1);
	}
	return times;
}

static void add_folded(struct clip_builder *builder, int joint, const struct clip_builder *links)
{
	g_autoptr(GArray) times = key_times(links);
	const int first = builder->curves.count;

	for (enum curve_part part = CURVE_POSITION; part <= CURVE_SCALE; part++)
		add_curve(builder, joint, part, times->len);
	for (guint key = 0; key < times->len; key++) {
		const float seconds = g_array_index(times, float, key);
		const struct transform local =
			pivots_fold(builder->conversion->nodes.items[joint].source, links->curves.items,
		                links->curves.count, seconds);
		const float *values[] = {local.position.raw, local.rotation.raw, local.scale.raw};

		for (int part = 0; part < COUNT_OF(values); part++)
			set_key(builder, &builder->curves.items[first + part], (int)key,
			        seconds * builder->ticks_per_second, values[part]);
	}
}

static void add_joint_curves(struct clip_builder *builder, int joint, GHashTable *channels)
{
	const struct aiNode *node = builder->conversion->nodes.items[joint].source;
	const struct aiNodeAnim *own = g_hash_table_lookup(channels, node->mName.data);

	if (!is_pivot(node->mParent)) {
		if (own && convert_find_joint(builder->conversion, node->mName.data) == joint)
			add_channel(builder, joint, own);
		return;
	}

	struct clip_builder links = {builder->conversion, builder->ticks_per_second};
	for (int height = 0; !height || is_pivot(node); height++, node = node->mParent) {
		const struct aiNodeAnim *channel = g_hash_table_lookup(channels, node->mName.data);
		if (channel)
			add_channel(&links, height, channel);
	}
	add_folded(builder, joint, &links);
	array_for_each(curve, &links.curves) {
		g_free(curve->times);
		g_free(curve->values);
	}
	g_free(links.curves.items);
}

/* Each keyframe of a morph channel lists only some of its morphs. */
static void add_weight(struct clip_builder *builder, const struct aiMeshMorphAnim *channel,
                       int target, unsigned morph)
{
	struct curve *curve = NULL;
	int count = 0;

	for (unsigned k = 0; k < channel->mNumKeys; k++) {
		const struct aiMeshMorphKey *key = &channel->mKeys[k];
		unsigned i = 0;
		while (i < key->mNumValuesAndWeights && key->mValues[i] != morph)
			i++;
		if (i == key->mNumValuesAndWeights)
			continue;
		curve = curve ?: add_curve(builder, target, CURVE_WEIGHT, channel->mNumKeys);
		set_key(builder, curve, count++, key->mTime, &(float){(float)key->mWeights[i]});
		curve->key_count = count;
	}
}

/* In FBX the channel is called "NODE*GEOMETRY". */
static void add_weights(struct clip_builder *builder, const struct aiMeshMorphAnim *channel)
{
	g_autofree char *name = g_strndup(channel->mName.data, strcspn(channel->mName.data, "*"));
	const int joint = convert_find_joint(builder->conversion, name);
	const struct source_node *node =
		joint == NO_JOINT ? NULL : &builder->conversion->nodes.items[joint];

	for (int morph = 0; node && morph < node->morph_count; morph++)
		add_weight(builder, channel, node->first_morph + morph, morph);
}

static void add_animation(struct clip_builder *builder, const struct aiAnimation *animation)
{
	g_autoptr(GHashTable) channels = g_hash_table_new(g_str_hash, g_str_equal);

	builder->ticks_per_second = animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond : 25;
	for (unsigned i = 0; i < animation->mNumChannels; i++)
		g_hash_table_insert(channels, animation->mChannels[i]->mNodeName.data,
		                    animation->mChannels[i]);
	for (int joint = 0; joint < builder->conversion->nodes.count; joint++)
		add_joint_curves(builder, joint, channels);
	for (unsigned i = 0; i < animation->mNumMorphMeshChannels; i++)
		add_weights(builder, animation->mMorphMeshChannels[i]);
}

/* A clip begins at its first keyframe, wherever that lay on the author's timeline. */
static void finish_clip(struct clip_builder *builder, const char *name)
{
	float start = INFINITY, end = -INFINITY;

	if (!builder->curves.count)
		return;
	array_for_each(curve, &builder->curves) {
		if (curve->key_count > 1) {
			start = fminf(start, curve->times[0]);
			end = fmaxf(end, curve->times[curve->key_count - 1]);
		}
	}
	if (!(start <= end))
		start = end = 0;

	struct clip *clip =
		model_add_keyed_clip(builder->conversion->imported->model, name, end - start);
	array_for_each(curve, &builder->curves) {
		for (int key = 0; key < curve->key_count; key++)
			curve->times[key] -= start;
		array_append(&clip->curves, *curve);
	}
	builder->curves.count = 0;
}

void convert_clips(struct conversion *conversion)
{
	const struct aiScene *scene = conversion->scene;
	struct clip_builder builder = {conversion};

	for (unsigned i = 0; i < scene->mNumAnimations; i++) {
		add_animation(&builder, scene->mAnimations[i]);
		if (!conversion->dialect->one_clip)
			finish_clip(&builder, scene->mAnimations[i]->mName.data);
	}
	finish_clip(&builder, NULL);
	g_free(builder.curves.items);
}
