/* Fits what a VMC performer does to a figure, as requests. */
#pragma once

#include "ringctl/connection.h"
#include "ringctl/vmc_source.h"

/* A figure in its T-pose, in its own frame. */
struct physique {
	versors facing; /* from +Z */
	vec3s hips;
	vec3s thighs; /* the point between them, from the hips */
	float leg_length;
	mat4s to_hips_parent;
	vec3s foot; /* in its parent's frame, which tells one model from another */
};

struct vmc_target {
	const char *figure;   /* borrowed */
	json_object *listing; /* the reply to `list`; NULL until it is needed */
	bool measured;
	struct physique physique;
	vec3s hips; /* as last sent */
};

/* Asks which bones and expressions the figure has. Fails if it has none. */
bool vmc_target_meet(struct vmc_target *vmc_target, struct connection *connection,
                     struct error *error);

/* Makes it ask and measure again, since the figure may have changed. It also frees all it holds. */
void vmc_target_forget(struct vmc_target *vmc_target);

/* Whether it still has the model that was measured; and with `at_rest`, whether nobody has moved it
 * since the last pose. Measuring again would show its T-pose for a moment. */
bool vmc_target_is_unchanged(const struct vmc_target *vmc_target, struct connection *connection,
                             bool at_rest);

/* Sends one pose, and waits until it has been applied. */
bool vmc_target_follow(struct vmc_target *vmc_target, struct connection *connection,
                       const struct vmc_source *vmc_source, struct error *error);
