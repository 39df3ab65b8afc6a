/* Describes where a performer's hands touch each other and the head, in terms that hold for a body
 * of any proportions. */
#pragma once

#include "motion/tracking/keypoints.h"
#include "scene/model.h"

/* How one thing lies against another. Lengths are in arm lengths. If zeroed, they are far apart. */
struct touch {
	float weight;  /* It rises from 0 to 1 as they close in. */
	vec3s towards; /* The direction to the first. It is shorter than 1 where they overlap. */
	float gap;     /* The distance between their surfaces. */
};

struct hand_contacts {
	struct touch hands; /* The middle of the left hand against that of the right. */
	struct touch head[SIDE_COUNT];
	float nearest[SIDE_COUNT]; /* Where each hand is nearest the head, from heel (0) to tip (1). */
	float hand_radius;         /* The performer's, in arm lengths. */
};

/* Returns those of a posed humanoid. `worlds` and `rotations` hold every joint's. */
struct hand_contacts hand_contacts_of_model(const struct model *model, const mat4s *worlds,
                                            const versors *rotations);

/* Returns those of a tracked person, from the rotations of a humanoid pose and the lengths of the
 * person's bone vectors in metres. */
struct hand_contacts hand_contacts_of_person(const versors rotations[HUMAN_PART_COUNT],
                                             const float lengths[BONE_VECTOR_COUNT]);
