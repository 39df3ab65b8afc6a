#include "importer/pictures/exif.h"

#include <stdint.h>
#include <string.h>

enum { MARKER_APP1 = 0xffe1, MARKER_SCAN = 0xffda, TAG_ORIENTATION = 0x112, ENTRY_BYTES = 12 };

struct block {
	const uint8_t *data;
	size_t size;
	bool little_endian;
};

/* Returns zero beyond the block's end. */
static uint32_t number_at(struct block block, uint64_t offset, unsigned bytes)
{
	uint32_t number = 0;
	for (unsigned i = 0; i < bytes && offset + bytes <= block.size; i++)
		number = number << 8 | block.data[offset + (block.little_endian ? bytes - 1 - i : i)];
	return number;
}

static struct block find_tiff(struct block jpeg)
{
	static const char signature[] = "Exif\0";

	for (size_t at = 2; at < jpeg.size; at += 2 + number_at(jpeg, at + 2, 2)) {
		const uint32_t marker = number_at(jpeg, at, 2);
		const size_t tiff = at + 4 + sizeof signature;

		if (marker == MARKER_SCAN || tiff >= jpeg.size)
			break;
		if (marker == MARKER_APP1 && !memcmp(jpeg.data + at + 4, signature, sizeof signature))
			return (struct block){jpeg.data + tiff, jpeg.size - tiff, jpeg.data[tiff] == 'I'};
	}
	return (struct block){0};
}

static uint32_t tag_value(struct block tiff, uint32_t tag)
{
	const uint64_t directory = number_at(tiff, 4, 4);

	for (uint64_t i = 0; i < number_at(tiff, directory, 2); i++) {
		const uint64_t entry = directory + 2 + i * ENTRY_BYTES;
		if (number_at(tiff, entry, 2) == tag)
			return number_at(tiff, entry + 8, 2);
	}
	return 0;
}

struct orientation exif_orientation(GBytes *jpeg)
{
	static const struct orientation by_value[] = {
		[2] = {.flip_x = true},
		[3] = {.flip_x = true, .flip_y = true},
		[4] = {.flip_y = true},
		[5] = {.transpose = true},
		[6] = {.flip_y = true, .transpose = true},
		[7] = {.flip_x = true, .flip_y = true, .transpose = true},
		[8] = {.flip_x = true, .transpose = true},
	};
	const struct block file = {g_bytes_get_data(jpeg, NULL), g_bytes_get_size(jpeg), false};
	const uint32_t value = tag_value(find_tiff(file), TAG_ORIENTATION);

	return by_value[value < G_N_ELEMENTS(by_value) ? value : 0];
}
