/* The render, fog, light, projection and display settings: plain values that the config file sets
 * and the renderer reads. */
#pragma once

#include "base/limit.h"
#include "math/linear.h"

/* In the enums below, 0 leaves the choice to the level above: a node defers to [render], and
 * [render] to the renderer. */
enum toggle { TOGGLE_AUTO, TOGGLE_OFF, TOGGLE_ON };
enum cull { CULL_AUTO, CULL_BACK, CULL_FRONT, CULL_NONE };
enum depth_func {
	DEPTH_AUTO,
	DEPTH_NEVER,
	DEPTH_LESS,
	DEPTH_EQUAL,
	DEPTH_LEQUAL,
	DEPTH_GREATER,
	DEPTH_NOTEQUAL,
	DEPTH_GEQUAL,
	DEPTH_ALWAYS,
};
enum winding { WINDING_AUTO, WINDING_CCW, WINDING_CW };

/* The cull and depth state that [render] sets for all nodes, and that a node may override. */
struct raster {
	enum cull cull;
	enum winding front_face;
	enum toggle depth_test, depth_write;
	enum depth_func depth_func;
};

struct optional_color {
	bool given;
	vec3s rgb;
};

/* A rectangle in pixels from the top left corner. A width of zero means the whole picture. */
struct rectangle {
	float x, y, width, height;
};

/* Each clip plane keeps the side where its dot product with (x, y, z, 1) is not negative. */
struct planes {
	vec4s items[LIMIT_CLIP_PLANES];
	int count;
};

enum debug_view { DEBUG_SKELETONS = 1 << 0, DEBUG_AXES = 1 << 1, DEBUG_NAMES = 1 << 2 };

enum tone_mapping { TONE_MAPPING_AUTO, TONE_MAPPING_NONE, TONE_MAPPING_NEUTRAL };
enum shading_quality { SHADING_AUTO, SHADING_SIMPLE, SHADING_FULL };

struct render_options {
	vec3s background;
	float environment_intensity, environment_deg, exposure;
	enum tone_mapping tone_mapping;
	enum shading_quality shading;
	struct raster raster;
	float depth_clear;
	bool frustum_cull, partial_redraw;
	enum toggle antialias, shadows, lod;
	float samples, motion_blur;
	struct rectangle viewport, scissor;
	struct planes planes;
	unsigned debug; /* A mask of enum debug_view. */
};

enum fog_mode { FOG_OFF, FOG_LINEAR, FOG_EXP, FOG_EXP2 };

struct fog {
	enum fog_mode mode;
	struct optional_color color; /* It defaults to the background colour. */
	float start, end, density;
};

enum light_type { LIGHT_AMBIENT, LIGHT_DIRECTIONAL, LIGHT_POINT, LIGHT_SPOT };

struct light {
	enum light_type type;
	vec3s color;
	struct optional_color ground_color; /* The ambient light from below. */
	float intensity;
	vec3s direction; /* The direction in which the light travels, in the node's frame. */
	float angle;     /* The degrees from a spot light's axis to its edge. */
	float softness;  /* The fraction of that angle over which the light fades. */
	bool cast_shadow;
};

struct field_of_view {
	float degrees;
	bool vertical;
};

struct projection {
	int orthographic;
	struct field_of_view fov;
	float width;   /* The width of an orthographic view. */
	vec4s frustum; /* Left, right, bottom and top on the near plane; zero for a centred view. */
	float near, far;
};

struct size {
	int width, height;
};

enum output_kind { OUTPUT_KMS, OUTPUT_HEADLESS };

#define REFRESH_AUTO (-1)

/* This choice of [display] rotate follows the four that count quarter turns. */
enum { ROTATE_AUTO = 4 };

struct display_options {
	enum output_kind output;
	struct size size;  /* The picture's size in pixels after rotation, or zero for auto. */
	int quarter_turns; /* The clockwise rotation, or ROTATE_AUTO. */
	float refresh;
	char *device, *connector; /* Each is NULL for auto. */
	float sleep_after;        /* The seconds before the screen sleeps, or 0 for never. */
	bool lock_console;
};

/* Returns the picture's size for when no screen dictates one. */
static inline struct size display_headless_size(const struct display_options *options)
{
	return options->size.width ? options->size : (struct size){1280, 720};
}

static inline struct size size_turned(struct size size, int quarter_turns)
{
	return quarter_turns % 2 ? (struct size){size.height, size.width} : size;
}

static inline bool size_equal(struct size a, struct size b)
{
	return a.width == b.width && a.height == b.height;
}
