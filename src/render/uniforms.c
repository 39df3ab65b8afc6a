/* Uploads the current program's uniforms, in three groups that change at different rates. */
#include "render/renderer_private.h"

#include "math/color.h"
#include "scene/camera.h"

/* A texel of a blended material counts as opaque from this alpha up. */
#define OPAQUE_ALPHA 0.99f

/* A scroll repeats after this many UV units, even if its texture is mirrored or scaled by 0.05. */
#define UV_PERIOD 40

#define FLOATS_OF(member) \
	offsetof(struct material, member), sizeof(((struct material *)NULL)->member) / sizeof(float)
#define COLOR_OF(member) FLOATS_OF(member), true
#define MATERIAL_SOURCE(index, name, ...) {__VA_ARGS__},

/* A uniform that is not simply a material's member has a count of 0. */
static const struct material_source {
	size_t offset, count;
	bool is_color;
} material_sources[] = {SHADER_UNIFORMS(MATERIAL_SOURCE)};

/* Returns a scale for depths that leaves the fog little to compute for each pixel. */
static float fog_per_metre(const struct fog *fog)
{
	if (fog->mode == FOG_LINEAR)
		return 1 / fmaxf(fog->end - fog->start, 1e-12f);
	return fog->density * (fog->mode == FOG_EXP ? GLM_LOG2Ef : sqrtf(GLM_LOG2Ef));
}

/* An orthographic camera's rays are parallel, which reflections and rims would otherwise belie. */
static vec3s eye_for(const struct variant *variant, const struct view *view)
{
	const mat4s camera = view_camera_matrix(view);
	const bool distant = view->projection.orthographic && (variant->pbr || variant->mtoon);

	return vec3_step(mat4_origin(camera), glms_vec3(camera.col[2]),
	                 distant ? 1e4f * view->projection.width : 0);
}

static void set_environment(const GLint *at, const struct draw_list *list)
{
	const struct lighting *lighting = &list->lighting;
	const float turn = glm_rad(list->view.render.environment_deg);

	glUniform3fv(at[UNIFORM_IRRADIANCE], SH_COEFFICIENTS, lighting->irradiance->raw);
	glUniform3fv(at[UNIFORM_ENVIRONMENT_TINT], 1, lighting->environment_tint.raw);
	glUniform3f(at[UNIFORM_ENVIRONMENT_SHAPE], cosf(turn), sinf(turn),
	            1 / (float)lighting->environment->side);
}

static void set_lights(const GLint *at, const struct draw_list *list)
{
	const struct lighting *lighting = &list->lighting;
	const vec3s middle = glms_vec3_center(lighting->ambient[0], lighting->ambient[1]);
	const vec3s ambient[] = {middle, glms_vec3_sub(lighting->ambient[1], middle)};

	glUniform1f(at[UNIFORM_EXPOSURE], list->view.render.exposure);
	glUniform3fv(at[UNIFORM_AMBIENT], 2, ambient->raw);
	glUniform4fv(at[UNIFORM_DIRECTIONALS], 2 * lighting->directional_count,
	             lighting->directionals->to_light.raw);
	glUniform4fv(at[UNIFORM_PUNCTUALS], 3 * lighting->punctual_count,
	             lighting->punctuals->position.raw);
	glUniformMatrix4fv(at[UNIFORM_SHADOW_FROM_WORLD], 1, GL_FALSE,
	                   list->shadow.map_from_world.raw[0]);
	glUniform2fv(at[UNIFORM_SHADOW_STRENGTHS], 1, list->shadow_layers.opacities + 1);
	glUniform4fv(at[UNIFORM_SHADOW_LIGHT], 1, list->shadow.light.raw);
	glUniform2fv(at[UNIFORM_SHADOW_NORMAL_BIAS], 1, list->shadow.normal_bias.raw);
	if (lighting->environment)
		set_environment(at, list);
}

