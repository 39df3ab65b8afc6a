/* What the service does until its config has loaded for the first time. It shows the error, turns
 * away the requests that need a scene, and keeps trying the config. */
#pragma once

#include <event2/event.h>

#include "control/call.h"
#include "output/kms/console.h"

struct dispatcher;
struct error_screen;

/* Gives the host a stage that shows `cause`, and that a reload turns into the config's scene. The
 * host's recovery is created only then, so a crashed daemon's state waits for that scene. Borrows
 * its arguments; `console` may be NULL. Returns NULL if the config is headless, or if no text can
 * be drawn. The other calls do nothing with NULL, or once the config has loaded. */
struct error_screen *error_screen_create(struct event_base *loop, struct dispatcher *dispatcher,
                                         struct console *console, const struct source *source,
                                         const struct error *cause);

/* Call it once the workers have gone, and before the console goes. */
void error_screen_destroy(struct error_screen *screen);

/* The config's error, or NULL. */
const char *error_screen_message(const struct error_screen *screen);

/* Refuses a call that needs the config's scene. */
void error_screen_vet(const struct error_screen *screen, struct call *call);

/* A reload has ended with that error, or with ERROR_NONE. */
void error_screen_note_reload(struct error_screen *screen, const struct error *error);
