/* Sorts the blended items from far to near, by the painter's algorithm. A fading node needs more
 * care: it writes depth, and would cut its silhouette out of whatever is drawn behind it later. */
#pragma once

#include "frame/render_queue.h"

/* Records a node's fade, if it has one. The node's items run from `first` to the list's end. */
void transparent_order_end_node(struct queue *queue, int first, mat4s view_from_world);

void transparent_order_sort(struct queue *queue, const struct view *view, mat4s view_from_world);
