/* The built-in meshes and the boxer, each made when first asked for and then shared. */
#pragma once

#include "asset/mapping.h"
#include "asset/text/typesetter.h"
#include "scene/scene.h"
#include "scene/shape.h"

/* Start it zeroed. */
struct stock {
	struct mesh *shapes[SHAPE_COUNT];
	struct model *boxer;
	struct mappings mappings;
	struct typesetter *typesetter; /* NULL until there is text */
};

void stock_finish(struct stock *stock);

/* Gives a drawable the mesh and size of a geometry, keeping its mesh if that still serves. */
void stock_shape(struct stock *stock, const struct geometry *geometry, struct drawable *drawable);

/* One of the plain shapes. The stock keeps the reference. */
struct mesh *stock_mesh(struct stock *stock, enum shape shape);

/* Call it before the first use of `typesetter`. It is inline so that the importer, which uses the
 * stock's shapes, does not load the text libraries. */
static inline bool stock_prepare_text(struct stock *stock, struct error *error)
{
	if (!stock->typesetter)
		stock->typesetter = typesetter_create(error);
	return stock->typesetter;
}

/* The stock keeps the reference. */
struct model *stock_boxer(struct stock *stock);
