/* Uploads the current program's uniforms, in three groups that change at different rates. */
#pragma once

#include "frame/draw_list.h"
#include "render/program.h"

void uniforms_set_pass(const struct program *program, const struct draw_list *list,
                       mat4s clip_from_world, float seconds);
void uniforms_set_material(const struct program *program, const struct draw_list *list,
                           const struct draw *draw, const struct queue_item *item);

/* `palette` has the top three rows of a matrix for each bone, or of one matrix if there are none.
 */
void uniforms_set_pose(const struct program *program, const vec4s *palette, int bones);

/* Sets the user's uniforms alone. Those that the material omits are zero. */
void uniforms_set_users(const struct program *program, const struct material *material);
