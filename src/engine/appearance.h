/* Turns the appearance keys of sections into a drawable's material. */
#pragma once

#include "config/section.h"
#include "scene/scene.h"

/* The keys of a node or a figure, perhaps with those of some parts on top. It borrows them. */
struct appearance {
	const struct values *values;
	struct resource *files[ROLE_COUNT];
	uint64_t overrides; /* The properties of a model's materials that the keys replace. */
	bool pbr;           /* It is physically based, whatever its overrides. */
};

/* `values` are those that the section shows, or a tween's intermediate values. */
struct appearance section_appearance(const struct section *section, const struct values *values);

/* Returns the material for a mesh, which borrows from the appearance. `own` is the material that a
 * model gives the mesh. If that is NULL, the mesh may be NULL too. */
struct material appearance_material(const struct appearance *appearance, const struct mesh *mesh,
                                    const struct material *own);

/* Returns the colour that a section shows, which is white for a model that it does not tint. */
vec4s section_color(const struct section *section);

/* A copy of a section's values that a tween or a part may write to. The values point to the
 * uniforms, so the struct must not move. They borrow all else from the section. */
struct scratch_values {
	struct values values;
	struct uniforms uniforms;
};

void scratch_values_init(struct scratch_values *scratch, const struct values *values);

/* Copies the value of one key. */
void scratch_values_copy(struct scratch_values *scratch, const struct assignment *key,
                         const struct values *from);
