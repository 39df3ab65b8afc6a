#include "importer/pictures/coefficients.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A packed block is a mask of its nonzero coefficients, and a byte for each of those. One that does
 * not fit in a byte follows this escape. */
#define WIDE INT8_MIN
enum { LARGEST_BLOCK = sizeof(uint64_t) + DCTSIZE2 * (1 + sizeof(JCOEF)) };

/* libjpeg lets its memory manager define this struct. It holds one colour component. */
struct jvirt_barray_control {
	JDIMENSION width, height; /* The size in blocks. */
	uint8_t **packed_rows;    /* NULL stands for a row of zeros. */
	uint8_t *scratch;

	/* The rows that the decoder is using, unpacked. */
	JBLOCKARRAY window;
	JDIMENSION first_row, rows_to_pack;
};

static uint8_t *pack_block(const JCOEF *block, uint8_t *out)
{
	uint64_t mask = 0;
	uint8_t *next = out + sizeof(mask);

	for (int i = 0; i < DCTSIZE2; i++)
		mask |= (uint64_t)(block[i] != 0) << i;
	memcpy(out, &mask, sizeof(mask));
	for (; mask; mask &= mask - 1) {
		const JCOEF value = block[__builtin_ctzll(mask)];
		const bool wide = value <= WIDE || value > INT8_MAX;
		*next++ = (uint8_t)(wide ? WIDE : value);
		if (wide)
			next = mempcpy(next, &value, sizeof(value));
	}
	return next;
}

static const uint8_t *unpack_block(const uint8_t *in, JCOEF *zeroed_block)
{
	uint64_t mask = 0;

	memcpy(&mask, in, sizeof(mask));
	for (in += sizeof(mask); mask; mask &= mask - 1) {
		JCOEF *value = &zeroed_block[__builtin_ctzll(mask)];
		*value = (JCOEF)(int8_t)*in++;
		if (*value == WIDE) {
			memcpy(value, in, sizeof(*value));
			in += sizeof(*value);
		}
	}
	return in;
}

static void pack_row(jvirt_barray_ptr array, JBLOCKROW blocks, JDIMENSION row)
{
	uint8_t *end = array->scratch;

	for (JDIMENSION x = 0; x < array->width; x++)
		end = pack_block(blocks[x], end);
	g_free(array->packed_rows[row]);
	array->packed_rows[row] = g_memdup2(array->scratch, end - array->scratch);
}

static void unpack_row(jvirt_barray_ptr array, JBLOCKROW blocks, JDIMENSION row)
{
	const uint8_t *in = array->packed_rows[row];

	memset(blocks, 0, sizeof(JBLOCK) * array->width);
	for (JDIMENSION x = 0; in && x < array->width; x++)
		in = unpack_block(in, blocks[x]);
}

static JBLOCKARRAY access_rows(j_common_ptr decoder, jvirt_barray_ptr array, JDIMENSION first_row,
                               JDIMENSION rows, boolean writable)
{
	g_assert(first_row + rows <= array->height);
	for (JDIMENSION i = 0; i < array->rows_to_pack; i++)
		pack_row(array, array->window[i], array->first_row + i);
	for (JDIMENSION i = 0; i < rows; i++)
		unpack_row(array, array->window[i], first_row + i);
	array->first_row = first_row;
	array->rows_to_pack = writable ? rows : 0;
	return array->window;
}

static jvirt_barray_ptr request_array(j_common_ptr decoder, int pool, boolean zeroed,
                                      JDIMENSION width, JDIMENSION height, JDIMENSION window_rows)
{
	JBLOCKARRAY window = decoder->mem->alloc_barray(decoder, pool, width, window_rows);
	jvirt_barray_ptr array = g_new(struct jvirt_barray_control, 1);

	*array = (struct jvirt_barray_control){width, height, g_new0(uint8_t *, height),
	                                       g_malloc_n(width, LARGEST_BLOCK), window};
	g_ptr_array_add(decoder->client_data, array);
	return array;
}

static void destroy_array(void *data)
{
	jvirt_barray_ptr array = data;

	for (JDIMENSION row = 0; row < array->height; row++)
		g_free(array->packed_rows[row]);
	g_free(array->packed_rows);
	g_free(array->scratch);
	g_free(array);
}

GPtrArray *coefficients_take_over(j_decompress_ptr decoder)
{
	decoder->mem->request_virt_barray = request_array;
	decoder->mem->access_virt_barray = access_rows;
	return decoder->client_data = g_ptr_array_new_with_free_func(destroy_array);
}
