/* Draws pictures and reads them back. On a Pi, an offscreen picture is drawn in horizontal strips,
 * so that it needs little GPU memory beyond the screen's own. */
#pragma once

#include "image/picture.h"
#include "output/surface.h"

/* Draws a frame on the surface, and returns those very pixels. The caller releases them. */
bool capture_frame(struct surface *surface, const struct view *view, struct frame_cost *cost,
                   struct picture *picture, struct error *error);

/* Draws one picture on a surface of its own. The caller releases the pixels. */
bool capture_view(struct gpu *gpu, const struct view *view, struct frame_cost *cost,
                  struct picture *picture, struct error *error);
