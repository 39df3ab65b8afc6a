/* Emulates an accumulation buffer, which averages several pictures (exposures) of the scene. It
 * serves motion blur, jittered supersampling, and the cross-fade when shader time wraps. */
#include "render/gl_check.h"
#include "render/renderer_private.h"

void accumulator_finish(struct accumulator *accumulator)
{
	glDeleteFramebuffers(1, &accumulator->framebuffer);
	glDeleteTextures(2, (GLuint[]){accumulator->exposure, accumulator->average});
	*accumulator = (struct accumulator){0};
}

static bool prepare(struct accumulator *accumulator, struct size size, struct error *error)
{
	if (size_equal(accumulator->size, size))
		return true;

	accumulator_finish(accumulator);
	accumulator->size = size;
	accumulator->exposure = texture_allocate(GL_RGB, GL_UNSIGNED_BYTE, size);
	accumulator->average = texture_allocate(GL_RGB, GL_UNSIGNED_BYTE, size);
	accumulator->framebuffer = framebuffer_create(GL_COLOR_ATTACHMENT0, accumulator->average);

	const bool complete = gl_check_framebuffer("an RGB texture", error);
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	if (!complete)
		accumulator_finish(accumulator);
	return complete;
}

/* Returns a subpixel offset from a lattice that gives each exposure its own row and column. */
static vec2s jitter_of(int exposure, int count)
{
	int stride = (int)lround(0.618 * count);
	for (int factor = 2; factor <= stride; factor++)
		if (stride % factor == 0 && count % factor == 0) {
			stride++;
			factor = 1;
		}
	return (vec2s){{((float)exposure + 0.5f) / (float)count - 0.5f,
	                ((float)(exposure * stride % count) + 0.5f) / (float)count - 0.5f}};
}

/* Keeps a running mean, because a sum would overflow eight bits and VC4 has nothing wider. */
static void add_exposure(struct frame *frame, float share)
{
	const struct accumulator *accumulator = &frame->renderer->accumulator;

	frame_discard_depth(frame);
	glBindTexture(GL_TEXTURE_2D, accumulator->exposure);
	glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, accumulator->size.width,
	                    accumulator->size.height);
	glBindFramebuffer(GL_FRAMEBUFFER, accumulator->framebuffer);
	frame_draw_texture(frame, accumulator->exposure, share);
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

/* Draws the scene's exposures as `share` of the picture, of which `done` is already drawn. */
static void expose(struct frame *frame, float done, float share)
{
	const struct render_options *render = &frame->view->render;
	const int exposures = scene_exposure_count(frame->view->scene);
	const bool jitters = render->samples > 1 || render->antialias != TOGGLE_OFF;

	for (int exposure = 0; share > 0 && exposure < exposures && !frame->failed; exposure++) {
		/* Exposures that differ only in their jitter share a draw list and its shadow maps. */
		if (exposure == 0 || frame->view->scene->exposures.count > 0)
			frame_begin_exposure(frame, exposure);
		frame_draw_scene(frame, jitters ? jitter_of(exposure, exposures) : GLMS_VEC2_ZERO);
		add_exposure(frame, share / (done * (float)exposures + share * (float)(exposure + 1)));
	}
}

void frame_accumulate(struct frame *frame)
{
	const float unwrapped = shader_time_unwrapped_share(frame->view->scene);

	frame->failed = !prepare(&frame->renderer->accumulator,
	                         viewport_strip_size(frame->target.viewport), frame->error);
	expose(frame, 0, 1 - unwrapped);
	frame->shader_time += SHADER_TIME_WRAP;
	expose(frame, 1 - unwrapped, unwrapped);
	glClear(GL_COLOR_BUFFER_BIT); /* A tiled GPU then does not load the last exposure. */
	frame_draw_texture(frame, frame->renderer->accumulator.average, 1);
}
