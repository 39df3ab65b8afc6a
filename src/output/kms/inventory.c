#include "output/kms/inventory.h"

#include <errno.h>
#include <fcntl.h>

#include "output/kms/card.h"

char **inventory_nodes(void)
{
	return kms_find_paths(DRM_DIR_NAME "/[cr]*[0-9]");
}

/* The kernel sorts modes by size, and those of one size by refresh rate. */
static char *list_modes(const drmModeConnector *connector)
{
	GString *list = g_string_new(NULL);
	for (int i = 0; i < connector->count_modes; i++) {
		const drmModeModeInfo *mode = &connector->modes[i];
		if (i == 0 || !size_equal(mode_size(mode), mode_size(mode - 1)))
			g_string_append_printf(list, "%s%dx%d@%.4g", i ? " " : "", mode->hdisplay,
			                       mode->vdisplay, mode_refresh(mode));
	}
	return g_string_free(list, false);
}

static const char *state_name(drmModeConnection state)
{
	if (state == DRM_MODE_CONNECTED)
		return "connected";
	return state == DRM_MODE_DISCONNECTED ? "disconnected" : "unknown";
}

static void list_connectors(int fd, struct card_entry *entry)
{
	g_autoptr(drmModeRes) resources = drmModeGetResources(fd);

	for (int i = 0; resources && i < resources->count_connectors; i++) {
		g_autoptr(drmModeConnector) connector = drmModeGetConnector(fd, resources->connectors[i]);
		char name[CONNECTOR_NAME_SIZE];
		if (!connector || connector->connector_type == DRM_MODE_CONNECTOR_WRITEBACK)
			continue;
		kms_connector_name(connector, name);
		array_append(&entry->connectors,
		             (struct connector_entry){g_strdup(name), state_name(connector->connection),
		                                      list_modes(connector)});
	}
}

static void try_screen(struct card *card, const struct display_options *options,
                       struct card_entry *entry)
{
	const struct route *route = &card->route;
	struct error no_screen;
	if (!card_route(card, options, &no_screen))
		return;

	const struct size size = size_turned(route->buffer, route->quarter_turns);
	entry->choice = g_strdup_printf("%dx%d at %.4g Hz on %s", size.width, size.height,
	                                mode_refresh(&route->mode), route->name);
	entry->lacks_size = options->size.width && !size_equal(options->size, size);

	drmDropMaster(card->fd);
	struct gpu *gpu = gpu_create(card->fd, &entry->renderer_failure);
	entry->renderer = gpu ? g_strdup(gpu_name(gpu)) : NULL;
	entry->software = gpu && gpu_is_software(gpu);
	gpu_destroy(gpu);
}

static struct card_entry *examine(const char *path, const struct display_options *options,
                                  struct screens *screens)
{
	struct card_entry *entry = g_new0(struct card_entry, 1);
	const int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);

	entry->open_failure = fd < 0 ? errno : 0;
	entry->path = g_strdup(path);
	if (fd < 0)
		return entry;

	struct card *card = card_create(fd, path, screens);
	drmVersion *version = drmGetVersion(fd);
	entry->driver = g_strdup(version ? version->name : "no DRM driver");
	entry->atomic = card->committer == &atomic_committer;
	entry->taken = !drmIsMaster(fd);
	list_connectors(fd, entry);
	try_screen(card, options, entry);
	drmFreeVersion(version);
	card_destroy(card);
	return entry;
}

static void free_entry(void *data)
{
	struct card_entry *entry = data;
	array_for_each(connector, &entry->connectors) {
		g_free(connector->name);
		g_free(connector->modes);
	}
	g_free(entry->connectors.items);
	g_free(entry->path);
	g_free(entry->driver);
	g_free(entry->choice);
	g_free(entry->renderer);
	g_free(entry);
}

GPtrArray *inventory_take(const struct display_options *options)
{
	GPtrArray *cards = g_ptr_array_new_with_free_func(free_entry);
	g_auto(GStrv) paths = kms_find_paths(KMS_CARDS);
	struct screens *screens = screens_create(NULL, NULL, NULL);

	for (char **path = paths; *path; path++)
		g_ptr_array_add(cards, examine(*path, options, screens));
	screens_destroy(screens);
	return cards;
}
