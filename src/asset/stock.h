/* The built-in meshes and the boxer, each made when first asked for and then shared. */
#pragma once

#include "scene/model.h"
#include "scene/shape.h"

/* Start it zeroed. */
struct stock {
	struct mesh *shapes[SHAPE_COUNT];
	struct model *boxer;
};

void stock_finish(struct stock *stock);

/* Returns a reference, or NULL for SHAPE_NONE, and the scale at which the mesh has that size. */
struct mesh *stock_shape(struct stock *stock, enum shape shape, struct shape_size size,
                         vec3s *scale);

/* The stock keeps the reference. */
struct model *stock_boxer(struct stock *stock);
