/* Helpers for libdrm: automatic cleanup, property lookup, and the names of connectors and cards. */
#pragma once

#include <glib.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeRes, drmModeFreeResources)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeConnector, drmModeFreeConnector)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeEncoder, drmModeFreeEncoder)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModePlaneRes, drmModeFreePlaneResources)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModePlane, drmModeFreePlane)

#define KMS_CARDS DRM_DIR_NAME "/card[0-9]*"

enum { CONNECTOR_NAME_SIZE = 32 };

/* Returns a property's id, or 0 if there is none. Stores its value unless `value` is NULL. */
uint32_t kms_property(int fd, uint32_t object, const char *name, uint64_t *value);

/* Writes the connector's name, such as HDMI-A-1. */
void kms_connector_name(const drmModeConnector *connector, char name[CONNECTOR_NAME_SIZE]);

/* Returns a name for a card that is the same at every boot: its link in /dev/dri/by-path, or
 * failing that its own path. The caller frees it. */
char *kms_card_id(const char *path);

/* Returns the sorted paths that match a glob pattern. The caller frees them. */
char **kms_find_paths(const char *pattern);
