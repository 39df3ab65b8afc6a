/* Judges whether two pictures show the same thing. */
#pragma once

#include "image/picture.h"
#include "image/tolerance.h"

/* A small square of the picture, and how far its pixels are beyond the tolerance in all. */
struct cluster {
	int weight;
	int x, y; /* its top left corner, from the picture's */
};

/* Differences are out of 255, in the channel that differs most. */
struct verdict {
	bool same;
	int64_t compared, differing, beyond, allowed; /* pixels */
	int largest;
	double mean;            /* over the differing pixels */
	struct cluster cluster; /* the heaviest */
	bool clustered;         /* it weighs more than the tolerance allows */
	struct region reshaped; /* a detail that has changed its shape; empty if none has */
};

/*
 * A pixel is beyond the tolerance if it lies outside the range of colours that the other picture
 * has nearby. That forgives an edge for moving or for being smoothed differently, but not a thing
 * for moving further, vanishing or changing colour. Drivers leave a few such pixels scattered
 * about, whereas a changed lamp leaves a cluster, which fails however large the picture is. So does
 * a small detail that has changed its shape (detail.h). If only one picture is antialiased, thin
 * lines may break up in the other (aliasing.h).
 *
 * Both must be unturned. Fails if their sizes differ. Unless `diff` is NULL it gets a picture to
 * release: the expected one in grey, with differences in yellow if forgiven and in red if not.
 */
bool pictures_compare(const struct picture *expected, const struct picture *actual,
                      const struct tolerance *tolerance, struct verdict *verdict,
                      struct picture *diff, struct error *error);

/* One sentence, which the caller frees. */
char *verdict_describe(const struct verdict *verdict);
