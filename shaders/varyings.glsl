// Declares the varyings. One that a variant does not read costs nothing. Beside a user's shader
// they take at most six of VC4's eight vectors, which leaves it two. That shader shares the global
// scope, so every built-in global begins with rs_.

varying vec3 rs_v_world;
varying float rs_v_fog; // The depth, in units that suit the fog's formula.
varying vec2 rs_v_uv, rs_v_second_uv;
varying vec3 rs_v_color; // The colour from VERTEX_SHADING, in sRGB.
varying float rs_v_alpha;
varying vec3 rs_v_normal, rs_v_light;
varying vec4 rs_v_shadow;

// Their length is the normal map's scale, unless a clearcoat's normal map uses them too.
varying vec3 rs_v_tangent, rs_v_bitangent;
uniform float rs_normal_scale;

// A trial draw must reach its pixel, so then a user's shader neither moves it nor discards it.
uniform bool rs_on_trial;

// These are uniforms if they are the same all over the mesh.
#if UNIFORM_VERTEX_COLOR
uniform vec3 rs_front, rs_back;
uniform float rs_gloss, rs_metalness, rs_glow;
#else
varying vec3 rs_front, rs_back;
varying float rs_gloss, rs_metalness, rs_glow;
#endif
