/* A frame's time is taken to be its shader instructions at the GPU's peak rate, plus the bytes that
 * its jobs load and store at the memory's rate. docs/quality.md gives each figure's source. */
#include "output/frame_estimate.h"

#include "render/gpu_memory_use.h"

#define PIXEL_BYTES 4

/* The number of shader instructions that the default scene executes. */
struct shading {
	double per_pixel, per_frame;
};

static const struct {
	double instructions_per_second, bytes_per_second;
	double msaa_pixel_bytes;
	struct shading plain, shadowed;
} models[] = {
	[MODEL_VC4] = {14.4e9, 2e9, 36, {91, 7e6}, {133, 23e6}},
	[MODEL_V3D_4_2] = {16e9, 4e9, 20, {69, 9e6}, {90, 22e6}},
	[MODEL_V3D_7_1] = {38.4e9, 8e9, 20, {65, 7e6}, {85, 20e6}},
};

struct frame_estimate estimate_frame(enum gpu_model model, struct size size, unsigned savings)
{
	if (model == MODEL_UNKNOWN)
		return (struct frame_estimate){0};

	const struct size drawn =
		viewport_surface_size((struct viewport){size, .coarseness = quality_coarseness(savings)});
	const double pixels = (double)drawn.width * drawn.height;
	const bool shadows = !saves(savings, SAVING_SHADOWS), msaa = !saves(savings, SAVING_ANTIALIAS);
	const struct shading shading = shadows ? models[model].shadowed : models[model].plain;

	const double instructions = pixels * shading.per_pixel + shading.per_frame;
	const double bytes = pixels * (msaa ? models[model].msaa_pixel_bytes : PIXEL_BYTES);
	const double shadow_bytes = shadows ? (double)shadow_map_bytes() : 0;
	return (struct frame_estimate){
		.least = from_seconds(bytes / models[model].bytes_per_second),
		.typical = from_seconds((bytes + shadow_bytes) / models[model].bytes_per_second +
	                            instructions / models[model].instructions_per_second),
	};
}
