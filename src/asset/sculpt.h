/* Builds smooth and flat surfaces into a mesh. Fronts wind counter-clockwise, mirrored or not. */
#pragma once

#include "math/chain.h"
#include "scene/mesh.h"

struct paint {
	uint32_t color;                /* sRGB, as 0xRRGGBB */
	float tint, skin, gloss, glow; /* see struct vertex */
};

#define PAINT_TINTED ((struct paint){.color = 0xffffff, .tint = 1})

/* Between two heights in the work's frame, the surface passes from its bone to another. */
struct bone_blend {
	int bone;
	float start, full;
};

/* A soft swelling, or with a negative height a hollow, in the work's frame. */
struct bump {
	vec3s centre, radii;
	float height;
};

/* A cut across a loft. `squareness` runs from 0, an ellipse, towards 1, a rectangle. */
struct slice {
	float y;
	float half_x, half_z;
	float x, z;
	float squareness;
};

/* Set any field between calls. Copy the struct to work on a part and leave the whole as it was. */
struct sculptor {
	struct mesh *mesh;
	mat4s frame; /* from the work to the mesh */
	struct paint paint;
	int sides; /* around round things */

	int bone;
	const struct bone_blend *blends; /* the last one that has begun wins */
	int blend_count;
	const struct bump *bumps; /* each also mirrored in X */
	int bump_count;
};

struct sculptor sculptor_for(struct mesh *mesh);

/* The same sculptor, working at a place within its frame. */
struct sculptor sculptor_at(struct sculptor sculptor, vec3s position, versors rotation);
struct sculptor sculptor_scaled(struct sculptor sculptor, vec3s scale);
struct sculptor sculptor_painting(struct sculptor sculptor, struct paint paint);

/* A flat convex polygon. */
void sculpt_polygon(struct sculptor sculptor, const vec3s *corners, int count);

/* A disc, or with an inner radius a ring, facing +Y. */
void sculpt_disc(struct sculptor sculptor, float inner_radius, float radius);

void sculpt_box(struct sculptor sculptor, vec3s centre, vec3s size);
void sculpt_ellipsoid(struct sculptor sculptor, vec3s centre, vec3s radii);

/* Along Y and centred, with flat ends. A cone has no top radius. */
void sculpt_cylinder(struct sculptor sculptor, float bottom_radius, float top_radius, float height);

/* About Y. */
void sculpt_torus(struct sculptor sculptor, float radius, float tube_radius);

/* A rod with round ends about two points. */
void sculpt_capsule(struct sculptor sculptor, vec3s from, float from_radius, vec3s to,
                    float to_radius);

/* A smooth skin through slices in rising order, `steps` rows from each to the next. A slice of no
 * size closes it. */
void sculpt_loft(struct sculptor sculptor, const struct slice *slices, int count, int steps);

/* A smooth open tube along a path. */
void sculpt_tube(struct sculptor sculptor, const vec3s *path, int count, float radius);
