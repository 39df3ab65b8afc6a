/* Issues the draw calls for one item: it chooses the program, uploads the uniforms and binds the
 * mesh. */
#include "math/color.h"
#include "render/frame.h"
#include "render/gl_check.h"
#include "render/program_trial.h"
#include "render/shader_variant.h"

/* A texel of a blended material counts as opaque from this alpha up. */
#define OPAQUE_ALPHA 0.99f

void frame_begin_pass(struct frame *frame, mat4s clip_from_world)
{
	frame->renderer->passes++;
	frame->repeatable = NULL;
	mesh_cache_unbind_mesh(&frame->renderer->cache);
	frame->clip_from_world = clip_from_world;
	frame->frustum = frustum_from_matrix(clip_from_world);
	renderer_set_state(frame->renderer, PLAIN_STATE);
}

bool frame_sees(const struct frame *frame, const struct queue_item *item)
{
	return !frame->scene->render.frustum_cull || !item_keeps_to_bounds(item) ||
	       frustum_touches(&frame->frustum, &item->bounds);
}

/* Returns a scale for depths that leaves the fog little to compute for each pixel. */
static float fog_per_metre(const struct fog *fog)
{
	if (fog->mode == FOG_LINEAR)
		return 1 / fmaxf(fog->end - fog->start, 1e-12f);
	return fog->density * (fog->mode == FOG_EXP ? GLM_LOG2Ef : sqrtf(GLM_LOG2Ef));
}

/* GL ignores the uniforms that a variant lacks. */
static void upload_pass(const struct frame *frame, const GLint *at)
{
	const struct scene *scene = frame->scene;
	const struct lighting *lighting = &frame->lighting;
	const struct fog *fog = &scene->fog;
	const vec3s middle = glms_vec3_center(lighting->ambient[0], lighting->ambient[1]);
	const vec3s ambient[] = {middle, glms_vec3_sub(lighting->ambient[1], middle)};

	glUniformMatrix4fv(at[UNIFORM_CLIP_FROM_WORLD], 1, GL_FALSE, frame->clip_from_world.raw[0]);
	glUniform4fv(at[UNIFORM_FOG_FROM_WORLD], 1,
	             glms_vec4_scale(glms_mat4_transpose(frame->view).col[2], fog_per_metre(fog)).raw);
	glUniform4fv(at[UNIFORM_PLANES], scene->render.planes.count, scene->render.planes.items->raw);
	glUniform3fv(at[UNIFORM_EYE], 1, scene->worlds.items[scene->camera].raw[3]);
	glUniform1f(at[UNIFORM_FOG_END], fog->end * fog_per_metre(fog));
	glUniform1i(at[UNIFORM_TEXTURE], TEXTURE_UNIT);
	glUniform1i(at[UNIFORM_EMISSION_TEXTURE], EMISSION_UNIT);
	glUniform1f(at[UNIFORM_TIME], frame->shader_time);

	glUniform3fv(at[UNIFORM_AMBIENT], 2, ambient->raw);
	glUniform4fv(at[UNIFORM_DIRECTIONALS], 2 * lighting->directional_count,
	             lighting->directionals->to_light.raw);
	glUniform4fv(at[UNIFORM_PUNCTUALS], 3 * lighting->punctual_count,
	             lighting->punctuals->position.raw);
	glUniformMatrix4fv(at[UNIFORM_SHADOW_FROM_WORLD], 1, GL_FALSE,
	                   frame->shadow.map_from_world.raw[0]);
	glUniform1iv(
		at[UNIFORM_SHADOW_MAPS], SHADOW_MAPS,
		(GLint[SHADOW_MAPS]){FIRST_SHADOW_UNIT, FIRST_SHADOW_UNIT + 1, FIRST_SHADOW_UNIT + 2});
	glUniform2fv(at[UNIFORM_SHADOW_STRENGTHS], 1, frame->shadow_layers.opacities + 1);
	glUniform4fv(at[UNIFORM_SHADOW_LIGHT], 1, frame->shadow.light.raw);
	glUniform2fv(at[UNIFORM_SHADOW_NORMAL_BIAS], 1, frame->shadow.normal_bias.raw);
}

