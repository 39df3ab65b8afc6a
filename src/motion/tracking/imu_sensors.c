#include "motion/tracking/imu_sensors.h"

/* A part that tilts by less than 15 degrees does not show which way it did. */
#define LEAST_TILT 0.26f

void sensors_update(struct sensors *sensors, enum human_joint joint, versors reading, bool z_up)
{
	sensors->readings[joint] =
		z_up ? (versors){{reading.y, reading.z, reading.x, reading.w}} : reading;
	sensors->heard |= 1U << joint;
}

/* Returns H·T·H⁻¹, which is the part's rotation about the axes of the sensor's world. */
static versors rotation_since_zero(const struct sensors *sensors, enum human_joint joint)
{
	const versors zero = sensors->zeroed >> joint & 1 ? sensors->zeros[joint] : NO_ROTATION;
	return glms_quat_normalize(rotation_mul(sensors->readings[joint], rotation_inverse(zero)));
}

/* From one T-pose to the next, a sensor has turned only by its drift and with its wearer, and its
 * heading has turned by the same. */
uint32_t sensors_zero(struct sensors *sensors)
{
	for (enum human_joint joint = 0; joint < HUMAN_JOINT_COUNT; joint++) {
		const versors rotation = rotation_since_zero(sensors, joint);
		if (sensors->headed >> joint & 1)
			sensors->headings[joint] += 2 * atan2f(rotation.y, rotation.w);
		sensors->zeros[joint] = sensors->readings[joint];
	}
	return sensors->zeroed = sensors->heard;
}

/* Returns the T-pose heading of the side of a part that faces downwards in a crouch. */
static float underside(enum human_joint joint)
{
	const enum human_joint left = human_joint_left(joint);
	if (left >= HUMAN_LEFT_SHOULDER && left <= HUMAN_LEFT_WRIST)
		return joint == left ? GLM_PI_2f : -GLM_PI_2f;
	return left == HUMAN_LEFT_HIP ? GLM_PIf : 0;
}

/* Sensors that did not tilt, as on feet, take the others' mean heading, assuming a shared north. */
uint32_t sensors_find_headings(struct sensors *sensors)
{
	uint32_t found = 0;
	vec2s sum = GLMS_VEC2_ZERO;

	for (enum human_joint joint = 0; joint < HUMAN_JOINT_COUNT; joint++) {
		const vec3s down =
			rotation_apply(rotation_inverse(rotation_since_zero(sensors, joint)), VEC3(0, -1, 0));
		if (!(sensors->zeroed >> joint & 1) || hypotf(down.x, down.z) < LEAST_TILT)
			continue;
		const float heading = sensors->headings[joint] = atan2f(down.x, down.z) - underside(joint);
		sum = glms_vec2_add(sum, (vec2s){{sinf(heading), cosf(heading)}});
		found |= 1U << joint;
	}
	for (enum human_joint joint = 0; found && joint < HUMAN_JOINT_COUNT; joint++)
		if (!((found | sensors->headed) >> joint & 1))
			sensors->headings[joint] = atan2f(sum.x, sum.y);
	sensors->headed |= found ? sensors->zeroed : 0;
	return found;
}

versors sensors_rotation(const struct sensors *sensors, enum human_joint joint)
{
	const versors heading = rotation_about(1, sensors->headings[joint]);
	return rotation_mul(rotation_inverse(heading),
	                    rotation_mul(rotation_since_zero(sensors, joint), heading));
}
