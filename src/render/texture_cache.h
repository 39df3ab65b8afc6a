/* Manages texture residency: which textures the GPU has, and at what resolution. It keeps those of
 * all that is visible, halved where they do not fit the memory budget, and a few that were hidden
 * lately. They can be dropped at any time, since the pixels stay in mapped spool files. */
#pragma once

#include <GLES2/gl2.h>

#include "frame/draw_list.h"

struct resident_texture {
	struct texture *texture; /* The entry holds a reference to it. */
	uint64_t frame;          /* The last frame in which the texture was visible. */
	int halvings;            /* How often each side is halved to fit the budget. */
	bool wants_mipmaps, wants_srgb;

	/* These describe the GPU's copy. */
	GLuint id;
	struct size size;
	bool has_mipmaps, is_srgb;
};

struct textures {
	ARRAY(struct resident_texture) residents;
	uint64_t frame;
	bool has_srgb;
	int gpu_side, largest_side; /* The longest side for the GPU, and for `max_texture` too. */
	int64_t gpu_room;           /* The bytes of GPU memory that textures may use. */
	int64_t proven_room;        /* A lower limit, while GPU memory is short. */
	int64_t budget, planned;    /* The bytes that visible textures may take, and will take. */
	unsigned epoch; /* It changes when an uploaded texture is replaced by another form of it. */
	int reported;   /* How many textures the log last said were scaled down. */
};

void textures_init(struct textures *textures, const struct gpu_caps *caps);
void textures_finish(struct textures *textures);

/* Chooses the sizes of the visible textures, and returns how many bytes have yet to be uploaded. */
int64_t textures_plan(struct textures *textures, const struct view *view);

/* Plans smaller textures, because GPU memory is short. Returns false if none can shrink. */
bool textures_shrink(struct textures *textures);

/* Returns the bytes that it would take to undo textures_shrink, or 0 if there is nothing to
 * undo. */
int64_t textures_shortfall(const struct textures *textures);
void textures_regrow(struct textures *textures);

/* Unloads the hidden textures that were seen longest ago, until the rest fit in `room`. */
void textures_evict_hidden(struct textures *textures, int64_t room);

/* Plans and uploads the textures of all that is visible. Call it before each frame. */
bool textures_prepare(struct textures *textures, const struct view *view, struct error *error);

/* Binds the prepared textures that a draw reads, with their samplers. Unit 0 is the active one
 * between calls. */
void textures_bind(struct textures *textures, const struct material *material,
                   const struct draw *draw);

/* Drops the textures that nothing else refers to. */
void textures_prune(struct textures *textures);

/* Returns a bound texture with no image and no wrapping. */
GLuint texture_object_create(enum filter filter);

/* Returns a bound texture with no mipmaps and no wrapping, for the renderer's own use. */
GLuint texture_allocate(GLenum format, GLenum type, struct size size);

/* Returns a bound framebuffer that has the texture as its one attachment. */
GLuint framebuffer_create(GLenum attachment, GLuint texture);
