/* Shader programs, each compiled for exactly the features in use: what is off costs nothing. */
#pragma once

#include <GLES2/gl2.h>

#include "base/array.h"
#include "base/error.h"

enum { SHADOW_SIZE = 1024 };

enum attribute {
	ATTRIBUTE_POSITION,
	ATTRIBUTE_BONES,
	ATTRIBUTE_NORMAL,
	ATTRIBUTE_COLOR,
	ATTRIBUTE_FINISH,
	ATTRIBUTE_COUNT
};

enum uniform {
	UNIFORM_CLIP_FROM_WORLD,
	UNIFORM_DEPTH_FROM_WORLD,
	UNIFORM_ROWS,
	UNIFORM_NORMAL_MATRIX,
	UNIFORM_COLORS,
	UNIFORM_MATERIAL,
	UNIFORM_EYE,
	UNIFORM_AMBIENT,
	UNIFORM_SUNS,
	UNIFORM_LAMPS,
	UNIFORM_SHADOW_FROM_WORLD,
	UNIFORM_SHADOW_LIGHT,
	UNIFORM_SHADOW_LIFT,
	UNIFORM_FOG_COLOR,
	UNIFORM_FOG,
	UNIFORM_COUNT,
};

/* The shaders say what these mean. */
struct variant {
	uint8_t depth_only, bones, blends_bones, lit, suns, lamps, shadow, fog;
};

struct program {
	struct variant variant;
	GLuint id;
	GLint uniforms[UNIFORM_COUNT];
	uint64_t pass; /* the last one whose shared uniforms it has been given */
};

/* Start it zeroed. */
struct programs {
	ARRAY(struct program) all;
	GLuint in_use;
};

void programs_finish(struct programs *programs);

/* Makes it current. The pointer lasts until the next call. Returns NULL on failure. */
struct program *programs_use(struct programs *programs, struct variant variant,
                             struct error *error);
