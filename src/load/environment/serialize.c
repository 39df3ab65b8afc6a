/* The panorama comes first, as a serialized picture, which also carries the version. The texels and
 * the irradiance follow, and have a fixed size. */
#include "load/environment/serialize.h"

#include <string.h>

#include "base/spool.h"
#include "load/serialize_model.h"

#define DAMAGED "what the importer made of it is damaged"

size_t serialize_environment(const struct environment *environment, FILE *stream)
{
	const size_t picture_bytes = serialize_picture(environment->panorama, stream);
	const size_t texel_bytes = environment_bytes(environment->side);

	if (stream) {
		fwrite(environment->texels, 1, texel_bytes, stream);
		fwrite(environment->irradiance, 1, sizeof(environment->irradiance), stream);
	}
	return picture_bytes + texel_bytes + sizeof(environment->irradiance);
}

static bool read_environment(GBytes *packed, struct environment *environment, uint32_t *texels,
                             struct error *error)
{
	const size_t texel_bytes = environment_bytes(environment->side);
	const size_t light_bytes = texel_bytes + sizeof(environment->irradiance);
	size_t size = 0;
	const uint8_t *data = g_bytes_get_data(packed, &size);
	if (size < light_bytes)
		return fail(error, ERROR_BAD_FILE, DAMAGED);

	memcpy(texels, data + size - light_bytes, texel_bytes);
	memcpy(environment->irradiance, data + size - light_bytes + texel_bytes,
	       sizeof(environment->irradiance));
	spool_release_bytes(packed);
	for (int i = 0; i < SH_COEFFICIENTS; i++)
		if (!glms_vec3_isvalid(environment->irradiance[i]))
			return fail(error, ERROR_BAD_FILE, DAMAGED);

	g_autoptr(GBytes) picture = g_bytes_new_from_bytes(packed, 0, size - light_bytes);
	environment->panorama = deserialize_picture(picture, error);
	return environment->panorama;
}

struct environment *deserialize_environment(GBytes *packed, struct error *error)
{
	uint32_t *texels = NULL;
	struct environment *environment = environment_create(ENVIRONMENT_SIDE, &texels);

	resource_charge(environment, (int64_t)environment_bytes(ENVIRONMENT_SIDE));
	if (!read_environment(packed, environment, texels, error))
		g_clear_pointer(&environment, resource_unref);
	return environment;
}
