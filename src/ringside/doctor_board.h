/* Checks a Raspberry Pi's CMA (contiguous memory), temperature and power for `ringside doctor`. */
#pragma once

#include <glib.h>

/* Prints a section of the report, and returns how many problems it found. `drivers` is the set of
 * the names of the cards' drivers. */
int doctor_check_board(GHashTable *drivers);
