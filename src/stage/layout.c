#include "stage/layout.h"

#include "scene/camera.h"

enum { LARGEST_LETTERS = 512 };

/* An overlay's own frame: pixels about the middle of its box, with y upwards. */
struct box {
	struct exhibit *exhibit;
	const struct overlay *overlay;
	vec2s size;
	mat4s frame;
};

/* From 0 to 1, rightwards and downwards. */
static vec2s anchor_shares(enum place anchor)
{
	const int column = (int)anchor % 3, row = (int)anchor / 3;
	return (vec2s){{(float)column / 2, (float)row / 2}};
}

static vec2s as_vector(struct size size)
{
	return (vec2s){{(float)size.width, (float)size.height}};
}

/* False while its node is hidden or behind the camera. */
static bool find_anchor(const struct scene *scene, const struct placed_overlay *placed,
                        struct size picture, vec2s *pixel)
{
	*pixel = glms_vec2_mul(anchor_shares(placed->overlay.anchor), as_vector(picture));
	return placed->node == NO_NODE ||
	       (scene_node_visible(scene, placed->node) &&
	        camera_pixel(scene, picture,
	                     glms_vec3_add(mat4_origin(scene->worlds.items[placed->node]),
	                                   placed->overlay.offset),
	                     pixel));
}

/* What is not turned sits on whole pixels, which keeps letters and images sharp. */
static void add_sprite(const struct box *box, struct texture *texture, vec3s color, float x,
                       vec2s size)
{
	struct piece sprite = {
		resource_ref(stock_mesh(box->exhibit->stock, SHAPE_QUAD)),
		material_flat(color, box->overlay->opacity),
		glms_scale(glms_translate(box->frame, VEC3(x, 0, 0)), VEC3(size.x, size.y, 1)),
	};
	const vec3s corner = mat4_point(sprite.frame, VEC3(-0.5f, 0.5f, 0));

	if (box->overlay->degrees == 0) {
		sprite.frame.m30 += roundf(corner.x) - corner.x;
		sprite.frame.m31 += roundf(corner.y) - corner.y;
	}
	sprite.material.texture = texture;
	if (texture && size.x < (float)texture->size.width)
		sprite.material.filter = FILTER_MIPMAP;
	array_append(&box->exhibit->scene.sprites, sprite);
}

/* The same point of the box as of the screen meets the anchor, and it turns about that point. */
static mat4s box_frame(const struct overlay *overlay, vec2s anchor, vec2s size)
{
	const vec2s share = anchor_shares(overlay->anchor);
	const struct transform place =
		transform_rigid(VEC3(anchor.x, -anchor.y, 0), rotation_about(2, glm_rad(overlay->degrees)));
	return glms_translate(transform_matrix(&place),
	                      VEC3((0.5f - share.x) * size.x, (share.y - 0.5f) * size.y, 0));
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

void layout_overlay(struct exhibit *exhibit, const struct placed_overlay *placed,
                    struct size picture)
{
	const struct overlay *overlay = &placed->overlay;
	const vec2s fits =
		glms_vec2_div(as_vector(picture), as_vector(overlay->fit.width ? overlay->fit : picture));
	const float unit = glms_vec2_min(fits), zoom = unit * overlay->scale;
	vec2s anchor;
	if (!find_anchor(&exhibit->scene, placed, picture, &anchor) || zoom == 0 ||
	    overlay->opacity == 0)
		return;

	/* Letters are set at the size at which they show. Only past the largest are they stretched. */
	const float wanted = overlay->font_size * zoom;
	const int pixels = (int)glm_clamp(roundf(wanted), 1, LARGEST_LETTERS);
	struct texture *text = overlay->text && *overlay->text
	                           ? typesetter_set(exhibit->stock->typesetter, placed->font,
	                                            overlay->text, pixels, overlay->align)
	                           : NULL;
	const float stretch = fmaxf(wanted / LARGEST_LETTERS, 1);
	const vec2s inked =
		text ? glms_vec2_scale(as_vector(text->full_size), stretch) : GLMS_VEC2_ZERO;
	const vec2s text_size =
		glms_vec2_subs(inked, text ? 2 * stretch * (float)typeset_margin(pixels) : 0);

	struct box box = {exhibit, overlay, box_size(placed, text_size, zoom)};
	box.frame = box_frame(overlay, glms_vec2_add(anchor, glms_vec2_scale(overlay->position, unit)),
	                      box.size);
	const float free_width = box.size.x - text_size.x - 2 * overlay->padding * zoom;

	if (overlay->background.given && (text || placed->image || overlay->size.x > 0))
		add_sprite(&box, NULL, overlay->background.rgb, 0, box.size);
	if (placed->image || (!overlay->text && !overlay->background.given))
		add_sprite(&box, placed->image, text ? GLMS_VEC3_ONE : overlay->color, 0, box.size);
	if (text)
		add_sprite(&box, text, overlay->color,
		           free_width * ((float)overlay->align - ALIGN_CENTER) / 2, inked);
}
