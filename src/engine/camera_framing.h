/* Frames the scene automatically (zoom to fit), for a camera with neither a position nor a parent.
 * The camera fits the scene at rest, and dollies out when a figure reaches past the picture's
 * edge. */
#pragma once

#include "engine/world.h"
#include "scene/view.h"

struct engine;

enum { FRAMING_MOST_DOLLY = 1000 };

/* This part of the framing is kept in snapshots. */
struct framing {
	struct bounds subject; /* The bounding box of the scene at rest. */

	/* The camera stays at least this fraction farther away than the subject needs, so that it does
	 * not go in and out with a robot's arm. */
	float held_dolly;
	nanoseconds next_hold;
};

/* Start it zeroed, and keep it, so that a steady frame allocates nothing. */
struct framing_scratch {
	ARRAY(struct transform) locals;
	ARRAY(mat4s) posed_worlds, rest_worlds;
};

/* Returns the framing of a scene as it now rests. */
struct framing framing_for(const struct scene *scene);

/* Returns whether the camera's place can depend on the poses of figures. */
bool framing_follows_poses(const struct world *world);

/* Places the camera, if it frames the scene. `parts` replace any pose, and tween across `over`. */
void framing_apply(struct engine *engine, unsigned parts, nanoseconds over);

/* Also fits the figures, whose motion must have been advanced, and sets the engine's `dolly`. */
void framing_apply_posed(struct engine *engine);

/* Fits the camera to a view of another size than it was placed for, and changes only the view. */
void framing_apply_to_view(struct engine *engine, struct view *view);
