// Hemisphere ambient light, emission and sRGB conversion, for both shader stages. DIRECTIONALS and
// PUNCTUALS count the lights. SHADOW is 1 if the first directional light casts shadows, and 2 if
// the first punctual light does. AMBIENT, GLOWS and EMITS are 0 where that light is black.
//
// Where the picture stays the same, work moves from pixels to vertices: VERTEX_LIGHTING moves the
// ambient light and the directional lights that cast no shadow, and VERTEX_SHADING moves it all.

uniform vec3 rs_emission;
uniform vec3 rs_ambient[2]; // The mean of ground and sky colours, and the sky minus that mean.
#if DIRECTIONALS > 0
uniform vec4 rs_directionals[2 * DIRECTIONALS]; // The direction to each light, then its colour.
#endif

// Returns the ambient light plus the glow, which is emission in the vertex colour.
vec3 rs_ambient_on(vec3 normal)
{
	vec3 light = AMBIENT == 1 ? rs_ambient[0] + rs_ambient[1] * normal.y : vec3(0.0);
	return GLOWS == 1 ? light + rs_glow : light;
}

vec3 rs_emitted()
{
	return EMITS == 1 ? rs_emission : vec3(0.0);
}

// GLES 2 has neither sRGB framebuffers nor sRGB textures.
vec3 rs_to_srgb(vec3 linear)
{
	vec3 curve = 1.055 * pow(max(linear, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
	return min(12.92 * linear, curve);
}

vec3 rs_to_linear(vec3 srgb)
{
	return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}
