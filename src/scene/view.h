/* A view is one camera's picture of a scene at one size, with what is laid out for that size. A
 * scene can have any number of views, such as a screen's and a capture's. */
#pragma once

#include "scene/scene.h"

/* A draw that belongs to no node, such as a trail, a debug line or a part of an overlay. It holds
 * references to its mesh and its colour texture. */
struct transient_draw {
	struct mesh *mesh;
	struct material material;
	mat4s frame;
};

/* A zeroed view is ready for view_begin. Reuse it, so that a steady frame allocates nothing. */
struct view {
	const struct scene *scene; /* It is borrowed, and must not change while the view is in use. */
	struct size size;
	int camera; /* The camera's node. */
	struct projection projection;
	struct render_options render; /* An output lowers the quality in a copy of the view. */

	ARRAY(struct transient_draw) transient_draws; /* These are in world space. */
	ARRAY(struct transient_draw) sprites; /* In pixels from the top left corner, with y upwards. */

	/* These are private. */
	ARRAY(struct mesh *) strokes;
	int strokes_in_use;
	struct scene moved;
	ARRAY(mat4s) moved_worlds;
};

/* Empties the view, and makes it one through the scene's camera. It allocates nothing. */
void view_begin(struct view *view, const struct scene *scene, struct size size);

/* Drops the transient draws and the sprites, and keeps their memory for the next frame. */
void view_clear(struct view *view);
void view_finish(struct view *view);

/* Adds a transient draw, and returns its empty mesh of strokes for the caller to fill and seal. */
struct mesh *view_add_strokes(struct view *view, struct material material);

/* Moves the camera and its descendants by `to` minus `from`, in this view alone. */
void view_move_camera(struct view *view, vec3s from, vec3s to);

static inline mat4s view_camera_matrix(const struct view *view)
{
	return view->scene->worlds.items[view->camera];
}
