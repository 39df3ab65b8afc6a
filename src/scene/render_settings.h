/* How things look: the plain values that the config file sets and the renderer reads. */
#pragma once

#include "base/limit.h"
#include "math/linear.h"

/* In the enums below, 0 leaves the choice to the level above: a node to [render], and that to
 * the renderer. */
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

/* The state that [render] sets for all and that a node may override. */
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

/* In pixels from the top left corner. One with no width stands for the whole picture. */
struct rectangle {
	float x, y, width, height;
};

/* Each keeps the side where its dot product with (x, y, z, 1) is not negative. */
struct planes {
	vec4s items[LIMIT_CLIP_PLANES];
	int count;
};

enum debug_view { DEBUG_SKELETONS = 1 << 0, DEBUG_AXES = 1 << 1, DEBUG_NAMES = 1 << 2 };

struct render_options {
	vec3s background;
	struct raster raster;
	float depth_clear;
	bool frustum_cull;
	enum toggle antialias, shadows, lod;
	float samples, motion_blur;
	struct rectangle viewport, scissor;
	struct planes planes;
	unsigned debug; /* a mask of enum debug_view */
};

enum fog_mode { FOG_OFF, FOG_LINEAR, FOG_EXP, FOG_EXP2 };

struct fog {
	enum fog_mode mode;
	struct optional_color color; /* else the background */
	float start, end, density;
};

enum light_type { LIGHT_AMBIENT, LIGHT_DIRECTIONAL, LIGHT_POINT, LIGHT_SPOT };

struct light {
	enum light_type type;
	vec3s color;
	struct optional_color ground_color; /* ambient light from below */
	float intensity;
	vec3s direction; /* of travel, in the node's frame */
	float angle;     /* degrees from a spot's axis to its edge */
	float softness;  /* the share of that angle over which it fades */
	bool cast_shadow;
};

struct field_of_view {
	float degrees;
	bool vertical;
};

struct projection {
	int orthographic;
	struct field_of_view fov;
	float width;   /* of an orthographic view */
	vec4s frustum; /* left, right, bottom and top on the near plane; zero for a centred view */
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
	struct size size;  /* upright; zero for auto */
	int quarter_turns; /* clockwise, or ROTATE_AUTO */
	float refresh;
	char *device, *connector; /* NULL for auto */
	float sleep_after;        /* seconds; 0 for never */
	bool lock_console;
};

/* The size of the picture while no screen dictates one. */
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
