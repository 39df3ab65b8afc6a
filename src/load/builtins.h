/* Caches the built-in meshes and the boxer model. Each is made on first use and then shared. */
#pragma once

#include "geometry/trace.h"
#include "load/text/typesetter.h"
#include "rig/user_bone_map.h"
#include "scene/scene.h"
#include "scene/shape.h"

/* The struct must start zeroed. */
struct builtins {
	struct mesh *shapes[SHAPE_COUNT];
	struct mesh *pbr_ring;
	struct model *boxer;
	struct humanoid_maps humanoid_maps;
	struct typesetter *typesetter; /* It is NULL until there is text. */
};

void builtins_finish(struct builtins *builtins);

/* Gives a drawable the mesh and size of a geometry, keeping its mesh if that still matches. */
void builtins_shape(struct builtins *builtins, const struct geometry *geometry,
                    struct drawable *drawable);

/* Returns a hash of all that a shape's mesh is made from. `font` is that of its text, or NULL. */
uint64_t geometry_recipe(const struct geometry *geometry, const struct font *font);

/* Returns a reference to a new mesh. The basic shapes fill a unit cube about the origin, except
 * that a capsule keeps its proportions. `lettering` is for the ring and the stands, and may be
 * NULL. */
struct mesh *shape_mesh_create(const struct geometry *geometry, const struct tracing *lettering);

/* Returns the unit mesh of a basic shape. `builtins` keeps the reference. */
struct mesh *builtins_mesh(struct builtins *builtins, enum shape shape);

/* Creates `typesetter`; call it before the first use. It is inline so that the importer, which uses
 * the built-in shapes, does not load the text libraries. */
static inline bool builtins_prepare_text(struct builtins *builtins, struct error *error)
{
	if (!builtins->typesetter)
		builtins->typesetter = typesetter_create(error);
	return builtins->typesetter;
}

/* `builtins` keeps the reference. */
struct model *builtins_boxer(struct builtins *builtins);
