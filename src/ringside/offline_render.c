/* Implements `ringside render`, which draws one moment, a sequence of frames or a contact sheet to
 * image files, with no display. */
#include <string.h>

#include "base/limit.h"
#include "ringside/script_runner.h"
#include "ringside/subcommands.h"

#define DEFAULT_FPS 30

struct render_job {
	const struct command_line *options;
	struct runner runner;
	struct error *error;
};

/* The position of "%d" or "%04d" in a file name. The name is never used as a printf format. */
struct frame_counter {
	const char *start, *end;
	int digits;
};

static struct frame_counter find_counter(const char *name)
{
	for (const char *at = name; (at = strchr(at, '%')); at++) {
		const size_t width = strspn(at + 1, "0123456789");
		if (width <= 2 && at[1 + width] == 'd')
			return (struct frame_counter){at, at + width + 2,
			                              (int)g_ascii_strtoll(at + 1, NULL, 10)};
	}
	return (struct frame_counter){0};
}

bool check_render_options(const struct command_line *options, struct error *error)
{
	if (!options->output)
		return fail(error, ERROR_BAD_VALUE, "render needs -o OUT.png");

	const bool sequence = find_counter(options->output).start, sheet = options->sheet.width;
	if (sequence && sheet)
		return fail(error, ERROR_BAD_VALUE, "a sheet is one file, so -o takes no %%d");
	if ((options->fps >= 0 && !sequence) || (options->until >= 0 && !sequence && !sheet))
		return fail(
			error, ERROR_BAD_VALUE,
			"several moments need a name such as -o frame%%04d.png, or --until with --sheet");
	if ((sequence || sheet) && options->until < 0 &&
	    (!options->script || !g_file_test(options->script, G_FILE_TEST_IS_REGULAR)))
		return fail(error, ERROR_BAD_VALUE, "several moments need --until, or a script in a file");
	if (options->until >= 0 && options->until < options->time)
		return fail(error, ERROR_BAD_VALUE, "--until is before --time");
	return options->fps != 0 || fail(error, ERROR_BAD_VALUE, "--fps must be above zero");
}

/* Saves the picture, and releases its pixels. */
static bool save(struct picture picture, const char *path, struct error *error)
{
	const bool saved = picture_save(&picture, path, error);
	g_bytes_unref(picture.pixels);
	return saved;
}

static bool draw_at(struct render_job *job, nanoseconds moment, struct size size,
                    struct picture *picture)
{
	return script_runner_run(&job->runner, moment, job->error) &&
	       script_runner_draw(&job->runner, size, picture, job->error);
}

static bool save_moment(struct render_job *job, nanoseconds moment, const char *path)
{
	struct picture picture;
	return draw_at(job, moment, (struct size){0}, &picture) && save(picture, path, job->error);
}

static bool save_sequence(struct render_job *job, double from, double until)
{
	const struct command_line *options = job->options;
	const struct frame_counter counter = find_counter(options->output);
	const double fps = options->fps > 0 ? options->fps : DEFAULT_FPS;
	const double count = floor((until - from) * fps + 1e-6) + 1;
	if (count > LIMIT_SEQUENCE_FRAMES)
		return fail(job->error, ERROR_LIMIT, "%.0f frames are past the limit of %d", count,
		            LIMIT_SEQUENCE_FRAMES);

	for (int frame = 0; frame < count; frame++) {
		g_autofree char *path =
			g_strdup_printf("%.*s%0*d%s", (int)(counter.start - options->output), options->output,
		                    counter.digits, frame, counter.end);
		progress_show(&job->runner.progress, frame / count, "frame %d of %.0f", frame + 1, count);
		if (!save_moment(job, from_seconds(from + frame / fps), path))
			return false;
	}
	return true;
}

/* The sheet is as wide as one picture would be. Its moments are evenly spaced, ends included. */
static bool save_sheet(struct render_job *job, double from, double until)
{
	const struct size grid = job->options->sheet;
	const int count = grid.width * grid.height;
	if (!script_runner_run(&job->runner, from_seconds(from), job->error))
		return false;

	const struct size whole = job->runner.engine->picture;
	const struct size tile = {MAX(whole.width / grid.width, 1), MAX(whole.height / grid.width, 1)};
	const struct size size = {tile.width * grid.width, tile.height * grid.height};
	if (size.height > 4 * LIMIT_PICTURE_SIDE)
		return fail(job->error, ERROR_LIMIT, "the sheet would be %d pixels high; use more columns",
		            size.height);

	g_autofree uint8_t *pixels = g_malloc(4 * (size_t)size.width * size.height);
	for (int i = 0; i < count; i++) {
		struct picture picture;
		progress_show(&job->runner.progress, (double)i / count, "picture %d of %d", i + 1, count);
		if (!draw_at(job, from_seconds(from + (until - from) * i / MAX(count - 1, 1)), tile,
		             &picture))
			return false;
		picture_paste(&picture, pixels, size, i % grid.width * tile.width,
		              i / grid.width * tile.height);
		g_bytes_unref(picture.pixels);
	}
	return save(
		(struct picture){
			g_bytes_new_take(g_steal_pointer(&pixels), 4 * (size_t)size.width * size.height), size},
		job->options->output, job->error);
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

static bool save_all(struct render_job *job)
{
	const struct command_line *options = job->options;
	const double from = fmax(options->time, 0);
	double until = options->until;

	if (!options->sheet.width && !find_counter(options->output).start)
		return save_moment(job, options->time < 0 ? END_OF_SCRIPT : from_seconds(options->time),
		                   options->output);
	if (until < 0 && !find_last_moment(options->script, &until, job->error))
		return false;
	return (options->sheet.width ? save_sheet : save_sequence)(job, from, fmax(until, from));
}

bool run_render(const struct command_line *options, struct error *error)
{
	struct render_job job = {options, .error = error};
	struct gpu *gpu = gpu_create(-1, error);
	if (!gpu)
		return false;

	bool ok = script_runner_init(&job.runner, &options->source, options->script, gpu, error);
	job.runner.lenient = true;
	ok = ok && save_all(&job);
	script_runner_finish(&job.runner);
	gpu_destroy(gpu);
	return ok;
}
