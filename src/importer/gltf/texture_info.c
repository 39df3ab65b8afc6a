#include "importer/gltf/texture_info.h"

#include <math.h>

#include "importer/gltf/buffer.h"

enum { NEAREST = 9728, LINEAR, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

static enum wrap read_wrap(struct gltf *gltf, json_object *value)
{
	const int wrap = gltf_integer(gltf, value, 0);
	if (wrap == CLAMP_TO_EDGE)
		return WRAP_CLAMP;
	return wrap == MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

static enum filter read_filter(struct gltf *gltf, json_object *sampler)
{
	const int min_filter = gltf_integer(gltf, json_member(sampler, "minFilter"), 0);
	if (gltf_integer(gltf, json_member(sampler, "magFilter"), LINEAR) == NEAREST)
		return FILTER_NEAREST;
	return min_filter == NEAREST || min_filter == LINEAR ? FILTER_LINEAR : FILTER_MIPMAP;
}

struct texture *gltf_texture(struct gltf *gltf, json_object *index, struct sampler *sampler)
{
	json_object *texture = gltf_follow(gltf, index, "textures");
	json_object *json = gltf_follow(gltf, json_member(texture, "sampler"), "samplers");
	json_object *source = json_member(gltf_extension(texture, "EXT_texture_webp"), "source")
	                          ?: json_member(texture, "source");

	*sampler = (struct sampler){
		read_filter(gltf, json),
		{read_wrap(gltf, json_member(json, "wrapS")), read_wrap(gltf, json_member(json, "wrapT"))}};
	if (texture && !source)
		input_warn(gltf->input, "textures[%d] has no PNG, JPEG or WebP image",
		           json_object_get_int(index));
	return gltf_image(gltf, source);
}

/* KHR_texture_transform scales, rotates and offsets about the top left corner, so V is flipped
 * both before and after it. */
static void read_transform(struct gltf *gltf, json_object *json, vec3s *rows)
{
	const float angle = gltf_number(gltf, json_member(json, "rotation"), 0);
	vec2s offset = GLMS_VEC2_ZERO, scale = GLMS_VEC2_ONE;

	gltf_numbers(gltf, json_member(json, "offset"), offset.raw, 2);
	gltf_numbers(gltf, json_member(json, "scale"), scale.raw, 2);

	const vec2s sine = glms_vec2_scale(scale, sinf(angle));
	const vec2s cosine = glms_vec2_scale(scale, cosf(angle));

	/* Mappings are compared as bytes, and adding zero turns -0 into 0. */
	rows[0] = glms_vec3_adds(VEC3(cosine.x, -sine.y, offset.x + sine.y), 0);
	rows[1] = glms_vec3_adds(VEC3(sine.x, cosine.y, 1 - offset.y - cosine.y), 0);
}

struct texture *gltf_texture_info(struct gltf *gltf, json_object *info,
                                  struct texture_mapping *mapping)
{
	json_object *transform = gltf_extension(info, "KHR_texture_transform");
	if (!info)
		return NULL;

	mapping->uv_set =
		gltf_integer(gltf, json_member(transform, "texCoord") ?: json_member(info, "texCoord"), 0);
	read_transform(gltf, transform, mapping->transform);
	return gltf_texture(gltf, gltf_require(gltf, info, "index"), &mapping->sampler);
}

bool gltf_read_slot(struct gltf *gltf, json_object *info, struct material *material,
                    enum texture_slot slot)
{
	material->textures[slot] = gltf_texture_info(gltf, info, &material->mappings[slot]);
	return material->textures[slot] || !info;
}
