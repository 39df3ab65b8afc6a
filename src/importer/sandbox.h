/* The limits that the importer puts on itself before it reads a byte. */
#pragma once

#include <stdbool.h>

/* False, with errno, if one could not be set. */
bool confine_self(void);
