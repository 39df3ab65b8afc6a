#include "render/renderer.h"

#include "math/color.h"
#include "render/buffers.h"
#include "render/queue.h"
#include "render/raster.h"
#include "render/shadow.h"
#include "scene/camera.h"

/* VC4 uploads a palette whole, so it should fit; but every size is another program. */
enum { PALETTE_STEP = 32 };

struct renderer {
	struct programs programs;
	struct buffers buffers;
	struct shadow_map shadow_map;
	struct queue queue;
	struct raster_state raster;
	uint64_t passes;
};

/* What the draw calls of a frame share. */
struct frame {
	struct renderer *renderer;
	const struct scene *scene;
	struct frame_cost *cost;
	struct error *error;

	mat4s view;
	struct lighting lighting;
	struct shadow_view shadow;

	/* Of the pass being drawn. */
	mat4s clip_from_world;
	struct frustum frustum;
};

struct renderer *renderer_create(void)
{
	struct renderer *renderer = g_new0(struct renderer, 1);
	renderer->raster = RASTER_PLAIN;
	raster_apply(NULL, renderer->raster);
	glDisable(GL_DITHER);
	return renderer;
}

void renderer_destroy(struct renderer *renderer)
{
	if (!renderer)
		return;
	programs_finish(&renderer->programs);
	buffers_finish(&renderer->buffers);
	shadow_map_finish(&renderer->shadow_map);
	queue_finish(&renderer->queue);
	g_free(renderer);
}

const char *renderer_name(void)
{
	return (const char *)glGetString(GL_RENDERER);
}

int renderer_largest_side(void)
{
	GLint side = 0;
	glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &side);
	return side;
}

static void set_raster(struct renderer *renderer, struct raster_state wanted)
{
	raster_apply(&renderer->raster, wanted);
	renderer->raster = wanted;
}

static void begin_pass(struct frame *frame, mat4s clip_from_world)
{
	frame->renderer->passes++;
	frame->clip_from_world = clip_from_world;
	frame->frustum = frustum_from_matrix(clip_from_world);
	set_raster(frame->renderer, RASTER_PLAIN);
}

static bool in_view(const struct frame *frame, const struct queue_item *item)
{
	return !frame->scene->render.frustum_cull || frustum_touches(&frame->frustum, item->bounds);
}

/* GL ignores the uniforms that a variant lacks. */
static void upload_pass(const struct frame *frame, const GLint *at)
{
	const struct scene *scene = frame->scene;
	const struct lighting *lighting = &frame->lighting;
	const struct fog *fog = &scene->fog;

	glUniformMatrix4fv(at[UNIFORM_CLIP_FROM_WORLD], 1, GL_FALSE, frame->clip_from_world.raw[0]);
	glUniform4fv(at[UNIFORM_DEPTH_FROM_WORLD], 1, glms_mat4_transpose(frame->view).raw[2]);
	glUniform3fv(at[UNIFORM_EYE], 1, scene->worlds.items[scene->camera].raw[3]);

	glUniform3fv(at[UNIFORM_AMBIENT], 2, lighting->ambient->raw);
	glUniform4fv(at[UNIFORM_SUNS], 2 * lighting->sun_count, lighting->suns->to_light.raw);
	glUniform4fv(at[UNIFORM_LAMPS], 3 * lighting->lamp_count, lighting->lamps->position.raw);
	glUniformMatrix4fv(at[UNIFORM_SHADOW_FROM_WORLD], 1, GL_FALSE,
	                   frame->shadow.map_from_world.raw[0]);
	glUniform4fv(at[UNIFORM_SHADOW_LIGHT], 1, frame->shadow.light.raw);
	glUniform2fv(at[UNIFORM_SHADOW_LIFT], 1, frame->shadow.lift.raw);

	glUniform3fv(at[UNIFORM_FOG_COLOR], 1,
	             fog->color.given ? fog->color.rgb.raw : scene->render.background.raw);
	glUniform3f(at[UNIFORM_FOG], fog->end, 1 / fmaxf(fog->end - fog->start, 1e-20f), fog->density);
}

/* Adds what the mesh needs to the variant. Returns the uniforms' locations, or NULL. */
static const GLint *use_program(const struct frame *frame, const struct mesh *mesh,
                                struct variant variant)
{
	variant.bones = (mesh->bones.count + PALETTE_STEP - 1) / PALETTE_STEP * PALETTE_STEP;
	variant.blends_bones = mesh->blends_bones;

	struct program *program = programs_use(&frame->renderer->programs, variant, frame->error);
	if (!program)
		return NULL;
	if (program->pass != frame->renderer->passes)
		upload_pass(frame, program->uniforms);
	program->pass = frame->renderer->passes;
	return program->uniforms;
}

static void draw_mesh(const struct frame *frame, const GLint *at, struct queue_item *item)
{
	struct mesh *mesh = item->drawable->mesh;
	const vec4s *rows = queue_rows(&frame->renderer->queue, frame->scene, item);

	glUniform4fv(at[UNIFORM_ROWS], 3 * MAX(mesh->bones.count, 1), rows->raw);
	buffers_bind(&frame->renderer->buffers, mesh);
	glDrawElements(GL_TRIANGLES, mesh->indices.count, GL_UNSIGNED_SHORT, NULL);
	frame->cost->draw_calls++;
	frame->cost->triangles += mesh->indices.count / 3;
}

static bool draw_caster(const struct frame *frame, struct queue_item *item)
{
	if (!item->drawable->material.cast_shadow || !in_view(frame, item))
		return true;

	const GLint *at =
		use_program(frame, item->drawable->mesh, (struct variant){.depth_only = true});
	if (at)
		draw_mesh(frame, at, item);
	return at;
}

