/* Animations, whose keys assimp gives in ticks and always to be joined by straight lines. */
#include <string.h>

#include "importer/assimp/conversion.h"

struct take {
	const struct conversion *conversion;
	double ticks_per_second;
	ARRAY(struct curve) curves;
};

/* NULL if there is nothing to add. The pointer lasts until the next curve. */
static struct curve *add_curve(struct take *take, int joint, enum curve_part part, unsigned count)
{
	if (joint == NO_JOINT || count == 0)
		return NULL;
	array_append(&take->curves,
	             (struct curve){joint, part, INTERPOLATE_LINEAR, (int)count, g_new(float, count),
	                            g_new0(float, (size_t)count *curve_width(part))});
	return &take->curves.items[take->curves.count - 1];
}

static void set_key(const struct take *take, struct curve *curve, int key, double ticks,
                    const float *value)
{
	const size_t width = (size_t)curve_width(curve->part);
	curve->times[key] = (float)(ticks / take->ticks_per_second);
	memcpy(&curve->values[key * width], value, width * sizeof(float));
}

static void add_vectors(struct take *take, int joint, enum curve_part part,
                        const struct aiVectorKey *keys, unsigned count)
{
	struct curve *curve = add_curve(take, joint, part, count);
	for (int key = 0; curve && key < curve->key_count; key++)
		set_key(take, curve, key, keys[key].mTime, convert_vector(keys[key].mValue).raw);
}

static void add_motion(struct take *take, const struct aiNodeAnim *channel)
{
	const int joint = convert_find_joint(take->conversion, channel->mNodeName.data);
	struct curve *curve = add_curve(take, joint, CURVE_ROTATION, channel->mNumRotationKeys);

	for (int key = 0; curve && key < curve->key_count; key++) {
		const struct aiQuaternion q = channel->mRotationKeys[key].mValue;
		set_key(take, curve, key, channel->mRotationKeys[key].mTime, (float[]){q.x, q.y, q.z, q.w});
	}
	add_vectors(take, joint, CURVE_POSITION, channel->mPositionKeys, channel->mNumPositionKeys);
	add_vectors(take, joint, CURVE_SCALE, channel->mScalingKeys, channel->mNumScalingKeys);
}

/* Each key of a channel lists only some of its morphs. */
static void add_weight(struct take *take, const struct aiMeshMorphAnim *channel, int joint,
                       unsigned morph)
{
	struct curve *curve = add_curve(take, joint, CURVE_WEIGHT, channel->mNumKeys);
	if (!curve)
		return;

	curve->key_count = 0;
	for (const struct aiMeshMorphKey *key = channel->mKeys;
	     key < channel->mKeys + channel->mNumKeys; key++) {
		unsigned i = 0;
		while (i < key->mNumValuesAndWeights && key->mValues[i] != morph)
			i++;
		if (i < key->mNumValuesAndWeights)
			set_key(take, curve, curve->key_count++, key->mTime, &(float){(float)key->mWeights[i]});
	}
	if (!curve->key_count) {
		g_free(curve->times);
		g_free(curve->values);
		take->curves.count--;
	}
}

/* In FBX the channel is called "NODE*GEOMETRY". */
static void add_weights(struct take *take, const struct aiMeshMorphAnim *channel)
{
	g_autofree char *name = g_strndup(channel->mName.data, strcspn(channel->mName.data, "*"));
	const int joint = convert_find_joint(take->conversion, name);
	const struct source_node *node =
		joint == NO_JOINT ? NULL : &take->conversion->nodes.items[joint];

	for (int morph = 0; node && morph < node->weight_count; morph++)
		add_weight(take, channel, node->first_weight + morph, morph);
}

static void add_animation(struct take *take, const struct aiAnimation *animation)
{
	take->ticks_per_second = animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond : 25;
	for (unsigned i = 0; i < animation->mNumChannels; i++)
		add_motion(take, animation->mChannels[i]);
	for (unsigned i = 0; i < animation->mNumMorphMeshChannels; i++)
		add_weights(take, animation->mMorphMeshChannels[i]);
}

/* A clip begins with its first key, wherever that lay on the author's time line. */
static void finish_take(struct take *take, const char *name)
{
	float start = INFINITY, end = -INFINITY;

	if (!take->curves.count)
		return;
	array_for_each(curve, &take->curves) {
		if (curve->key_count > 1) {
			start = fminf(start, curve->times[0]);
			end = fmaxf(end, curve->times[curve->key_count - 1]);
		}
	}
	if (!(start <= end))
		start = end = 0;

	struct clip *clip = model_add_keyed_clip(take->conversion->sketch->model, name, end - start);
	array_for_each(curve, &take->curves) {
		for (int key = 0; key < curve->key_count; key++)
			curve->times[key] -= start;
		array_append(&clip->curves, *curve);
	}
	take->curves.count = 0;
}

void convert_clips(struct conversion *conversion)
{
	const struct aiScene *scene = conversion->scene;
	struct take take = {conversion};

	for (unsigned i = 0; i < scene->mNumAnimations; i++) {
		add_animation(&take, scene->mAnimations[i]);
		if (!conversion->dialect->one_clip)
			finish_take(&take, scene->mAnimations[i]->mName.data);
	}
	finish_take(&take, NULL);
	g_free(take.curves.items);
}
