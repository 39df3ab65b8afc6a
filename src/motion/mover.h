/* Nodes that move by themselves: easing towards a pose, or spinning. Only they cost time. */
#pragma once

#include "base/nanoseconds.h"
#include "scene/scene.h"

struct mover {
	int node;

	struct transform from, to; /* without the spin */
	nanoseconds since, duration;
	bool under_way; /* it replaced a running ease, so it does not start from rest */

	/* How far the ease changes the value of a robot's joint. A hinge turns that far about `axis`,
	 * even where the other way is shorter. A slide's axis is zero. */
	double sweep;
	vec3s axis;

	/* The point that the node looks at eases to `look_at`, from `look_offset` beside that. While
	 * the ease is `aimed`, the node keeps facing the point. */
	vec3s look_at, look_offset;
	bool aimed;

	vec3s spin;
	versors spun; /* by earlier rates */
	nanoseconds spin_since;
};

struct movers {
	ARRAY(struct mover) all;
};

/* Where a node is or is heading, without its spin. */
struct transform movers_target(const struct movers *movers, const struct scene *scene, int node);

/* The same with the spin that it has at `now`. */
struct transform movers_destination(const struct movers *movers, const struct scene *scene,
                                    int node, nanoseconds now);

/* Sends `parts` of a node to `target`, at once if `duration` is 0. */
void movers_send(struct movers *movers, struct scene *scene, int node,
                 const struct transform *target, unsigned parts, nanoseconds now,
                 nanoseconds duration);

/* Gives a node its look_at, after movers_send() has sent it to the transform that goes with that.
 */
void movers_aim(struct movers *movers, struct scene *scene, int node, struct look_at look_at,
                nanoseconds now);

/* Returns the point that a node looks at, as far as it has eased by `now`. */
vec3s movers_look_at(const struct movers *movers, const struct scene *scene, int node,
                     nanoseconds now);

/* A node's mover, or NULL. The pointer lasts until any mover is added or dropped. */
struct mover *movers_find(const struct movers *movers, const struct scene *scene, int node);

/* The part of the sweep that is still to come at `now`. */
double mover_sweep_left(const struct mover *mover, nanoseconds now);

/* A change of rate carries on from the angle reached. */
void movers_spin(struct movers *movers, struct scene *scene, int node, vec3s degrees_per_second,
                 nanoseconds now);

/* Forgets the angle that a node has spun through. */
void movers_rewind(struct movers *movers, const struct scene *scene, int node, nanoseconds now);

/* Writes one node's local transform at `now`, and drops its mover if that has come to rest.
 * Returns whether it had one. */
bool movers_advance(struct movers *movers, struct scene *scene, int node, nanoseconds now);

/* Stops a node's ease where it was last advanced to. */
void movers_halt(struct movers *movers, struct scene *scene, int node);

/* Continues `old` on `node`, with the angle if it still spins. The `posed` parts keep their target;
 * the others of those `possible` ease on towards the node's new rest. */
void movers_inherit(struct movers *movers, struct scene *scene, int node, const struct mover *old,
                    unsigned posed, unsigned possible, nanoseconds now);

bool movers_moving(const struct movers *movers, nanoseconds now);
