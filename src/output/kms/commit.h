/* The two ways of asking the kernel to show a framebuffer. */
#pragma once

#include "output/kms/route.h"

/* Each returns 0 or a negative errno. Only a flip raises an event, which carries `tag`; the others
 * block until they are done. */
struct committer {
	/* Lights the route and switches off all else. Where nothing changes, nothing blinks. */
	int (*modeset)(int fd, const struct route *route, uint32_t framebuffer);
	int (*flip)(int fd, const struct route *route, uint32_t framebuffer, void *tag);
	/* Until the next modeset. */
	int (*power_down)(int fd);
};

extern const struct committer atomic_committer, legacy_committer;
