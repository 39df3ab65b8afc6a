/* Appends the draws of one pass to a draw list. This header is private to the folder. */
#pragma once

#include "frame/draw_list.h"

struct pass_builder {
	struct draw_list *list;
	struct pass *pass;
	struct frustum frustum;
	int marks;         /* The number of marks that have been made in the stencil buffer. */
	bool clears_marks; /* The next draw must first clear them. */
};

struct pass_builder pass_begin(struct draw_list *list, enum pass_id id, mat4s clip_from_world);

/* Returns whether the item passes frustum culling. */
bool pass_sees(const struct pass_builder *builder, const struct queue_item *item);

/* Says what a draw adds to its item's picture. */
enum draw_role {
	ROLE_SURFACE,
	ROLE_FLAT,   /* It has one flat colour, or only a depth. */
	ROLE_HULL,   /* It is MToon's outline. */
	ROLE_FILTER, /* It tints what lies behind glass. */
};

void pass_add(struct pass_builder *builder, const struct queue_item *item, struct draw_state state,
              enum draw_role role);
void pass_add_flat(struct pass_builder *builder, const struct queue_item *item,
                   struct draw_state state, struct flat_override flat);

typedef void item_adder(struct pass_builder *builder, const struct queue_item *item);

/* Adds the list's batches. Where `add` makes one draw of an item, a whole batch shares that draw.
 */
void pass_add_batches(struct pass_builder *builder, item_adder *add);

/* The colour pass needs the shadow passes to have been added. */
void add_shadow_passes(struct draw_list *list, mat4s camera_clip_from_world);
void add_color_pass(struct draw_list *list, mat4s clip_from_world);
void add_background_pass(struct draw_list *list);

/* The draw must have its state and its flat override. */
struct variant variant_for(const struct draw_list *list, const struct queue_item *item,
                           const struct draw *draw, enum draw_role role);

/* Adapts a draw's variant to a mesh's matt, flat-shaded triangles, which may be lit per vertex.
 * Returns the index from which the mesh may be drawn with it. */
int variant_for_facets(const struct draw_list *list, const struct queue_item *item,
                       struct draw *draw);

/* Adapts a variant to hardware instancing, if it can have that and `count` instances are worth it.
 */
void variant_for_instances(struct variant *variant, const struct queue_item *item, int count);

/* Fills in the variant's `maps` and `texture_units`, for a mask of slots. */
void variant_assign_units(struct variant *variant, const struct material *material,
                          const struct gpu_caps *caps, unsigned slots);
