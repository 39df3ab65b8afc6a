/* Finds out with a one-pixel test draw whether the driver really draws with a program. VC4 skips a
 * draw whose shader runs out of registers, and its kernel driver drops a whole GPU job that fails
 * validation, both with no GL error. Mesa compiles a program again for each blend and stencil
 * state, so each state has its own trial. */
#pragma once

#include "render/renderer_private.h"

enum trial_result {
	TRIAL_PASSED,
	TRIAL_REFUSED, /* The program does not build, or the driver does not draw with it. */
	TRIAL_UNKNOWN, /* The trial itself failed, as when GPU memory is short. */
};

/* Makes a program current as programs_use does. If the program is untried in the present draw
 * state, it first draws one pixel offscreen, which unbinds the mesh. A pass or a refusal is
 * remembered. The error is set unless the program passes, and a refusal names the material's
 * shader. */
enum trial_result trial_use_program(struct renderer *renderer, struct variant variant,
                                    const struct material *material, struct error *error);
