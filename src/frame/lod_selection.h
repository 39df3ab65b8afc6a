/* Chooses the level of detail (LOD) at which each item is drawn, and casts its shadow. The choice
 * depends on nothing but the view, so that a picture always repeats. */
#pragma once

#include "frame/draw_list.h"

/* Gives each queued item its coarsest level that looks like its full mesh. `clip_from_world` is the
 * camera's. */
void lod_select(struct draw_list *list, mat4s clip_from_world);

/* Replaces casters with copies at a coarser level, where the shadow map could not show more. Call
 * it after lod_select(), once the list has its shadow view. */
void lod_select_casters(struct draw_list *list);

/* Returns whether the item's data maps, such as its normal map, look the same with half the texel
 * fetches of trilinear filtering. */
bool lod_allows_nearest_mipmap(const struct draw_list *list, const struct queue_item *item,
                               const struct variant *variant);

/* Returns how far the item's level may bulge out of the item's bounds, in metres. */
float lod_overhang(const struct queue_item *item);