/* Returns the cofactor matrix: a scaled inverse transpose that a singular matrix has too. */
static mat3s normal_matrix(const vec4s *rows)
{
	const mat4s world = glms_mat4_transpose((mat4s){.col = {rows[0], rows[1], rows[2]}});
	const mat3s axes = glms_mat4_pick3(world);
	mat3s cofactors;
	float largest = FLT_MIN;

	for (int i = 0; i < 3; i++) {
		cofactors.col[i] = glms_vec3_cross(axes.col[(i + 1) % 3], axes.col[(i + 2) % 3]);
		largest = fmaxf(largest, glms_vec3_max(glms_vec3_abs(cofactors.col[i])));
	}
	return glms_mat3_scale(cofactors, (mat4_mirrors(world) ? -1.0f : 1.0f) / largest);
}

/* In thick fog an item must vanish, so it tends to the neutral colour of its blend mode. */
static vec3s fog_color(const struct scene *scene, enum blend blend)
{
	if (blend == BLEND_ADD || blend == BLEND_SCREEN)
		return GLMS_VEC3_ZERO;
	if (blend == BLEND_MULTIPLY)
		return GLMS_VEC3_ONE;
	return scene->fog.color.given ? scene->fog.color.rgb : scene->render.background;
}

/* Returns the colour that the vertex shader would compute for this vertex. */
static vec3s tinted_color(const struct vertex *vertex, vec3s tint, vec3s skin)
{
	const vec3s own =
		glms_vec3_divs(VEC3(vertex->color[0], vertex->color[1], vertex->color[2]), UINT16_MAX);

	tint = glms_vec3_lerp(GLMS_VEC3_ONE, tint, (float)vertex->params.tint / UINT8_MAX);
	skin = glms_vec3_lerp(GLMS_VEC3_ONE, skin, (float)vertex->params.skin / UINT8_MAX);
	return glms_vec3_mul(own, glms_vec3_mul(tint, skin));
}

static void upload_colors(const struct program *program, const struct queue_item *item)
{
	const struct material *material = item->material;
	const struct vertex *any = item->mesh->vertices.items;
	const GLint *at = program->uniforms;
	const vec3s front = color_to_linear(material->color),
				skin = color_to_linear(material->skin_color);
	const vec3s back =
		material->back_color.given ? color_to_linear(material->back_color.rgb) : front;

	glUniform3fv(at[UNIFORM_EMISSION], 1, color_to_linear(material->emission).raw);
	if (!program->variant.uniform_color) {
		glUniform3fv(
			at[UNIFORM_COLORS], 3, (vec3s[]) { front, back, skin } -> raw);
		return;
	}
	glUniform3fv(at[UNIFORM_FRONT], 1, tinted_color(any, front, skin).raw);
	glUniform3fv(at[UNIFORM_BACK], 1, tinted_color(any, back, skin).raw);
	glUniform1f(at[UNIFORM_GLOSS], fmaxf((float)any->params.gloss / UINT8_MAX, material->gloss));
	glUniform1f(at[UNIFORM_GLOW], (float)any->params.glow / UINT8_MAX);
}

static void upload_material(const struct frame *frame, const struct program *program,
                            const struct queue_item *item, const struct flat_override *flat)
{
	const struct material *material = item->material;
	const GLint *at = program->uniforms;
	const struct size picture = size_turned(frame->viewport.size, frame->viewport.quarter_turns);
	const vec2s pixel = {{2 / (float)picture.width, 2 / (float)picture.height}};
	const vec2s nudge = flat ? flat->nudge : GLMS_VEC2_ZERO;
	const bool clockwise =
		material_raster(material, &frame->scene->render).front_face == WINDING_CW;

	if (flat)
		glUniform4fv(at[UNIFORM_PLAIN_COLOR], 1, glms_vec4(flat->color, flat->opacity).raw);
	else
		upload_colors(program, item);
	glUniform3f(at[UNIFORM_MATERIAL], material->gloss, clockwise ? -1 : 1, material->width / 2);
	glUniform2f(at[UNIFORM_ALPHA], material->opacity,
	            material->cutout > 0 ? material->cutout : OPAQUE_ALPHA);
	glUniform4f(at[UNIFORM_PIXEL], pixel.x, pixel.y, nudge.x * pixel.x, nudge.y * pixel.y);
	glUniform4f(at[UNIFORM_MAPPING], material->repeat.x, material->repeat.y, material->offset.x,
	            material->offset.y);
	glUniform3fv(at[UNIFORM_FOG_COLOR], 1,
	             fog_color(frame->scene, flat ? BLEND_OFF : material->blend).raw);
}

