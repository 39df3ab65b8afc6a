#include "config/options.h"

#include "base/did_you_mean.h"
#include "base/limit.h"

#define SECTION_WORD(kind, word, traits) word,
const char *const section_kind_names[SECTION_KIND_COUNT + 1] = {SECTION_KINDS(SECTION_WORD)};

#define SECTION_TRAITS(kind, word, traits) traits,
const unsigned section_kind_traits[] = {SECTION_KINDS(SECTION_TRAITS)};

#define ROLE_KIND(role, kind, ...) kind,
const enum file_kind file_role_kinds[] = {FILE_ROLES(ROLE_KIND)};

#define SECTION_MASK(kind, ...) kind = 1 << SECTION_##kind,
enum { SECTION_KINDS(SECTION_MASK) };
enum {
	DRAWN = NODE | FIGURE,
	SURFACE = DRAWN | PART,
	PLACED = CAMERA | LIGHT | DRAWN,
};

static const char *const outputs[] = {"kms", "headless", NULL};
static const char *const turns[] = {"0", "90", "180", "270", "auto", NULL};
static const char *const culls[] = {"auto", "back", "front", "none", NULL};
static const char *const windings[] = {"auto", "ccw", "cw", NULL};
static const char *const depth_funcs[] = {"auto",    "never",    "less",   "equal",  "lequal",
                                          "greater", "notequal", "gequal", "always", NULL};
