// Six of VC4's eight, which leaves two for a user's shader.

varying vec4 v_world; // and the depth that fog counts
varying vec2 v_uv;
#if !PLAIN
varying vec4 v_front; // and the glow
varying vec4 v_back;  // and the opacity
#endif
#if LIT
varying vec4 v_normal; // and the gloss
#endif
#if SHADOW
varying vec4 v_shadow;
#endif
