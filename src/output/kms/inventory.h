/* What display hardware there is, as plain data for a person to read. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "scene/render_settings.h"

struct connector_entry {
	char *name;
	const char *state;
	char *modes; /* each size once, with its best refresh rate */
};

struct card_entry {
	char *path;
	int open_failure; /* an errno, after which the rest is empty */
	char *driver;
	bool atomic;
	bool taken; /* another process is its master */
	ARRAY(struct connector_entry) connectors;

	/* With the options given, or NULL if it has no screen for them. */
	char *choice;
	bool lacks_size;

	/* For a card with a screen: what would draw for it, or why nothing can. */
	char *renderer;
	bool software;
	struct error renderer_failure;
};

/* Of struct card_entry. It changes no picture, and is a free card's master only while it probes. */
GPtrArray *inventory_take(const struct display_options *options);

/* The paths of all cards and render nodes. The caller frees them. */
char **inventory_nodes(void);
