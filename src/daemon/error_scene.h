/* Builds the settings of a scene that shows, as text, why the config cannot be loaded. */
#pragma once

#include "config/config_file.h"

/* Returns settings for the screen that the broken config asks for, as far as it can be read. With
 * `offer_console`, the text says that Esc leads to the console. */
struct settings *error_scene_create(const struct source *source, const char *message,
                                    bool offer_console);

/* Switches those settings to headless output, which releases the screen. */
void error_scene_hide(struct settings *settings);
