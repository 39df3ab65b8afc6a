/* How much two pictures may differ and still count as the same. */
#pragma once

#include "base/array.h"
#include "protocol/json.h"

/* From the top left corner. */
struct region {
	int x, y, width, height;
};

struct tolerance {
	int threshold; /* out of 255, in any channel */
	int shift;     /* how many pixels an edge may move */
	double allowed_pixels, allowed_share;
	double allowed_edge_share; /* of the edge pixels that only one picture has antialiased */
	int allowed_cluster;       /* a weight; there is no limit if "allow" is given */
	bool checks_details;       /* not if "allow" is given, or a "shift" that is larger than usual */
	ARRAY(struct region) ignored;
};

/* From "threshold", "shift", "allow", "ignore" and "exact"; `settings` may be NULL, and others of
 * its members are passed over. The defaults forgive what differs between GPU drivers. Finish it
 * even after a failure. */
bool tolerance_read(struct tolerance *tolerance, json_object *settings, struct error *error);
void tolerance_finish(struct tolerance *tolerance);

/* Those names, ending with NULL. */
extern const char *const tolerance_keys[];
