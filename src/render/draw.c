/* One draw call: its program, its uniforms and its mesh. */
#include "math/color.h"
#include "render/frame.h"
#include "scene/deform.h"

/* VC4 uploads a palette whole, so it should fit; but every size is another program. */
enum { PALETTE_STEP = 32 };

/* A float then still tells milliseconds apart. */
#define SHADER_TIME_WRAP 3600

static void set_state(struct renderer *renderer, struct draw_state wanted)
{
	state_apply(&renderer->state, &wanted);
	renderer->state = wanted;
}

void frame_begin_pass(struct frame *frame, mat4s clip_from_world)
{
	frame->renderer->passes++;
	frame->clip_from_world = clip_from_world;
	frame->frustum = frustum_from_matrix(clip_from_world);
	set_state(frame->renderer, PLAIN_STATE);
}

bool frame_sees(const struct frame *frame, const struct queue_item *item)
{
	return !frame->scene->render.frustum_cull || !item_keeps_to_bounds(item) ||
	       frustum_touches(&frame->frustum, item->bounds);
}

/* GL ignores the uniforms that a variant lacks. */
static void upload_pass(const struct frame *frame, const GLint *at)
{
	const struct scene *scene = frame->scene;
	const struct lighting *lighting = &frame->lighting;
	const struct fog *fog = &scene->fog;

	glUniformMatrix4fv(at[UNIFORM_CLIP_FROM_WORLD], 1, GL_FALSE, frame->clip_from_world.raw[0]);
	glUniform4fv(at[UNIFORM_DEPTH_FROM_WORLD], 1, glms_mat4_transpose(frame->view).raw[2]);
	glUniform4fv(at[UNIFORM_PLANES], scene->render.planes.count, scene->render.planes.items->raw);
	glUniform3fv(at[UNIFORM_EYE], 1, scene->worlds.items[scene->camera].raw[3]);
	glUniform3f(at[UNIFORM_FOG], fog->end, 1 / fmaxf(fog->end - fog->start, 1e-20f), fog->density);
	glUniform1i(at[UNIFORM_TEXTURE], TEXTURE_UNIT);
	glUniform1f(at[UNIFORM_TIME], (float)fmod(scene->seconds, SHADER_TIME_WRAP));

	glUniform3fv(at[UNIFORM_AMBIENT], 2, lighting->ambient->raw);
	glUniform4fv(at[UNIFORM_SUNS], 2 * lighting->sun_count, lighting->suns->to_light.raw);
	glUniform4fv(at[UNIFORM_LAMPS], 3 * lighting->lamp_count, lighting->lamps->position.raw);
	glUniformMatrix4fv(at[UNIFORM_SHADOW_FROM_WORLD], 1, GL_FALSE,
	                   frame->shadow.map_from_world.raw[0]);
	glUniform4fv(at[UNIFORM_SHADOW_LIGHT], 1, frame->shadow.light.raw);
	glUniform2fv(at[UNIFORM_SHADOW_LIFT], 1, frame->shadow.lift.raw);
}

