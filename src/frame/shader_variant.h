/* Chooses the cheapest shader variant that draws an item correctly. */
#pragma once

#include "frame/draw_list.h"

/* `cull` is the face that is culled, and `flat` is the override for the material, or NULL. */
struct variant variant_for(const struct draw_list *list, const struct queue_item *item,
                           enum cull cull, const struct flat_override *flat);

/* These say whether a mesh's matt, flat-shaded triangles may be lit per vertex, and with what. */
bool variant_lights_facets_per_vertex(struct variant variant, const struct queue_item *item);
struct variant variant_for_facets(struct variant variant);
