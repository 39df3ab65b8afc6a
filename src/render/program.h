/* Shader programs, each compiled for exactly the features in use: what is off costs nothing. */
#pragma once

#include <GLES2/gl2.h>

#include "base/array.h"
#include "base/error.h"
#include "scene/material.h"
#include "scene/mesh.h"

enum { SHADOW_SIZE = 1024 };

enum attribute {
	ATTRIBUTE_POSITION,
	ATTRIBUTE_BONES,
	ATTRIBUTE_WEIGHTS,
	ATTRIBUTE_NORMAL,
	ATTRIBUTE_COLOR,
	ATTRIBUTE_PARAMS,
	ATTRIBUTE_UV,
	ATTRIBUTE_COUNT
};

enum uniform {
	UNIFORM_CLIP_FROM_WORLD,
	UNIFORM_FOG_FROM_WORLD,
	UNIFORM_PIXEL,
	UNIFORM_ROWS,
	UNIFORM_NORMAL_MATRIX,
	UNIFORM_COLORS,
	UNIFORM_FRONT,
	UNIFORM_BACK,
	UNIFORM_GLOSS,
	UNIFORM_GLOW,
	UNIFORM_MATERIAL,
	UNIFORM_EMISSION,
	UNIFORM_PLAIN_COLOR,
	UNIFORM_ALPHA,
	UNIFORM_TEXTURE,
	UNIFORM_EMISSION_TEXTURE,
	UNIFORM_MAPPING,
	UNIFORM_PLANES,
	UNIFORM_EYE,
	UNIFORM_AMBIENT,
	UNIFORM_DIRECTIONALS,
	UNIFORM_PUNCTUALS,
	UNIFORM_SHADOW_FROM_WORLD,
	UNIFORM_SHADOW_MAPS,
	UNIFORM_SHADOW_STRENGTHS,
	UNIFORM_SHADOW_LIGHT,
	UNIFORM_SHADOW_NORMAL_BIAS,
	UNIFORM_FOG_COLOR,
	UNIFORM_FOG_END,
	UNIFORM_TIME,
	UNIFORM_ON_TRIAL,
	UNIFORM_COUNT,
};

/* The shaders say what these mean. */
struct variant {
	uint8_t plain, stroke, bones, influences, lit, ambient, glows, emits, directionals, punctuals,
		shadow, soft_shadow, faded_shadows, dithered, uniform_color, glossy, two_sided,
		vertex_lighting, vertex_shading, fog, textured, texture_alpha, emission_texture,
		has_vertex_alpha, cutout, fine_alpha, premultiplied, planes;
};

struct user_uniform {
	char name[sizeof(((struct uniform_value *)NULL)->name)];
	GLenum type;
	GLint location;
};

struct program {
	struct variant variant;
	unsigned shader; /* the serial of a user's, or 0 */
	char **keywords;

	struct error *build_error; /* NULL if it was built; otherwise it has no id */
	GLuint id;
	GLint uniforms[UNIFORM_COUNT];
	ARRAY(struct user_uniform) user_uniforms;

	/* What it has been given: the shared uniforms of a pass, and in that those of a material on a
	 * mesh. */
	uint64_t pass;
	const struct material *material;
	const struct mesh *mesh;

	uint32_t tried, refused; /* masks of draw states, for trial.c */
	uint64_t last_use;       /* by the count in struct programs */
};

/* Start it zeroed. */
struct programs {
	ARRAY(struct program) all;
	struct program *in_use; /* or NULL */
	uint64_t uses;          /* how often one has been made current */
	int in_last_frame;      /* how many the last frame drew with */
};

void programs_finish(struct programs *programs);

/* The variant, with the material's shader and keywords, made current. The pointer lasts until the
 * next call. On failure it is NULL, and an error in a user's shader names its file and line. A
 * program that does not build is remembered, and is not compiled again. */
struct program *programs_use(struct programs *programs, struct variant variant,
                             const struct material *material, struct error *error);

/* Of the program in use. One that the material leaves out is zero. */
void program_set_user_uniforms(const struct program *program, const struct material *material);

/* Notes how many programs a frame has needed. `uses` is what that count was at its start. */
void programs_end_frame(struct programs *programs, uint64_t uses);

/* Drops the least recently used, until there are only a few dozen or twice as many as the last
 * frame needed. Time plays no part, so a scene that is still or has a few looks compiles nothing
 * twice. */
void programs_prune(struct programs *programs);
