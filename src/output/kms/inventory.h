/* Lists the cards, connectors, modes and renderers as plain data, for a diagnostic report. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "scene/render_settings.h"

struct connector_entry {
	char *name;
	const char *state;
	char *modes; /* Each size is listed once, with its best refresh rate. */
};

struct card_entry {
	char *path;
	int open_failure; /* The errno of a failed open, which leaves the other members empty. */
	char *driver;
	bool atomic;
	bool taken; /* Another process is the card's DRM master. */
	ARRAY(struct connector_entry) connectors;

	/* The mode and connector that the options select, or NULL if the card has no such screen. */
	char *choice;
	bool lacks_size;

	/* For a card with a screen, these name its GL renderer or say why it has none. */
	char *renderer;
	bool software;
	struct error renderer_failure;
};

/* Returns an array of struct card_entry. It changes no picture, and is the DRM master of a free
 * card only while it probes. */
GPtrArray *inventory_take(const struct display_options *options);

/* Returns the paths of all cards and render nodes. The caller frees them. */
char **inventory_nodes(void);
