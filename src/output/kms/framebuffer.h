/* Creates KMS framebuffers for GBM buffers, and cleans up those that a dead daemon left. */
#pragma once

#include <gbm.h>

#include "base/array.h"
#include "output/kms/drm_util.h"

/* Returns the buffer's framebuffer id, which the buffer owns, or 0 with errno set on failure. */
uint32_t framebuffer_of(int fd, struct gbm_bo *buffer);

/* Framebuffers that no GBM buffer owns. Each keeps its memory, and one may be on the screen. */
typedef ARRAY(uint32_t) orphan_framebuffers;

/* Takes the buffer's framebuffer from it, so that the picture outlasts the buffer. */
void framebuffer_orphan(struct gbm_bo *buffer, orphan_framebuffers *orphans);

/* Frees all that an inherited descriptor's last user allocated, except for the framebuffers, which
 * become orphans. Call it before Mesa uses the descriptor. */
void framebuffers_inherit(int fd, orphan_framebuffers *orphans);

/* Removes the orphans. If one is being shown, the screen goes dark. */
void framebuffers_remove(int fd, orphan_framebuffers *orphans);