static bool draw_shadows(struct frame *frame)
{
	struct renderer *renderer = frame->renderer;
	if (!renderer->queue.any_lit || bounds_empty(renderer->queue.casters))
		frame->lighting.shadow = SHADOW_NONE;
	if (frame->lighting.shadow == SHADOW_NONE)
		return true;

	frame->shadow = shadow_view_fit(&frame->lighting, renderer->queue.casters);
	begin_pass(frame, frame->shadow.clip_from_world);
	bool sound = shadow_map_begin(&renderer->shadow_map, frame->error);
	array_for_each(item, &renderer->queue.solid)
		sound = sound && draw_caster(frame, item);
	shadow_map_end(&renderer->shadow_map);
	return sound;
}

static struct variant surface_variant(const struct frame *frame, const struct material *material)
{
	struct variant variant = {.lit = material->lit,
	                          .fog = material->fog ? frame->scene->fog.mode : FOG_OFF};
	if (material->lit) {
		variant.suns = frame->lighting.sun_count;
		variant.lamps = frame->lighting.lamp_count;
		variant.shadow = frame->lighting.shadow;
	}
	return variant;
}

/* The cofactors: the inverse transpose, but for a factor, and a flat matrix has them too. */
static mat3s normal_matrix(mat4s world)
{
	const mat3s axes = glms_mat4_pick3(world);
	mat3s cofactors;
	float largest = FLT_MIN;

	for (int i = 0; i < 3; i++) {
		cofactors.col[i] = glms_vec3_cross(axes.col[(i + 1) % 3], axes.col[(i + 2) % 3]);
		largest = fmaxf(largest, glms_vec3_max(glms_vec3_abs(cofactors.col[i])));
	}
	return glms_mat3_scale(cofactors, (mat4_mirrors(world) ? -1.0f : 1.0f) / largest);
}

static void upload_material(const struct frame *frame, const GLint *at,
                            const struct drawable *drawable)
{
	const struct material *material = &drawable->material;
	const vec3s front = color_to_linear(material->color);
	const vec3s colors[] = {
		front,
		material->back_color.given ? color_to_linear(material->back_color.rgb) : front,
		color_to_linear(material->skin_color),
	};

	glUniform3fv(at[UNIFORM_COLORS], COUNT_OF(colors), colors->raw);
	glUniform3f(at[UNIFORM_MATERIAL], material->opacity, material->gloss,
	            raster_fronts_are_clockwise(&frame->scene->render, material) ? -1 : 1);
	if (at[UNIFORM_NORMAL_MATRIX] >= 0)
		glUniformMatrix3fv(
			at[UNIFORM_NORMAL_MATRIX], 1, GL_FALSE,
			normal_matrix(drawable_frame(drawable, NULL, frame->scene->worlds.items)).raw[0]);
}

static bool draw_surface(const struct frame *frame, struct queue_item *item)
{
	const struct drawable *drawable = item->drawable;
	if (!in_view(frame, item))
		return true;

	const GLint *at =
		use_program(frame, drawable->mesh, surface_variant(frame, &drawable->material));
	if (!at)
		return false;
	set_raster(frame->renderer, raster_for(&frame->scene->render, &drawable->material,
	                                       item->mirrored != mat4_mirrors(frame->view)));
	upload_material(frame, at, drawable);
	draw_mesh(frame, at, item);
	return true;
}

/* By swapping rows, which is exact where sines and cosines are not. */
static mat4s turn_clockwise(mat4s projection, int quarter_turns)
{
	for (int turn = 0; turn < quarter_turns; turn++) {
		for (int column = 0; column < 4; column++) {
			const vec4s old = projection.col[column];
			projection.col[column] = (vec4s){{old.y, -old.x, old.z, old.w}};
		}
	}
	return projection;
}

static bool draw_picture(struct frame *frame, struct viewport viewport)
{
	const struct scene *scene = frame->scene;
	const struct size surface = size_turned(viewport.size, viewport.quarter_turns);
	const mat4s projection =
		turn_clockwise(lens_projection(&scene->lens, viewport.size), viewport.quarter_turns);
	const vec3s background = scene->render.background;

	/* Clearing everything, first, saves a tiled GPU from loading the last frame. */
	begin_pass(frame, glms_mat4_mul(projection, frame->view));
	glViewport(0, 0, surface.width, surface.height);
	glClearColor(background.x, background.y, background.z, 1);
	glClearDepthf(scene->render.depth_clear);
	glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);

	bool sound = true;
	array_for_each(item, &frame->renderer->queue.solid)
		sound = sound && draw_surface(frame, item);
	array_for_each(item, &frame->renderer->queue.clear)
		sound = sound && draw_surface(frame, item);
	return sound;
}

bool renderer_draw(struct renderer *renderer, const struct scene *scene, struct viewport viewport,
                   struct frame_cost *cost, struct error *error)
{
	struct frame frame = {renderer, scene, cost, error, .view = camera_view(scene)};

	*cost = (struct frame_cost){0};
	buffers_prune(&renderer->buffers);
	queue_fill(&renderer->queue, scene, frame.view);
	lighting_gather(&frame.lighting, scene);
	if (!draw_shadows(&frame) || !draw_picture(&frame, viewport))
		return false;

	const GLenum code = glGetError();
	return code == GL_NO_ERROR || fail(error, ERROR_SYSTEM, "GL error 0x%x%s", code,
	                                   code == GL_OUT_OF_MEMORY ? ": out of GPU memory" : "");
}
