/* Makes the names from a file unique, so that each can be addressed. */
#pragma once

#include <glib.h>

GHashTable *names_create(void);

/* Returns `wanted`, or NAME_2, NAME_3 and so on if it is taken. The result belongs to `names`. */
const char *names_claim(GHashTable *names, const char *wanted);
