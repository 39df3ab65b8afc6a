// The shaders are written in GLSL ES 1.00. With GLES3, these macros turn them into GLSL ES 3.00,
// which has shadow samplers and explicit LOD.

precision highp float;
precision highp int;

#if GLES3 && defined(rs_vertex_stage)
#define attribute in
#define varying out
#elif GLES3
#define varying in
#define texture2D texture
#define gl_FragColor rs_frag_color
out vec4 rs_frag_color;
#endif
