/* The current surface's pixels. */
#pragma once

#include "image/picture.h"
#include "render/renderer.h"

/* Waits for the GPU. The caller releases the pixels. */
bool readback(struct viewport viewport, struct picture *picture, struct error *error);
