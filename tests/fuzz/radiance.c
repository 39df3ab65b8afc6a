#include "importer/pictures/radiance.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int most_width = 1 + (int)(size % 64);
	FILE *file = fmemopen((void *)data, size, "r");
	struct panorama panorama;
	struct size full_size;
	struct error error = {0};

	if (radiance_read(file, most_width, &panorama, &full_size, &error)) {
		g_assert(panorama.size.width <= most_width);
		for (int i = 0; i < panorama.size.width * panorama.size.height; i++)
			g_assert(glms_vec3_isvalid(panorama.pixels[i]) &&
			         glms_vec3_min(panorama.pixels[i]) >= 0);
		g_bytes_unref(panorama_tone_map(&panorama));
	} else {
		check_error(&error);
	}
	panorama_finish(&panorama);
	fclose(file);
	return 0;
}
