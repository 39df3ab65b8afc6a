/* Tracks the values of a robot's hinges and slides, in radians or metres. A transform cannot
 * replace a value: it loses whole turns, and changes meaning with the robot's description. */
#pragma once

#include "motion/saved_state.h"

/* A joint's target value. With VALUE_NONE, the joint keeps its transform and not the value. */
struct joint_goal {
	enum value_source source;
	double value;
};

/* Returns a joint's value at `now`. After any ease, it is exactly the value that was sent. */
double joint_value(const struct motion *motion, const struct scene *scene,
                   const struct figure *figure, int node, nanoseconds now);

/* Returns the value that a transform gives the joint. Of the angles that give one rotation, a
 * revolute hinge takes the one within its limits that is nearest to its value at `now`. The source
 * is VALUE_NONE if the transform also takes the joint off its axis. */
struct joint_goal joint_goal_of(const struct motion *motion, const struct scene *scene,
                                const struct figure *figure, int node,
                                const struct transform *local, nanoseconds now);

/* Does what node_tweens_send() does, for `parts` that include the joint's moving part. Only a
 * continuous hinge takes the short way round. Send a leader before the joints that mimic it. */
void joint_value_send(struct motion *motion, struct scene *scene, const struct figure *figure,
                      int node, const struct transform *target, unsigned parts,
                      struct joint_goal goal, nanoseconds now, nanoseconds duration);

/* Stores a joint's value in `saved`, in place of its moving part. The joint must have a value. */
void joint_value_save(const struct figure *figure, const struct scene *scene, int node,
                      struct saved_node *saved);

/* Poses a figure's joints by the values that have been restored into their nodes. */
void joint_values_restore(struct motion *motion, struct scene *scene, const struct figure *figure);
