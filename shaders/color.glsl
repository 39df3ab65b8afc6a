// What either stage may have to work out. SUNS and LAMPS count the lights without and with a place.
// SHADOW is 1 if the first sun casts shadows, and 2 if the first lamp does. AMBIENT, GLOWS and
// EMITS are 0 where that light is black.
//
// Where it gives the same picture, work moves from pixels to vertices: with VERTEX_LIGHTING that of the
// ambient light and of the suns that cast no shadow, and with VERTEX_SHADING all of it.

uniform vec3 rs_emission;
uniform vec3 rs_ambient[2]; // half way between below and above, and from there to above
#if DIRECTIONALS > 0
uniform vec4 rs_directionals[2 * DIRECTIONALS]; // the way to the light; its colour
#endif

// With the glow, which is light of the paint's own colour.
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
