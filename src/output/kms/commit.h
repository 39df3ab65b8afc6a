/* The interface that the atomic and the legacy KMS back ends share for showing a framebuffer. */
#pragma once

#include "output/kms/route.h"

/* Each function returns 0 or a negative errno. Only a flip raises an event, which carries `tag`;
 * the others block until they are done. */
struct committer {
	/* Enables the route and disables all others. The screen does not blink if nothing changes. */
	int (*modeset)(int fd, const struct route *route, uint32_t framebuffer);
	int (*flip)(int fd, const struct route *route, uint32_t framebuffer, void *tag);
	/* Turns the screens off until the next modeset. */
	int (*power_down)(int fd);
};

extern const struct committer atomic_committer, legacy_committer;