static const char *const environments[] = {"auto", NULL};
static const char *const backgrounds[] = {"environment", NULL};
static const char *const tone_mappings[] = {"auto", "none", "neutral", NULL};
static const char *const shadings[] = {"auto", "simple", "full", NULL};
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
		"Where the picture goes. kms waits for a screen, and never falls back to headless.",
		.choices = outputs},
	{DISPLAY, "size", OPTION_PICTURE_SIZE, AT(display.size), "auto",
		"The picture's size in pixels, after rotation. auto is the screen's preferred mode, but "
		"at most 1080p on a screen larger than 1920x1200. With no screen, auto is 1280x720.",
		.blank_word = "auto"},
	{DISPLAY, "rotate", OPTION_CHOICE, AT(display.quarter_turns), "auto",
		"The picture's clockwise rotation on the screen, in degrees. auto follows a panel's "
		"orientation if the kernel knows it, and is otherwise 0.", .choices = turns},
	{DISPLAY, "refresh", OPTION_NUMBER, AT(display.refresh), "auto",
		"The refresh rate in Hz. On a screen, auto is the preferred rate, but at most 60. When "
		"headless, auto draws only for captures and videos, and 0 draws as soon as anything "
		"changes.",
		RANGE(0, 1000), .blank_word = "auto", .blank_number = REFRESH_AUTO, .no_tween = true},
	{DISPLAY, "device", OPTION_NAME, AT(display.device), "auto",
		"The DRM device, such as /dev/dri/card1. auto chooses by what is connected, and makes the "
		"same choice at every boot.", .blank_word = "auto"},
	{DISPLAY, "connector", OPTION_NAME, AT(display.connector), "auto",
		"The screen's connector, such as HDMI-A-2. auto chooses by what is connected, and makes "
		"the same choice at every boot.", .blank_word = "auto"},
	{DISPLAY, "sleep_after", OPTION_NUMBER, AT(display.sleep_after), "never",
		"The screen sleeps after this many seconds with no pose or other change from a client. "
		"The next change wakes it.", RANGE(0, 1e6), .blank_word = "never"},
	{DISPLAY, "lock_console", OPTION_BOOL, AT(display.lock_console), "true",
		.help = "The service switches the keyboard off, so that no key reaches a shell behind the "
		"picture."},

	{RENDER, "background", OPTION_COLOR, AT(render.background), "#003366",
		.help = "This colour shows where nothing is drawn."},
	{RENDER, "background_image", OPTION_PATH, AT(files[ROLE_IMAGE]), "none",
		"This PNG, JPEG, WebP or BMP file covers the view, behind the scene. The word environment "
		"shows the environment there.",
		.variant = ROLE_IMAGE, .choices = backgrounds, .blank_word = "none"},
	{RENDER, "environment", OPTION_PATH, AT(files[ROLE_ENVIRONMENT]), "auto",
		"This equirectangular panorama, a Radiance .hdr file or a picture, lights the scene and is "
		"reflected in it. auto is a built-in studio that physically based materials reflect.",
		.variant = ROLE_ENVIRONMENT, .choices = environments, .blank_word = "none"},
	{RENDER, "environment_intensity", OPTION_NUMBER, AT(render.environment_intensity), "1",
		"The environment's light is multiplied by this.", RANGE(0, FAR)},
	{RENDER, "environment_deg", OPTION_NUMBER, AT(render.environment_deg), "0",
		"The environment is turned about Y by this many degrees.", RANGE(-FAR, FAR)},
	{RENDER, "tone_mapping", OPTION_CHOICE, AT(render.tone_mapping), "auto",
		"neutral (Khronos PBR Neutral) compresses bright light, and none clips it. auto is neutral "
		"for physically based materials, and for all that an environment file lights.",
		.choices = tone_mappings},
	{RENDER, "exposure", OPTION_NUMBER, AT(render.exposure), "1",
		"All light is multiplied by this before tone mapping.", RANGE(0, FAR)},
	{RENDER, "shading", OPTION_CHOICE, AT(render.shading), "auto",
		"simple leaves out reflections, normal maps and clearcoat. auto is full unless "
		"frames take too long.", .choices = shadings},
	{RENDER, "cull", OPTION_CHOICE, AT(render.raster.cull), "auto",
		"These faces are not drawn. auto culls back faces, except on two-sided surfaces.",
		.choices = culls},
	{RENDER, "front_face", OPTION_CHOICE, AT(render.raster.front_face), "ccw",
		"The winding order of a front face on the screen.", .choices = windings},
	{RENDER, "frustum_cull", OPTION_BOOL, AT(render.frustum_cull), "true",
		.help = "The renderer skips objects outside the view. The picture stays the same."},
	{RENDER, "partial_redraw", OPTION_BOOL, AT(render.partial_redraw), "true",
		.help = "The renderer draws only what has changed. The picture stays the same."},
	{RENDER, "depth_test", OPTION_TOGGLE, AT(render.raster.depth_test), "true",
		.help = "Near surfaces hide far ones. Without the test, later sections cover earlier "
		"ones."},
	{RENDER, "depth_func", OPTION_CHOICE, AT(render.raster.depth_func), "lequal",
		"A fragment is drawn if its depth passes this comparison with the stored depth.",
		.choices = depth_funcs},
	{RENDER, "depth_write", OPTION_TOGGLE, AT(render.raster.depth_write), "true",
		.help = "Surfaces write their depth to the depth buffer."},
	{RENDER, "depth_clear", OPTION_NUMBER, AT(render.depth_clear), "1",
		"Each frame clears the depth buffer to this value. Use 0 with greater and gequal.",
		RANGE(0, 1)},
	{RENDER, "antialias", OPTION_TOGGLE, AT(render.antialias), "auto",
		.help = "Edges are smoothed with 4x MSAA, where the driver supports it."},
	{RENDER, "samples", OPTION_WHOLE_NUMBER, AT(render.samples), "1",
		"Each frame averages this many pictures, each shifted within the pixel. This "
		"supersampling is meant for stills.", RANGE(1, 32)},
	{RENDER, "motion_blur", OPTION_NUMBER, AT(render.motion_blur), "0",
		"The exposure time in seconds. Motion blur draws 8 pictures a frame, or `samples`.",
		RANGE(0, 0.25), .no_tween = true},
	{RENDER, "shadows", OPTION_TOGGLE, AT(render.shadows), "auto",
		.help = "The first directional or spot light casts shadows. On a Pi, auto filters their "
		"edges more cheaply than on does."},
	{RENDER, "lod", OPTION_TOGGLE, AT(render.lod), "auto",
		.help = "Distant figures and models may be drawn with fewer triangles (levels of detail)."},
	{RENDER, "viewport", OPTION_NUMBERS, AT(render.viewport), "none",
		"The camera's view fills this part of the picture: x, y, width and height in pixels.",
		.blank_word = "none"},
	{RENDER, "scissor", OPTION_NUMBERS, AT(render.scissor), "none",
		"The scene shows only in this part of the picture: x, y, width and height in pixels.",
		.blank_word = "none"},
	{RENDER, "clip_planes", OPTION_PLANES, AT(render.planes), "none",
		"Up to four planes, each written a b c d, cut the scene. Each keeps the points where ax + "
		"by + cz + d is 0 or more.", .blank_word = "none"},
	{RENDER, "debug", OPTION_FLAGS, AT(render.debug), "none",
		"Any of these debug views can be drawn over the scene.",
		.choices = debug_views, .blank_word = "none"},

	{FOG, "mode", OPTION_CHOICE, AT(fog.mode), "off",
		"The formula by which fog thickens with depth.", .choices = fog_modes},
	{FOG, "color", OPTION_OPTIONAL_COLOR, AT(fog.color), "auto",
		"The fog's colour. auto is the background colour.", .blank_word = "auto"},
	{FOG, "start", OPTION_NUMBER, AT(fog.start), "5",
		"Linear fog begins at this depth, in metres.", RANGE(-FAR, FAR)},
	{FOG, "end", OPTION_NUMBER, AT(fog.end), "30",
		"Linear fog hides everything beyond this depth, in metres.", RANGE(-FAR, FAR)},
	{FOG, "density", OPTION_NUMBER, AT(fog.density), "0.05",
		"The density of exp and exp2 fog, per metre.", RANGE(0, FAR)},

	{ASSETS, "folders", OPTION_PATHS, AT(folders), "none",
		"Clients may name files in these folders, besides the config's own. This key cannot be "
		"set over the socket.", .blank_word = "none"},
	{ASSETS, "memory", OPTION_WHOLE_NUMBER, AT(memory), "auto",
		"Models and textures may take this many MiB. auto is a third of the machine's memory.",
		RANGE(1, 1 << 20), .blank_word = "auto"},
	{ASSETS, "max_texture", OPTION_WHOLE_NUMBER, AT(max_texture), "auto",
		"A texture with a side of more pixels than this is scaled down. auto is 2048.",
		RANGE(1, LIMIT_TEXTURE_SIDE), .blank_word = "auto"},

	{PLACED, "parent", OPTION_NAME, AT(parent), "none",
		"The parent node, which may be a figure's joint, or a humanoid's left_grip or right_grip. "
		"none is the world.",
		.blank_word = "none", .reshapes = true},
	{PLACED, "position", OPTION_PLACEMENT, AT(placement), NULL,
		"The node's position in its parent's frame. A camera with neither position nor parent "
		"frames the scene.", .variant = PLACEMENT_POSITION},
	{PLACED, "deg", OPTION_PLACEMENT, AT(placement), NULL,
		"The node's rotation, as degrees about X, Y and Z.", .variant = PLACEMENT_DEG},
	{PLACED, "rad", OPTION_PLACEMENT, AT(placement), NULL,
		"The node's rotation, as radians about X, Y and Z.", .variant = PLACEMENT_RAD},
	{PLACED, "order", OPTION_CHOICE, AT(placement.order), "xyz",
		"The order in which deg or rad turns about the fixed axes.", .choices = euler_order_names},
	{PLACED, "xyzw", OPTION_PLACEMENT, AT(placement), NULL,
		"The node's rotation, as a quaternion with w last.", .variant = PLACEMENT_XYZW},
	{PLACED, "wxyz", OPTION_PLACEMENT, AT(placement), NULL,
		"The node's rotation, as a quaternion with w first.", .variant = PLACEMENT_WXYZ},
	{PLACED, "matrix", OPTION_PLACEMENT, AT(placement), NULL,
		"The node's whole transform, with the translation at indices 12, 13 and 14.",
		.variant = PLACEMENT_MATRIX},
	{PLACED, "spin", OPTION_NUMBERS, AT(spin), "0 0 0",
		"The node turns steadily at this angular velocity, in degrees a second about its own X, Y "
		"and Z.", .no_tween = true},
	{PLACED, "visible", OPTION_BOOL, AT(visible), "true",
		.help = "false hides the node and all its descendants."},
	{CAMERA | LIGHT, "look_at", OPTION_PLACEMENT, AT(placement), NULL,
		"The node turns to point its -Z axis at this place in its parent's frame.",
		.variant = PLACEMENT_LOOK_AT},

	{CAMERA, "projection", OPTION_CHOICE, AT(projection.orthographic), "perspective",
		"The kind of projection. An orthographic view has a width in place of a field of view.",
		.choices = projections},
	{CAMERA, "width", OPTION_NUMBER, AT(projection.width), "4",
		"The width of an orthographic view, in metres. A camera that frames the scene chooses its "
		"own.", RANGE(1e-6, FAR)},
	{CAMERA, "frustum", OPTION_NUMBERS, AT(projection.frustum), "none",
		"The left, right, bottom and top of an off-centre view, at the near plane. The view's "
		"height follows the picture's shape.", .blank_word = "none"},
	{CAMERA, "follow", OPTION_NAME, AT(follow), "none",
		"The camera travels with this node, without turning. position and look_at are then "
		"relative to the node.", .blank_word = "none", .reshapes = true},
	{CAMERA, "orbit", OPTION_NUMBER, AT(orbit), "0",
		"The camera circles the vertical axis through look_at, at this many degrees a second.",
		RANGE(-FAR, FAR), .no_tween = true},
	{CAMERA, "hfov", OPTION_FIELD_OF_VIEW, AT(projection.fov), "53",
		"The horizontal field of view, in degrees.", RANGE(0.01, 179)},
	{CAMERA, "vfov", OPTION_FIELD_OF_VIEW, AT(projection.fov), NULL,
		"The vertical field of view, in degrees. It replaces hfov.",
		RANGE(0.01, 179), .variant = true},
	{CAMERA, "near", OPTION_NUMBER, AT(projection.near), "0.1",
		"Nothing nearer than this many metres is drawn.", RANGE(1e-6, FAR)},
	{CAMERA, "far", OPTION_NUMBER, AT(projection.far), "1000",
		"Nothing farther than this many metres is drawn.", RANGE(1e-6, FAR)},

	{LIGHT, "type", OPTION_CHOICE, AT(light.type), "directional",
		"The kind of light. Point and spot lights fade with the square of the distance.",
		.choices = light_types},
	{LIGHT, "direction", OPTION_NUMBERS, AT(light.direction), "0 0 -1",
		.help = "The direction in which the light travels, in its own frame."},
	{LIGHT, "color", OPTION_COLOR, AT(light.color), "#ffffff", .help = "The light's colour."},
	{LIGHT, "ground_color", OPTION_OPTIONAL_COLOR, AT(light.ground_color), "none",
		"The colour of an ambient light from below, if it differs from color.",
		.blank_word = "none"},
	{LIGHT, "intensity", OPTION_NUMBER, AT(light.intensity), "1",
		"The light's brightness. At 1, a surface that faces the light shows its own colour; for "
		"point and spot lights, that holds at 1 m.", RANGE(0, FAR)},
	{LIGHT, "angle", OPTION_NUMBER, AT(light.angle), "30",
		"The angle from a spot light's axis to its edge, in degrees.", RANGE(0.1, 80)},
	{LIGHT, "softness", OPTION_NUMBER, AT(light.softness), "0.25",
		"A spot light fades out over this fraction of its angle.", RANGE(0, 1)},
	{LIGHT, "cast_shadow", OPTION_BOOL, AT(light.cast_shadow), "true",
		.help = "false makes the next directional or spot light cast the shadows instead."},

	{NODE, "scale", OPTION_PLACEMENT, AT(placement), NULL,
		"The node's scale, as one factor or three. Children inherit it.",
		.variant = PLACEMENT_SCALE},
	{NODE, "shape", OPTION_CHOICE, AT(geometry.shape), "none",
		"The node draws this shape, centred on itself. Flat shapes face +Z, and long ones lie "
		"along Y.", .choices = shapes},
	{NODE, "model", OPTION_PATH, AT(files[ROLE_MODEL]), "none",
		"The node draws this model file as a prop, in place of a shape. The model keeps the "
		"file's origin and size.", .blank_word = "none", .reshapes = true},
	{NODE, "size", OPTION_SIZES, AT(geometry.size), "1",
		.help = "The shape's width, height and depth. Any that is left out equals the width. "
		"Children do not inherit the size."},
	{NODE, "points", OPTION_POINTS, AT(geometry.points), "none",
		"The vertices of the shapes points, lines, polyline and triangles, or the cubic Bézier "
		"control points of curve and patch.", .blank_word = "none"},
	{NODE, "width", OPTION_NUMBER, AT(material.width), "2",
		"The width of lines and points, in pixels. They are never lit.", RANGE(0, 1024),
		.overrides = OVERRIDE(WIDTH)},
	{NODE, "radius", OPTION_NUMBER, AT(geometry.radius), "0",
		"A radius above 0 makes a polyline or a curve a solid tube.", RANGE(0, FAR)},
	{NODE, "text", OPTION_TEXT, AT(geometry.text), NULL,
		.help = "This replaces RINGSIDE on a boxing_ring or stands, and is sized to fit. It has up "
		"to 100 characters, and may be empty. In a file, \\n starts a new line."},
	{NODE, "font", OPTION_PATH, AT(files[ROLE_FONT]), "auto",
		"The font of the text, which is chosen as an overlay's is.", .variant = ROLE_FONT,
		.blank_word = "auto"},
	{NODE, "color", OPTION_RGBA, AT(color), "#ffffff",
		.help = "The shape's colour. Its alpha multiplies the opacity."},
	{NODE, "gloss", OPTION_NUMBER, AT(material.gloss), "0",
		"The strength of specular highlights, from 0 (matt) to 1 (polished).", RANGE(0, 1)},
	{NODE, "pbr", OPTION_BOOL, AT(geometry.pbr), "false",
		.help = "true makes the shape physically based, with a roughness of 1 minus its gloss. A "
		"boxing_ring then has steel posts and vinyl pads."},
	{NODE, "shadow_only", OPTION_BOOL, AT(material.shadow_only), "false",
		.help = "true shows nothing of the node but the shadows that fall on it. Such a floor "
		"grounds a figure on a background picture."},
	{NODE, "trail", OPTION_NUMBER, AT(trail.seconds), "0",
		"The node leaves a trail that shows this many seconds of its path.",
		RANGE(0, 10), .no_tween = true},
	{NODE, "trail_color", OPTION_RGBA, AT(trail.color), "#ffffff", .help = "The trail's colour."},
	{NODE, "trail_width", OPTION_NUMBER, AT(trail.width), "4",
		"The trail's width in pixels.", RANGE(0, 1024)},

	{FIGURE, "model", OPTION_PATH, AT(files[ROLE_MODEL]), BUILT_IN_MODEL,
		"The figure's model is the built-in boxer, or a glTF, GLB, VRM, FBX, COLLADA, OBJ, STL, "
		"PLY, DXF, URDF or BVH file.", .blank_word = BUILT_IN_MODEL, .reshapes = true},
	{FIGURE, "scale", OPTION_NUMBER, AT(scale), "auto",
		"The model's scale. auto converts to metres, or to human height for a file without units, "
		"and stands the figure on the floor. A number keeps the file's origin.",
		RANGE(1e-9, FAR), .blank_word = "auto", .reshapes = true},
	{DRAWN, "up", OPTION_CHOICE, AT(up), "auto",
		"The model file's up axis. y keeps the file's axes and facing.",
		.choices = up_axes, .reshapes = true},
	{DRAWN, "fit", OPTION_SIZES, AT(fit), "none",
		"The model is scaled evenly to fit a box of this width, height and depth in metres, and "
		"stands centred on the node. One number is its longest side. It replaces a figure's scale.",
		.blank_word = "none", .reshapes = true},
	{DRAWN, "variant", OPTION_NAME, AT(variant), "none",
		"The model shows this one of its glTF material variants. none is the file's own materials.",
		.blank_word = "none", .reshapes = true},
	{FIGURE | CLIP, "humanoid", OPTION_NAMES, AT(humanoid), "auto",
		"This maps humanoid joints to the file's, where their names do not tell: "
		"left_wrist=Hand_L, and so on.", .blank_word = "auto", .reshapes = true},
	{FIGURE, "anchor", OPTION_NAME, AT(anchor), "none",
		"This joint stays in place under poses. auto chooses the lower foot.",
		.blank_word = "none", .reshapes = true},
	{FIGURE, "idle", OPTION_NAMES, AT(idle), "none",
		"These animation clips play in turn while nobody drives the figure.",
		.blank_word = "none", .reshapes = true},
	{FIGURE, "smoothing", OPTION_TOGGLE, AT(smoothing), "auto",
		.help = "auto smooths landmarks. on also eases every pose that has no `over`, across a "
		"tenth of a second."},
	{FIGURE, "self_contact", OPTION_TOGGLE, AT(self_contact), "auto",
		.help = "auto keeps the arms outside the body, and the hands touching what the performer's "
		"did, in retargeted clips and smoothed landmarks. on also covers unsmoothed landmarks and "
		"`retarget` requests. off keeps the performer's angles."},
	{FIGURE, "timeout", OPTION_NUMBER, AT(timeout), "1",
		"The figure returns to idle after this many seconds with nobody in the landmarks.",
		RANGE(0.01, 1e6), .blank_word = "never", .no_tween = true},
	{FIGURE, "stale_after", OPTION_NUMBER, AT(stale.after), "never",
		"The figure turns see-through and shows stale_text after this many seconds with no pose "
		"or landmarks. It is also stale until the first arrives.",
		RANGE(0.01, 1e6), .blank_word = "never", .no_tween = true},
	{FIGURE, "stale_text", OPTION_TEXT, AT(stale.text), "NO DATA",
		.help = "The figure shows this label while it is stale."},
	{FIGURE, "color", OPTION_RGBA, AT(color), "#d8d4cc",
		.help = "The colour of the boxer's kit or a mannequin's body. If it is given, it also "
		"tints a model's own colours."},
	{FIGURE, "kit_color", OPTION_RGBA, AT(color), NULL,
		.help = "This sets color for the boxer or a mannequin alone, and never tints a model."},
	{FIGURE, "skin_color", OPTION_COLOR, AT(material.skin_color), "#c68e6a",
		.help = "The colour of the boxer's skin."},

	{PART, "visible", OPTION_BOOL, AT(visible), NULL,
		.help = "false hides the part, which then casts no shadow and is not picked."},
	{PART, "color", OPTION_RGBA, AT(color), NULL,
		"This replaces the colour that the file and the figure give the part. A texture still "
		"multiplies it, and its alpha multiplies the opacity.", .overrides = OVERRIDE(COLOR)},
	{PART, "gloss", OPTION_NUMBER, AT(material.gloss), NULL,
		"The least gloss of the part's surface, from 0 (matt) to 1 (polished).", RANGE(0, 1)},

	{SURFACE, "back_color", OPTION_OPTIONAL_COLOR, AT(material.back_color), "none",
		"The colour of back faces. Setting it makes the surface two-sided.", .blank_word = "none"},
	{SURFACE, "lit", OPTION_BOOL, AT(material.lit), "true",
		"false draws the surface in exactly its colour, with no lighting.",
		.overrides = OVERRIDE(SHADING)},
	{SURFACE, "opacity", OPTION_NUMBER, AT(material.opacity), "1",
		"The node's opacity, from 0 (invisible) to 1 (opaque).", RANGE(0, 1)},
	{SURFACE, "blend", OPTION_CHOICE, AT(material.blend), "auto",
		"The blend mode. auto is normal if the opacity or the texture lets light through. Blended "
		"nodes are drawn last, far to near. A node whose mode is not auto or off casts no shadow.",
		.choices = blends},
	{SURFACE, "emission", OPTION_COLOR, AT(material.emission), "#000000",
		"The surface emits this colour, which is added to its lit colour.",
		.overrides = OVERRIDE(EMISSION) | OVERRIDE(EMISSION_MAP)},
	{SURFACE, "metalness", OPTION_NUMBER, AT(material.metalness), "0",
		"1 is a metal, which reflects its surroundings in its own colour. Setting metalness, "
		"roughness or normal_map makes a shape physically based.", RANGE(0, 1),
		.overrides = OVERRIDE(METALNESS) | OVERRIDE(METALNESS_MAP)},
	{SURFACE, "roughness", OPTION_NUMBER, AT(material.roughness), "1",
		"The blur of reflections, from 0 (a mirror) to 1 (matt).", RANGE(0, 1),
		.overrides = OVERRIDE(ROUGHNESS) | OVERRIDE(ROUGHNESS_MAP)},
	{SURFACE, "texture", OPTION_PATH, AT(files[ROLE_IMAGE]), "none",
		"This PNG, JPEG, WebP or BMP file multiplies the surface's colour.", .variant = ROLE_IMAGE,
		.blank_word = "none", .overrides = OVERRIDE(COLOR_MAP)},
	{SURFACE, "normal_map", OPTION_PATH, AT(files[ROLE_NORMAL_MAP]), "none",
		"This PNG, JPEG, WebP or BMP file is a tangent-space normal map, with green upwards as in "
		"glTF and OpenGL.", .variant = ROLE_NORMAL_MAP,
		.blank_word = "none", .overrides = OVERRIDE(NORMAL_MAP)},
	{SURFACE, "filter", OPTION_CHOICE, AT(material.sampler.filter), "mipmap",
		"The texture's filter. nearest keeps texels square.", .choices = filters,
		.overrides = OVERRIDE(FILTER)},
	{SURFACE, "wrap", OPTION_CHOICE, AT(material.sampler.wraps[0]), "auto",
		"How the texture continues beyond its edges. auto repeats it if texture_repeat or "
		"texture_offset is set.", .choices = wraps,
		.overrides = OVERRIDE(WRAP)},
	{SURFACE, "texture_repeat", OPTION_SIZES, AT(material.repeat), "1",
		.help = "The texture repeats this many times, across and up."},
	{SURFACE, "texture_offset", OPTION_NUMBERS, AT(material.offset), "0 0",
		.help = "The texture coordinates of the surface's bottom left corner."},
	{SURFACE, "cutout", OPTION_NUMBER, AT(material.cutout), "0",
		"Texels with less alpha than this are holes, in the shadow too. The other texels are "
		"opaque.", RANGE(0, 1), .overrides = OVERRIDE(CUTOUT)},
	{SURFACE, "shader", OPTION_PATH, AT(files[ROLE_SHADER]), "none",
		"The node is drawn with this GLSL file, which defines vertex(), fragment() or both.",
		.variant = ROLE_SHADER, .blank_word = "none"},
	{SURFACE, "keywords", OPTION_NAMES, AT(material.keywords), "none",
		"Each of these names is defined as 1 in the shader.", .blank_word = "none"},
	{SURFACE, "u_NAME", OPTION_UNIFORM, AT(material.uniforms), NULL,
		.help = "This sets the shader's uniform of that name: a float, a vector, an int or a "
		"bool."},
	{SURFACE, "outline", OPTION_NUMBER, AT(material.outline), "0",
		"The width of an outline around the node's silhouette, in pixels. It costs 9 more draws, "
		"or 17 above 3 pixels.", RANGE(0, 32)},
	{SURFACE, "outline_color", OPTION_COLOR, AT(material.outline_color), "#ffffff",
		.help = "The outline's colour."},
	{SURFACE, "stencil_write", OPTION_WHOLE_NUMBER, AT(material.stencil.write), "0",
		"The node writes this value to the stencil buffer, for later sections to test. 0 writes "
		"nothing.", RANGE(0, 15)},
	{SURFACE, "stencil_test", OPTION_CHOICE, AT(material.stencil.test), "auto",
		"The node is drawn where stencil_ref passes this comparison with the stencil buffer. auto "
		"does not test.", .choices = depth_funcs},
	{SURFACE, "stencil_ref", OPTION_WHOLE_NUMBER, AT(material.stencil.reference), "1",
		"stencil_test compares this value with the stencil buffer.", RANGE(0, 15)},
	{SURFACE, "color_write", OPTION_BOOL, AT(material.color_write), "true",
		.help = "false writes no colour, which makes the node an invisible mask."},
	{SURFACE, "clip", OPTION_BOOL, AT(material.clip), "true",
		.help = "false exempts the node from the clip planes."},
	{SURFACE, "fog", OPTION_BOOL, AT(material.fog), "true",
		.help = "false exempts the node from fog."},
	{SURFACE, "cast_shadow", OPTION_BOOL, AT(material.cast_shadow), "true",
		.help = "false stops the node from casting shadows. It still receives them."},
	{SURFACE, "cull", OPTION_CHOICE, AT(material.raster.cull), "auto",
		"These faces of the node are not drawn. auto follows [render].", .choices = culls},
	{SURFACE, "front_face", OPTION_CHOICE, AT(material.raster.front_face), "auto",
		"The winding order of the node's front faces. auto follows [render].", .choices = windings},
	{SURFACE, "depth_test", OPTION_TOGGLE, AT(material.raster.depth_test), "auto",
		.help = "The node is tested against the depth buffer. auto follows [render]."},
	{SURFACE, "depth_func", OPTION_CHOICE, AT(material.raster.depth_func), "auto",
		"The comparison in the node's depth test. auto follows [render].", .choices = depth_funcs},
	{SURFACE, "depth_write", OPTION_TOGGLE, AT(material.raster.depth_write), "auto",
		.help = "The node writes to the depth buffer. auto follows [render], but is off for "
		"blended nodes and masks."},

	{CLIP, "file", OPTION_PATH, AT(files[ROLE_MODEL]), NULL,
		"The animation comes from this BVH file, or from this model's clips.", .reshapes = true},
	{CLIP, "take", OPTION_NAME, AT(take), "auto",
		"This chooses one of the file's clips, by name or index. auto is the clip named like the "
		"section, or else the first.", .blank_word = "auto", .reshapes = true},

	{OVERLAY, "text", OPTION_TEXT, AT(overlay.text), NULL,
		.help = "The overlay shows this text. In a file, \\n starts a new line. An overlay with "
		"no text or image is a rectangle."},
	{OVERLAY, "font", OPTION_PATH, AT(files[ROLE_FONT]), "auto",
		"The font is a file, or an installed family with or without a style: Noto Sans Bold. auto "
		"is VL PGothic. That and the installed fonts supply glyphs that a font lacks.",
		.variant = ROLE_FONT, .blank_word = "auto"},
	{OVERLAY, "font_size", OPTION_NUMBER, AT(overlay.font_size), "32",
		"The font's size in pixels.", RANGE(1, 2048)},
	{OVERLAY, "align", OPTION_CHOICE, AT(overlay.align), "center",
		"The alignment of the text's lines within the box.", .choices = alignments},
	{OVERLAY, "outline", OPTION_NUMBER, AT(overlay.outline), "0",
		"The width of an outline around the letters, in pixels.", RANGE(0, 32)},
	{OVERLAY, "outline_color", OPTION_RGBA, AT(overlay.outline_color), "#000000",
		.help = "The outline's colour."},
	{OVERLAY, "image", OPTION_PATH, AT(files[ROLE_IMAGE]), "none",
		"This PNG, JPEG, WebP or BMP file fills the box.",
		.variant = ROLE_IMAGE, .blank_word = "none"},
	{OVERLAY, "size", OPTION_SIZES, AT(overlay.size), "auto",
		"The box's size in pixels. Text wraps in the box, and shrinks if it must. auto fits the "
		"image or the text.", .blank_word = "auto"},
	{OVERLAY, "padding", OPTION_NUMBER, AT(overlay.padding), "0",
		"The gap between the text and the box's edge, in pixels.", RANGE(0, 2048)},
	{OVERLAY, "color", OPTION_RGBA, AT(overlay.color), "#ffffff",
		.help = "The text's colour. With no text, it colours the image or the rectangle."},
	{OVERLAY, "background", OPTION_OPTIONAL_RGBA, AT(overlay.background), "none",
		"This colour fills the box, behind the image and the text.", .blank_word = "none"},
	{OVERLAY, "opacity", OPTION_NUMBER, AT(overlay.opacity), "1",
		"The overlay's opacity, from 0 (invisible) to 1 (opaque).", RANGE(0, 1)},
	{OVERLAY, "anchor", OPTION_CHOICE, AT(overlay.anchor), "top_left",
		"This point of the box is placed at the same point of the picture, or at the parent node.",
		.choices = places},
	{OVERLAY, "parent", OPTION_NAME, AT(parent), "none",
		"The overlay follows this node's place in the picture.",
		.blank_word = "none", .reshapes = true},
	{OVERLAY, "offset", OPTION_NUMBERS, AT(overlay.offset), "0 0 0",
		.help = "The anchor's offset from the parent node, in metres along the world's axes."},
	{OVERLAY, "position", OPTION_NUMBERS, AT(overlay.position), "0 0",
		.help = "The box moves this many pixels right and down from its anchor."},
	{OVERLAY, "deg", OPTION_NUMBER, AT(overlay.degrees), "0",
		"The box turns this many degrees counter-clockwise about its anchor.", RANGE(-FAR, FAR)},
	{OVERLAY, "scale", OPTION_NUMBER, AT(overlay.scale), "1",
		"The box is scaled by this factor about its anchor.", RANGE(0, 1000)},
	{OVERLAY, "fit", OPTION_PICTURE_SIZE, AT(overlay.fit), "none",
		"The overlay is designed for a picture of this size, and is scaled to suit any other.",
		.blank_word = "none"},
	{OVERLAY, "visible", OPTION_BOOL, AT(visible), "true", .help = "false hides the overlay."},

	{CONTACT, "nodes", OPTION_NAMES, AT(contact.nodes), NULL,
		"A contact event is sent when one of these nodes begins to touch one in `against`.",
		.reshapes = true},
	{CONTACT, "against", OPTION_NAMES, AT(contact.against), NULL,
		"The nodes that `nodes` are tested against.", .reshapes = true},
	{CONTACT, "margin", OPTION_NUMBER, AT(contact.margin), "0",
		"A gap of up to this many metres still counts as touching.",
		RANGE(0, FAR), .reshapes = true},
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
		elsewhere = elsewhere ?: option;
	}

	struct suggestion nearest = {.typed = key};
	for (const struct option_spec *option = option_table; option->key; option++)
		if (option_applies(option, kind) && option->type != OPTION_UNIFORM)
			suggestion_consider(&nearest, option->key);
	if (!elsewhere)
		return fail_null(error, ERROR_UNKNOWN_KEY, "[%s] has no key '%.80s'%s",
		                 section_kind_names[kind], key, suggestion_text(&nearest));
	return fail_null(error, ERROR_UNKNOWN_KEY, "'%s' is a key of [%s], not of [%s]%s",
	                 elsewhere->key, section_kind_names[g_bit_nth_lsf(elsewhere->sections, -1)],
	                 section_kind_names[kind], suggestion_text(&nearest));
}
