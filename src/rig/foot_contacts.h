/* Finds where a clip's feet are planted, and adds up how far they slip meanwhile. */
#pragma once

#include "rig/posed_model.h"

/* Fills in the contacts of a humanoid's clip, whose alignment and floor must already be set. The
 * poses come from `sampled`, which is that clip or a copy with only the curves that move its feet.
 * A walk on the spot, as on a treadmill, gets none. */
void foot_contacts_measure(struct posed_model *posed, const struct clip *sampled,
                           struct clip *clip);
