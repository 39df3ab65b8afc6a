#include "engine/appearance.h"

#include "math/color.h"

/* Returns 0 for the config and all that it includes, 1 for --set and 2 for the socket. */
static int layer_of(const struct assignment *assignment)
{
	if (!assignment->origin.file)
		return 2;
	return assignment->origin.line == 0;
}

/* A colour from an earlier layer than the model was meant for what the model replaced. */
static bool is_tinted(const struct section *section)
{
	const struct assignment *color = section_assignment(section, "color");
	const struct assignment *kit = section_assignment(section, "kit_color");

	return section_gives(section, "color") && !(kit && kit > color) &&
	       layer_of(color) >= layer_of(section_assignment(section, "model"));
}

vec4s section_color(const struct section *section)
{
	const struct model *model = section_is_figure(section) ? section_model(section) : NULL;
	const vec4s color = section->values.color;

	return model && model_has_own_meshes(model) && !is_tinted(section)
	           ? glms_vec4(GLMS_VEC3_ONE, color.w)
	           : color;
}

/* A figure that names no model is the boxer. */
static bool is_pbr(const struct section *section)
{
	const struct values *values = &section->values;
	return !values->files[ROLE_MODEL].path &&
	       (section->kind == SECTION_FIGURE || values->geometry.pbr);
}

struct appearance section_appearance(const struct section *section, const struct values *values)
{
	struct appearance appearance = {values, .pbr = is_pbr(section)};

	memcpy((void *)appearance.files, (const void *)section->files, sizeof(appearance.files));
	array_for_each(assignment, &section->assignments)
		appearance.overrides |= assignment->text ? assignment->option->overrides : 0;
	return appearance;
}

static struct material material_of_keys(const struct appearance *appearance)
{
	const uint64_t physical = OVERRIDE(METALNESS) | OVERRIDE(ROUGHNESS) | OVERRIDE(NORMAL_MAP);
	const struct material defaults = material_default();
	const struct values *values = appearance->values;
	struct material material = values->material;

	material.overrides = appearance->overrides;
	material.shading =
		appearance->pbr || material.overrides & physical ? SHADING_PBR : SHADING_BLINN_PHONG;
	if (!material.lit)
		material.shading = SHADING_UNLIT;
	material.normal_scale = defaults.normal_scale;
	material.pbr = defaults.pbr;
	material.color = glms_vec3(values->color);
	material.opacity *= values->color.w;
	material.textures[SLOT_COLOR] = (struct texture *)appearance->files[ROLE_IMAGE];
	material.textures[SLOT_NORMAL] = (struct texture *)appearance->files[ROLE_NORMAL_MAP];
	material.shader = (const struct shader *)appearance->files[ROLE_SHADER];
	return material;
}

/* Takes from a variant's material the properties that other meshes have in their vertices. */
static void inherit_unbaked(struct material *material, const struct material *own)
{
	if (!(material->overrides & OVERRIDE(COLOR)))
		material->color = color_to_srgb(
			glms_vec3_mul(color_to_linear(material->color), color_to_linear(own->color)));
	if (!(material->overrides & OVERRIDE(METALNESS)))
		material->metalness = own->metalness;
	if (!(material->overrides & OVERRIDE(ROUGHNESS)))
		material->roughness = own->roughness;
	material->overrides |= OVERRIDE(METALNESS) | OVERRIDE(ROUGHNESS);

	/* An alpha that is scaled down is cut out just as if the threshold were scaled up. */
	if (own->alpha == ALPHA_BLEND)
		material->opacity *= own->opacity;
	else if (own->cutout > 0)
		material->cutout /= fmaxf(own->opacity, 1e-3f);
}

/* The renderer multiplies MToon's shade by the material's colour, which is meant to be a tint. If
 * it is the whole colour, the shade must become a share of the file's colour. A channel that the
 * file's colour hardly has takes the share of the brightest. */
static void make_shade_relative(struct mtoon *mtoon, vec3s file_color)
{
	const vec3s lit = glms_vec3_adds(color_to_linear(file_color), 1e-6f);
	const vec3s shade = color_to_linear(mtoon->shade_color);
	const float brightest = glms_vec3_max(lit), overall = glms_vec3_max(shade) / brightest;
	vec3s share;

	for (int i = 0; i < 3; i++)
		share.raw[i] = lit.raw[i] < 0.1f * brightest ? overall : shade.raw[i] / lit.raw[i];
	mtoon->shade_color = color_to_srgb(glms_vec3_clamp(share, 0, 1));
}

struct material appearance_material(const struct appearance *appearance, const struct mesh *mesh,
                                    const struct material *own)
{
	struct material material = material_of_keys(appearance);
	if (!own)
		return material;

	material_inherit(&material, own);
	if (material.shading == SHADING_BLINN_PHONG)
		material.shading = own->shading == SHADING_UNLIT ? SHADING_PBR : own->shading;
	if (mesh->has_variants)
		inherit_unbaked(&material, own);
	if (own->shading == SHADING_MTOON &&
	    (mesh->has_variants || material.overrides & OVERRIDE(COLOR)))
		make_shade_relative(&material.mtoon, own->color);

	/* The UVs of a model's lines and points hold their shape. */
	if (mesh->strokes)
		material.textures[SLOT_COLOR] = NULL;
	return material;
}

void scratch_values_init(struct scratch_values *scratch, const struct values *values)
{
	scratch->values = *values;
	if (values->material.uniforms) {
		scratch->uniforms = *values->material.uniforms;
		scratch->values.material.uniforms = &scratch->uniforms;
	}
}

/* A uniform past the limit is left out, since no shader can have so many. */
static void copy_uniform(struct scratch_values *scratch, const struct uniform_value *from)
{
	struct uniforms *uniforms = &scratch->uniforms;

	if (!scratch->values.material.uniforms)
		*uniforms = (struct uniforms){0};
	scratch->values.material.uniforms = uniforms;

	struct uniform_value *uniform = uniforms_find(uniforms, from->name);
	if (uniform)
		*uniform = *from;
	else if (uniforms->count < LIMIT_UNIFORMS)
		uniforms->items[uniforms->count++] = *from;
}

void scratch_values_copy(struct scratch_values *scratch, const struct assignment *key,
                         const struct values *from)
{
	const struct option_spec *option = key->option;
	const struct uniform_value *uniform = uniforms_find(from->material.uniforms, key->key);

	if (option->type != OPTION_UNIFORM)
		memcpy((char *)&scratch->values + option->offset, (const char *)from + option->offset,
		       option->size);
	else if (uniform)
		copy_uniform(scratch, uniform);
}
