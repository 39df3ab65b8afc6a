/* Streams the matrices and colours of an instanced draw to the GPU, which must have GLES 3. */
#pragma once

#include <GLES2/gl2.h>

#include "frame/draw_list.h"

/* skinning.glsl reads these as attributes. */
struct instance_attributes {
	vec4s rows[3];
	vec4s color; /* It is linear. */
};

/* A zeroed struct is ready for use. */
struct instance_buffer {
	GLuint id;
	ARRAY(struct instance_attributes) pending;
};

void instance_buffer_finish(struct instance_buffer *buffer);

/* `draw` must be instanced. */
void instance_buffer_add(struct instance_buffer *buffer, const struct draw_list *list,
                         const struct draw *draw, const struct queue_item *item);

/* Draws the pending instances with the bound program and mesh, and forgets them. */
void instance_buffer_draw(struct instance_buffer *buffer, const struct draw *draw);
