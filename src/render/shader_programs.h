/* Compiles and caches shader variants. Each program is built from one ubershader with exactly the
 * features in use, so a feature that is off costs nothing. */
#pragma once

#include <GLES2/gl2.h>

#include "base/array.h"
#include "base/error.h"
#include "frame/shader_interface.h"
#include "scene/material.h"
#include "scene/mesh.h"

struct user_uniform {
	char name[sizeof(((struct uniform_value *)NULL)->name)];
	GLenum type;
	GLint location;
};

struct program {
	struct variant variant;
	unsigned shader; /* The serial number of a user's shader, or 0. */
	char **keywords;

	struct error *build_error; /* It is NULL if the program was built; otherwise `id` is 0. */
	GLuint id;
	GLint uniforms[UNIFORM_COUNT];
	ARRAY(struct user_uniform) user_uniforms;

	/* The pass, material and mesh whose uniforms the program holds now. */
	uint64_t pass;
	const struct material *material;
	const struct mesh *mesh;

	uint32_t tried, refused; /* Masks with a bit for each draw state, for program_trial.c. */
	uint64_t last_use;       /* The value of `uses` in struct programs at the last use. */
};

/* A zeroed struct is ready for use. */
struct programs {
	ARRAY(struct program) all;
	struct program *in_use; /* The current program, or NULL. */
	uint64_t uses;          /* How often any program has been made current. */
	int in_last_frame;      /* How many programs the last whole frame drew with. */
};

void programs_finish(struct programs *programs);

/* Makes the variant current, with the material's shader and keywords. The pointer lasts until the
 * next call. Returns NULL on failure, and an error in a user's shader names its file and line. A
 * program that does not build is remembered, and is not compiled again. */
struct program *programs_use(struct programs *programs, struct variant variant,
                             const struct material *material, struct error *error);

/* Notes how many programs a frame has needed. `uses` is `programs->uses` at the frame's start. */
void programs_end_frame(struct programs *programs, uint64_t uses);

/* Returns whether the next prune will delete a program. */
bool programs_overflow(const struct programs *programs);

/* Drops the least recently used programs (LRU), down to a few dozen or twice as many as the last
 * whole frame needed. Time plays no part, so a scene that is still, or that switches between a few
 * appearances, compiles nothing twice. */
void programs_prune(struct programs *programs);
