// Six of VC4's eight, which leaves two for a user's shader. That shares the global scope, so every
// name there begins with rs_.

varying vec4 rs_v_world; // and the depth that fog counts
varying vec2 rs_v_uv;
#if !PLAIN
varying vec4 rs_v_front; // and the glow
varying vec4 rs_v_back;  // and the opacity
#endif
#if LIT
varying vec4 rs_v_normal; // and the gloss
#endif
#if SHADOW
varying vec4 rs_v_shadow;
#endif
