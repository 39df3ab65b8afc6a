/* Generates the reference of config keys from the option table. */
#pragma once

#include <stdio.h>

/* Prints the reference as Markdown tables, which read well enough on a terminal. */
void reference_print(FILE *out);
