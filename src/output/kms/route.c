/* Chooses a card's KMS pipeline (primary plane, CRTC, connector and mode) by what is connected.
 * Object ids change between boots, so none is assumed. */
#include <string.h>

#include "output/kms/card.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeEncoder, drmModeFreeEncoder)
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

void kms_connector_name(const drmModeConnector *connector, char name[CONNECTOR_NAME_SIZE])
{
	const char *type = drmModeGetConnectorTypeName(connector->connector_type);
	g_snprintf(name, CONNECTOR_NAME_SIZE, "%s-%u", type ? type : "Unknown",
	           connector->connector_type_id);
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

static bool try_connector(const struct card *card, const drmModeRes *resources,
                          const drmModeConnector *connector, const struct display_options *options,
                          struct route *route)
{
	const int fd = card->fd;

	*route = (struct route){
		.screen = screens_note(card->screens, card->id, connector),
		.connector = connector->connector_id,
		.connector_type = connector->connector_type,
		.detected = connector->connection == DRM_MODE_CONNECTED,
		.needs_modeset = true,
	};
	kms_connector_name(connector, route->name);
	if (connector->connection == DRM_MODE_DISCONNECTED || connector->count_modes == 0 ||
	    connector->connector_type == DRM_MODE_CONNECTOR_WRITEBACK ||
	    (options->connector && g_ascii_strcasecmp(options->connector, route->name) != 0) ||
	    !choose_crtc(fd, resources, connector, card_is_atomic(card), route))
		return false;

	route->quarter_turns = options->quarter_turns == ROTATE_AUTO
	                           ? panel_quarter_turns(fd, route->connector)
	                           : options->quarter_turns;

	const struct mode_constraints constraints = {
		.size = size_turned(options->size, route->quarter_turns),
		.refresh = options->refresh,
		.may_scale = card_is_atomic(card) && !route->screen->cannot_scale,
		.refused = route->screen->refused,
	};
	const struct mode_choice choice = mode_choose(connector, constraints);

	route->mode = choice.mode;
	route->buffer = choice.buffer;
	if (card_is_atomic(card))
		route->framebuffer_property = kms_property(fd, route->plane, "FB_ID", NULL);
	return true;
}

/* Composite and some panels cannot tell whether anything is there, so they come second. */
int route_compare(const struct route *a, const struct route *b)
{
	if (a->detected != b->detected)
		return b->detected - a->detected;
	return (a->screen->arrival > b->screen->arrival) - (a->screen->arrival < b->screen->arrival);
}

bool card_route(struct card *card, const struct display_options *options, struct error *error)
{
	g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
	struct route best = {0};

	for (int i = 0; resources && i < resources->count_connectors; i++) {
		g_autoptr(drmModeConnector) connector =
			drmModeGetConnector(card->fd, resources->connectors[i]);
		struct route candidate;
		if (connector && try_connector(card, resources, connector, options, &candidate) &&
		    (!best.connector || route_compare(&candidate, &best) < 0))
			best = candidate;
	}
	if (!best.connector)
		return fail(error, ERROR_SYSTEM, "no screen is connected%s%s",
		            options->connector ? " to " : "", options->connector ? options->connector : "");
	card->route = best;
	return true;
}
