/* Reads the tolerance, which says how much two pictures may differ and still count as the same. */
#pragma once

#include "base/array.h"
#include "protocol/json.h"

/* A region is a rectangle of pixels, measured from the picture's top left corner. */
struct region {
	int x, y, width, height;
};

struct tolerance {
	int threshold; /* How much any channel may differ, out of 255. */
	int shift;     /* How many pixels an edge may move. */
	double allowed_pixels, allowed_share;
	double allowed_edge_share; /* A share of the edge pixels that only one picture antialiases. */
	int allowed_cluster;       /* The most that a cluster may weigh; unlimited with "allow". */
	bool checks_details;       /* False with "allow", or with a "shift" above the default. */
	ARRAY(struct region) ignored;
};

/* Reads the members "threshold", "shift", "allow", "ignore" and "exact" of `settings`, which may be
 * NULL, and ignores any others. The defaults forgive what differs between GPU drivers. Finish the
 * tolerance even after a failure. */
bool tolerance_read(struct tolerance *tolerance, json_object *settings, struct error *error);
void tolerance_finish(struct tolerance *tolerance);

/* This lists the members that tolerance_read() reads, and ends with NULL. */
extern const char *const tolerance_keys[];
