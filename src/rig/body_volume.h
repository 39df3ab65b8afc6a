/* Fits a body volume to a humanoid's skin, and finds where a point lies against a posed one. */
#pragma once

#include "scene/physique.h"

/* A volume in one pose. Its core is the parabola through the volume's three points. */
struct posed_volume {
	const struct body_volume *volume;
	vec3s bottom, chord, sag;
	vec3s gradient;   /* A dot product with it gives the fraction of the chord. */
	versors turns[2]; /* The rotations of the core's ends from the T-pose. */
};

/* `worlds` and `rotations` hold every joint's, in the model's frame. */
struct posed_volume volume_pose(const struct body_volume *volume, const mat4s *worlds,
                                const versors *rotations);

/* The way from a volume's core to a point. */
struct volume_ray {
	float along; /* Where it leaves the core, from 0 at the bottom to 1 at the top. */
	vec3s offset;
};

static inline struct volume_ray volume_ray_to(const struct posed_volume *posed, vec3s point)
{
	const vec3s from_bottom = glms_vec3_sub(point, posed->bottom);
	const float t = glm_clamp_zo(glms_vec3_dot(from_bottom, posed->gradient));
	return (struct volume_ray){
		t, vec3_step(vec3_step(from_bottom, posed->chord, -t), posed->sag, -4 * t * (1 - t))};
}

/* Returns the distance from the core to the skin along a ray. It is continuous in the ray. */
float volume_radius(const struct posed_volume *posed, struct volume_ray ray);

/* Fills in the radii of a volume whose core is set. `points` lie on the skin, in the T-pose. */
void volume_fit(struct body_volume *volume, const mat4s *worlds, const versors *rotations,
                const vec3s *points, int count);
