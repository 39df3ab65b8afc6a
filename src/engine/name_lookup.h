/* From the names that users type to what they mean. Each failure suggests the nearest name, which
 * takes a search of all sections. A caller that will not report the failure of lookup_node,
 * lookup_figure or lookup_clip_binding saves that by passing NULL for the error. */
#pragma once

#include "engine/world.h"
#include "motion/saved_state.h"

/* The name of the section that makes a node: "red" for "red/head". The caller frees it. */
char *lookup_owner_name(const char *name);

/* By full name, where a humanoid's joints also answer to the humanoid names; or NO_NODE. */
int lookup_node(const struct world *world, const char *name, struct error *error);

struct figure *lookup_figure(const struct world *world, const char *name, struct error *error);

/* A section's model under its humanoid map; the boxer if it names none. The section or the stock
 * keeps the reference. */
struct model *lookup_model(const struct world *world, const struct section *section,
                           struct error *error);

const struct clip *lookup_clip_at(const struct model *model, int64_t index, struct error *error);

/* `take` is a name or an index. If it is NULL: the clip called `label`, or else the first. */
const struct clip *lookup_clip(const struct model *model, const char *binding, const char *label,
                               struct error *error);

/* What a [clip] section stands for, and whose that is. */
const struct clip *lookup_section_clip(const struct world *world, const struct section *section,
                                       struct model **model, struct error *error);

/* The first section whose file has a clip of that name, or NULL. */
const struct section *lookup_lender(const struct world *world, const char *name);

/* A [clip] section, else one of the body's own clips, else any in the scene's files, else one of
 * the boxer's. The caller finishes the take. */
bool lookup_clip_binding(const struct world *world, const struct body *body, const char *name,
                         struct clip_binding *binding, struct error *error);

/* A clip that was asked for by name plays on as whatever now has that name, or else stops. */
void lookup_saved_clip(const struct world *world, struct saved_figure *saved);
