// Ambient light, emission, tone mapping and sRGB conversion, for both shader stages. DIRECTIONALS
// and PUNCTUALS count the lights. SHADOW is 1 if the first directional light casts shadows, and 2
// if the first punctual light does. AMBIENT, IRRADIANCE, GLOWS and EMITS are 0 where that light is
// black. The exposure is already in every light's colour.
//
// Where the picture stays the same, work moves from pixels to vertices: VERTEX_LIGHTING moves the
// ambient light and the directional lights that cast no shadow, and VERTEX_SHADING moves it all.

uniform vec3 rs_emission;
uniform vec3 rs_ambient[2];    // The mean of ground and sky colours, and the sky minus that mean.
uniform vec3 rs_irradiance[9]; // An environment's spherical harmonics, as in scene/environment.h.
#if DIRECTIONALS > 0
uniform vec4 rs_directionals[2 * DIRECTIONALS]; // The direction to each light, then its colour.
#endif

float rs_max(vec3 v)
{
	return max(v.x, max(v.y, v.z));
}

vec3 rs_hemisphere(vec3 direction)
{
	return AMBIENT == 1 ? rs_ambient[0] + rs_ambient[1] * direction.y : vec3(0.0);
}

// Returns the ambient light plus the glow, which is emission in the vertex colour.
vec3 rs_ambient_on(vec3 n)
{
	vec3 light = rs_hemisphere(n);
#if IRRADIANCE
	light += max(rs_irradiance[0] + rs_irradiance[1] * n.x + rs_irradiance[2] * n.y +
	             rs_irradiance[3] * n.z + rs_irradiance[4] * (n.x * n.y) +
	             rs_irradiance[5] * (n.y * n.z) + rs_irradiance[6] * (n.z * n.x) +
	             rs_irradiance[7] * (n.x * n.x - n.z * n.z) + rs_irradiance[8] * (n.y * n.y), 0.0);
#endif
	return GLOWS == 1 ? light + rs_glow : light;
}

vec3 rs_emitted()
{
	return EMITS == 1 ? rs_emission : vec3(0.0);
}

// Returns the albedo for Lambert's law. On a MATT physically based surface, the specular reflection
// is so faint and so wide that it counts as diffuse.
vec3 rs_albedo(vec3 base)
{
	return MATT == 1 ? 0.985 * base + 0.015 : base;
}

// Blending and fog work in sRGB, and VC4 has neither sRGB framebuffers nor sRGB textures.
vec3 rs_to_srgb(vec3 linear)
{
	vec3 curve = 1.055 * pow(max(linear, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
	return min(12.92 * linear, curve);
}

// Returns the sRGB pixel for some light. TONE_MAPPING is 2 for Khronos PBR Neutral. Its toe takes
// off what a dielectric reflects, so a surface that is drawn without that needs only its shoulder,
// which is 1.
vec3 rs_display(vec3 light)
{
#if TONE_MAPPING
	float least = TONE_MAPPING == 2 ? min(min(light.r, light.g), min(light.b, 0.08)) : 0.0;
	float toe = least - 6.25 * least * least, peak = max(rs_max(light) - toe, 0.76);
	float new_peak = 1.0 - 0.0576 / (peak - 0.52), white = 0.15 * peak * (peak - new_peak);
	vec3 color = (light + (white - toe)) * (new_peak / (peak + white));

	// This is within one level of sRGB's curve, in half of the instructions.
	return color * (1.173 * inversesqrt(color + 0.004) - 0.1733);
#else
	return rs_to_srgb(LIT == 1 ? min(light, 1.0) : light);
#endif
}

vec3 rs_to_linear(vec3 srgb)
{
	return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}
