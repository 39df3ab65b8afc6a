/* The reference of config keys, made from the option table. */
#pragma once

#include <stdio.h>

/* As Markdown tables, which read well enough on a terminal. */
void reference_print(FILE *out);
