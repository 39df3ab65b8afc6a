// At most six of VC4's eight vectors, which leaves two for a user's shader. That shares the global
// scope, so every name there begins with rs_. A varying that a variant does not read costs nothing.

varying vec3 rs_v_world;
varying float rs_v_depth; // that fog counts
varying vec2 rs_v_uv;
varying vec3 rs_v_front, rs_v_back;
varying float rs_v_alpha;
varying vec3 rs_v_normal, rs_v_light;
varying float rs_v_gloss, rs_v_glow;
varying vec4 rs_v_shadow;
