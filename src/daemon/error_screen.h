/* Stands in for the scene until the service's config first loads. It shows the error, refuses the
 * requests that need a scene, and keeps retrying the config. */
#pragma once

#include "control/call.h"

struct dispatcher;
struct error_screen;

/* Gives the dispatcher an engine that shows `cause` until a reload brings the config's scene. Crash
 * recovery is created only then, so a crashed daemon's state waits for that scene. Borrows its
 * arguments. Returns NULL if the config is headless, or if no text can be
 * drawn. The other calls do nothing with NULL, or once the config has loaded. */
struct error_screen *error_screen_create(struct dispatcher *dispatcher, const struct source *source,
                                         const struct error *cause);

/* Call it after destroying the workers, and before destroying the console. */
void error_screen_destroy(struct error_screen *screen);

/* Returns the config's error message, or NULL. */
const char *error_screen_message(const struct error_screen *screen);

/* Refuses a call that needs the config's scene. */
void error_screen_filter(const struct error_screen *screen, struct call *call);

/* Notes that a reload has ended with that error, or with ERROR_NONE. */
void error_screen_note_reload(struct error_screen *screen, const struct error *error);
