/* A transform as users write it, in the config file and in poses alike. */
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

/* A zeroed placement gives nothing. A later rotation replaces an earlier one. */
struct placement {
	unsigned parts; /* the mask of enum transform_part that was given */
	struct transform given;
	enum placement_key rotation_key;
	vec3s angles_or_target; /* these wait for `order` and the position */
	enum euler_order order;
};

/* The mask of enum transform_part that a key sets. */
unsigned placement_key_parts(enum placement_key key);

/* How many numbers a key takes. A scale may also be one. */
int placement_key_count(enum placement_key key);

/* Takes finite numbers. A failure changes nothing. */
bool placement_set(struct placement *placement, enum placement_key key, const double *numbers,
                   int count, struct error *error);

bool placement_has_target(const struct placement *placement);

/* `base`, with the parts that were given. */
struct transform placement_apply(const struct placement *placement, struct transform base);
