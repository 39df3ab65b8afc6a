/* Finds the card to use. Its number says nothing: it is the one with the screen. */
#pragma once

#include "output/card.h"

/* The first card with a screen; failing that, and unless `certain_only`, the first that may have
 * one. On failure, `worth_retrying` tells whether the obstacle is one whose end raises no device
 * event, such as another master. */
struct card *search_cards(const struct display_options *options, bool certain_only,
                          bool *worth_retrying, struct error *error);

/* Those that this process may open. */
int search_count_render_nodes(void);

/* Takes the descriptor that a daemon held when it died, whose picture is still up. Returns NULL if
 * it is of no use now. */
struct card *search_inherited(int fd, const struct display_options *options);
