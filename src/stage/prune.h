/* Removes a node without a rebuild, so that a client who makes and removes many pays for each only
 * once. It leaves an empty place in the scene, until the next rebuild. */
#pragma once

#include "stage/exhibit.h"

/* False, having changed nothing, unless the section is a [node] that nothing else names; and also
 * once half the places are empty, when a rebuild is due. */
bool exhibit_prune(struct exhibit *exhibit, const struct section *section);
