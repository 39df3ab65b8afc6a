/* Adds procedural primitives, lofts and tubes to a mesh, with normals, UVs and bone weights. Front
 * faces wind counter-clockwise, even when the builder's frame is mirrored. */
#pragma once

#include "math/matrix_chain.h"
#include "scene/mesh.h"

struct vertex_style {
	uint32_t color;                /* The vertex colour in sRGB, as 0xRRGGBB. */
	float tint, skin, gloss, glow; /* These become the `params` of struct vertex. */
	float metalness;
};

#define STYLE_TINTED ((struct vertex_style){.color = 0xffffff, .tint = 1})

/* Between two heights in the builder's frame, the skin weights pass from one bone to this one. */
struct bone_blend {
	int bone;
	float start, full;
};

/* A smooth bulge in the builder's frame. A negative height makes a hollow. */
struct bump {
	vec3s centre, radii;
	float height;
};

/* A loft's cross-section. `squareness` runs from 0, an ellipse, towards 1, a rectangle. */
struct loft_slice {
	float y;
	float half_x, half_z;
	float x, z;
	float squareness;
};

/* Any field may be set between calls. Copy the struct to change the settings for one part only. */
struct mesh_builder {
	struct mesh *mesh;
	mat4s frame; /* The matrix from the builder's frame to the mesh's. */
	struct vertex_style style;
	int sides; /* The number of segments around a round shape. */

	int bone;
	const struct bone_blend *blends; /* The last blend that has begun at a vertex's height wins. */
	int blend_count;
	const struct bump *bumps; /* Each bump is also mirrored in X. */
	int bump_count;

	/* NULL, or it returns how far to move a point of a round shape along its normal. */
	float (*displacement)(vec3s point);
};

struct mesh_builder builder_for(struct mesh *mesh);

/* Returns a copy of the builder, moved and rotated within its own frame. */
struct mesh_builder builder_at(struct mesh_builder builder, vec3s position, versors rotation);
struct mesh_builder builder_scaled(struct mesh_builder builder, vec3s scale);
struct mesh_builder builder_styled(struct mesh_builder builder, struct vertex_style style);

/* Adds a flat convex polygon. */
void build_polygon(struct mesh_builder builder, const vec3s *corners, int count);

/* Adds a disc that faces +Y. An inner radius makes it a ring. */
void build_disc(struct mesh_builder builder, float inner_radius, float radius);

void build_box(struct mesh_builder builder, vec3s centre, vec3s size);
void build_ellipsoid(struct mesh_builder builder, vec3s centre, vec3s radii);

/* Adds a centred cylinder along Y, with flat ends. A top radius of zero makes a cone. */
void build_cylinder(struct mesh_builder builder, float bottom_radius, float top_radius,
                    float height);

/* Adds a torus about the Y axis. */
void build_torus(struct mesh_builder builder, float radius, float tube_radius);

/* Adds a capsule whose round ends are centred on the two points. */
void build_capsule(struct mesh_builder builder, vec3s from, float from_radius, vec3s to,
                   float to_radius);

/* Adds a smooth surface through slices in rising order, with `steps` rows from each to the next. A
 * slice of zero size closes it. */
void build_loft(struct mesh_builder builder, const struct loft_slice *slices, int count, int steps);

/* Adds a smooth open tube along a path. */
void build_tube(struct mesh_builder builder, const vec3s *path, int count, float radius);
