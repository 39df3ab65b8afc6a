/* Builds smooth and flat surfaces into a mesh. Fronts wind counter-clockwise, mirrored or not. */
#pragma once

#include "math/matrix_chain.h"
#include "scene/mesh.h"

struct vertex_style {
	uint32_t color;                /* sRGB, as 0xRRGGBB */
	float tint, skin, gloss, glow; /* see struct vertex */
};

#define STYLE_TINTED ((struct vertex_style){.color = 0xffffff, .tint = 1})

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
struct loft_slice {
	float y;
	float half_x, half_z;
	float x, z;
	float squareness;
};

/* Set any field between calls. Copy the struct to work on a part and leave the whole as it was. */
struct mesh_builder {
	struct mesh *mesh;
	mat4s frame; /* from the work to the mesh */
	struct vertex_style style;
	int sides; /* around round things */

	int bone;
	const struct bone_blend *blends; /* the last one that has begun wins */
	int blend_count;
	const struct bump *bumps; /* each also mirrored in X */
	int bump_count;
};

struct mesh_builder builder_for(struct mesh *mesh);

/* The same sculptor, working at a place within its frame. */
struct mesh_builder builder_at(struct mesh_builder builder, vec3s position, versors rotation);
struct mesh_builder builder_scaled(struct mesh_builder builder, vec3s scale);
struct mesh_builder builder_styled(struct mesh_builder builder, struct vertex_style style);

/* A flat convex polygon. */
void build_polygon(struct mesh_builder builder, const vec3s *corners, int count);

/* A disc, or with an inner radius a ring, facing +Y. */
void build_disc(struct mesh_builder builder, float inner_radius, float radius);

void build_box(struct mesh_builder builder, vec3s centre, vec3s size);
void build_ellipsoid(struct mesh_builder builder, vec3s centre, vec3s radii);

/* Along Y and centred, with flat ends. A cone has no top radius. */
void build_cylinder(struct mesh_builder builder, float bottom_radius, float top_radius,
                    float height);

/* About Y. */
void build_torus(struct mesh_builder builder, float radius, float tube_radius);

/* A rod with round ends about two points. */
void build_capsule(struct mesh_builder builder, vec3s from, float from_radius, vec3s to,
                   float to_radius);

/* A smooth skin through slices in rising order, `steps` rows from each to the next. A slice of no
 * size closes it. */
void build_loft(struct mesh_builder builder, const struct loft_slice *slices, int count, int steps);

/* A smooth open tube along a path. */
void build_tube(struct mesh_builder builder, const vec3s *path, int count, float radius);
