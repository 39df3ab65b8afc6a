/* Finds the valid name that a wrong one was probably meant to be, by edit distance and synonyms. */
#pragma once

#include "base/limit.h"

/* Initialize only `typed`, then pass every valid name to suggestion_consider(). */
struct suggestion {
	const char *typed;
	int rank; /* The rank of the best name so far; lower is better. */
	char text[2 * LIMIT_NAME_BYTES + 32];
};

/* A candidate counts only if the typed name is a synonym, a misspelling or a short form of it. */
void suggestion_consider(struct suggestion *suggestion, const char *candidate);

/* Returns "; did you mean 'NAME'?" for the end of a message, or "" if no name was close. */
const char *suggestion_text(const struct suggestion *suggestion);
