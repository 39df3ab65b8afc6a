/* Converts a transform as users write it, in the config file or in a pose, from a position, a
 * scale, Euler angles, a quaternion, a matrix or a look-at point. */
#pragma once

#include "base/error.h"
#include "math/transform.h"

enum placement_key {
	PLACEMENT_POSITION,
	PLACEMENT_SCALE,
	PLACEMENT_DEG,
	PLACEMENT_RAD,
	PLACEMENT_XYZW,
	PLACEMENT_WXYZ,
	PLACEMENT_MATRIX,
	PLACEMENT_LOOK_AT,
};

enum { PLACEMENT_MAX_NUMBERS = 16 };

/* A zeroed placement sets no part of the transform. A later rotation replaces an earlier one. */
struct placement {
	unsigned parts; /* A mask of the enum transform_part values that were given. */
	struct transform given;
	enum placement_key rotation_key;
	vec3s angles_or_target; /* They become a rotation once `order` and the position are known. */
	enum euler_order order;
};

/* Returns the mask of enum transform_part that a key sets. */
unsigned placement_key_parts(enum placement_key key);

/* Returns how many numbers a key takes. A scale also accepts a single number. */
int placement_key_count(enum placement_key key);

/* Sets one key. The numbers must be finite. A failure changes nothing. */
bool placement_set(struct placement *placement, enum placement_key key, const double *numbers,
                   int count, struct error *error);

bool placement_has_target(const struct placement *placement);

/* Returns `base` with the given parts replaced. */
struct transform placement_apply(const struct placement *placement, struct transform base);
