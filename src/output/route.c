#include "output/route.h"

#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeRes, drmModeFreeResources)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeConnector, drmModeFreeConnector)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeEncoder, drmModeFreeEncoder)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModePlaneRes, drmModeFreePlaneResources)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModePlane, drmModeFreePlane)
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

double mode_refresh(const drmModeModeInfo *mode)
{
	const double fields = mode->flags & DRM_MODE_FLAG_INTERLACE ? 2 : 1;
	const double refresh = fields * mode->clock * 1000 / ((double)mode->htotal * mode->vtotal);
	return refresh >= 1 && refresh <= 1000 ? refresh : 60;
}

bool route_equal(const struct route *a, const struct route *b)
{
	return a->connector == b->connector && a->crtc == b->crtc && a->plane == b->plane &&
	       !memcmp(&a->mode, &b->mode, sizeof(a->mode));
}

static struct size mode_size(const drmModeModeInfo *mode)
{
	return (struct size){mode->hdisplay, mode->vdisplay};
}

/* The best mode of that size, or NULL. */
static const drmModeModeInfo *mode_of_size(const drmModeConnector *connector, struct size size,
                                           double refresh)
{
	const drmModeModeInfo *best = NULL;
	double least_fault = INFINITY;

	for (const drmModeModeInfo *mode = connector->modes;
	     mode < connector->modes + connector->count_modes; mode++) {
		const double fault = fabs(mode_refresh(mode) - refresh) +
		                     (mode->flags & DRM_MODE_FLAG_INTERLACE ? 1000 : 0) +
		                     (mode->type & DRM_MODE_TYPE_PREFERRED ? 0 : 0.001);
		if (size_equal(mode_size(mode), size) && fault < least_fault) {
			least_fault = fault;
			best = mode;
		}
	}
	return best;
}

/* The kernel's video= option comes first: it is how a screen with a wrong EDID, or none, is given
 * its mode. */
static const drmModeModeInfo *preferred_mode(const drmModeConnector *connector)
{
	static const uint32_t types[] = {DRM_MODE_TYPE_USERDEF, DRM_MODE_TYPE_PREFERRED};

	for (size_t type = 0; type < G_N_ELEMENTS(types); type++)
		for (int i = 0; i < connector->count_modes; i++)
			if (connector->modes[i].type & types[type])
				return &connector->modes[i];
	return connector->modes;
}

/* A size that the screen lacks gives way to its preferred one: some picture beats none. */
static const drmModeModeInfo *choose_mode(const drmModeConnector *connector,
                                          const struct display_options *options)
{
	const drmModeModeInfo *preferred = preferred_mode(connector);
	const double refresh = options->refresh > 0 ? options->refresh : mode_refresh(preferred);
	const drmModeModeInfo *asked =
		mode_of_size(connector, size_turned(options->size, options->quarter_turns), refresh);
	return asked ? asked : mode_of_size(connector, mode_size(preferred), refresh);
}

static uint32_t find_primary_plane(int fd, uint32_t crtc, int crtc_index)
{
	g_autoptr(drmModePlaneRes) planes = drmModeGetPlaneResources(fd);

	for (uint32_t i = 0; planes && i < planes->count_planes; i++) {
		g_autoptr(drmModePlane) plane = drmModeGetPlane(fd, planes->planes[i]);
		uint64_t type = 0;
		if (plane && plane->possible_crtcs & 1U << crtc_index &&
		    (!plane->crtc_id || plane->crtc_id == crtc) &&
		    kms_property(fd, plane->plane_id, "type", &type) && type == DRM_PLANE_TYPE_PRIMARY)
			return plane->plane_id;
	}
	return 0;
}

/* The CRTC that already feeds the connector comes first, which spares the screen a blink. */
static bool choose_crtc(int fd, const drmModeRes *resources, const drmModeConnector *connector,
                        struct route *route)
{
	uint32_t possible = 0, current = 0;
	for (int i = 0; i < connector->count_encoders; i++) {
		g_autoptr(drmModeEncoder) encoder = drmModeGetEncoder(fd, connector->encoders[i]);
		possible |= encoder ? encoder->possible_crtcs : 0;
		if (encoder && encoder->encoder_id == connector->encoder_id)
			current = encoder->crtc_id;
	}

	route->plane = 0;
	for (int i = 0; i < resources->count_crtcs; i++) {
		const uint32_t crtc = resources->crtcs[i];
		const uint32_t plane = possible & 1U << i ? find_primary_plane(fd, crtc, i) : 0;
		if (plane && (!route->plane || crtc == current)) {
			route->crtc = crtc;
			route->plane = plane;
		}
	}
	return route->plane;
}

static bool try_connector(int fd, const drmModeRes *resources, uint32_t id, drmModeConnection state,
                          const struct display_options *options, struct route *route)
{
	g_autoptr(drmModeConnector) connector = drmModeGetConnector(fd, id);
	if (!connector || connector->connection != state || connector->count_modes == 0 ||
	    connector->connector_type == DRM_MODE_CONNECTOR_WRITEBACK)
		return false;

	const char *type = drmModeGetConnectorTypeName(connector->connector_type);
	g_snprintf(route->name, sizeof(route->name), "%s-%u", type ? type : "Unknown",
	           connector->connector_type_id);
	if (options->connector && g_ascii_strcasecmp(options->connector, route->name) != 0)
		return false;

	route->connector = id;
	route->mode = *choose_mode(connector, options);
	return choose_crtc(fd, resources, connector, route);
}

bool route_find(int fd, const struct display_options *options, struct route *route,
                struct error *error)
{
	/* Composite and some panels cannot tell whether anything is there, so they come second. */
	static const drmModeConnection states[] = {DRM_MODE_CONNECTED, DRM_MODE_UNKNOWNCONNECTION};
	g_autoptr(drmModeRes) resources = drmModeGetResources(fd);

	for (size_t state = 0; resources && state < G_N_ELEMENTS(states); state++)
		for (int i = 0; i < resources->count_connectors; i++)
			if (try_connector(fd, resources, resources->connectors[i], states[state], options,
			                  route))
				return true;
	return fail(error, ERROR_SYSTEM, "no screen is connected%s%s", options->connector ? " to " : "",
	            options->connector ? options->connector : "");
}
