/* Finds out whether the driver really draws with a program. VC4 skips a draw whose shader runs out
 * of registers, and its kernel driver drops a whole job that fails validation, both with no GL
 * error. Mesa compiles a program again for each blend and stencil state, so each has its own trial.
 */
#pragma once

#include "render/frame.h"

enum trial_result {
	VERDICT_PASSED,
	VERDICT_REFUSED, /* The program does not build, or the driver does not draw with it. */
	VERDICT_UNKNOWN, /* The trial itself failed, as when GPU memory is short. */
};

/* Makes a program current as programs_use does. If it is new to the renderer's present state, it
 * first draws one pixel to a target of its own, which unbinds the mesh. A pass or a refusal is
 * remembered. The error is set unless it passes, and a refusal names the material's shader. */
enum trial_result trial_use_program(struct renderer *renderer, struct variant variant,
                                    const struct material *material, struct error *error);
