/* From the names that users type to what they mean. Each failure suggests the nearest name. */
#pragma once

#include "stage/exhibit.h"

/* By full name, where a humanoid's joints also answer to the humanoid names; or NO_NODE. */
int lookup_node(const struct exhibit *exhibit, const char *name, struct error *error);

struct figure *lookup_figure(const struct exhibit *exhibit, const char *name, struct error *error);

/* NO_JOINT on failure. */
int lookup_joint(const struct model *model, const char *name, struct error *error);

/* A [clip] section, or else one of the body's own clips. The caller finishes the take. */
bool lookup_take(const struct settings *settings, const struct body *body, const char *name,
                 struct take *take, struct error *error);

/* The same, by its place among a model's clips. */
bool lookup_take_at(struct model *model, const struct body *body, int64_t index, struct take *take,
                    struct error *error);