static struct variant variant_for(const struct frame *frame, const struct queue_item *item,
                                  const struct plain_look *plain)
{
	const struct material *material = item->material;
	const struct mesh *mesh = item->mesh;
	struct variant variant = {
		.plain = plain != NULL,
		.stroke = mesh->strokes,
		.bones = (mesh->bones.count + PALETTE_STEP - 1) / PALETTE_STEP * PALETTE_STEP,
		.influences = mesh->influences,
		.lit = material->lit && !plain && !mesh->strokes,
		.fog = material->fog && (!plain || plain->fogged) ? frame->scene->fog.mode : FOG_OFF,
		.cutout = material->texture && material->cutout > 0,
		.premultiplied = !plain && material->blend > BLEND_NORMAL,
		.planes = material->clip ? frame->scene->render.planes.count : 0,
	};

	variant.textured = plain ? variant.cutout : material->texture != NULL;
	if (variant.lit) {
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

/* In thick fog a thing must vanish, so it tends to the colour that its blend leaves unchanged. */
static vec3s fog_color(const struct scene *scene, enum blend blend)
{
	if (blend == BLEND_ADD || blend == BLEND_SCREEN)
		return GLMS_VEC3_ZERO;
	if (blend == BLEND_MULTIPLY)
		return GLMS_VEC3_ONE;
	return scene->fog.color.given ? scene->fog.color.rgb : scene->render.background;
}

static void upload_colors(const GLint *at, const struct material *material)
{
	const vec3s front = color_to_linear(material->color);
	const vec3s colors[] = {
		front,
		material->back_color.given ? color_to_linear(material->back_color.rgb) : front,
		color_to_linear(material->skin_color),
	};
	glUniform3fv(at[UNIFORM_COLORS], COUNT_OF(colors), colors->raw);
	glUniform3fv(at[UNIFORM_EMISSION], 1, color_to_linear(material->emission).raw);
}

static void upload_item(const struct frame *frame, const GLint *at, const struct queue_item *item,
                        const struct plain_look *plain)
{
	const struct material *material = item->material;
	const struct size surface = frame_surface_size(frame);
	const vec2s pixel = {{2 / (float)surface.width, 2 / (float)surface.height}};
	const struct plain_look look = plain ? *plain : (struct plain_look){0};
	const bool clockwise =
		material_raster(material, &frame->scene->render).front_face == WINDING_CW;

	if (!plain)
		upload_colors(at, material);
	glUniform4f(at[UNIFORM_MATERIAL], material->opacity, material->gloss, clockwise ? -1 : 1,
	            material->width / 2);
	glUniform4f(at[UNIFORM_PLAIN], look.color.x, look.color.y, look.color.z, material->cutout);
	glUniform4f(at[UNIFORM_PIXEL], pixel.x, pixel.y, look.nudge.x * pixel.x,
	            look.nudge.y * pixel.y);
	glUniform4f(at[UNIFORM_MAPPING], material->repeat.x, material->repeat.y, material->offset.x,
	            material->offset.y);
	glUniform3fv(at[UNIFORM_FOG_COLOR], 1,
	             fog_color(frame->scene, plain ? BLEND_OFF : material->blend).raw);
	if (at[UNIFORM_NORMAL_MATRIX] >= 0)
		glUniformMatrix3fv(
			at[UNIFORM_NORMAL_MATRIX], 1, GL_FALSE,
			normal_matrix(
				glms_scale(frame->scene->worlds.items[item->drawable->node], item->drawable->size))
				.raw[0]);
}

static void draw_variant(struct frame *frame, struct queue_item *item, struct variant variant,
                         const struct plain_look *plain)
{
	struct renderer *renderer = frame->renderer;
	struct program *program =
		frame->failed ? NULL
					  : programs_use(&renderer->programs, variant, item->material, frame->error);
	frame->failed = !program;
	if (!program)
		return;

	if (program->pass != renderer->passes)
		upload_pass(frame, program->uniforms);
	program->pass = renderer->passes;
	upload_item(frame, program->uniforms, item, plain);
	program_set_user_uniforms(program, item->material);
	glUniform4fv(program->uniforms[UNIFORM_ROWS], 3 * MAX(item->mesh->bones.count, 1),
	             queue_rows(&renderer->queue, frame->scene, item)->raw);

	cache_bind_mesh(&renderer->cache, item->mesh);
	glDrawElements(GL_TRIANGLES, item->mesh->indices.count, GL_UNSIGNED_SHORT, NULL);
	frame->cost->draw_calls++;
	frame->cost->triangles += item->mesh->indices.count / 3;
}

void frame_draw(struct frame *frame, struct queue_item *item, struct draw_state state,
                const struct plain_look *plain)
{
	const struct variant variant = variant_for(frame, item, plain);

	if (item->mesh->strokes)
		state.cull = GL_NONE;
	set_state(frame->renderer, state);
	if (variant.textured)
		cache_bind_texture(&frame->renderer->cache, item->material);
	draw_variant(frame, item, variant, plain);
}

void frame_draw_texture(struct frame *frame, GLuint texture, float opacity)
{
	const struct piece piece = {frame->renderer->quad, material_flat(GLMS_VEC3_ONE, opacity),
	                            glms_scale_make(VEC3(2, 2, 1))};
	struct queue_item item = queue_item_for_piece(&piece);

	frame_begin_pass(frame, GLMS_MAT4_IDENTITY);
	set_state(frame->renderer, state_for(&piece.material, &frame->scene->render, false));
	glBindTexture(GL_TEXTURE_2D, texture);
	draw_variant(frame, &item, (struct variant){.textured = true}, NULL);
}
