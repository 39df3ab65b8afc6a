#include "render/readback.h"

#include <GLES2/gl2.h>

#include "render/gl_check.h"

/* Reads through a texture, because a copy resolves MSAA just as a swap does. With Mesa's software
 * drivers, glReadPixels on the surface itself gives only the first sample. */
bool readback(struct size size, uint8_t *rgba, struct error *error)
{
	GLuint texture = 0, framebuffer = 0;

	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
	glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 0, 0, size.width, size.height, 0);

	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
	glReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
	glDeleteFramebuffers(1, &framebuffer);
	glDeleteTextures(1, &texture);

	return gl_check(error) || fail_within(error, "cannot read the picture back");
}
