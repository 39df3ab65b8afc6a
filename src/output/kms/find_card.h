/* Chooses the DRM card to use by the screens that are connected to it, never by its number. */
#pragma once

#include "output/kms/card.h"

/* Returns the card with the best screen, or NULL if none is better than `current`, which may be
 * NULL. On failure, `worth_retrying` tells whether the obstacle can end without a device event, as
 * another DRM master can. The card borrows `screens`. */
struct card *find_best_card(struct screens *screens, const struct display_options *options,
                            const struct card *current, bool *worth_retrying, struct error *error);

/* Counts the render nodes that this process may open. */
int count_render_nodes(void);

/* Makes a card of the descriptor that a daemon held when it died, whose picture is still up. Takes
 * ownership of the descriptor. Returns NULL if the card is of no use now. */
struct card *inherit_card_fd(struct screens *screens, int fd,
                             const struct display_options *options);
