#include "frame/draw_state.h"

/* GL has one stencil reference, so an item that both tests and writes writes the tested value. */
static struct stencil_state stencil_for(const struct stencil *stencil)
{
	if (stencil->write == 0 && stencil->test == DEPTH_AUTO)
		return PLAIN_STATE.stencil;
	return (struct stencil_state){
		.func = stencil->test ?: DEPTH_ALWAYS,
		.reference = (uint8_t)(stencil->test ? stencil->reference : stencil->write),
		.compared = STENCIL_USER_BITS,
		.written = stencil->write > 0 ? STENCIL_USER_BITS : 0,
	};
}

struct draw_state draw_state_for(const struct material *material,
                                 const struct render_options *render, bool mirrored)
{
	const struct raster raster = material_raster(material, render);

	return (struct draw_state){
		.cull = raster.cull,
		.depth_func = raster.depth_test == TOGGLE_ON ? raster.depth_func : TEST_OFF,
		.clockwise = (raster.front_face == WINDING_CW) != mirrored,
		.depth_write = raster.depth_write == TOGGLE_ON,
		.color_write = material->color_write,
		.blend = material_blend(material),
		.stencil = stencil_for(&material->stencil),
	};
}
