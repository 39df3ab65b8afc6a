/* Poses a humanoid from worn IMU sensors, or by two-bone IK towards a target. The figure's pose and
 * `to_world` must be those of `now`. `over` is the ease time, as in struct pose_request. */
#pragma once

#include "motion/motion.h"

/* Rotates the joints in the mask to match their sensors. */
void pose_from_sensors(struct motion *motion, struct scene *scene, struct figure *figure,
                       mat4s to_world, uint32_t joints, nanoseconds now, nanoseconds over);

struct reach_request {
	struct figure *figure;
	mat4s to_world;
	enum human_joint end; /* The end effector: a wrist or an ankle. */
	vec3s position;       /* The target in world space. */
	bool has_pole;
	vec3s pole;
	nanoseconds over;
};

/* Bends the limb towards the target, and returns the distance by which it misses. */
float pose_to_reach(struct motion *motion, struct scene *scene, const struct reach_request *request,
                    nanoseconds now);
