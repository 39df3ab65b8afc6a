/* Finds the valid name nearest to a mistyped one. */
#pragma once

#include "base/limit.h"

/* Start with only `typed` set, then offer every valid name. */
struct suggestion {
	const char *typed;
	int distance;
	char text[2 * LIMIT_NAME_BYTES + 32];
};

void suggestion_consider(struct suggestion *suggestion, const char *candidate);

/* "; did you mean 'NAME'?", to end a message with. Empty if nothing was offered. */
const char *suggestion_text(const struct suggestion *suggestion);
