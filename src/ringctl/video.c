/* `ringctl video`: the live picture as YUV4MPEG2. It asks for each frame only when the reader has
 * taken the last, so a slow reader loses frames and the daemon never waits. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/progress.h"
#include "ringctl/tools.h"

#define DEFAULT_FPS 30
#define FRAME_MARK "FRAME\n"

struct film {
	struct connection connection;
	struct draft file;
	struct progress progress;
	struct error *error;

	double fps, seconds;
	json_object *capture;
	int width, height; /* of the first frame, and so of all */
	GByteArray *frame;
	int64_t frames;
};

/* BT.601 in its limited range, which is what players assume of a stream that names none. */
static void convert_luma(const struct film *film, const uint8_t *rgb, uint8_t *luma)
{
	for (const uint8_t *end = luma + (size_t)film->width * film->height; luma < end; rgb += 3)
		*luma++ = (uint8_t)((66 * rgb[0] + 129 * rgb[1] + 25 * rgb[2] + 128 + (16 << 8)) >> 8);
}

/* One sample for each two by two pixels. */
static void convert_chroma(const struct film *film, const uint8_t *rgb, uint8_t *blue, uint8_t *red)
{
	const size_t row = 3 * (size_t)film->width;

	for (int y = 0; y < film->height; y += 2) {
		const size_t below = y + 1 < film->height ? row : 0;
		for (int x = 0; x < film->width; x += 2) {
			const uint8_t *pixel = rgb + y * row + 3 * (size_t)x;
			const size_t beside = x + 1 < film->width ? 3 : 0;
			int sum[3];
			for (int i = 0; i < 3; i++)
				sum[i] =
					pixel[i] + pixel[beside + i] + pixel[below + i] + pixel[below + beside + i];
			*blue++ =
				(uint8_t)((-38 * sum[0] - 74 * sum[1] + 112 * sum[2] + 512 + (128 << 10)) >> 10);
			*red++ =
				(uint8_t)((112 * sum[0] - 94 * sum[1] - 18 * sum[2] + 512 + (128 << 10)) >> 10);
		}
	}
}

static void convert(struct film *film, const uint8_t *rgb)
{
	const guint mark = sizeof(FRAME_MARK) - 1, luma = film->width * film->height;
	const guint chroma = ((film->width + 1) / 2) * ((film->height + 1) / 2);
	uint8_t *planes = g_byte_array_set_size(film->frame, mark + luma + 2 * chroma)->data + mark;

	memcpy(film->frame->data, FRAME_MARK, mark);
	convert_luma(film, rgb, planes);
	convert_chroma(film, rgb, planes + luma, planes + luma + chroma);
}

static bool write_header(struct film *film, int width, int height)
{
	g_autofree char *header = g_strdup_printf("YUV4MPEG2 W%d H%d F%.0f:1000 Ip A1:1 C420jpeg\n",
	                                          width, height, 1000 * film->fps);
	film->width = width;
	film->height = height;
	return draft_write(&film->file, header, strlen(header), film->error);
}

/* A film has one size, whatever the screen does meanwhile. The last frame then stands in. */
static bool take_frame(struct film *film, const struct message *reply)
{
	const int width = (int)json_number_or(reply->json, "width", 0),
			  height = (int)json_number_or(reply->json, "height", 0);
	if (!reply_succeeded(reply->json, film->error) ||
	    (!film->width && !write_header(film, width, height)))
		return false;

	g_autofree char *size = g_strdup_printf("%dx%d", film->width, film->height);
	if (width == film->width && height == film->height)
		convert(film, g_bytes_get_data(reply->payload, NULL));
	else
		json_put_string(film->capture, "size", size);
	return true;
}

static bool fetch_frame(struct film *film)
{
	struct message reply = {0};
	while (
		!connection_ask(&film->connection, &(struct message){film->capture}, &reply, film->error))
		if (interrupted() || !connection_reopen(&film->connection, FOR_EVER, film->error))
			return film->frames > 0;

	const bool sound = take_frame(film, &reply);
	message_finish(&reply);
	return sound;
}

static bool is_complete(const struct film *film)
{
	return interrupted() || (double)film->frames >= film->seconds * film->fps - 1e-6;
}

/* A slow daemon's frames are repeated, so that the film keeps time. Time lost to a slow reader is
 * not made up, or it would fall ever further behind. */
static bool shoot(struct film *film)
{
	const nanoseconds interval = from_seconds(1 / film->fps);

	for (nanoseconds due = clock_now(); !is_complete(film);) {
		sleep_until(due);
		if (!fetch_frame(film))
			return false;

		const nanoseconds fetched = clock_now();
		due = MAX(due, fetched - SECOND);
		do {
			if (!draft_write(&film->file, film->frame->data, film->frame->len, film->error))
				return errno == EPIPE; /* the player was closed */
			film->frames++;
			due += interval;
		} while (due < fetched && clock_now() - fetched < interval && !is_complete(film));
		due = MAX(due, clock_now() - interval);

		if (film->file.stream != stdout)
			progress_show(&film->progress,
			              isfinite(film->seconds) ? (double)film->frames / film->fps / film->seconds
			                                      : -1,
			              "%.1f s of video; Ctrl-C ends it", (double)film->frames / film->fps);
	}
	return true;
}

bool run_video(struct invocation *invocation, const struct parsed_command *parsed,
               struct error *error)
{
	const char *path = json_string(parsed->request, "file") ?: "-";
	if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
		return fail(error, ERROR_BAD_VALUE,
		            "video needs a file or a pipe: ringctl video | ffplay -");

	g_autoptr(json_object) capture = command_request(COMMAND_CAPTURE);
	g_autoptr(GByteArray) frame = g_byte_array_new();
	struct film film = {
		.error = error,
		.fps = json_number_or(parsed->request, "fps", DEFAULT_FPS),
		.seconds = json_number_or(parsed->request, "seconds", INFINITY),
		.capture = capture,
		.frame = frame,
	};
	json_put_string(capture, "format", "rgb");
	json_put_string(capture, "size", json_string(parsed->request, "size"));

	signal(SIGPIPE, SIG_IGN);
	connection_catch_interrupts();
	const bool sound = connection_open(&film.connection, invocation->socket, error) &&
	                   draft_open(&film.file, path, error) && shoot(&film) &&
	                   draft_publish(&film.file, error);
	progress_clear(&film.progress);
	draft_close(&film.file);
	connection_close(&film.connection);
	return sound;
}
