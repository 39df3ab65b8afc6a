/* Poses of a humanoid that are worked out: from worn sensors, and from a place to reach. The
 * figure's pose, and `to_world`, must be those of `now`. `over` is as in a pose request. */
#pragma once

#include "motion/motion.h"

/* Turns the joints in the mask as their sensors have them. */
void pose_from_sensors(struct motion *motion, struct scene *scene, struct figure *figure,
                       mat4s to_world, uint32_t joints, nanoseconds now, nanoseconds over);

struct reach_request {
	struct figure *figure;
	mat4s to_world;
	enum human_joint end; /* a wrist or an ankle */
	vec3s position;       /* in the world */
	bool has_pole;
	vec3s pole;
	nanoseconds over;
};

/* Returns by how much the limb misses. */
float pose_to_reach(struct motion *motion, struct scene *scene, const struct reach_request *request,
                    nanoseconds now);
