#include "rig/still_collars.h"

/* Exporters round their keys, so a collar bone that turns by less than this is still. */
#define LEAST_TURN glm_rad(2)

static bool turns_joint(const struct model *model, const struct clip *clip, int joint)
{
	const versors straight = model->joints.items[joint].straight;
	const versors *keys = clip->tracks[joint].rotations;

	for (int frame = clip->first_frame; keys && frame < clip->frame_count; frame++)
		if (rotation_angle_between(keys[frame], straight) > LEAST_TURN)
			return true;

	array_for_each(curve, &clip->curves) {
		if (curve->target != joint || curve->part != CURVE_ROTATION)
			continue;
		for (int key = 0; key < curve->key_count; key++) {
			struct transform local;
			curve_sample(curve, curve->times[key], &local);
			if (rotation_angle_between(local.rotation, straight) > LEAST_TURN)
				return true;
		}
	}
	return false;
}

bool clip_moves_collars(const struct model *model, const struct clip *clip)
{
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const int collar = model->humanoid.joints[HUMAN_LEFT_COLLAR + side];
		if (collar != NO_JOINT && turns_joint(model, clip, collar))
			return true;
	}
	return false;
}
