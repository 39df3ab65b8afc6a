/* `ringctl video` writes the live picture as YUV4MPEG2. It asks for each frame only when the reader
 * has taken the last, so a slow reader loses frames and the daemon never waits. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "ringctl/invocation.h"

#define DEFAULT_FPS 30
#define FRAME_MARK "FRAME\n"

struct video_writer {
	struct connection *daemon;
	struct atomic_file file;
	struct progress *progress;
	struct error *error;

	double fps, seconds;
	json_object *capture;
	int width, height; /* The first frame's size in pixels, which all frames keep. */
	GByteArray *frame;
	int64_t frames;
};

/* The conversion is limited-range BT.601, which players assume of a stream that names none. */
static void convert_luma(const struct video_writer *video, const uint8_t *rgb, uint8_t *luma)
{
	for (const uint8_t *end = luma + (size_t)video->width * video->height; luma < end; rgb += 3)
		*luma++ = (uint8_t)((66 * rgb[0] + 129 * rgb[1] + 25 * rgb[2] + 128 + (16 << 8)) >> 8);
}

/* Chroma is subsampled 4:2:0, with one sample for each two by two pixels. */
static void convert_chroma(const struct video_writer *video, const uint8_t *rgb, uint8_t *blue,
                           uint8_t *red)
{
	const size_t row = 3 * (size_t)video->width;

	for (int y = 0; y < video->height; y += 2) {
		const size_t below = y + 1 < video->height ? row : 0;
		for (int x = 0; x < video->width; x += 2) {
			const uint8_t *pixel = rgb + y * row + 3 * (size_t)x;
			const size_t beside = x + 1 < video->width ? 3 : 0;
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

static void convert(struct video_writer *video, const uint8_t *rgb)
{
	const guint mark = sizeof(FRAME_MARK) - 1, luma = video->width * video->height;
	const guint chroma = ((video->width + 1) / 2) * ((video->height + 1) / 2);
	uint8_t *planes = g_byte_array_set_size(video->frame, mark + luma + 2 * chroma)->data + mark;

	memcpy(video->frame->data, FRAME_MARK, mark);
	convert_luma(video, rgb, planes);
	convert_chroma(video, rgb, planes + luma, planes + luma + chroma);
}

static bool write_header(struct video_writer *video, int width, int height)
{
	g_autofree char *header = g_strdup_printf("YUV4MPEG2 W%d H%d F%.0f:1000 Ip A1:1 C420jpeg\n",
	                                          width, height, 1000 * video->fps);
	video->width = width;
	video->height = height;
	return atomic_file_write(&video->file, header, strlen(header), video->error);
}

/* A video keeps one size even if the screen changes. A frame of another size repeats the last. */
static bool accept_frame(struct video_writer *video, const struct message *reply)
{
	const int width = (int)json_number_or(reply->json, "width", 0),
			  height = (int)json_number_or(reply->json, "height", 0);
	if (!connection_check_reply(video->daemon, video->error) ||
	    (!video->width && !write_header(video, width, height)))
		return false;

	g_autofree char *size = g_strdup_printf("%dx%d", video->width, video->height);
	if (width == video->width && height == video->height)
		convert(video, g_bytes_get_data(reply->payload, NULL));
	else
		json_put_string(video->capture, "size", size);
	return true;
}

static bool fetch_frame(struct video_writer *video)
{
	while (!connection_ask(video->daemon, video->capture, NULL, video->error))
		if (interrupted() || !connection_reopen(video->daemon, FOR_EVER, video->error))
			return video->frames > 0;
	return accept_frame(video, &video->daemon->received);
}

static bool is_complete(const struct video_writer *video)
{
	return interrupted() || (double)video->frames >= video->seconds * video->fps - 1e-6;
}

/* A slow daemon's frames are repeated, so that the video keeps time. Time lost to a slow reader is
 * not made up, or the reader would fall ever further behind. */
static bool write_frames(struct video_writer *video)
{
	const nanoseconds interval = from_seconds(1 / video->fps);

	for (nanoseconds due = clock_now(); !is_complete(video);) {
		sleep_until(due);
		if (!fetch_frame(video))
			return false;

		const nanoseconds fetched = clock_now();
		due = MAX(due, fetched - SECOND);
		do {
			if (!atomic_file_write(&video->file, video->frame->data, video->frame->len,
			                       video->error))
				return errno == EPIPE; /* the player was closed */
			video->frames++;
			due += interval;
		} while (due < fetched && clock_now() - fetched < interval && !is_complete(video));
		due = MAX(due, clock_now() - interval);

		if (video->file.stream != stdout)
			progress_show(
				video->progress,
				isfinite(video->seconds) ? (double)video->frames / video->fps / video->seconds : -1,
				"%.1f s of video; Ctrl-C ends it", (double)video->frames / video->fps);
	}
	return true;
}

bool run_video(struct invocation *invocation)
{
	struct error *error = invocation->error;
	const char *path = json_string(invocation->request, "file") ?: "-";
	if (!strcmp(path, "-") && isatty(STDOUT_FILENO))
		return fail(error, ERROR_BAD_VALUE,
		            "video needs a file or a pipe: ringctl video | ffplay -");

	g_autoptr(json_object) capture = command_request(COMMAND_CAPTURE);
	g_autoptr(GByteArray) frame = g_byte_array_new();
	struct video_writer video = {
		.daemon = invocation->daemon,
		.progress = &invocation->progress,
		.error = error,
		.fps = json_number_or(invocation->request, "fps", DEFAULT_FPS),
		.seconds = json_number_or(invocation->request, "seconds", INFINITY),
		.capture = capture,
		.frame = frame,
	};
	json_put_string(capture, "format", "rgb");
	json_put_string(capture, "size", json_string(invocation->request, "size"));

	signal(SIGPIPE, SIG_IGN);
	connection_catch_interrupts();
	const bool ok = connection_open(video.daemon, error) &&
	                atomic_file_open(&video.file, path, error) && write_frames(&video) &&
	                atomic_file_publish(&video.file, error);
	atomic_file_close(&video.file);
	return ok;
}
