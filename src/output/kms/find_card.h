/* Finds the card to use. Its number says nothing: it is the one with the screen. */
#pragma once

#include "output/kms/card.h"

/* The card with the best screen, or NULL if there is none better than that of `current`, which may
 * be NULL. On failure, `worth_retrying` tells whether the obstacle is one whose end raises no
 * device event, such as another master. The card borrows `screens`. */
struct card *search_cards(struct screens *screens, const struct display_options *options,
                          const struct card *current, bool *worth_retrying, struct error *error);

/* Those that this process may open. */
int search_count_render_nodes(void);

/* Takes the descriptor that a daemon held when it died, whose picture is still up. Returns NULL if
 * it is of no use now. */
struct card *search_inherited(struct screens *screens, int fd,
                              const struct display_options *options);
