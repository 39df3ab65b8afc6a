#include "config/options.h"

#include "base/limit.h"
#include "base/suggest.h"

const char *const section_kind_names[SECTION_KIND_COUNT + 1] = {
	"display", "render", "fog",  "assets",  "camera",  "light",
	"node",    "figure", "clip", "overlay", "contact", NULL};

enum {
	DISPLAY = 1 << SECTION_DISPLAY,
	RENDER = 1 << SECTION_RENDER,
	FOG = 1 << SECTION_FOG,
	ASSETS = 1 << SECTION_ASSETS,
	CAMERA = 1 << SECTION_CAMERA,
	LIGHT = 1 << SECTION_LIGHT,
	NODE = 1 << SECTION_NODE,
	FIGURE = 1 << SECTION_FIGURE,
	CLIP = 1 << SECTION_CLIP,
	OVERLAY = 1 << SECTION_OVERLAY,
	CONTACT = 1 << SECTION_CONTACT,
	DRAWN = NODE | FIGURE,
	PLACED = CAMERA | LIGHT | DRAWN,
};

static const char *const outputs[] = {"kms", "headless", NULL};
static const char *const turns[] = {"0", "90", "180", "270", "auto", NULL};
static const char *const culls[] = {"auto", "back", "front", "none", NULL};
static const char *const windings[] = {"auto", "ccw", "cw", NULL};
static const char *const depth_funcs[] = {"auto",    "never",    "less",   "equal",  "lequal",
                                          "greater", "notequal", "gequal", "always", NULL};
static const char *const fog_modes[] = {"off", "linear", "exp", "exp2", NULL};
static const char *const light_types[] = {"ambient", "directional", "point", "spot", NULL};
static const char *const up_axes[] = {"auto", "y", "z", NULL};
static const char *const shapes[SHAPE_COUNT + 1] = {
	"none",     "triangle", "quad",     "disc",  "box",         "sphere",
	"cylinder", "cone",     "capsule",  "torus", "boxing_ring", "stands",
	"points",   "lines",    "polyline", "curve", "patch",       "triangles"};
static const char *const debug_views[] = {"skeletons", "axes", "names", NULL};
static const char *const projections[] = {"perspective", "orthographic", NULL};
static const char *const blends[] = {"auto", "off", "normal", "add", "multiply", "screen", NULL};
static const char *const filters[] = {"mipmap", "linear", "nearest", NULL};
static const char *const wraps[] = {"auto", "repeat", "clamp", "mirror", NULL};
static const char *const alignments[] = {"left", "center", "right", NULL};
static const char *const places[PLACE_COUNT + 1] = {"top_left",    "top",    "top_right",
                                                    "left",        "center", "right",
                                                    "bottom_left", "bottom", "bottom_right"};

#define AT(member) offsetof(struct values, member), sizeof(((struct values *)NULL)->member)
#define RANGE(low, high) .min = (low), .max = (high)
#define FAR LIMIT_MAGNITUDE

