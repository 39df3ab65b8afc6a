/* Handles the commands for animation and time: `play`, `speed`, `stop` and `clock`. */
#include <string.h>

#include "base/text.h"
#include "control/handlers.h"
#include "engine/memory_budget.h"
#include "engine/name_lookup.h"
#include "record/snapshot_fields.h"

/* While time is paused, a fade would hold the old pose instead of showing the new one. */
static nanoseconds chosen_fade(json_object *request, bool time_passes)
{
	return from_seconds(
		json_number_or(request, "fade", time_passes ? to_seconds(DEFAULT_FADE) : 0));
}

static bool looks_like_path(const char *name)
{
	const char *ending = strrchr(name, '.');
	return strchr(name, '/') || (ending && g_ascii_isalpha(ending[1]));
}

/* `take` chooses among a file's clips; so does a `clip` that is an index, or the name of one. */
static const struct clip *clip_in_file(json_object *request, const struct model *model,
                                       const char *label, struct error *error)
{
	json_object *choice = json_member(request, "take") ?: json_member(request, "clip");
	if (model->clips.count == 0)
		return fail_null(error, ERROR_BAD_FILE, "%s has no frames", label);
	if (json_is_text(choice))
		return lookup_clip(model, json_string(request, "take"), label, error);
	return lookup_clip_at(model, json_object_get_int64(choice), error);
}

/* Binds the requested clip. Returns true with no binding if a file must be loaded first. */
static bool find_clip_binding(struct call *call, const struct engine *engine,
                              struct clip_binding *binding, struct error *error)
{
	const struct body *body = &call->figure->body;
	json_object *request = call->request.json, *choice = json_member(request, "clip");
	const char *name = json_is_text(choice) ? json_object_get_string(choice) : NULL;
	const struct wanted_file *file = &call->loading.files[ROLE_MODEL];
	struct model *loaded = (struct model *)file->loaded;

	if (loaded) {
		const struct clip *clip = clip_in_file(request, loaded, file->path, error);
		return clip && clip_binding_init(binding, body, loaded, clip, error);
	}
	if (call->request.payload)
		return call_want_file(call, engine, ROLE_MODEL, "clip", name ? name : "upload");
	if (!name) {
		const struct clip *clip = lookup_clip_at(body->model, json_object_get_int64(choice), error);
		return clip && clip_binding_init(binding, body, body->model, clip, error);
	}
	if (lookup_clip_binding(engine->world, body, name, binding, error))
		return true;
	return error->code == ERROR_UNKNOWN_CLIP && looks_like_path(name) &&
	       call_want_file(call, engine, ROLE_MODEL, "clip", name);
}

bool handle_play(struct call *call, struct engine *engine, struct error *error)
{
	json_object *request = call->request.json;
	struct world *world = engine->world;
	struct figure *figure = call->figure;
	struct playback playback = {.speed = json_number_or(request, "speed", 1),
	                            .loop = json_flag(request, "loop")};

	if (!find_clip_binding(call, engine, &playback.binding, error))
		return false;
	const struct clip *clip = playback.binding.clip;
	const struct scene_change change = {.figure = figure, .clip_model = playback.binding.model};
	if (!clip) {
		call->loading.limits = budget_limits(engine, change);
		return true;
	}
	if (call->loading.done && !budget_check(engine, change, error)) {
		clip_binding_finish(&playback.binding);
		return false;
	}

	const bool by_name = json_is_text(json_member(request, "clip"));
	g_strlcpy(playback.name, by_name ? json_string(request, "clip") : clip->name,
	          sizeof(playback.name));
	text_make_printable(playback.name);

	playback.start =
		json_number_or(request, "time", playback.speed < 0 ? clip_end(clip) : clip_start(clip));
	json_put_number(call_reply(call), "duration", clip_end(clip));

	motion_play(&world->motion, &world->scene, figure, playback, engine->now,
	            chosen_fade(request, playback.speed != 0 && engine->speed != 0));
	return true;
}

/* Returns the name by which a figure's `idle` asks for a clip, which may not be the file's. */
static const char *idle_name(const struct world *world, const struct figure *figure,
                             const struct clip *clip)
{
	char **names = settings_find_node(world->settings, figure->name)->values.idle;

	for (char **name = names; name && *name; name++) {
		struct clip_binding binding = {0};
		const bool found = lookup_clip_binding(world, &figure->body, *name, &binding, NULL) &&
		                   binding.clip == clip;
		clip_binding_finish(&binding);
		if (found)
			return *name;
	}
	return clip->name;
}

void put_playhead(json_object *reply, const struct engine *engine, const struct figure *figure)
{
	const struct player *player = &figure->player;
	if (!player_drives(player))
		return;

	const struct playhead at = player_playhead(player, engine->now);
	const struct clip *clip = at.binding->clip;
	const bool idles = player->driver == DRIVER_IDLE;

	json_put_string(reply, "clip",
	                idles ? idle_name(engine->world, figure, clip) : player->playback.name);
	json_put_number(reply, "time", fmin(at.seconds, clip_end(clip)));
	json_put_number(reply, "duration", clip_end(clip));
	json_put_number(reply, "speed", idles ? 1 : player->playback.speed);
}

bool handle_speed(struct call *call, struct engine *engine, struct error *error)
{
	struct figure *figure = call->figure;

	motion_advance_figure(&engine->world->motion, &engine->world->scene, figure, engine->now);
	if (figure->player.driver != DRIVER_CLIP)
		return fail(error, ERROR_BAD_VALUE,
		            "'%s' is playing no clip that `play` started; its driver is %s", figure->name,
		            driver_names[figure->player.driver]);

	player_set_speed(&figure->player, json_number_or(call->request.json, "speed", 1), engine->now);
	put_playhead(call_reply(call), engine, figure);
	return true;
}

bool handle_stop(struct call *call, struct engine *engine, struct error *error)
{
	motion_stop(&engine->world->motion, &engine->world->scene, call->figure, engine->now,
	            chosen_fade(call->request.json, engine->speed != 0));
	return true;
}

bool handle_clock(struct call *call, struct engine *engine, struct error *error)
{
	call->is_empty = !json_member(call->request.json, "speed");
	if (!call->is_empty)
		engine_set_speed(engine, json_number_or(call->request.json, "speed", 1));
	json_put_number(call_reply(call), "time", to_seconds(engine->now));
	json_put_number(call_reply(call), "speed", engine->speed);
	return true;
}
