#include "importer/pictures/environment.h"

#include "base/file.h"
#include "importer/pictures/radiance.h"
#include "importer/pictures/texture.h"
#include "math/color.h"

/* Every Pi can draw a background of this width, and the light needs no more. */
enum { PANORAMA_WIDTH = AUTO_TEXTURE_SIDE };

static struct panorama linear_panorama(const struct texture *texture)
{
	const struct size size = texture->size;
	struct panorama panorama = panorama_create(size, PANORAMA_WIDTH);
	g_autofree vec3s *row = g_new(vec3s, size.width);
	const uint8_t *pixel = texture->pixels;
	float linear[UINT8_MAX + 1];

	for (int i = 0; i <= UINT8_MAX; i++)
		linear[i] = color_to_linear(color_from_hex(i)).b;
	for (int y = size.height - 1; y >= 0; y--) {
		for (int x = 0; x < size.width; x++, pixel += 4)
			row[x] = VEC3(linear[pixel[0]], linear[pixel[1]], linear[pixel[2]]);
		panorama_add_row(&panorama, size, y, row);
	}
	return panorama;
}

static bool read_picture(const char *path, FILE *file, size_t size, struct panorama *panorama,
                         struct size *full_size, struct error *error)
{
	const size_t room = MIN(size, LIMIT_FILE_BYTES);
	void *data = g_malloc(room);
	g_autoptr(GBytes) bytes = g_bytes_new_take(data, room ? fread(data, 1, room, file) : 0);

	if (file_begins_with(bytes, "\x76\x2f\x31\x01"))
		return fail(error, ERROR_BAD_FILE,
		            "OpenEXR cannot be read; convert it to Radiance with: oiiotool '%s' --ch R,G,B "
		            "-o sky.hdr",
		            path);
	if (size > room)
		return fail(error, ERROR_LIMIT, "only a Radiance .hdr file may be past the limit of %d MiB",
		            LIMIT_FILE_BYTES / MIB);

	struct texture *texture = texture_decode(bytes, path, PANORAMA_WIDTH, error);
	if (!texture && file_has_ending(path, "hdr"))
		return fail(error, ERROR_BAD_FILE, NOT_RADIANCE);
	if (!texture)
		return fail_within(error, "an environment is a Radiance .hdr file or a picture");
	*panorama = linear_panorama(texture);
	*full_size = texture->full_size;
	resource_unref(texture);
	return true;
}

struct environment *environment_read(struct input *input, FILE *file, size_t size,
                                     struct error *error)
{
	struct panorama panorama = {0};
	struct size full = {0};
	const bool ok = ungetc(getc(file), file) == '#'
	                    ? radiance_read(file, PANORAMA_WIDTH, &panorama, &full, error)
	                    : read_picture(input->path, file, size, &panorama, &full, error);

	if (ok && abs(full.width - 2 * full.height) > full.width / 20)
		input_warn(input,
		           "it is %dx%d, but an equirectangular panorama is twice as wide as it is high; "
		           "it is stretched to fit",
		           full.width, full.height);
	struct environment *environment =
		ok ? panorama_to_environment(&panorama, input->context->limits.max_texture) : NULL;
	panorama_finish(&panorama);
	return environment;
}