/* Tries the variant without the user's shader, and then without its shadow lookup. */
static enum trial_result use_fallback(struct renderer *renderer, struct variant variant,
                                      struct error *error)
{
	static const struct material no_shader;
	const enum trial_result result = trial_use_program(renderer, variant, &no_shader, error);

	if (result != TRIAL_REFUSED || !variant.shadow)
		return result;
	variant.shadow = variant.soft_shadow = variant.faded_shadows = 0;
	return trial_use_program(renderer, variant, &no_shader, error);
}

static void note_refusal(struct frame *frame, const struct queue_item *item,
                         const struct error *reason)
{
	struct error *refusal = &frame->cost->refusal;

	if (refusal->code != ERROR_NONE)
		return;
	*refusal = *reason;
	if (item->drawable)
		error_prefix(refusal, "%s", frame->scene->nodes.items[item->drawable->node].name);
}

/* Returns NULL if the item has to be left out, or if the frame has failed. */
static struct program *choose_program(struct frame *frame, struct variant variant,
                                      const struct queue_item *item)
{
	struct renderer *renderer = frame->renderer;
	struct error error;
	enum trial_result result = trial_use_program(renderer, variant, item->material, &error);

	/* If the fallback is refused too, its error stands, since the user's shader is not to blame. */
	if (result == TRIAL_REFUSED) {
		result = use_fallback(renderer, variant, &error);
		note_refusal(frame, item, &error);
	}
	if (result == TRIAL_UNKNOWN) {
		*frame->error = error;
		frame->failed = true;
	}
	return result == TRIAL_PASSED ? renderer->programs.in_use : NULL;
}

/* Makes the program current and sets all stale uniforms, except for the item's matrices. */
static bool use_program(struct frame *frame, struct variant variant, const struct queue_item *item,
                        const struct flat_override *flat)
{
	const struct material *material = item->material;
	const struct renderer *renderer = frame->renderer;
	struct program *program = frame->failed ? NULL : choose_program(frame, variant, item);
	if (!program)
		return false;

	if (program->pass != renderer->passes) {
		upload_pass(frame, program->uniforms);
		program->pass = renderer->passes;
		program->material = NULL;
	}
	/* Each copy of an outline has its own offset, so its uniforms are always uploaded. */
	if (!program->material || !material_same(program->material, material) ||
	    (variant.uniform_color && program->mesh != item->mesh) || (flat && flat->is_outline)) {
		upload_material(frame, program, item, flat);
		program_set_user_uniforms(program, material);
		program->material = material;
		program->mesh = item->mesh;
	}
	return true;
}

/* Draws with the current program and mesh. `first` and `count` select a range of indices. */
static void draw_placed(struct frame *frame, const vec4s *rows, int matrices, int first, int count)
{
	const GLint *at = frame->renderer->programs.in_use->uniforms;

	glUniform4fv(at[UNIFORM_ROWS], 3 * MAX(matrices, 1), rows->raw);
	if (at[UNIFORM_NORMAL_MATRIX] >= 0)
		glUniformMatrix3fv(at[UNIFORM_NORMAL_MATRIX], 1, GL_FALSE, normal_matrix(rows).raw[0]);
	glDrawElements(GL_TRIANGLES, count, GL_UNSIGNED_SHORT,
	               GSIZE_TO_POINTER(sizeof(uint16_t) * first));
	frame->cost->draw_calls++;
	frame->cost->triangles += count / 3;
}

static const vec4s *rows_of(const struct frame *frame, const struct queue_item *item)
{
	return &frame->renderer->queue.rows.items[item->first_row];
}

