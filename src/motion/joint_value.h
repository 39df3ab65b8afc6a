/* The values of a robot's hinges and slides, in radians or metres. A transform cannot stand in for
 * one: it forgets whole turns, and means something else once the robot's description has changed.
 */
#pragma once

#include "motion/saved_state.h"

/* Where a joint is to go. With VALUE_NONE, the joint keeps its transform and not the value. */
struct joint_goal {
	enum value_source source;
	double value;
};

/* A joint's value at `now`. Once any ease has ended, it is exactly the one that was sent. */
double joint_value(const struct motion *motion, const struct scene *scene,
                   const struct figure *figure, int node, nanoseconds now);

/* Returns the value that a transform gives the joint. Of the angles that give one rotation, a
 * revolute hinge takes the one within its limits that is nearest to its value at `now`. The source
 * is VALUE_NONE if the transform also takes the joint off its axis. */
struct joint_goal joint_goal_of(const struct motion *motion, const struct scene *scene,
                                const struct figure *figure, int node,
                                const struct transform *local, nanoseconds now);

/* Returns the goal that leaves a joint at rest. */
struct joint_goal joint_goal_at_rest(const struct joint *joint);

/* Does what node_tweens_send() does, for `parts` that include the joint's moving part. Only a
 * continuous hinge takes the short way round. Send a leader before the joints that mimic it. */
void joint_value_send(struct motion *motion, struct scene *scene, const struct figure *figure,
                      int node, const struct transform *target, unsigned parts,
                      struct joint_goal goal, nanoseconds now, nanoseconds duration);

/* Puts the value of a joint that has one into its memory, in place of the moving part. */
void joint_value_save(const struct figure *figure, const struct scene *scene, int node,
                      struct saved_node *saved);

/* Poses a figure's joints by the values that have been recalled into their nodes. */
void joint_values_restore(struct motion *motion, struct scene *scene, const struct figure *figure);
