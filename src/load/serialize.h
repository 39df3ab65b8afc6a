/* An imported model or picture as bytes, on its way from the importer or the cache. The form is
 * this build's own, and is never put where it must last. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

/* Pixels are aligned to this from the start of the packed bytes, and are used where they lie. */
enum { SERIALIZED_ALIGNMENT = 16 };

/* What the survey works out is left out, and so are tracks. */
GBytes *serialize_model(struct model *model);
GBytes *serialize_picture(struct texture *texture);

/* Both trust nothing in the bytes, and return a reference or NULL. Textures keep references to
 * spooled bytes. A model that is past the limits is refused before it is allocated. */
struct model *deserialize_model(GBytes *packed, const struct memory_limits *limits,
                                struct error *error);
struct texture *deserialize_picture(GBytes *packed, struct error *error);
