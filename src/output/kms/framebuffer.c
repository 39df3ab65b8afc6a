#include "output/kms/framebuffer.h"

#include <drm_fourcc.h>

#include "output/gpu.h"

enum { LONGEST_HANDLE_GAP = 8192 };

static void remove_framebuffer(struct gbm_bo *buffer, void *id)
{
	drmModeRmFB(gbm_device_get_fd(gbm_bo_get_device(buffer)), GPOINTER_TO_UINT(id));
}

uint32_t framebuffer_of(int fd, struct gbm_bo *buffer)
{
	uint32_t id = GPOINTER_TO_UINT(gbm_bo_get_user_data(buffer));
	if (id)
		return id;

	const uint32_t width = gbm_bo_get_width(buffer), height = gbm_bo_get_height(buffer);
	const uint64_t modifier = gbm_bo_get_modifier(buffer);
	uint32_t handles[4] = {0}, pitches[4] = {0}, offsets[4] = {0};
	uint64_t modifiers[4] = {0};

	for (int plane = 0; plane < gbm_bo_get_plane_count(buffer); plane++) {
		handles[plane] = gbm_bo_get_handle_for_plane(buffer, plane).u32;
		pitches[plane] = gbm_bo_get_stride_for_plane(buffer, plane);
		offsets[plane] = gbm_bo_get_offset(buffer, plane);
		modifiers[plane] = modifier;
	}
	/* Without a modifier, the kernel goes by how the buffer was allocated. */
	if ((modifier == DRM_FORMAT_MOD_INVALID ||
	     drmModeAddFB2WithModifiers(fd, width, height, SCANOUT_FORMAT, handles, pitches, offsets,
	                                modifiers, &id, DRM_MODE_FB_MODIFIERS) != 0) &&
	    drmModeAddFB2(fd, width, height, SCANOUT_FORMAT, handles, pitches, offsets, &id, 0) != 0)
		return 0;

	gbm_bo_set_user_data(buffer, GUINT_TO_POINTER(id), remove_framebuffer);
	return id;
}

void framebuffer_orphan(struct gbm_bo *buffer, orphan_framebuffers *orphans)
{
	array_append(orphans, GPOINTER_TO_UINT(gbm_bo_get_user_data(buffer)));
	gbm_bo_set_user_data(buffer, NULL, NULL);
}

/* Handles cannot be listed, but the kernel always gives out the lowest free one. */
static void close_every_handle(int fd, int (*close_handle)(int fd, uint32_t handle))
{
	for (uint32_t handle = 1, last = 0; handle - last <= LONGEST_HANDLE_GAP; handle++)
		if (close_handle(fd, handle) == 0)
			last = handle;
}

/* A framebuffer holds on to its memory without a handle. */
void framebuffers_inherit(int fd, orphan_framebuffers *orphans)
{
	g_autoptr(drmModeRes) resources = drmModeGetResources(fd);
	uint64_t has_syncobjs = 0;

	close_every_handle(fd, drmCloseBufferHandle);
	if (drmGetCap(fd, DRM_CAP_SYNCOBJ, &has_syncobjs) == 0 && has_syncobjs)
		close_every_handle(fd, drmSyncobjDestroy);
	for (int i = 0; resources && i < resources->count_fbs; i++)
		array_append(orphans, resources->fbs[i]);
}

void framebuffers_remove(int fd, orphan_framebuffers *orphans)
{
	array_for_each(id, orphans)
		drmModeRmFB(fd, *id);
	orphans->count = 0;
}
