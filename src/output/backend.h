/* The interface between an output and what shows its frames: a KMS screen, or nothing. */
#pragma once

#include "output/output.h"
#include "output/vblank_pacer.h"

struct route;

enum present_result {
	PRESENT_DONE,
	PRESENT_QUEUED,     /* The backend will report the frame's page flip, or its loss. */
	PRESENT_DRAW_AGAIN, /* The frame may need another size or another kind of surface. */
	PRESENT_FAILED,
};

struct output_impl {
	/* Returns the members of the status that concern the screen and its mode. */
	struct output_status (*describe)(const void *data);
	/* Shows the surface's last frame. No flip may be pending. */
	enum present_result (*present)(void *data, struct surface *surface, struct error *error);

	/* The rest are NULL for a backend that holds nothing. */

	/* Releases the surface on the screen, but keeps its picture up until the next frame. Returns
	 * the picture's size in bytes, or 0 if there was no surface. No flip may be pending. */
	int64_t (*release_surface)(void *data);
	/* Frees the picture too, so the screen goes dark. Returns whether there was a picture. */
	bool (*release_picture)(void *data);
	void (*destroy)(void *data);
};

struct backend {
	const struct output_impl *impl;
	void *data;
};

/* Returns the backend for a device that has no screen, or is configured to use none. */
struct backend headless_backend(struct device *device);

/* Returns the backend for a route of the device's card. The card and its gpu must outlast it. */
struct backend kms_backend_create(struct device *device, struct output *output,
                                  struct route *route);

/* Passes the card's page flip events to their outputs. If they cannot be read, it closes the card
 * and returns false. */
bool kms_handle_events(struct device *device);

/* A backend reports with these on a frame that it queued. The GPU finished it at `drawn`. */
void output_note_flip(struct output *output, struct vblank vblank, nanoseconds drawn);
void output_note_lost_flip(struct output *output);

/* The rest are for the device. A new output is headless. */
struct output *output_create(struct device *device);
void output_destroy(struct output *output);

/* Takes ownership of the backend and destroys the old one. The output releases its surfaces, so
 * their gpu must still exist. */
void output_set_backend(struct output *output, struct backend backend);

/* Adopts the backend's present mode, tells the listener, and draws again. */
void output_update_mode(struct output *output);

/* Tells the listener that the status has changed. */
void output_send_changed(const struct output *output);
