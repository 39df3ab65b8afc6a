/* The reader of Radiance pictures, on files that are spelled out byte by byte. */
#include <string.h>

#include "check.h"
#include "importer/pictures/radiance.h"

#define HEADER "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"

/* These are flat pixels, and a run-length coded scanline of eight. */
#define ONE "\x80\x40\x20\x81"
#define FOUR "\x80\x80\x80\x83"
#define BLACK "\x80\x80\x80\x00"
#define CODED \
	"\2\2\0\x08" \
	"\x88\x80" \
	"\3\x10\x20\x30\x85\0" \
	"\x87\0\1\xff" \
	"\x84\x81\x84\x91"

static struct panorama panorama;
static struct error error;

static bool read_bytes(const char *bytes, size_t size)
{
	FILE *file = fmemopen((void *)bytes, size, "r");
	struct size full_size;

	panorama_finish(&panorama);
	const bool ok = radiance_read(file, 64, &panorama, &full_size, &error);
	fclose(file);
	return ok;
}

#define READ(literal) read_bytes(literal, sizeof(literal) - 1)
#define assert_refused(literal, words) assert_true(!READ(literal) && strstr(error.message, words))

static void flat_and_coded_scanlines_may_be_mixed(void **state)
{
	assert_true(READ(HEADER "-Y 2 +X 8\n" CODED ONE FOUR BLACK ONE ONE ONE ONE FOUR));
	assert_point(panorama.pixels[0], 1, 0.125f, 0);
	assert_point(panorama.pixels[2], 1, 0.375f, 0);
	assert_point(panorama.pixels[7], 65536, 0, 255 * 512);
	assert_point(panorama.pixels[8], 1, 0.5f, 0.25f);
	assert_point(panorama.pixels[10], 0, 0, 0);
	assert_point(panorama.pixels[15], 4, 4, 4);
}

/* The second repeat stands for 256 pixels, so each half of the row has 260. */
static void the_older_code_repeats_a_pixel(void **state)
{
	assert_true(READ(HEADER "-Y 1 +X 520\n" ONE "\1\1\1\3\1\1\1\1" FOUR "\1\1\1\3\1\1\1\1"));
	assert_point(panorama.pixels[31], 1, 0.5f, 0.25f);
	assert_point(panorama.pixels[32], 4, 4, 4);
}

static void exposures_are_divided_out_of_a_file_with_crlf(void **state)
{
	assert_true(READ("#?RGBE\r\n# comment\r\nEXPOSURE=4\r\nGAMMA=1\r\nEXPOSURE= 5.0e-1\r\n\r\n-Y 1 "
	                 "+X 1\r\n" FOUR));
	assert_point(panorama.pixels[0], 2, 2, 2);
}

static void either_axis_may_be_flipped(void **state)
{
	assert_true(READ(HEADER "+Y 2 +X 2\n" FOUR BLACK BLACK BLACK));
	assert_point(panorama.pixels[2], 4, 4, 4);
	assert_true(READ(HEADER "-Y 2 -X 2\n" FOUR BLACK BLACK BLACK));
	assert_point(panorama.pixels[1], 4, 4, 4);
}

static void a_refusal_names_its_cause(void **state)
{
	assert_refused("# not one\n", "#?RADIANCE");
	assert_refused("#?RADIANCE\nFORM", "ends within its header");
	assert_refused("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\n" ONE, "xyze");
	assert_refused("#?RADIANCE\nEXPOSURE=0\n\n-Y 1 +X 1\n" ONE, "EXPOSURE=0");
	assert_refused(HEADER "+X 1 -Y 1\n" ONE, "columns");
	assert_refused(HEADER "-Y 0 +X 1\n", "a size");
	assert_refused(HEADER "-Y 10000 +X 20000\n", "limit of 16384");
	assert_refused(HEADER "-Y 2 +X 8\n" CODED "\2\2\0\x08\x88", "cut short in scanline 2 of 2");
	assert_refused(HEADER "-Y 1 +X 8\n\2\2\0\x08\x89\1" CODED, "damaged in scanline 1");
	assert_refused(HEADER "-Y 1 +X 9\n" CODED, "damaged in scanline 1");
	assert_refused(HEADER "-Y 1 +X 4\n" ONE "\1\1\1\4" ONE, "damaged in scanline 1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(flat_and_coded_scanlines_may_be_mixed),
		cmocka_unit_test(the_older_code_repeats_a_pixel),
		cmocka_unit_test(exposures_are_divided_out_of_a_file_with_crlf),
		cmocka_unit_test(either_axis_may_be_flipped),
		cmocka_unit_test(a_refusal_names_its_cause),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
