// Adds up the light on one pixel. TWO_SIDED lights back faces. The shading model comes from
// blinn_phong.glsl, pbr.glsl or mtoon.glsl, each of which defines these three functions.

// Prepares the model for a surface of this linear colour, and returns the ambient light's share.
vec3 rs_indirect(vec3 base);

// Returns one light's share. `unshadowed` is how much of the light gets past the shadow casters.
vec3 rs_direct(vec3 to_light, vec3 light, float unshadowed);

// Returns the pixel's colour, given the sum of those shares.
vec3 rs_combine(vec3 reflected, vec3 emission);

uniform vec3 rs_eye;
uniform float rs_occlusion;
#if PUNCTUALS > 0
// Each light has a position, a colour, and a cone that is given as a ramp over the cosine.
uniform vec4 rs_punctuals[3 * PUNCTUALS];
#endif

vec3 rs_normal, rs_to_eye;

// Returns the share of the ambient light that the occlusion map lets through. Some of the rest
// arrives after bouncing off the surface around, and more so if that is bright.
float rs_unoccluded(vec3 base)
{
	float occluded = OCCLUSION_MAP > 0 ? rs_occlusion * (1.0 - rs_occlusion_map.r) : 0.0;
	return (1.0 - occluded) / (1.0 - occluded * min(base.g, 0.9));
}

// Returns zero, with a false dependency that makes each light wait for the one before. Without it,
// VC4's compiler interleaves the lights and runs out of registers at five, and the draw is skipped.
vec3 rs_after(vec3 color)
{
	return GLES3 == 0 && DIRECTIONALS + PUNCTUALS > 3 - 2 * PBR ? min(color, 0.0) : vec3(0.0);
}

#if DIRECTIONALS > 0
vec3 rs_add_directional(vec3 color, int i, float unshadowed)
{
	bool casts = SHADOW == 1 && i == 0;
	if (VERTEX_LIGHTING == 1 && !casts)
		return color;

	vec3 to_light = rs_directionals[2 * i].xyz + rs_after(color);
	return color + rs_direct(to_light, rs_directionals[2 * i + 1].rgb, casts ? unshadowed : 1.0);
}
#endif

#if PUNCTUALS > 0
vec3 rs_add_punctual(vec3 color, int i, float unshadowed)
{
	vec3 to_light = rs_punctuals[3 * i].xyz + rs_after(color) - rs_v_world;
	float nearness = inversesqrt(max(dot(to_light, to_light), 1e-8));
	to_light *= nearness;

	float cone = smoothstep(0.0, 1.0, dot(rs_punctuals[3 * i + 2], vec4(to_light, 1.0)));
	vec3 light = rs_punctuals[3 * i + 1].rgb * (cone * nearness * nearness);
	return color + rs_direct(to_light, light, SHADOW == 2 && i == 0 ? unshadowed : 1.0);
}
#endif

vec3 rs_shade(vec3 base, vec3 emission, float unshadowed)
{
	float bump_scale = CLEARCOAT_NORMAL_MAP > 0 ? rs_normal_scale : 1.0;

	rs_to_eye = normalize(rs_eye - rs_v_world);
	if (VERTEX_LIGHTING == 1)
		rs_normal = rs_v_normal;
	else if (NORMAL_MAP > 0)
		rs_normal = rs_mapped_normal(rs_normal_map, bump_scale);
	else
		rs_normal = rs_face_normal(rs_v_normal);

	vec3 color = rs_indirect(base);

	// The renderer unrolls these, because Mesa leaves a long loop rolled. VC4 would then fetch each
	// uniform through a texture unit, and the kernel refuses a texture lookup after such a fetch.
#define rs_directional_step(i) color = rs_add_directional(color, i, unshadowed);
#define rs_punctual_step(i) color = rs_add_punctual(color, i, unshadowed);
	rs_for_each_directional(rs_directional_step)
	rs_for_each_punctual(rs_punctual_step)
	return rs_combine(color, emission);
}
