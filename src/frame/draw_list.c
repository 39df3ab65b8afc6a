#include "frame/draw_list.h"

#include "frame/lod_selection.h"
#include "frame/pass_builder.h"
#include "scene/camera.h"

void draw_list_finish(struct draw_list *list)
{
	queue_finish(&list->queue);
	batches_finish(&list->batches);
	resource_unref(list->background.quad);
	resource_unref(list->background.sphere);
	g_free(list->draws.items);
	g_free(list->instances.items);
}

struct pass_builder pass_begin(struct draw_list *list, enum pass_id id, mat4s clip_from_world)
{
	list->passes[id] = (struct pass){clip_from_world, list->draws.count, 0, list->instances.count};
	return (struct pass_builder){list, &list->passes[id], frustum_from_matrix(clip_from_world)};
}

bool pass_sees(const struct pass_builder *builder, const struct queue_item *item)
{
	return !builder->list->view.render.frustum_cull || !item_keeps_to_bounds(item) ||
	       frustum_touches(&builder->frustum, &item->bounds);
}

static void add_range(struct pass_builder *builder, const struct queue_item *item, struct draw draw,
                      int first, int end)
{
	struct draw_list *list = builder->list;
	if (first == end)
		return;

	draw.first_index = first;
	draw.index_count = end - first;
	draw.first_instance = list->instances.count;
	draw.instance_count = 1;
	draw.state.clears_marks = builder->clears_marks;
	array_append(&list->draws, draw);
	array_append(&list->instances, item);

	builder->pass->draw_count++;
	builder->pass->instance_count++;
	builder->clears_marks = false;
}

static void add_draw(struct pass_builder *builder, const struct queue_item *item, struct draw draw,
                     enum draw_role role)
{
	const struct mesh *mesh = item->mesh;

	if (mesh->strokes)
		draw.state.cull = CULL_NONE;
	draw.variant = variant_for(builder->list, item, &draw, role);
	draw.nearest_mipmap = lod_allows_nearest_mipmap(builder->list, item, &draw.variant);

	struct draw facets = draw;
	const int first_facet = variant_for_facets(builder->list, item, &facets);

	add_range(builder, item, draw, 0, first_facet);
	add_range(builder, item, facets, first_facet, mesh->indices.count);
}

void pass_add(struct pass_builder *builder, const struct queue_item *item, struct draw_state state,
              enum draw_role role)
{
	add_draw(builder, item, (struct draw){state, .flat.opacity = 1}, role);
}

void pass_add_flat(struct pass_builder *builder, const struct queue_item *item,
                   struct draw_state state, struct flat_override flat)
{
	add_draw(builder, item, (struct draw){state, .flat = flat}, ROLE_FLAT);
}

/* Makes the rest of a batch further instances of the last draw. */
static void add_instances(struct pass_builder *builder, const struct batch *batch)
{
	struct draw_list *list = builder->list;
	const struct batch_member *members = list->batches.members.items;
	struct draw *draw = &list->draws.items[list->draws.count - 1];

	for (int i = members[batch->first].next; i != NO_INDEX; i = members[i].next)
		array_append(&list->instances, members[i].item);
	draw->instance_count = batch->count;
	builder->pass->instance_count += batch->count - 1;
	variant_for_instances(&draw->variant, members[batch->first].item, batch->count);
}

void pass_add_batches(struct pass_builder *builder, item_adder *add)
{
	const struct batches *batches = &builder->list->batches;
	const struct batch_member *members = batches->members.items;

	array_for_each(batch, &batches->all) {
		const struct queue_item *first = members[batch->first].item;
		const int draws = builder->pass->draw_count;

		add(builder, first);
		if (builder->pass->draw_count == draws + 1 &&
		    !deforms_on_cpu(builder->list->caps, first->mesh, first->material))
			add_instances(builder, batch);
		else
			for (int i = members[batch->first].next; i != NO_INDEX; i = members[i].next)
				add(builder, members[i].item);
	}
}

mat4s draw_list_clip_from_world(const struct draw_list *list, vec2s jitter)
{
	const struct size size = list->view.size;
	const mat4s aside = glms_translate_make(
		VEC3(2 * jitter.x / (float)size.width, 2 * jitter.y / (float)size.height, 0));
	const mat4s projection = glms_mat4_mul(aside, camera_projection(&list->view));

	return glms_mat4_mul(viewport_turn(list->viewport, projection), list->queue.view_from_world);
}

vec4s draw_list_hull_width(const struct draw_list *list, const struct mtoon *mtoon)
{
	const float width = 2 * camera_half_view(&list->view).y * mtoon->outline_screen_heights;
	const vec4s ahead = glms_vec4_negate(glms_mat4_transpose(list->queue.view_from_world).col[2]);
	vec4s plane =
		glms_vec4_scale(list->view.projection.orthographic ? (vec4s){{0, 0, 0, 1}} : ahead, width);

	plane.w += mtoon->outline_metres;
	return plane;
}

/* A stroke's corner lies half a width along it and half a width across. */
struct overhang draw_overhang(const struct draw_list *list, const struct draw *draw,
                              const struct queue_item *item)
{
	struct overhang overhang = {.pixels = fabsf(draw->flat.nudge.x) + fabsf(draw->flat.nudge.y)};

	if (item->mesh->strokes)
		overhang.pixels += GLM_SQRT2f * item->material->width / 2;
	if (draw->variant.hull) {
		const vec4s width = draw_list_hull_width(list, &item->material->mtoon);
		overhang.metres = fmaxf(bounds_farthest(&item->bounds, width),
		                        bounds_farthest(&item->bounds, glms_vec4_negate(width)));
	}
	overhang.metres += lod_overhang(item);
	if (material_moves_vertices(item->material))
		overhang.pixels = INFINITY;
	return overhang;
}

static void add_sprite_pass(struct draw_list *list)
{
	struct pass_builder builder =
		pass_begin(list, PASS_SPRITES, viewport_pixel_projection(list->viewport));

	array_for_each(item, &list->queue.sprites)
		pass_add(&builder, item, draw_state_for(item->material, &list->view.render, false),
		         ROLE_SURFACE);
}

void draw_list_build(struct draw_list *list, const struct view *view, int exposure,
                     struct viewport viewport, const struct gpu_caps *caps)
{
	list->scene = *view->scene;
	if (exposure > 0)
		list->scene.worlds.items =
			list->scene.exposures.items + (ptrdiff_t)(exposure - 1) * list->scene.nodes.count;
	list->view = *view;
	list->view.scene = &list->scene;
	list->viewport = viewport;
	list->caps = caps;
	list->draws.count = list->instances.count = 0;
	memset(list->passes, 0, sizeof(list->passes));
	queue_fill(&list->queue, &list->view);

	const mat4s clip_from_world = draw_list_clip_from_world(list, GLMS_VEC2_ZERO);

	lod_select(list, clip_from_world);
	lighting_gather(&list->lighting, &list->view, list->queue.reflective);
	add_shadow_passes(list, clip_from_world);
	add_background_pass(list);
	add_color_pass(list, clip_from_world);
	add_sprite_pass(list);
}