/* GL ignores the uniforms that a variant lacks. */
void uniforms_set_pass(const struct program *program, const struct draw_list *list,
                       mat4s clip_from_world, float seconds)
{
	const GLint *at = program->uniforms;
	const struct planes *planes = &list->view.render.planes;
	const struct fog *fog = &list->scene.fog;

	glUniformMatrix4fv(at[UNIFORM_CLIP_FROM_WORLD], 1, GL_FALSE, clip_from_world.raw[0]);
	glUniform4fv(
		at[UNIFORM_FOG_FROM_WORLD], 1,
		glms_vec4_scale(glms_mat4_transpose(list->queue.view_from_world).col[2], fog_per_metre(fog))
			.raw);
	glUniform4fv(at[UNIFORM_PLANES], planes->count, planes->items->raw);
	glUniform3fv(at[UNIFORM_EYE], 1, eye_for(&program->variant, &list->view).raw);
	glUniform3fv(at[UNIFORM_CAMERA_UP], 1, view_camera_matrix(&list->view).raw[1]);
	glUniform1f(at[UNIFORM_FOG_END], fog->end * fog_per_metre(fog));
	glUniform1f(at[UNIFORM_TIME], seconds);
	if (program->variant.lit)
		set_lights(at, list);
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
static vec3s fog_color(const struct view *view, enum blend blend)
{
	const struct optional_color *color = &view->scene->fog.color;

	if (blend == BLEND_ADD || blend == BLEND_SCREEN)
		return GLMS_VEC3_ZERO;
	if (blend == BLEND_MULTIPLY)
		return GLMS_VEC3_ONE;
	return color->given ? color->rgb : view->render.background;
}

/* Sets what the vertex shader needs to apply the material to each vertex. */
static void upload_vertex_factors(const GLint *at, const struct material *material, vec3s back)
{
	const vec3s colors[] = {color_to_linear(material->color), color_to_linear(back),
	                        color_to_linear(material->skin_color)};
	const struct finish least = material_finish_of(material, (struct finish){0});

	glUniform3fv(at[UNIFORM_COLORS], COUNT_OF(colors), colors->raw);
	glUniform4f(at[UNIFORM_FINISH], !(material->overrides & OVERRIDE(ROUGHNESS)),
	            !(material->overrides & OVERRIDE(METALNESS)), least.gloss, least.metalness);
}

void uniforms_set_colors(const struct program *program, const struct draw_list *list,
                         const struct queue_item *item)
{
	const float exposure = list->view.render.exposure;
	const struct material *material = item->material;
	const struct vertex *any = item->mesh->vertices.items;
	const GLint *at = program->uniforms;
	const vec3s back = material->back_color.given ? material->back_color.rgb : material->color;

	if (program->variant.emits)
		glUniform3fv(at[UNIFORM_EMISSION], 1,
		             glms_vec3_scale(color_to_linear(material->emission), exposure).raw);
	if (!program->variant.uniform_color) {
		upload_vertex_factors(at, material, back);
		return;
	}

	const struct finish finish =
		material_finish_of(material, (struct finish){(float)any->params.gloss / UINT8_MAX,
	                                                 (float)any->metalness / UINT8_MAX});
	glUniform3fv(at[UNIFORM_FRONT], 1, material_tint(material, any, material->color).raw);
	if (program->variant.two_sided)
		glUniform3fv(at[UNIFORM_BACK], 1, material_tint(material, any, back).raw);
	glUniform1f(at[UNIFORM_GLOSS], finish.gloss);
	glUniform1f(at[UNIFORM_METALNESS], finish.metalness);
	glUniform1f(at[UNIFORM_GLOW], exposure * (float)any->params.glow / UINT8_MAX);
}

static void upload_uv_transforms(const struct program *program, const struct material *material)
{
	vec3s rows[MATERIAL_UNITS][2];

	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		if (program->variant.maps[slot].unit)
			memcpy(rows[program->variant.maps[slot].unit - 1],
			       material_mapping(material, slot).transform, sizeof(*rows));
	glUniform3fv(program->uniforms[UNIFORM_UV_TRANSFORMS], 2 * program->variant.texture_units,
	             rows[0]->raw);
}

/* Whole periods are dropped, so that a float stays fine for months. A mask gives each texel its own
 * period, so then the time wraps as that of users' shaders does. */
static vec3s uv_animation(const struct material *material, const struct scene *scene)
{
	const struct mtoon *mtoon = &material->mtoon;

	if (material->textures[SLOT_UV_ANIMATION_MASK])
		return glms_vec3_scale(VEC3(mtoon->scroll.x, mtoon->scroll.y, mtoon->spin),
		                       shader_time(scene));
	return VEC3((float)fmod(mtoon->scroll.x * scene->seconds, UV_PERIOD),
	            (float)fmod(mtoon->scroll.y * scene->seconds, UV_PERIOD),
	            (float)fmod(mtoon->spin * scene->seconds, 2 * G_PI));
}

/* The section's colour tints the shade as it does the lit side. */
static void upload_mtoon(const GLint *at, const struct draw_list *list,
                         const struct material *material)
{
	const vec3s shade = glms_vec3_mul(color_to_linear(material->mtoon.shade_color),
	                                  color_to_linear(material->color));

	glUniform3fv(at[UNIFORM_SHADE_COLOR], 1, shade.raw);
	glUniform4fv(at[UNIFORM_HULL_FROM_WORLD], 1, draw_list_hull_width(list, &material->mtoon).raw);
	glUniform3fv(at[UNIFORM_UV_ANIMATION], 1, uv_animation(material, &list->scene).raw);
}

static void upload_member(GLint location, const struct material_source *source,
                          const struct material *material)
{
	static void (*const uploads[])(GLint, GLsizei, const GLfloat *) = {
		NULL, glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv};
	vec4s value = GLMS_VEC4_ZERO;

	memcpy(value.raw, (const char *)material + source->offset, sizeof(float) * source->count);
	if (source->is_color)
		value = glms_vec4(color_to_linear(glms_vec3(value)), value.w);
	uploads[source->count](location, 1, value.raw);
}

void uniforms_set_material(const struct program *program, const struct draw_list *list,
                           const struct draw *draw, const struct queue_item *item)
{
	const struct material *material = item->material;
	const struct flat_override *flat = &draw->flat;
	const GLint *at = program->uniforms;
	const struct size picture = size_turned(list->viewport.size, list->viewport.quarter_turns);
	const vec2s pixel = {{2 / (float)picture.width, 2 / (float)picture.height}};
	const bool clockwise = material_raster(material, &list->view.render).front_face == WINDING_CW;

	for (int i = 0; i < UNIFORM_COUNT; i++)
		if (material_sources[i].count && at[i] >= 0)
			upload_member(at[i], &material_sources[i], material);
	if (draw->variant.flat_color)
		glUniform4fv(at[UNIFORM_FLAT_COLOR], 1, glms_vec4(flat->color, flat->opacity).raw);
	else
		uniforms_set_colors(program, list, item);
	if (at[UNIFORM_UV_TRANSFORMS] >= 0)
		upload_uv_transforms(program, material);
	if (material->shading == SHADING_MTOON)
		upload_mtoon(at, list, material);
	glUniform1f(at[UNIFORM_FACING], clockwise ? -1 : 1);
	glUniform1f(at[UNIFORM_CUTOUT], material->cutout > 0 ? material->cutout : OPAQUE_ALPHA);
	glUniform4f(at[UNIFORM_PIXEL], pixel.x, pixel.y, flat->nudge.x * pixel.x,
	            flat->nudge.y * pixel.y);
	glUniform3fv(
		at[UNIFORM_FOG_COLOR], 1,
		fog_color(&list->view, draw->variant.flat_color ? BLEND_OFF : draw->state.blend).raw);
	uniforms_set_users(program, material);
}

void uniforms_set_pose(const struct program *program, const vec4s *palette, int bones)
{
	const GLint *at = program->uniforms;

	glUniform4fv(at[UNIFORM_BONE_PALETTE], 3 * MAX(bones, 1), palette->raw);
	if (at[UNIFORM_NORMAL_MATRIX] >= 0)
		glUniformMatrix3fv(at[UNIFORM_NORMAL_MATRIX], 1, GL_FALSE, normal_matrix(palette).raw[0]);
}

static void set_user_uniform(const struct user_uniform *uniform, const float *numbers)
{
	if (uniform->type == GL_FLOAT || uniform->type == GL_BOOL)
		glUniform1fv(uniform->location, 1, numbers);
	else if (uniform->type == GL_FLOAT_VEC2)
		glUniform2fv(uniform->location, 1, numbers);
	else if (uniform->type == GL_FLOAT_VEC3)
		glUniform3fv(uniform->location, 1, numbers);
	else if (uniform->type == GL_FLOAT_VEC4)
		glUniform4fv(uniform->location, 1, numbers);
	else if (uniform->type == GL_INT)
		glUniform1i(uniform->location, (GLint)lroundf(*numbers));
}

void uniforms_set_users(const struct program *program, const struct material *material)
{
	static const float zeros[4];

	array_for_each(uniform, &program->user_uniforms) {
		const struct uniform_value *value = uniforms_find(material->uniforms, uniform->name);
		set_user_uniform(uniform, value ? value->numbers : zeros);
	}
}
