/* Keeps a copy of all that decides a draw list's pixels, so that the next frame can be compared
 * with it. A signature holds no reference, and knows a resource by its serial number. */
#pragma once

#include "frame/draw_list.h"

/* A range of a signature's bytes, or of its instances. */
struct span {
	int first, count;
};

/* One item in one draw. */
struct instance_signature {
	struct span look; /* It holds all but the pose and the tint. A draw's instances share it. */
	vec3s tint;
	int first_row;     /* Where its bone palette starts in `rows`. */
	int first_weight;  /* Where its figure's morphs start in `weights`. */
	float morph_reach; /* How far they may move a vertex along any axis, in the mesh's frame. */
	struct bounds bounds;
	struct overhang overhang;
	bool all_damaged; /* The comparison has added all its tiles to the damage. */
};

/* A zeroed signature is ready for use. Reuse it, so that a steady frame allocates nothing. */
struct signature {
	/* These hold what all draws of the surface share, and what those of the shadow maps share. */
	struct span surface_setup, shadow_setup;

	struct span passes[PASS_COUNT];
	ARRAY(struct instance_signature) instances; /* They match the list's, one for one. */
	ARRAY(uint8_t) bytes;
	ARRAY(vec4s) rows;
	ARRAY(float) weights;
};

void signature_finish(struct signature *signature);

/* `texture_epoch` must change whenever the GPU's copy of a texture does. */
void signature_take(struct signature *signature, const struct draw_list *list,
                    unsigned texture_epoch);

bool signature_bytes_equal(const struct signature *a, struct span in_a, const struct signature *b,
                           struct span in_b);
