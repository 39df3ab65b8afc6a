/* Describes what a GPU can do, and what it does slowly or wrongly. The renderer reads this once,
 * and everything else decides by it and not by the GPU's name. */
#pragma once

#include <stdbool.h>

enum gpu_model { MODEL_UNKNOWN, MODEL_VC4, MODEL_V3D_4_2, MODEL_V3D_7_1 };

/* Says which programs need a trial draw, because the driver may skip their draws with no error. */
enum trial_policy { TRY_NO_PROGRAMS, TRY_USERS_PROGRAMS, TRY_ALL_PROGRAMS };

struct gpu_caps {
	enum gpu_model model; /* It selects the estimates of a frame's time. */
	enum trial_policy trials;
	bool gles3;
	bool srgb_textures; /* Each texture can be read either as sRGB or as it is stored. */
	bool few_varyings;  /* There are only eight. */
	bool few_registers; /* The driver cannot spill, so sheen is diffuse and clearcoat left out. */
	bool uses_cma;      /* Textures come from the kernel's contiguous memory pool. */

	/* The GPU fetches each float of a bone palette as it would a texel, which is too slow for
	 * several bones a vertex. */
	bool slow_bone_palette;
	bool slow_shadow_filter; /* Automatic shadows weigh four texels, and not nine. */
	bool holds_textures;     /* The driver keeps the textures that were last sampled. */
	bool is_tiler; /* It loads and stores all tiles of the box around a frame's scissors. */
	bool captures_in_strips; /* Memory is scarce, and the driver can draw a picture in parts. */

	int max_texture_side, max_target_side;
	int max_bones; /* The largest palette that fits in the vertex shader's uniforms. */
};
