#include "engine/overlay_layout.h"

#include "scene/camera.h"

enum { MAX_FONT_PIXELS = 512, LARGEST_BOX = 1 << 24 };

/* An overlay's local coordinate frame, in pixels from the centre of its box, with y upwards. */
struct overlay_box {
	struct world *world;
	struct view *view;
	const struct overlay *overlay;
	vec2s size;
	mat4s frame;
};

/* Returns the anchor's position as fractions from 0 to 1, rightwards and downwards. */
static vec2s anchor_fractions(enum place anchor)
{
	const int column = (int)anchor % 3, row = (int)anchor / 3;
	return (vec2s){{(float)column / 2, (float)row / 2}};
}

static vec2s as_vector(struct size size)
{
	return (vec2s){{(float)size.width, (float)size.height}};
}

/* Glyphs are rasterized at their displayed size, and are only magnified past MAX_FONT_PIXELS. */
static float stretch_of(const struct overlay *overlay, float zoom)
{
	return fmaxf(overlay->font_size * zoom / MAX_FONT_PIXELS, 1);
}

/* The zoom goes in steps, so that easing a scale does not typeset the text in every frame. Text in
 * a box has half steps, rounded down, which tell the shaper whether it may round the size up. */
static float zoomed_font_size(const struct overlay *overlay, float zoom)
{
	const float exact = glm_clamp(overlay->font_size * zoom, 1, MAX_FONT_PIXELS);
	return overlay->size.x > 0 ? floorf(2 * exact + 0.01f) / 2 : roundf(exact);
}

struct text_request overlay_text_request(const struct overlay *overlay, const struct font *font,
                                         float zoom)
{
	/* Text is laid out at a whole number of pixels, and its other lengths keep in proportion. */
	const float pixels = fmaxf(roundf(overlay->font_size), 1), scale = pixels / overlay->font_size;
	const vec2s box = glms_vec2_scale(glms_vec2_subs(overlay->size, 2 * overlay->padding), scale);
	struct text_request request = {
		overlay->text,
		font,
		(int)pixels,
		overlay->align,
		.outline = overlay->outline * scale,
		.zoom = zoomed_font_size(overlay, zoom) / pixels,
		.colors = {overlay->color, overlay->outline_color},
	};

	request.outline = fminf(request.outline, MAX_FONT_PIXELS / request.zoom);
	if (box.x >= 1)
		request.box = (struct size){(int)fminf(ceilf(box.x - 0.01f), LARGEST_BOX),
		                            (int)glm_clamp(box.y, 1, LARGEST_BOX)};
	return request;
}

/* Finds the anchor's pixel. Returns false if the overlay's node is hidden or behind the camera. */
static bool find_anchor(const struct view *view, const struct placed_overlay *placed, vec2s *pixel)
{
	const struct scene *scene = view->scene;

	*pixel = glms_vec2_mul(anchor_fractions(placed->overlay.anchor), as_vector(view->size));
	return placed->node == NO_NODE ||
	       (scene_node_visible(scene, placed->node) &&
	        camera_pixel(view,
	                     glms_vec3_add(mat4_origin(scene->worlds.items[placed->node]),
	                                   placed->overlay.offset),
	                     pixel));
}

static mat4s frame_of(const struct overlay_box *box, struct rectangle area)
{
	const vec3s middle = VEC3(area.x + area.width / 2, -area.y - area.height / 2, 0);
	return glms_scale(glms_translate(box->frame, middle), VEC3(area.width, area.height, 1));
}

/* Returns the box, moved so that the area's corner lies on a whole pixel, which keeps text and
 * images sharp. A rotated box is not moved. */
static struct overlay_box snap(struct overlay_box box, struct rectangle area)
{
	const vec3s corner = mat4_point(box.frame, VEC3(area.x, -area.y, 0));

	if (box.overlay->degrees == 0) {
		box.frame.m30 += roundf(corner.x) - corner.x;
		box.frame.m31 += roundf(corner.y) - corner.y;
	}
	return box;
}

/* `area` is measured from the centre of the box, with y downwards. */
static void add_sprite(const struct overlay_box *box, struct texture *texture, vec4s color,
                       struct rectangle area)
{
	struct transient_draw sprite = {
		resource_ref(builtins_mesh(box->world->builtins, SHAPE_QUAD)),
		material_flat(glms_vec3(color), color.w * box->overlay->opacity),
		frame_of(box, area),
	};

