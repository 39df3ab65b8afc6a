/* Small conveniences over libdrm. */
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

/* A property's id, or 0, and unless `value` is NULL its value. */
uint32_t kms_property(int fd, uint32_t object, const char *name, uint64_t *value);

/* Such as HDMI-A-1. */
void kms_connector_name(const drmModeConnector *connector, char name[CONNECTOR_NAME_SIZE]);

/* A name for a card that is the same at every boot: its link in /dev/dri/by-path, or failing that
 * its own path. The caller frees it. */
char *kms_card_id(const char *path);

/* Those that match a shell pattern, in order. The caller frees them. */
char **kms_find_paths(const char *pattern);
