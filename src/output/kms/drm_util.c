#include "output/kms/drm_util.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeObjectProperties, drmModeFreeObjectProperties)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModePropertyRes, drmModeFreeProperty)

uint32_t kms_property(int fd, uint32_t object, const char *name, uint64_t *value)
{
	g_autoptr(drmModeObjectProperties) all =
		drmModeObjectGetProperties(fd, object, DRM_MODE_OBJECT_ANY);

	for (uint32_t i = 0; all && i < all->count_props; i++) {
		g_autoptr(drmModePropertyRes) property = drmModeGetProperty(fd, all->props[i]);
		if (!property || strcmp(property->name, name) != 0)
			continue;
		if (value)
			*value = all->prop_values[i];
		return property->prop_id;
	}
	return 0;
}

void kms_connector_name(const drmModeConnector *connector, char name[CONNECTOR_NAME_SIZE])
{
	const char *type = drmModeGetConnectorTypeName(connector->connector_type);
	g_snprintf(name, CONNECTOR_NAME_SIZE, "%s-%u", type ? type : "Unknown",
	           connector->connector_type_id);
}

char **kms_find_paths(const char *pattern)
{
	glob_t found = {0};
	glob(pattern, 0, NULL, &found);
	char **paths = found.gl_pathc ? g_strdupv(found.gl_pathv) : g_new0(char *, 1);
	globfree(&found);
	return paths;
}

char *kms_card_id(const char *path)
{
	g_auto(GStrv) links = kms_find_paths(DRM_DIR_NAME "/by-path/*-card");
	g_autofree char *node = realpath(path, NULL);

	for (char **link = links; node && *link; link++) {
		g_autofree char *target = realpath(*link, NULL);
		if (!g_strcmp0(target, node))
			return g_strdup(*link);
	}
	return g_strdup(path);
}
