/* The kernel's names for buffers: making them, and clearing up those of a daemon that died. */
#pragma once

#include <gbm.h>

#include "base/array.h"
#include "output/kms/drm_util.h"

/* The buffer keeps it for life. Returns 0 on failure, with errno set. */
uint32_t framebuffer_of(int fd, struct gbm_bo *buffer);

/* Framebuffers that no GBM buffer owns. Each keeps its memory, and one may be on the screen. */
typedef ARRAY(uint32_t) orphan_framebuffers;

/* Takes the buffer's framebuffer from it, so that the picture outlasts the buffer. */
void framebuffer_orphan(struct gbm_bo *buffer, orphan_framebuffers *orphans);

/* For an inherited descriptor, before Mesa uses it. Frees all that its last user allocated but the
 * framebuffers, which become orphans. */
void framebuffers_inherit(int fd, orphan_framebuffers *orphans);

/* Removes the orphans. If one is on the screen, that goes dark. */
void framebuffers_remove(int fd, orphan_framebuffers *orphans);
