#include "base/file.h"
#include "fuzz.h"
#include "importer/pictures/texture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int side = 1 + (int)(size % 64);
	g_autoptr(GBytes) bytes = g_bytes_new(data, size);
	struct error error = {0};

	/* BMP is stb_image's alone, and the importer's process is the guard against its faults. */
	if (file_begins_with(bytes, "BM"))
		return -1;

	struct texture *texture = texture_decode(bytes, "input", side, &error);

	if (!texture) {
		check_error(&error);
		return 0;
	}
	g_assert(MAX(texture->size.width, texture->size.height) <= side);
	texture_halve(texture);
	texture_decode_again(texture, bytes, ALPHA_IS_DATA);
	resource_unref(texture);
	return 0;
}
