/* Changes of settings. Each is all or nothing, and keeps poses and playing clips. */
#pragma once

#include "stage/stage.h"

/* What a request has set in a section. */
struct change {
	int keys;       /* the section's last so many assignments */
	unsigned parts; /* of its transform; these replace any pose */
	nanoseconds over;
};

/* Takes the settings, and adds the sections that clients made. */
bool stage_reload(struct stage *stage, struct settings *settings, struct error *error);

/* Adds or replaces a section, whose files must be loaded. */
bool stage_put(struct stage *stage, struct section *section, struct change change,
               struct error *error);

/* With all that hangs from it. A section that always exists returns to its defaults. */
bool stage_remove(struct stage *stage, const struct section *section, struct error *error);

/* Has users' shaders built before they are accepted, starting with those that the stage has. */
bool stage_check_shaders(struct stage *stage,
                         bool (*check)(const struct material *material, void *data,
                                       struct error *error),
                         void *data, struct error *error);

/* An exhibit that could take the running one's place. Takes the settings; `changed` is as for
 * exhibit_build. Returns NULL on failure. */
struct exhibit *stage_prepare(struct stage *stage, struct settings *settings,
                              const struct section *changed, struct error *error);

/* Takes that exhibit in place of the running one, and sets it in motion. */
void stage_replace(struct stage *stage, struct exhibit *exhibit, struct motion_memory *memory);
