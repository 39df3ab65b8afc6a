/* Resolves the names that users type to nodes, figures, models and clips. Each failure suggests the
 * nearest name, which takes a search of all sections. Pass a NULL error to lookup_node,
 * lookup_figure or lookup_clip_binding to skip that search. */
#pragma once

#include "engine/world.h"
#include "motion/saved_state.h"

/* Returns the name of a node's section, such as "red" for "red/head". The caller frees it. */
char *lookup_owner_name(const char *name);

/* Returns the node with that full name, or NO_NODE. A humanoid's joints also match the standard
 * humanoid names. */
int lookup_node(const struct world *world, const char *name, struct error *error);

/* Returns the figure that has the morph in a full name such as "me/smile", or NULL. */
struct figure *lookup_morph_figure(const struct world *world, const char *name);

struct figure *lookup_figure(const struct world *world, const char *name, struct error *error);

/* Returns a section's model with its humanoid map applied, or the boxer if it names no model. The
 * section or the builtins keep the reference. */
struct model *lookup_model(const struct world *world, const struct section *section,
                           struct error *error);

const struct clip *lookup_clip_at(const struct model *model, int64_t index, struct error *error);

/* Finds a clip by `take`, the config key that holds a name or an index. If that is NULL, returns
 * the clip called `label`, or else the first. */
const struct clip *lookup_clip(const struct model *model, const char *take, const char *label,
                               struct error *error);

/* Returns the clip that a [clip] section selects, and sets `model` to the model that has it. */
const struct clip *lookup_section_clip(const struct world *world, const struct section *section,
                                       struct model **model, struct error *error);

/* Returns the first section whose file has a clip of that name, or NULL. */
const struct section *lookup_clip_owner(const struct world *world, const char *name);

/* Binds the named clip to the body. It searches the [clip] sections, the body's own clips, the
 * scene's other files and the boxer's clips, in that order. The caller finishes the binding. */
bool lookup_clip_binding(const struct world *world, const struct body *body, const char *name,
                         struct clip_binding *binding, struct error *error);

/* Rebinds a saved figure's clip, if it was requested by name, to the clip that now has that name.
 * If there is none, playback stops. */
void lookup_saved_clip(const struct world *world, struct saved_figure *saved);