/* clang-format off */
const struct option_spec option_table[] = {
	{DISPLAY, "output", OPTION_CHOICE, AT(display.output), "kms",
		"kms waits for a screen; it never falls back by itself.", .choices = outputs},
	{DISPLAY, "size", OPTION_PICTURE_SIZE, AT(display.size), "auto",
		"Of the upright picture. auto is the screen's preferred mode, but at most 1080p on a screen "
		"larger than 1920x1200; or 1280x720 without one.",
		.blank_word = "auto"},
	{DISPLAY, "rotate", OPTION_CHOICE, AT(display.quarter_turns), "auto",
		"Degrees that the picture turns clockwise on the screen. auto follows a panel's orientation "
		"if the kernel knows it, and is otherwise 0.", .choices = turns},
	{DISPLAY, "refresh", OPTION_NUMBER, AT(display.refresh), "auto",
		"The rate in Hz. On a screen, auto is the preferred rate, but at most 60. Headless, auto is "
		"60, and 0 draws as soon as anything changes.", RANGE(0, 1000),
		.blank_word = "auto", .blank_number = REFRESH_AUTO, .jumps = true},
	{DISPLAY, "device", OPTION_NAME, AT(display.device), "auto",
		"A card, such as /dev/dri/card1. auto chooses by what is connected, the same at every boot.",
		.blank_word = "auto"},
	{DISPLAY, "connector", OPTION_NAME, AT(display.connector), "auto",
		"A connector, such as HDMI-A-2. auto chooses by what is connected, the same at every boot.",
		.blank_word = "auto"},
	{DISPLAY, "sleep_after", OPTION_NUMBER, AT(display.sleep_after), "never",
		"Seconds with no pose or other change from a client until the screen sleeps. The next wakes it.",
		RANGE(0, 1e6), .blank_word = "never"},
	{DISPLAY, "lock_console", OPTION_BOOL, AT(display.lock_console), "true",
		.help = "The service switches the keyboard off, so that no key reaches a shell behind the picture."},

	{RENDER, "background", OPTION_COLOR, AT(render.background), "#003366",
		.help = "What shows where nothing is drawn."},
	{RENDER, "cull", OPTION_CHOICE, AT(render.raster.cull), "auto",
		"The faces not drawn. auto is back faces, except on two-sided things.", .choices = culls},
	{RENDER, "front_face", OPTION_CHOICE, AT(render.raster.front_face), "ccw",
		"Which way a front face winds on the screen.", .choices = windings},
	{RENDER, "frustum_cull", OPTION_BOOL, AT(render.frustum_cull), "true",
		.help = "Skip what lies outside the view. The picture is the same."},
	{RENDER, "depth_test", OPTION_TOGGLE, AT(render.raster.depth_test), "true",
		.help = "Near things hide far ones. Without it, the later section wins."},
	{RENDER, "depth_func", OPTION_CHOICE, AT(render.raster.depth_func), "lequal",
		"How a new depth must compare with the stored one.", .choices = depth_funcs},
	{RENDER, "depth_write", OPTION_TOGGLE, AT(render.raster.depth_write), "true",
		.help = "Store the depth of what is drawn."},
	{RENDER, "depth_clear", OPTION_NUMBER, AT(render.depth_clear), "1",
		"The depth that a frame starts with. Use 0 with greater and gequal.", RANGE(0, 1)},
	{RENDER, "antialias", OPTION_TOGGLE, AT(render.antialias), "auto",
		.help = "Smooth edges, with four samples a pixel where the driver has them."},
	{RENDER, "samples", OPTION_WHOLE_NUMBER, AT(render.samples), "1",
		"Average this many pictures, each shifted within the pixel. For stills.", RANGE(1, 32)},
	{RENDER, "motion_blur", OPTION_NUMBER, AT(render.motion_blur), "0",
		"Seconds that the shutter is open. It draws 8 pictures a frame, or `samples`.",
		RANGE(0, 0.25), .jumps = true},
	{RENDER, "shadows", OPTION_TOGGLE, AT(render.shadows), "auto",
		.help = "Cast shadows from the first directional or spot light. On a Pi, auto gives them cheaper edges than on."},
	{RENDER, "lod", OPTION_TOGGLE, AT(render.lod), "auto",
		.help = "Whether distant figures and models may be drawn with fewer triangles."},
	{RENDER, "viewport", OPTION_NUMBERS, AT(render.viewport), "none",
		"x, y, width and height of the part that the camera fills, in pixels.", .blank_word = "none"},
	{RENDER, "scissor", OPTION_NUMBERS, AT(render.scissor), "none",
		"The same, of the only part in which the scene shows.", .blank_word = "none"},
	{RENDER, "clip_planes", OPTION_PLANES, AT(render.planes), "none",
		"Up to four, as a b c d. Each keeps what has ax + by + cz + d at 0 or more.",
		.blank_word = "none"},
	{RENDER, "debug", OPTION_FLAGS, AT(render.debug), "none",
		"Any of these, drawn over the scene.", .choices = debug_views, .blank_word = "none"},

	{FOG, "mode", OPTION_CHOICE, AT(fog.mode), "off",
		"How fog thickens with depth.", .choices = fog_modes},
	{FOG, "color", OPTION_OPTIONAL_COLOR, AT(fog.color), "auto",
		"auto is the background.", .blank_word = "auto"},
	{FOG, "start", OPTION_NUMBER, AT(fog.start), "5", "Where linear fog begins.", RANGE(-FAR, FAR)},
	{FOG, "end", OPTION_NUMBER, AT(fog.end), "30", "Where linear fog hides all.", RANGE(-FAR, FAR)},
	{FOG, "density", OPTION_NUMBER, AT(fog.density), "0.05",
		"Per metre, for exp and exp2.", RANGE(0, FAR)},

	{ASSETS, "folders", OPTION_PATHS, AT(folders), "none",
		"Where clients may name files, besides the config's own folder. Not set over the socket.",
		.blank_word = "none"},
	{ASSETS, "memory", OPTION_WHOLE_NUMBER, AT(memory), "auto",
		"The MiB that models and textures may take. auto is a third of the machine's memory.",
		RANGE(1, 1 << 20), .blank_word = "auto"},
	{ASSETS, "max_texture", OPTION_WHOLE_NUMBER, AT(max_texture), "auto",
		"A picture with a side of more pixels than this is scaled down. auto is 2048.",
		RANGE(1, LIMIT_TEXTURE_SIDE), .blank_word = "auto"},

	{PLACED, "parent", OPTION_NAME, AT(parent), "none",
		"Any node, a figure's joint too. none is the world.", .blank_word = "none", .reshapes = true},
	{PLACED, "position", OPTION_PLACEMENT, AT(placement), NULL,
		"In the parent's frame. A camera with neither position nor parent frames the scene.",
		.variant = PLACEMENT_POSITION},
	{PLACED, "deg", OPTION_PLACEMENT, AT(placement), NULL,
		"A rotation, as degrees about X, Y and Z.", .variant = PLACEMENT_DEG},
	{PLACED, "rad", OPTION_PLACEMENT, AT(placement), NULL,
		"The same in radians.", .variant = PLACEMENT_RAD},
	{PLACED, "order", OPTION_CHOICE, AT(placement.order), "xyz",
		"The order of those turns, about the fixed axes.", .choices = euler_order_names},
	{PLACED, "xyzw", OPTION_PLACEMENT, AT(placement), NULL,
		"A rotation, as a quaternion.", .variant = PLACEMENT_XYZW},
	{PLACED, "wxyz", OPTION_PLACEMENT, AT(placement), NULL,
		"The same with w first.", .variant = PLACEMENT_WXYZ},
	{PLACED, "matrix", OPTION_PLACEMENT, AT(placement), NULL,
		"The whole transform, with the translation at 12, 13 and 14.", .variant = PLACEMENT_MATRIX},
	{PLACED, "spin", OPTION_NUMBERS, AT(spin), "0 0 0",
		"Degrees a second about its own X, Y and Z, as one steady turn.", .jumps = true},
	{PLACED, "visible", OPTION_BOOL, AT(visible), "true",
		.help = "false hides it, and all that hangs from it."},
	{CAMERA | LIGHT, "look_at", OPTION_PLACEMENT, AT(placement), NULL,
		"A rotation that points -Z at this place in the parent's frame.",
		.variant = PLACEMENT_LOOK_AT},

	{CAMERA, "projection", OPTION_CHOICE, AT(projection.orthographic), "perspective",
		"An orthographic view has a width in place of a field of view.", .choices = projections},
	{CAMERA, "width", OPTION_NUMBER, AT(projection.width), "4",
		"Of an orthographic view. A camera that frames the scene chooses its own.", RANGE(1e-6, FAR)},
	{CAMERA, "frustum", OPTION_NUMBERS, AT(projection.frustum), "none",
		"An off-centre view: left, right, bottom and top at the near plane. Its height follows "
		"the picture.", .blank_word = "none"},
	{CAMERA, "follow", OPTION_NAME, AT(follow), "none",
		"A node that it travels with, without turning. position and look_at count from there.",
		.blank_word = "none", .reshapes = true},
	{CAMERA, "orbit", OPTION_NUMBER, AT(orbit), "0",
		"Degrees a second about the vertical through look_at.", RANGE(-FAR, FAR), .jumps = true},
	{CAMERA, "hfov", OPTION_FIELD_OF_VIEW, AT(projection.fov), "53",
		"The horizontal field of view.", RANGE(0.01, 179)},
	{CAMERA, "vfov", OPTION_FIELD_OF_VIEW, AT(projection.fov), NULL,
		"The vertical one instead.", RANGE(0.01, 179), .variant = true},
	{CAMERA, "near", OPTION_NUMBER, AT(projection.near), "0.1", "Nothing nearer is drawn.", RANGE(1e-6, FAR)},
	{CAMERA, "far", OPTION_NUMBER, AT(projection.far), "1000", "Nothing farther is drawn.", RANGE(1e-6, FAR)},

	{LIGHT, "type", OPTION_CHOICE, AT(light.type), "directional",
		"Point and spot lights fade with the square of the distance.", .choices = light_types},
	{LIGHT, "direction", OPTION_NUMBERS, AT(light.direction), "0 0 -1",
		.help = "The way the light travels, in its own frame."},
	{LIGHT, "color", OPTION_COLOR, AT(light.color), "#ffffff", .help = "The light's colour."},
	{LIGHT, "ground_color", OPTION_OPTIONAL_COLOR, AT(light.ground_color), "none",
		"Ambient light from below, if it differs.", .blank_word = "none"},
	{LIGHT, "intensity", OPTION_NUMBER, AT(light.intensity), "1",
		"1 gives a surface that faces it its own colour; for point and spot lights, at 1 m.",
		RANGE(0, FAR)},
	{LIGHT, "angle", OPTION_NUMBER, AT(light.angle), "30",
		"From a spot's axis to its edge.", RANGE(0.1, 80)},
	{LIGHT, "softness", OPTION_NUMBER, AT(light.softness), "0.25",
		"The share of that angle over which a spot fades.", RANGE(0, 1)},
	{LIGHT, "cast_shadow", OPTION_BOOL, AT(light.cast_shadow), "true",
		.help = "false leaves the shadows to the next light."},

	{NODE, "scale", OPTION_PLACEMENT, AT(placement), NULL,
		"One factor or three. Children inherit it.", .variant = PLACEMENT_SCALE},
	{NODE, "shape", OPTION_CHOICE, AT(geometry.shape), "none",
		"Centred on the node. Flat ones face +Z; long ones lie along Y.", .choices = shapes},
	{NODE, "model", OPTION_PATH, AT(paths[FILE_MODEL]), "none",
		"A model file as a prop, in place of a shape. It keeps the file's origin and size.",
		.blank_word = "none", .reshapes = true},
	{NODE, "size", OPTION_SIZES, AT(geometry.size), "1",
		.help = "Width, height and depth; one left out is the width. Children do not inherit it."},
	{NODE, "points", OPTION_POINTS, AT(geometry.points), "none",
		"For the shapes from points to triangles. Curves and patches are cubic Bézier.",
		.blank_word = "none"},
	{NODE, "width", OPTION_NUMBER, AT(material.width), "2",
		"Of lines and points, in pixels. These are never lit.", RANGE(0, 1024)},
	{NODE, "radius", OPTION_NUMBER, AT(geometry.radius), "0",
		"Makes a polyline or a curve a solid tube.", RANGE(0, FAR)},
	{NODE, "color", OPTION_RGBA, AT(color), "#ffffff",
		.help = "The shape's colour. Its alpha multiplies the opacity."},
	{NODE, "gloss", OPTION_NUMBER, AT(material.gloss), "0", "Highlights, from matt to polished.", RANGE(0, 1)},
	{NODE, "trail", OPTION_NUMBER, AT(trail.seconds), "0",
		"Seconds of its path to show behind it.", RANGE(0, 10), .jumps = true},
	{NODE, "trail_color", OPTION_RGBA, AT(trail.color), "#ffffff", .help = "The trail's colour."},
	{NODE, "trail_width", OPTION_NUMBER, AT(trail.width), "4", "In pixels.", RANGE(0, 1024)},

	{FIGURE, "model", OPTION_PATH, AT(paths[FILE_MODEL]), BUILT_IN_MODEL,
		"The built-in boxer, or a file: glTF, GLB, VRM, FBX, COLLADA, OBJ, STL, PLY, DXF, URDF or BVH.", .blank_word = BUILT_IN_MODEL,
		.reshapes = true},
	{FIGURE, "scale", OPTION_NUMBER, AT(scale), "auto",
		"auto is metres, or human height for a file without units, and stands it on the floor. A "
		"number keeps the file's origin.",
		RANGE(1e-9, FAR), .blank_word = "auto", .reshapes = true},
	{DRAWN, "up", OPTION_CHOICE, AT(up), "auto",
		"The file's up axis. y keeps its axes and facing.", .choices = up_axes, .reshapes = true},
	{FIGURE | CLIP, "humanoid", OPTION_NAMES, AT(humanoid), "auto",
		"Which joint is which, where the names do not say: left_wrist=Hand_L, and so on.",
		.blank_word = "auto", .reshapes = true},
	{FIGURE, "anchor", OPTION_NAME, AT(anchor), "none",
		"The joint that stays put under poses, or auto for the lower foot.", .blank_word = "none",
		.reshapes = true},
	{FIGURE, "idle", OPTION_NAMES, AT(idle), "none",
		"Clips that play in turn while nobody drives the figure.", .blank_word = "none",
		.reshapes = true},
	{FIGURE, "smoothing", OPTION_TOGGLE, AT(smoothing), "auto",
		.help = "auto smooths landmarks. on also eases every pose that has no over, across a tenth of a second."},
	{FIGURE, "timeout", OPTION_NUMBER, AT(timeout), "1",
		"Seconds with nobody in the landmarks until it goes back to idle.", RANGE(0.01, 1e6),
		.blank_word = "never", .jumps = true},
	{FIGURE, "stale_after", OPTION_NUMBER, AT(stale.after), "never",
		"Seconds with no pose or landmarks until it pales and wears stale_text, as it does before the first.",
		RANGE(0.01, 1e6), .blank_word = "never", .jumps = true},
	{FIGURE, "stale_text", OPTION_TEXT, AT(stale.text), "NO DATA", .help = "Its label while it is stale."},
	{FIGURE, "color", OPTION_RGBA, AT(color), "#d8d4cc",
		.help = "The boxer's kit or a mannequin's body. If given, it tints a model's own colours."},
	{FIGURE, "kit_color", OPTION_RGBA, AT(color), NULL,
		.help = "This sets color for the boxer or a mannequin alone, and never tints a model."},
	{FIGURE, "skin_color", OPTION_COLOR, AT(material.skin_color), "#c68e6a", .help = "The boxer's skin."},

	{DRAWN, "back_color", OPTION_OPTIONAL_COLOR, AT(material.back_color), "none",
		"The colour of back faces. It makes the thing two-sided.", .blank_word = "none"},
	{DRAWN, "lit", OPTION_BOOL, AT(material.lit), "true", .help = "false draws exactly its colour."},
	{DRAWN, "opacity", OPTION_NUMBER, AT(material.opacity), "1",
		"From invisible to solid.", RANGE(0, 1)},
	{DRAWN, "blend", OPTION_CHOICE, AT(material.blend), "auto",
		"auto is normal if the opacity or the texture lets light through. Blended things are drawn "
		"last, far to near. One with a mode other than auto or off casts no shadow.", .choices = blends},
	{DRAWN, "emission", OPTION_COLOR, AT(material.emission), "#000000",
		.help = "Light of its own, added to a lit colour."},
	{DRAWN, "texture", OPTION_PATH, AT(paths[FILE_IMAGE]), "none",
		"A PNG, JPEG or BMP file, which multiplies the colour.", .variant = FILE_IMAGE,
		.blank_word = "none"},
	{DRAWN, "filter", OPTION_CHOICE, AT(material.filter), "mipmap",
		"nearest keeps texels square.", .choices = filters},
	{DRAWN, "wrap", OPTION_CHOICE, AT(material.wraps[0]), "auto",
		"What lies beyond the texture's edge. auto repeats if texture_repeat or texture_offset is set.", .choices = wraps},
	{DRAWN, "texture_repeat", OPTION_SIZES, AT(material.repeat), "1",
		.help = "How often it fits, across and up."},
	{DRAWN, "texture_offset", OPTION_NUMBERS, AT(material.offset), "0 0",
		.help = "Where in it the bottom left corner lies."},
	{DRAWN, "cutout", OPTION_NUMBER, AT(material.cutout), "0",
		"Texels with less alpha are holes, in the shadow too, and the rest are solid.", RANGE(0, 1)},
	{DRAWN, "shader", OPTION_PATH, AT(paths[FILE_SHADER]), "none",
		"A GLSL file with vertex(), fragment() or both.", .variant = FILE_SHADER,
		.blank_word = "none"},
	{DRAWN, "keywords", OPTION_NAMES, AT(material.keywords), "none",
		"Each is defined as 1 in the shader.", .blank_word = "none"},
	{DRAWN, "u_NAME", OPTION_UNIFORM, AT(material.uniforms), NULL,
		.help = "The shader's uniform of that name: a float, a vector, an int or a bool."},
	{DRAWN, "outline", OPTION_NUMBER, AT(material.outline), "0",
		"Pixels around its silhouette. It costs 9 more draws, or 17 above 3 pixels.", RANGE(0, 32)},
	{DRAWN, "outline_color", OPTION_COLOR, AT(material.outline_color), "#ffffff",
		.help = "The outline's colour."},
	{DRAWN, "stencil_write", OPTION_WHOLE_NUMBER, AT(material.stencil.write), "0",
		"A mark that it leaves where it is drawn, for later sections to test.", RANGE(0, 15)},
	{DRAWN, "stencil_test", OPTION_CHOICE, AT(material.stencil.test), "auto",
		"How stencil_ref must compare with the mark. auto does not test.", .choices = depth_funcs},
	{DRAWN, "stencil_ref", OPTION_WHOLE_NUMBER, AT(material.stencil.reference), "1",
		"The value that is tested.", RANGE(0, 15)},
	{DRAWN, "color_write", OPTION_BOOL, AT(material.color_write), "true",
		.help = "false makes an invisible mask."},
	{DRAWN, "clip", OPTION_BOOL, AT(material.clip), "true",
		.help = "false keeps it whole across the clip planes."},
	{DRAWN, "fog", OPTION_BOOL, AT(material.fog), "true", .help = "false keeps it clear of the fog."},
	{DRAWN, "cast_shadow", OPTION_BOOL, AT(material.cast_shadow), "true",
		.help = "false still receives shadows."},
	{DRAWN, "cull", OPTION_CHOICE, AT(material.raster.cull), "auto",
		"auto follows [render].", .choices = culls},
	{DRAWN, "front_face", OPTION_CHOICE, AT(material.raster.front_face), "auto",
		"auto follows [render].", .choices = windings},
	{DRAWN, "depth_test", OPTION_TOGGLE, AT(material.raster.depth_test), "auto",
		.help = "auto follows [render]."},
	{DRAWN, "depth_func", OPTION_CHOICE, AT(material.raster.depth_func), "auto",
		"auto follows [render].", .choices = depth_funcs},
	{DRAWN, "depth_write", OPTION_TOGGLE, AT(material.raster.depth_write), "auto",
		.help = "auto follows [render], and is off for blended things and masks."},

	{CLIP, "file", OPTION_PATH, AT(paths[FILE_MODEL]), NULL, "A BVH file, or a model with clips.",
		.reshapes = true},
	{CLIP, "take", OPTION_NAME, AT(take), "auto",
		"Which of its clips, by name or index. auto is the one named like the section, or the first.",
		.blank_word = "auto", .reshapes = true},

	{OVERLAY, "text", OPTION_TEXT, AT(overlay.text), NULL,
		.help = "In a file, \\n starts a new line. With no text or image, it is a rectangle."},
	{OVERLAY, "font", OPTION_PATH, AT(paths[FILE_FONT]), "auto",
		"A font file, or an installed family with or without a style: Noto Sans Bold. auto is VL "
		"PGothic. It and the installed fonts fill in what a font lacks.",
		.variant = FILE_FONT, .blank_word = "auto"},
	{OVERLAY, "font_size", OPTION_NUMBER, AT(overlay.font_size), "32", "In pixels.", RANGE(1, 2048)},
	{OVERLAY, "align", OPTION_CHOICE, AT(overlay.align), "center",
		"Of the lines, in the box.", .choices = alignments},
	{OVERLAY, "outline", OPTION_NUMBER, AT(overlay.outline), "0",
		"Pixels around the letters.", RANGE(0, 32)},
	{OVERLAY, "outline_color", OPTION_RGBA, AT(overlay.outline_color), "#000000",
		.help = "The outline's colour."},
	{OVERLAY, "image", OPTION_PATH, AT(paths[FILE_IMAGE]), "none",
		"A PNG, JPEG or BMP file, which fills the box.", .variant = FILE_IMAGE, .blank_word = "none"},
	{OVERLAY, "size", OPTION_SIZES, AT(overlay.size), "auto",
		"Of the box, in pixels. Text wraps in it, and shrinks if it must. auto fits the image or the text.", .blank_word = "auto"},
	{OVERLAY, "padding", OPTION_NUMBER, AT(overlay.padding), "0",
		"Between the text and the box's edge.", RANGE(0, 2048)},
	{OVERLAY, "color", OPTION_RGBA, AT(overlay.color), "#ffffff",
		.help = "Of the text, or else of the image or the rectangle."},
	{OVERLAY, "background", OPTION_OPTIONAL_RGBA, AT(overlay.background), "none",
		"Fills the box.", .blank_word = "none"},
	{OVERLAY, "opacity", OPTION_NUMBER, AT(overlay.opacity), "1", "From invisible to solid.", RANGE(0, 1)},
	{OVERLAY, "anchor", OPTION_CHOICE, AT(overlay.anchor), "top_left",
		"This point of the box meets the same point of the picture, or its parent.", .choices = places},
	{OVERLAY, "parent", OPTION_NAME, AT(parent), "none",
		"A node whose place in the picture it keeps to.", .blank_word = "none", .reshapes = true},
	{OVERLAY, "offset", OPTION_NUMBERS, AT(overlay.offset), "0 0 0",
		.help = "From that node, in metres along the world's axes."},
	{OVERLAY, "position", OPTION_NUMBERS, AT(overlay.position), "0 0",
		.help = "Pixels rightwards and downwards from the anchor."},
	{OVERLAY, "deg", OPTION_NUMBER, AT(overlay.degrees), "0",
		"Counter-clockwise about that point.", RANGE(-FAR, FAR)},
	{OVERLAY, "scale", OPTION_NUMBER, AT(overlay.scale), "1", "About the same point.", RANGE(0, 1000)},
	{OVERLAY, "fit", OPTION_PICTURE_SIZE, AT(overlay.fit), "none",
		"The picture that its pixels are meant for. On another it is scaled to suit.",
		.blank_word = "none"},
	{OVERLAY, "visible", OPTION_BOOL, AT(visible), "true", .help = "false hides it."},

	{CONTACT, "nodes", OPTION_NAMES, AT(contact.nodes), NULL,
		"An event comes when one of these begins to touch one of the others.", .reshapes = true},
	{CONTACT, "against", OPTION_NAMES, AT(contact.against), NULL, "The others.", .reshapes = true},
	{CONTACT, "margin", OPTION_NUMBER, AT(contact.margin), "0",
		"A gap that still counts as touching.", RANGE(0, FAR), .reshapes = true},
	{0},
};
/* clang-format on */

