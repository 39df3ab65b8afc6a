"""Usage: gl_trial.py STATEMENT. Runs it in a bare GLES 2 context, with the names below."""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int, c_void_p

for library in "libEGL.so.1", "libGLESv2.so.2":
    ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
gl = ctypes.CDLL(None)  # what a linked program would find, so a preloaded library comes first
gl.eglGetPlatformDisplay.restype = gl.eglCreateContext.restype = c_void_p
gl.eglGetProcAddress.restype = ctypes.CFUNCTYPE(None, c_int, c_int, c_int, c_int)

EGL_SURFACELESS, EGL_CLIENT_VERSION, EGL_NONE = 0x31DD, 0x3098, 0x3038
TEXTURE_2D, RGBA, TRIANGLES, RENDERBUFFER, RGB565 = 0x0DE1, 0x1908, 4, 0x8D41, 0x8D62
BYTE, SHORT, INT = 0x1401, 0x1403, 0x1405
VERTEX_SHADER, FRAGMENT_SHADER, LINK_STATUS = 0x8B31, 0x8B30, 0x8B82


def start():
    display = c_void_p(gl.eglGetPlatformDisplay(EGL_SURFACELESS, None, None))
    assert gl.eglInitialize(display, None, None)
    version = (c_int * 3)(EGL_CLIENT_VERSION, 2, EGL_NONE)
    context = c_void_p(gl.eglCreateContext(display, None, None, version))
    assert gl.eglMakeCurrent(display, None, None, context)


def link(vertex, fragment):
    program, linked = gl.glCreateProgram(), c_int()
    for kind, source in (VERTEX_SHADER, vertex), (FRAGMENT_SHADER, fragment):
        shader = gl.glCreateShader(kind)
        gl.glShaderSource(shader, 1, byref(c_char_p(source.encode())), None)
        gl.glCompileShader(shader)
        gl.glAttachShader(program, shader)
    gl.glLinkProgram(program)
    gl.glGetProgramiv(program, LINK_STATUS, byref(linked))
    if not linked:
        sys.exit("the shaders do not link")


def declare(qualifier, count):
    return "".join(f"{qualifier} highp vec4 v{i};" for i in range(count))


def total(count):
    return "+".join(f"v{i}" for i in range(count))


def attributes(count):
    link(f"{declare('attribute', count)} void main() {{ gl_Position = {total(count)}; }}",
         "void main() { gl_FragColor = vec4(1.0); }")


def varyings(count):
    writes = "".join(f"v{i} = sin(a * {i + 1}.0);" for i in range(count))
    link(f"attribute vec4 a; {declare('varying', count)}"
         f"void main() {{ gl_Position = a; {writes} }}",
         f"{declare('varying', count)} void main() {{ gl_FragColor = {total(count)}; }}")


def shade(function):
    link("void main() { gl_Position = vec4(1.0); }",
         "#extension GL_OES_standard_derivatives : enable\n"
         f"void main() {{ gl_FragColor = {function}(gl_FragCoord); }}")


def texture(width):
    gl.glTexImage2D(TEXTURE_2D, 0, RGBA, width, 1, 0, RGBA, BYTE, None)


if __name__ == "__main__":
    start()
    exec(sys.argv[1])
