#include "output/kms/route.h"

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
                        bool atomic, struct route *route)
{
	uint32_t possible = 0, current = 0;
	for (int i = 0; i < connector->count_encoders; i++) {
		g_autoptr(drmModeEncoder) encoder = drmModeGetEncoder(fd, connector->encoders[i]);
		possible |= encoder ? encoder->possible_crtcs : 0;
		if (encoder && encoder->encoder_id == connector->encoder_id)
			current = encoder->crtc_id;
	}

	route->crtc = 0;
	for (int i = 0; i < resources->count_crtcs; i++) {
		const uint32_t crtc = resources->crtcs[i];
		if (!(possible & 1U << i) || (route->crtc && crtc != current))
			continue;
		const uint32_t plane = find_primary_plane(fd, crtc, i);
		if (plane || !atomic) {
			route->crtc = crtc;
			route->plane = plane;
		}
	}
	return route->crtc;
}

/* The kernel's values say which side of the panel is at the top of its casing, and no header
 * exports them. The picture's top is turned to that side. */
static int panel_quarter_turns(int fd, uint32_t connector)
{
	enum { NORMAL, BOTTOM_UP, LEFT_UP, RIGHT_UP };
	static const int turns[] = {[NORMAL] = 0, [RIGHT_UP] = 1, [BOTTOM_UP] = 2, [LEFT_UP] = 3};
	uint64_t orientation = NORMAL;

	kms_property(fd, connector, "panel orientation", &orientation);
	return orientation < G_N_ELEMENTS(turns) ? turns[orientation] : 0;
}

static void choose_mode(const drmModeConnector *connector, const struct display_options *options,
                        bool atomic, struct route *route)
{
	const struct mode_constraints constraints = {
		.size = size_turned(options->size, route->quarter_turns),
		.refresh = options->refresh,
		.may_scale = atomic && !route->screen->cannot_scale,
		.refused = route->screen->refused,
	};
	const struct mode_choice choice = mode_choose(connector, constraints);

	route->mode = choice.mode;
	route->buffer = choice.buffer;
}

static bool try_connector(int fd, const drmModeRes *resources, const drmModeConnector *connector,
                          const struct display_options *options,
                          struct route_constraints constraints, struct route *route)
{
	*route = (struct route){
		.screen = screens_note(constraints.screens, constraints.card_id, connector),
		.connector = connector->connector_id,
		.connector_type = connector->connector_type,
		.certain = connector->connection == DRM_MODE_CONNECTED,
	};
	kms_connector_name(connector, route->name);
	if (connector->connection == DRM_MODE_DISCONNECTED || connector->count_modes == 0 ||
	    connector->connector_type == DRM_MODE_CONNECTOR_WRITEBACK ||
	    (options->connector && g_ascii_strcasecmp(options->connector, route->name) != 0) ||
	    !choose_crtc(fd, resources, connector, constraints.atomic, route))
		return false;

	route->quarter_turns = options->quarter_turns == ROTATE_AUTO
	                           ? panel_quarter_turns(fd, route->connector)
	                           : options->quarter_turns;
	choose_mode(connector, options, constraints.atomic, route);
	if (constraints.atomic)
		route->framebuffer_property = kms_property(fd, route->plane, "FB_ID", NULL);
	return true;
}

/* Composite and some panels cannot tell whether anything is there, so they come second. */
int route_compare(const struct route *a, const struct route *b)
{
	if (a->certain != b->certain)
		return b->certain - a->certain;
	return (a->screen->arrival > b->screen->arrival) - (a->screen->arrival < b->screen->arrival);
}

bool route_find(int fd, const struct display_options *options, struct route_constraints constraints,
                struct route *route, struct error *error)
{
	g_autoptr(drmModeRes) resources = drmModeGetResources(fd);
	struct route best = {0};

	for (int i = 0; resources && i < resources->count_connectors; i++) {
		g_autoptr(drmModeConnector) connector = drmModeGetConnector(fd, resources->connectors[i]);
		struct route candidate;
		if (connector &&
		    try_connector(fd, resources, connector, options, constraints, &candidate) &&
		    (!best.connector || route_compare(&candidate, &best) < 0))
			best = candidate;
	}
	if (!best.connector)
		return fail(error, ERROR_SYSTEM, "no screen is connected%s%s",
		            options->connector ? " to " : "", options->connector ? options->connector : "");
	*route = best;
	return true;
}
