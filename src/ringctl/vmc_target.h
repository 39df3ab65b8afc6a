/* Retargets a VMC sender's bones and expressions to a figure, and sends them as `pose` requests. */
#pragma once

#include "ringctl/connection.h"
#include "ringctl/vmc_source.h"

/* A figure's measurements in its T-pose, in its own frame. */
struct vmc_measurements {
	versors facing; /* The rotation from +Z to the way that the figure faces. */
	vec3s hips;
	vec3s thighs; /* The midpoint of the thigh joints, relative to the hips. */
	float leg_length;
	mat4s to_hips_parent;
	vec3s foot; /* The left foot's local position, which tells one model from another. */
};

struct vmc_target {
	const char *figure;   /* The figure's name, which is borrowed. */
	json_object *listing; /* The reply to `list`, or NULL until it is needed. */
	bool measured;
	struct vmc_measurements measurements;
	vec3s hips; /* The hips' local position, as last sent. */
};

/* Asks which bones and expressions the figure has. Fails if it has none. */
bool vmc_target_query(struct vmc_target *target, struct connection *connection,
                      struct error *error);

/* Frees all that the target holds, so that it queries and measures the figure again. */
void vmc_target_reset(struct vmc_target *target);

/* Returns whether the figure still has the model that was measured and, with `at_rest`, whether
 * nobody has moved it since the last pose. Measuring again would show its T-pose for a moment. */
bool vmc_target_is_unchanged(const struct vmc_target *target, struct connection *connection,
                             bool at_rest);

/* Sends one pose, and waits until it has been applied. */
bool vmc_target_follow(struct vmc_target *target, struct connection *connection,
                       const struct vmc_source *source, struct error *error);
