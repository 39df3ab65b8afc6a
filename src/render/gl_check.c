#include "render/gl_check.h"

#include <GLES2/gl2.h>

bool gl_check(struct error *error)
{
	const GLenum code = glGetError();

	if (code == GL_OUT_OF_MEMORY)
		return fail(error, ERROR_GPU_MEMORY, "out of GPU memory");
	return code == GL_NO_ERROR || fail(error, ERROR_SYSTEM, "GL error 0x%x", code);
}

/* A failed allocation also leaves the framebuffer incomplete, so GL's error is reported first. */
bool gl_check_framebuffer(const char *what, struct error *error)
{
	const GLenum status = glCheckFramebufferStatus(GL_FRAMEBUFFER);

	return gl_check(error) && (status == GL_FRAMEBUFFER_COMPLETE ||
	                           fail(error, ERROR_SYSTEM, "the driver cannot draw to %s", what));
}
