/* An imported model as bytes, on its way from the importer or the cache. The form is this build's
 * own, and is never put where it must last. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

/* What the survey works out is left out, and so are tracks. */
GBytes *pack_model(struct model *model);

/* Trusts nothing in the bytes. Returns a reference, or NULL. */
struct model *unpack_model(GBytes *packed, struct error *error);