bool option_is_text(const char *key)
{
	for (const struct option_spec *option = option_table; option->key; option++)
		if (option->type == OPTION_TEXT && !g_ascii_strcasecmp(option->key, key))
			return true;
	return false;
}

const struct option_spec *option_find(enum section_kind kind, const char *key, struct error *error)
{
	const struct option_spec *elsewhere = NULL;
	for (const struct option_spec *option = option_table; option->key; option++) {
		if (option->type == OPTION_UNIFORM ? !g_str_has_prefix(key, "u_")
		                                   : g_ascii_strcasecmp(option->key, key) != 0)
			continue;
		if (option_applies(option, kind))
			return option;
		elsewhere = elsewhere ? elsewhere : option;
	}

	struct suggestion nearest = {.typed = key};
	for (const struct option_spec *option = option_table; option->key; option++)
		if (option_applies(option, kind) && option->type != OPTION_UNIFORM)
			suggestion_consider(&nearest, option->key);
	if (elsewhere)
		error_set(error, ERROR_UNKNOWN_KEY, "'%s' is a key of [%s], not of [%s]%s", elsewhere->key,
		          section_kind_names[g_bit_nth_lsf(elsewhere->sections, -1)],
		          section_kind_names[kind], suggestion_text(&nearest));
	else
		error_set(error, ERROR_UNKNOWN_KEY, "[%s] has no key '%.80s'%s", section_kind_names[kind],
		          key, suggestion_text(&nearest));
	return NULL;
}
