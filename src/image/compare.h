/* Compares two pictures within a tolerance, for golden-image tests. */
#pragma once

#include "image/compare_tolerance.h"
#include "image/picture.h"

/* A cluster is a small square, weighted by how far its pixels are beyond the tolerance in all. */
struct cluster {
	int weight;
	int x, y; /* The square's top left corner, from the picture's top left corner. */
};

/* Differences are out of 255, in the channel that differs most. */
struct verdict {
	bool same;
	int64_t compared, differing, beyond, allowed; /* These count pixels. */
	int largest;
	double mean;            /* The mean difference of the differing pixels. */
	struct cluster cluster; /* The heaviest cluster. */
	bool clustered;         /* That cluster weighs more than the tolerance allows. */
	struct region reshaped; /* The box of a detail that has changed its shape; empty if none. */
};

/*
 * A pixel is beyond the tolerance if it lies outside the range of colours that the other picture
 * has nearby. That forgives an edge for moving or for being smoothed differently, but not a thing
 * for moving further, vanishing or changing colour. Drivers leave a few such pixels scattered
 * about, whereas a changed light leaves a cluster, which fails however large the picture is. So
 * does a small detail that has changed its shape (compare_small_details.h). If only one picture is
 * antialiased, thin lines may break up in the other (detect_antialiasing.h).
 *
 * Both pictures must be unrotated. Fails if their sizes differ. Unless `diff` is NULL, it gets a
 * picture to release: the expected one in grey, with differences in yellow if forgiven and in red
 * if not.
 */
bool pictures_compare(const struct picture *expected, const struct picture *actual,
                      const struct tolerance *tolerance, struct verdict *verdict,
                      struct picture *diff, struct error *error);

/* Returns the verdict as one sentence, which the caller frees. */
char *verdict_describe(const struct verdict *verdict);
