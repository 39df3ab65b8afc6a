/* The cheapest shader that draws an item right. */
#pragma once

#include "render/frame.h"

/* `cull` is the face that is left out, and `plain` as for frame_draw. */
struct variant variant_for(const struct frame *frame, const struct queue_item *item, GLenum cull,
                           const struct flat_override *plain);

/* Whether the mesh's matt facets may be lit at their vertices, and the variant that does so. */
bool variant_spares_facets(struct variant variant, const struct queue_item *item);
struct variant variant_for_facets(struct variant variant);
