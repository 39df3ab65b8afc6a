/* Serializes an imported model or picture, for the importer's pipe and the disk cache. The format
 * is specific to this build, and is never used for lasting storage. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

/* Pixels are aligned to this from the start of the serialized bytes, and are used in place. */
enum { SERIALIZED_ALIGNMENT = 16 };

/* The results of rig calibration are left out, and so are the clips' per-frame tracks. */
GBytes *serialize_model(struct model *model);
GBytes *serialize_picture(struct texture *texture);

/* Both treat the bytes as untrusted, and return a reference or NULL. Textures keep references to
 * spooled bytes. A model that is past the limits is refused before it is allocated. */
struct model *deserialize_model(GBytes *packed, const struct memory_limits *limits,
                                struct error *error);
struct texture *deserialize_picture(GBytes *packed, struct error *error);
