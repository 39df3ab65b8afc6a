/* What is drawn besides the nodes: trails, the debug view and overlays. */
#pragma once

#include "stage/exhibit.h"

/* Makes the scene's pieces and sprites anew, from its world matrices. */
void decorate(struct exhibit *exhibit, struct size picture);
