#include "image/compare_tolerance.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

enum { DEFAULT_THRESHOLD = 8, DEFAULT_SHIFT = 1, MOST_SHIFT = 8 };
#define DEFAULT_SHARE 0.0001
#define DEFAULT_EDGE_SHARE 0.02

/* This is about two pixels that turn from black to white. docs/testing.md gives the margins. */
enum { DEFAULT_CLUSTER = 512 };

const char *const tolerance_keys[] = {"threshold", "shift", "allow", "ignore", "exact", NULL};

void tolerance_finish(struct tolerance *tolerance)
{
	g_free(tolerance->ignored.items);
}

static bool read_whole(json_object *settings, const char *key, int most, int *value,
                       struct error *error)
{
	json_object *member = json_member(settings, key);
	const double number = json_object_get_double(member);
	if (!member)
		return true;
	if (!json_is_number(member) || !(number >= 0 && number <= most) || number != floor(number))
		return fail(error, ERROR_BAD_VALUE, "%s needs a whole number from 0 to %d, not %.60s", key,
		            most, json_line(member));
	*value = (int)number;
	return true;
}

static bool read_allowance(struct tolerance *tolerance, const char *text, struct error *error)
{
	double number = 0;
	const char *unit = text_scan_number(text, &number);
	if (!unit || number < 0 || (*unit && strcmp(unit, "%") != 0))
		return fail(error, ERROR_BAD_VALUE,
		            "allow needs a count of pixels or a share such as 0.1%%, not '%.60s'", text);

	tolerance->allowed_pixels = *unit ? 0 : number;
	tolerance->allowed_share = *unit ? number / 100 : 0;
	tolerance->allowed_edge_share = 0;
	tolerance->allowed_cluster = INT_MAX;
	return true;
}

static bool read_region(struct tolerance *tolerance, json_object *region, struct error *error)
{
	double n[4];
	if (json_to_numbers(region, n, 4, error) != 4 || fmin(n[0], n[1]) < 0 || fmin(n[2], n[3]) < 1)
		return fail(error, ERROR_BAD_VALUE,
		            "ignore needs regions of X, Y, width and height, not %.60s", json_line(region));
	array_append(&tolerance->ignored, (struct region){(int)n[0], (int)n[1], (int)n[2], (int)n[3]});
	return true;
}

bool tolerance_read(struct tolerance *tolerance, json_object *settings, struct error *error)
{
	json_object *regions = json_member(settings, "ignore");
	const char *allowance = json_string(settings, "allow");

	*tolerance = json_flag(settings, "exact")
	                 ? (struct tolerance){.allowed_cluster = INT_MAX}
	                 : (struct tolerance){DEFAULT_THRESHOLD, DEFAULT_SHIFT,      0,
	                                      DEFAULT_SHARE,     DEFAULT_EDGE_SHARE, DEFAULT_CLUSTER};
	if (regions && !json_object_is_type(regions, json_type_array))
		return read_region(tolerance, regions, error);
	for (size_t i = 0; i < json_length(regions); i++)
		if (!read_region(tolerance, json_object_array_get_idx(regions, i), error))
			return false;
	if (!read_whole(settings, "threshold", 255, &tolerance->threshold, error) ||
	    !read_whole(settings, "shift", MOST_SHIFT, &tolerance->shift, error) ||
	    (allowance && !read_allowance(tolerance, allowance, error)))
		return false;
	tolerance->checks_details =
		tolerance->allowed_cluster != INT_MAX && tolerance->shift <= DEFAULT_SHIFT;
	return true;
}
