/* Names from files, made unique so that each can be addressed. */
#pragma once

#include <glib.h>

GHashTable *names_create(void);

/* A repeat becomes NAME_2, NAME_3 and so on. The result belongs to `names`. */
const char *names_claim(GHashTable *names, const char *wanted);
