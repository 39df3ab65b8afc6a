/* Sorts the blended items from far to near, by the painter's algorithm. A fading node needs more
 * care: it writes depth, and would cut its silhouette out of whatever is drawn behind it later. */
#pragma once

#include "render/draw_queue.h"

/* Call it when a node's items, from `first` on, are the last in the queue's blended list. */
void transparent_order_end_node(struct queue *queue, int first, mat4s view);

void transparent_order_sort(struct queue *queue, const struct scene *scene, mat4s view);
