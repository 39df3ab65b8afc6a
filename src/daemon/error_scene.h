/* The scene that stands in for a config that cannot be loaded: its error, as text. */
#pragma once

#include "config/config_file.h"

/* The settings are for the screen that the broken config asks for, as far as it can be read. With
 * `offer_console`, the text says that Esc leads to the console. */
struct settings *error_scene_create(const struct source *source, const char *message,
                                    bool offer_console);

/* Makes those settings give up the screen. */
void error_scene_hide(struct settings *settings);
