/* The kernel's names for buffers: making them, and clearing up those of a daemon that died. */
#pragma once

#include <gbm.h>

#include "output/kms.h"

/* The buffer keeps it for life. Returns 0 on failure, with errno set. */
uint32_t framebuffer_of(int fd, struct gbm_bo *buffer);

/* For an inherited descriptor, before Mesa uses it. Frees all that its last user allocated but the
 * framebuffers, one of which is on the screen. Returns their list, or NULL. */
drmModeRes *framebuffers_inherit(int fd);

/* Removes them and frees the list, once another picture is up. */
void framebuffers_remove(int fd, drmModeRes *inherited);
