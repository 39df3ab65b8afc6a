#include "ringside/offline_render.h"

#include <string.h>

#include "base/limit.h"
#include "ringside/script_runner.h"

#define DEFAULT_FPS 30

struct shoot {
	const struct offline_options *order;
	struct runner runner;
	struct gpu *gpu;
	struct error *error;
};

/* Where "%d" or "%04d" stands in a name. The name is never used as a format. */
struct counter {
	const char *start, *end;
	int digits;
};

static struct counter find_counter(const char *name)
{
	for (const char *at = name; (at = strchr(at, '%')); at++) {
		const size_t width = strspn(at + 1, "0123456789");
		if (width <= 2 && at[1 + width] == 'd')
			return (struct counter){at, at + width + 2, (int)g_ascii_strtoll(at + 1, NULL, 10)};
	}
	return (struct counter){0};
}

bool offline_check(const struct offline_options *order, struct error *error)
{
	if (!order->output)
		return fail(error, ERROR_BAD_VALUE, "render needs -o OUT.png");

	const bool sequence = find_counter(order->output).start, sheet = order->sheet.width;
	if (sequence && sheet)
		return fail(error, ERROR_BAD_VALUE, "a sheet is one file, so -o takes no %%d");
	if ((order->fps >= 0 && !sequence) || (order->until >= 0 && !sequence && !sheet))
		return fail(
			error, ERROR_BAD_VALUE,
			"several moments need a name such as -o frame%%04d.png, or --until with --sheet");
	if ((sequence || sheet) && order->until < 0 &&
	    (!order->script || !g_file_test(order->script, G_FILE_TEST_IS_REGULAR)))
		return fail(error, ERROR_BAD_VALUE, "several moments need --until, or a script in a file");
	if (order->until >= 0 && order->until < order->time)
		return fail(error, ERROR_BAD_VALUE, "--until is before --time");
	return order->fps != 0 || fail(error, ERROR_BAD_VALUE, "--fps must be above zero");
}

/* Takes the picture. */
static bool save(struct picture picture, const char *path, struct error *error)
{
	const bool saved = picture_save(&picture, path, error);
	g_bytes_unref(picture.pixels);
	return saved;
}

static bool draw_at(struct shoot *shoot, nanoseconds moment, struct size size,
                    struct picture *picture)
{
	return script_runner_run(&shoot->runner, moment, shoot->error) &&
	       script_runner_draw(&shoot->runner, size, picture, shoot->error);
}

static bool save_moment(struct shoot *shoot, nanoseconds moment, const char *path)
{
	struct picture picture;
	return draw_at(shoot, moment, (struct size){0}, &picture) && save(picture, path, shoot->error);
}

static bool save_sequence(struct shoot *shoot, double from, double until)
{
	const struct offline_options *order = shoot->order;
	const struct counter counter = find_counter(order->output);
	const double fps = order->fps > 0 ? order->fps : DEFAULT_FPS;
	const double count = floor((until - from) * fps + 1e-6) + 1;
	if (count > LIMIT_SEQUENCE_FRAMES)
		return fail(shoot->error, ERROR_LIMIT, "%.0f frames are past the limit of %d", count,
		            LIMIT_SEQUENCE_FRAMES);

	for (int frame = 0; frame < count; frame++) {
		g_autofree char *path = g_strdup_printf("%.*s%0*d%s", (int)(counter.start - order->output),
		                                        order->output, counter.digits, frame, counter.end);
		progress_show(&shoot->runner.progress, frame / count, "frame %d of %.0f", frame + 1, count);
		if (!save_moment(shoot, from_seconds(from + frame / fps), path))
			return false;
	}
	return true;
}

/* The sheet is as wide as one picture would be. Its moments are evenly spaced, ends included. */
static bool save_sheet(struct shoot *shoot, double from, double until)
{
	const struct size grid = shoot->order->sheet;
	const int count = grid.width * grid.height;
	if (!script_runner_run(&shoot->runner, from_seconds(from), shoot->error))
		return false;

	const struct size whole = shoot->runner.engine->picture;
	const struct size tile = {MAX(whole.width / grid.width, 1), MAX(whole.height / grid.width, 1)};
	const struct size size = {tile.width * grid.width, tile.height * grid.height};
	if (size.height > 4 * LIMIT_PICTURE_SIDE)
		return fail(shoot->error, ERROR_LIMIT,
		            "the sheet would be %d pixels high; use more columns", size.height);

	g_autofree uint8_t *pixels = g_malloc(4 * (size_t)size.width * size.height);
	for (int i = 0; i < count; i++) {
		struct picture picture;
		progress_show(&shoot->runner.progress, (double)i / count, "picture %d of %d", i + 1, count);
		if (!draw_at(shoot, from_seconds(from + (until - from) * i / MAX(count - 1, 1)), tile,
		             &picture))
			return false;
		picture_paste(&picture, pixels, size, i % grid.width * tile.width,
		              i / grid.width * tile.height);
		g_bytes_unref(picture.pixels);
	}
	return save(
		(struct picture){
			g_bytes_new_take(g_steal_pointer(&pixels), 4 * (size_t)size.width * size.height), size},
		shoot->order->output, shoot->error);
}

static bool find_last_moment(const char *path, double *seconds, struct error *error)
{
	struct script *script = script_open(path, error);
	enum script_step step = SCRIPT_FAILED;
	struct message request;
	nanoseconds at = 0;

	while (script && (step = script_next(script, &request, &at, error)) == SCRIPT_REQUEST)
		message_finish(&request);
	script_close(script);
	*seconds = to_seconds(at);
	return step != SCRIPT_FAILED;
}

static bool save_all(struct shoot *shoot)
{
	const struct offline_options *order = shoot->order;
	const double from = fmax(order->time, 0);
	double until = order->until;

	if (!order->sheet.width && !find_counter(order->output).start)
		return save_moment(shoot, order->time < 0 ? END_OF_SCRIPT : from_seconds(order->time),
		                   order->output);
	if (until < 0 && !find_last_moment(order->script, &until, shoot->error))
		return false;
	return (order->sheet.width ? save_sheet : save_sequence)(shoot, from, fmax(until, from));
}

bool offline_render(const struct source *source, const struct offline_options *order,
                    struct error *error)
{
	struct shoot shoot = {order, .gpu = gpu_create(-1, error), .error = error};
	if (!shoot.gpu)
		return false;

	bool sound = script_runner_init(&shoot.runner, source, order->script, shoot.gpu, error);
	shoot.runner.forgiving = true;
	sound = sound && save_all(&shoot);
	script_runner_finish(&shoot.runner);
	gpu_destroy(shoot.gpu);
	return sound;
}
