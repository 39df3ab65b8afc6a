/* Tweens nodes: eases them towards a pose, or spins them. A node at rest costs no time. */
#pragma once

#include "base/nanoseconds.h"
#include "scene/scene.h"

struct node_tween {
	int node;

	struct transform from, to; /* The ends of the ease, without the spin. */
	nanoseconds since, duration;
	bool under_way; /* The ease replaced a running one, so it does not start from rest. */

	/* How far the ease changes the value of a robot's joint. A hinge turns that far about `axis`,
	 * even where the other way is shorter. A slide's axis is zero. */
	double sweep;
	vec3s axis;

	/* The node's look-at point eases from `look_at + look_offset` to `look_at`. While the ease is
	 * `aimed`, the node keeps facing the point. */
	vec3s look_at, look_offset;
	bool aimed;

	vec3s spin;
	versors spun; /* The rotation accumulated at earlier spin rates. */
	nanoseconds spin_since;
};

struct node_tweens {
	ARRAY(struct node_tween) all;
};

/* Returns the transform that a node has or is easing towards, without its spin. */
struct transform node_tweens_target(const struct node_tweens *tweens, const struct scene *scene,
                                    int node);

/* Returns node_tweens_target() with the node's spin at `now` applied. */
struct transform node_tweens_destination(const struct node_tweens *tweens,
                                         const struct scene *scene, int node, nanoseconds now);

/* Sends `parts` of a node to `target`, at once if `duration` is 0. */
void node_tweens_send(struct node_tweens *tweens, struct scene *scene, int node,
                      const struct transform *target, unsigned parts, nanoseconds now,
                      nanoseconds duration);

/* Sets a node's look_at. Call it after node_tweens_send() has sent the matching transform. */
void node_tweens_aim(struct node_tweens *tweens, struct scene *scene, int node,
                     struct look_at look_at, nanoseconds now);

/* Returns the point that a node looks at, as far as it has eased by `now`. */
vec3s node_tweens_look_at(const struct node_tweens *tweens, const struct scene *scene, int node,
                          nanoseconds now);

/* Returns a node's tween, or NULL. The pointer is valid until any tween is added or dropped. */
struct node_tween *node_tweens_find(const struct node_tweens *tweens, const struct scene *scene,
                                    int node);

/* Returns the part of the sweep that remains at `now`. */
double node_tween_sweep_left(const struct node_tween *tween, nanoseconds now);

/* Sets a node's spin rate. The node carries on from the angle that it has reached. */
void node_tweens_spin(struct node_tweens *tweens, struct scene *scene, int node,
                      vec3s degrees_per_second, nanoseconds now);

/* Forgets the angle that a node has spun through. */
void node_tweens_rewind(struct node_tweens *tweens, const struct scene *scene, int node,
                        nanoseconds now);

/* Writes one node's local transform at `now`, and drops its tween if that has come to rest. Returns
 * whether the node had a tween. */
bool node_tweens_advance(struct node_tweens *tweens, struct scene *scene, int node,
                         nanoseconds now);

/* Stops a node's ease where it was last advanced to. */
void node_tweens_halt(struct node_tweens *tweens, struct scene *scene, int node);

/* Continues `old` on `node`, with the angle if it still spins. The `posed` parts keep their target;
 * the others of those `possible` ease on towards the node's new rest. */
void node_tweens_inherit(struct node_tweens *tweens, struct scene *scene, int node,
                         const struct node_tween *old, unsigned posed, unsigned possible,
                         nanoseconds now);

bool node_tweens_moving(const struct node_tweens *tweens, nanoseconds now);
