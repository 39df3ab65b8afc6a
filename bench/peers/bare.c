/* Usage: bare CROWD [picture]. The least that GLES 2 needs to draw it. It can print the first
 * picture. */
#include <EGL/egl.h>
#include <GLES2/gl2.h>

#include "crowd.h"
#include "rounds.h"

struct loop {
	struct crowd *crowd;
	GLint palette;
	int frame;
};

static void attach_shader(GLuint program, GLenum type, const char *source)
{
	const GLuint shader = glCreateShader(type);

	glShaderSource(shader, 1, &source, NULL);
	glCompileShader(shader);
	glAttachShader(program, shader);
}

static void upload(GLenum target, const void *data, GLsizeiptr size)
{
	GLuint buffer;

	glGenBuffers(1, &buffer);
	glBindBuffer(target, buffer);
	glBufferData(target, size, data, GL_STATIC_DRAW);
}

static void feed(GLuint program, const char *name, int count, const void *offset)
{
	const GLint attribute = glGetAttribLocation(program, name);

	glEnableVertexAttribArray(attribute);
	glVertexAttribPointer(attribute, count, GL_FLOAT, GL_FALSE, sizeof(struct vertex), offset);
}

static GLuint prepare(struct crowd *crowd)
{
	const GLuint program = glCreateProgram();
	const struct vertex *first = NULL;

	attach_shader(program, GL_VERTEX_SHADER, crowd_vertex_shader);
	attach_shader(program, GL_FRAGMENT_SHADER, crowd_fragment_shader);
	glLinkProgram(program);
	glUseProgram(program);
	glUniformMatrix4fv(glGetUniformLocation(program, "projection"), 1, GL_FALSE,
	                   crowd->projection[0]);
	glUniform3fv(glGetUniformLocation(program, "to_sun"), 1, crowd->to_sun);

	upload(GL_ARRAY_BUFFER, crowd->vertices, sizeof(crowd->vertices));
	upload(GL_ELEMENT_ARRAY_BUFFER, crowd->indices, sizeof(crowd->indices));
	feed(program, "position", 3, &first->position);
	feed(program, "normal", 3, &first->normal);
	feed(program, "part", 1, &first->part);

	glEnable(GL_DEPTH_TEST);
	glEnable(GL_CULL_FACE);
	glClearColor(0, 0.2f, 0.4f, 1);
	return program;
}

static void draw(void *data)
{
	struct loop *loop = data;
	float palette[PARTS * 12];

	glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
	for (int figure = 0; figure < loop->crowd->figures; figure++) {
		crowd_palette(loop->crowd, loop->frame, figure, palette);
		glUniform4fv(loop->palette, 3 * PARTS, palette);
		glDrawElements(GL_TRIANGLES, PARTS * PART_INDICES, GL_UNSIGNED_SHORT, NULL);
	}
	glFinish();
	loop->frame++;
}

int main(int argc, char **argv)
{
	struct loop loop = {.crowd = (struct crowd *)must_read(argv[1], NULL)};

	open_context(EGL_OPENGL_ES_API);
	loop.palette = glGetUniformLocation(prepare(loop.crowd), "palette");
	if (argc > 2) {
		draw(&loop);
		print_picture();
	}
	serve_rounds(draw, &loop);
	return 0;
}