	sprite.material.textures[SLOT_COLOR] = resource_ref(texture);
	if (texture && area.width < (float)texture->size.width)
		sprite.material.sampler.filter = FILTER_MIPMAP;
	array_append(&box->view->sprites, sprite);
}

static void fill_box(const struct overlay_box *box, struct texture *texture, vec4s color)
{
	const struct rectangle whole = {-box->size.x / 2, -box->size.y / 2, box->size.x, box->size.y};
	const struct overlay_box snapped = snap(*box, whole);

	add_sprite(&snapped, texture, color, whole);
}

static struct rectangle place_tile(const struct text_tile *tile, vec2s corner, float stretch)
{
	return (struct rectangle){corner.x + tile->place.x * stretch,
	                          corner.y + tile->place.y * stretch, tile->place.width * stretch,
	                          tile->place.height * stretch};
}

/* Text that overflows starts at the top of its box, so that its beginning can be read. */
static void add_text(const struct overlay_box *box, const struct text_image *text, float zoom)
{
	const struct overlay *overlay = box->overlay;
	const float stretch = stretch_of(overlay, zoom);
	const vec2s size = glms_vec2_scale(as_vector(text->size), stretch);
	const vec2s inner = glms_vec2_subs(box->size, 2 * overlay->padding * zoom);
	const vec2s corner = {
		{((inner.x - size.x) * ((float)overlay->align - ALIGN_CENTER) - size.x) / 2,
	     -(text->overflows ? fminf(inner.y, size.y) : size.y) / 2}};
	const struct overlay_box snapped =
		snap(*box, place_tile(&text->tiles.items[0], corner, stretch));

	array_for_each(tile, &text->tiles)
		add_sprite(&snapped, tile->texture, text->is_white ? overlay->color : GLMS_VEC4_ONE,
		           place_tile(tile, corner, stretch));
}

/* The anchor picks the same relative point on the box as on the screen. The box pivots about it. */
static mat4s box_frame(const struct overlay *overlay, vec2s anchor, vec2s size)
{
	const vec2s fraction = anchor_fractions(overlay->anchor);
	const struct transform place =
		transform_rigid(VEC3(anchor.x, -anchor.y, 0), rotation_about(2, glm_rad(overlay->degrees)));
	return glms_translate(transform_matrix(&place),
	                      VEC3((0.5f - fraction.x) * size.x, (fraction.y - 0.5f) * size.y, 0));
}

static vec2s box_size(const struct placed_overlay *placed, vec2s text_size, float zoom)
{
	const struct overlay *overlay = &placed->overlay;
	if (overlay->size.x > 0)
		return glms_vec2_scale(overlay->size, zoom);
	if (placed->image)
		return glms_vec2_scale(as_vector(placed->image->full_size), zoom);
	return glms_vec2_adds(text_size, 2 * overlay->padding * zoom);
}

void overlay_layout(struct world *world, const struct placed_overlay *placed, struct view *view)
{
	const struct size picture = view->size;
	const struct overlay *overlay = &placed->overlay;
	const vec2s fits =
		glms_vec2_div(as_vector(picture), as_vector(overlay->fit.width ? overlay->fit : picture));
	const float unit = glms_vec2_min(fits), zoom = unit * overlay->scale;
	vec2s anchor;
	if (!find_anchor(view, placed, &anchor) || zoom == 0 || overlay->opacity == 0)
		return;

	const struct text_request request = overlay_text_request(overlay, placed->font, zoom);
	const struct text_image *text = overlay->text && *overlay->text
	                                    ? typesetter_set(world->builtins->typesetter, &request)
	                                    : NULL;
	const vec2s text_size =
		text ? glms_vec2_scale(as_vector(text->size), stretch_of(overlay, zoom)) : GLMS_VEC2_ZERO;

	struct overlay_box box = {world, view, overlay, box_size(placed, text_size, zoom)};
	box.frame = box_frame(overlay, glms_vec2_add(anchor, glms_vec2_scale(overlay->position, unit)),
	                      box.size);

	if (overlay->background.given && (text || placed->image || overlay->size.x > 0))
		fill_box(&box, NULL, overlay->background.rgba);
	if (placed->image || (!overlay->text && !overlay->background.given))
		fill_box(&box, placed->image, text ? GLMS_VEC4_ONE : overlay->color);
	if (text)
		add_text(&box, text, zoom);
}