static void draw_range(struct frame *frame, const struct queue_item *item, struct variant variant,
                       const struct flat_override *flat, int first, int count)
{
	static const mat4s in_the_world = GLMS_MAT4_IDENTITY_INIT;
	struct renderer *renderer = frame->renderer;
	struct mesh *mesh = item->mesh;

	if (count == 0 || !use_program(frame, variant, item, flat))
		return;

	const bool skinned = frame_skins_on_cpu(frame, item);
	const bool deformed = skinned || mesh->morphs.count > 0;

	mesh_cache_bind_mesh(&renderer->cache, mesh,
	                     deformed
	                         ? dynamic_vertices_update(&renderer->dynamic_vertices, frame->scene,
	                                                   &renderer->queue, item, skinned)
	                         : 0);
	/* Mesa crashes on a draw from a buffer that it could not allocate. */
	frame->failed = !gl_check(frame->error);
	if (frame->failed)
		return;

	if (skinned)
		draw_placed(frame, in_the_world.col, 1, first, count);
	else
		draw_placed(frame, rows_of(frame, item), mesh->bones.count, first, count);
	if (!deformed && count == mesh->indices.count)
		frame->repeatable = item;
}

bool frame_repeat(struct frame *frame, const struct queue_item *item)
{
	const struct queue_item *last = frame->repeatable;
	if (!last || last->mesh != item->mesh || last->mirrored != item->mirrored ||
	    last->opaque_texels_only != item->opaque_texels_only ||
	    !material_same(last->material, item->material))
		return false;

	draw_placed(frame, rows_of(frame, item), item->mesh->bones.count, 0, item->mesh->indices.count);
	return true;
}

void frame_draw(struct frame *frame, struct queue_item *item, struct draw_state state,
                const struct flat_override *flat)
{
	const struct material *material = item->material;
	const struct mesh *mesh = item->mesh;
	struct textures *textures = &frame->renderer->textures;

	frame->repeatable = NULL;
	if (mesh->strokes)
		state.cull = GL_NONE;
	renderer_set_state(frame->renderer, state);

	const struct variant variant = variant_for(frame, item, state.cull, flat);
	if (variant.textured)
		textures_bind(textures, TEXTURE_UNIT, material->textures[SLOT_COLOR], material);
	if (variant.emission_texture)
		textures_bind(textures, EMISSION_UNIT, material->textures[SLOT_EMISSION], material);

	if (mesh->first_facet < mesh->indices.count &&
	    variant_lights_facets_per_vertex(variant, item)) {
		draw_range(frame, item, variant, flat, 0, mesh->first_facet);
		draw_range(frame, item, variant_for_facets(variant), flat, mesh->first_facet,
		           mesh->indices.count - mesh->first_facet);
	} else {
		draw_range(frame, item, variant, flat, 0, mesh->indices.count);
	}
}

/* The quad is `side` wide in clip space. */
static void draw_quad(struct frame *frame, GLuint texture, float opacity, float side)
{
	const struct transient_draw transient = {frame->renderer->quad,
	                                         material_flat(GLMS_VEC3_ONE, opacity),
	                                         glms_scale_make(VEC3(side, side, 1))};
	struct queue_item item = queue_item_for_transient(&frame->renderer->queue, &transient);
	const struct size target = viewport_strip_size(frame->viewport);

	frame_begin_pass(frame, GLMS_MAT4_IDENTITY);
	glViewport(0, 0, target.width, target.height);
	renderer_set_state(frame->renderer,
	                   state_for(&transient.material, &frame->scene->render, false));
	glBindTexture(GL_TEXTURE_2D, texture);
	draw_range(frame, &item, (struct variant){.textured = true}, NULL, 0,
	           transient.mesh->indices.count);
}

void frame_draw_texture(struct frame *frame, GLuint texture, float opacity)
{
	draw_quad(frame, texture, opacity, 2);
}

/* Mesa tells the driver of a change of textures only when a program samples one. So this draws with
 * such a program, though no pixels, and the draw is no part of the scene's cost. */
void frame_release_textures(struct frame *frame)
{
	const struct frame_cost cost = *frame->cost;

	draw_quad(frame, 0, 1, 0);
	*frame->cost = cost;
}
