/* Checks a Raspberry Pi's CMA (contiguous memory), temperature and power for `ringside doctor`. */
#pragma once

#include <glib.h>

/* Prints a section of the report, and returns how many problems it found. `cards` is from
 * inventory_take. */
int doctor_check_board(const GPtrArray *cards);
