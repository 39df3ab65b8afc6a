// Lights one pixel with Blinn-Phong shading and PCF shadow maps. GLOSSY adds specular highlights,
// and TWO_SIDED lights back faces. PCF weighs four texels, or nine with SOFT_SHADOW. FADED_SHADOWS
// counts the extra shadow maps, for casters that let some of the light through.

#if SHADOW
uniform highp sampler2D rs_shadow_maps[1 + FADED_SHADOWS];
uniform vec2 rs_shadow_strengths; // The opacity of the casters in each extra map.

// VC4 cannot filter depths, so the shader weights the depth tests itself.
float rs_lit_at(highp sampler2D map, float x, float y, float depth)
{
	return step(depth, texture2D(map, vec2(x, y)).r);
}

#if SOFT_SHADOW
float rs_lit_along(highp sampler2D map, vec3 xs, float y, float depth, vec3 weights)
{
	return weights.x * rs_lit_at(map, xs.x, y, depth) + weights.y * rs_lit_at(map, xs.y, y, depth) +
	       weights.z * rs_lit_at(map, xs.z, y, depth);
}

// The weights are a quadratic B-spline, so that an edge slides smoothly from texel to texel.
vec3 rs_spline_weights(float t)
{
	return vec3(0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t);
}

float rs_lit_around(highp sampler2D map, vec2 texel, vec2 share, float depth)
{
	vec3 centres = vec3(-0.5, 0.5, 1.5);
	vec3 xs = (texel.x + centres) / rs_shadow_size, ys = (texel.y + centres) / rs_shadow_size;
	vec3 across = rs_spline_weights(share.x), up = rs_spline_weights(share.y);

	return up.x * rs_lit_along(map, xs, ys.x, depth, across) +
	       up.y * rs_lit_along(map, xs, ys.y, depth, across) +
	       up.z * rs_lit_along(map, xs, ys.z, depth, across);
}
#else
float rs_lit_between(highp sampler2D map, vec2 xs, float y, float depth, float share)
{
	return mix(rs_lit_at(map, xs.x, y, depth), rs_lit_at(map, xs.y, y, depth), share);
}

float rs_lit_around(highp sampler2D map, vec2 texel, vec2 share, float depth)
{
	vec2 low = (texel + 0.5) / rs_shadow_size, high = low + 1.0 / rs_shadow_size;
	vec2 xs = vec2(low.x, high.x);

	return mix(rs_lit_between(map, xs, low.y, depth, share.x),
	           rs_lit_between(map, xs, high.y, depth, share.x), share.y);
}
#endif

float rs_unshadowed()
{
	vec3 at = SHADOW == 1 ? rs_v_shadow.xyz : rs_v_shadow.xyz / rs_v_shadow.w;
	vec2 place = SOFT_SHADOW == 1 ? at.xy + 0.5 : at.xy, texel = floor(place), share = place - texel;
	float depth = min(at.z, 1.0);
	float lit = rs_lit_around(rs_shadow_maps[0], texel, share, depth);

	// Each map waits for the one before, for the reason that rs_after gives.
#if FADED_SHADOWS > 0
	float second = rs_lit_around(rs_shadow_maps[1], texel + min(lit, 0.0), share, depth);
	lit *= mix(1.0, second, rs_shadow_strengths.x);
#endif
#if FADED_SHADOWS > 1
	float third = rs_lit_around(rs_shadow_maps[2], texel + min(lit, 0.0), share, depth);
	lit *= mix(1.0, third, rs_shadow_strengths.y);
#endif
	return lit;
}
#else
float rs_unshadowed()
{
	return 1.0;
}
#endif

#if LIT
uniform vec3 rs_eye;
#if PUNCTUALS > 0
// Each light has a position, a colour, and a cone that is given as a ramp over the cosine.
uniform vec4 rs_punctuals[3 * PUNCTUALS];
#endif

// Returns Lambert diffuse plus a Blinn-Phong specular term that is brighter the tighter it is.
vec3 rs_reflected(vec3 base, vec3 normal, vec3 to_eye, vec3 to_light, float reach)
{
#if GLOSSY
	vec3 halfway = to_light + to_eye;
	float aligned = max(dot(normal, halfway) * inversesqrt(dot(halfway, halfway)), 1e-4);
	float polish = rs_gloss * rs_gloss;
	base += 0.9 * polish * pow(aligned, 6.0 + 70.0 * polish);
#endif
	return base * (reach * max(dot(normal, to_light), 0.0));
}

// Returns zero, with a false dependency that makes each light wait for the one before. Without it,
// VC4's compiler interleaves the lights and runs out of registers at five, and the draw is skipped.
vec3 rs_after(vec3 color)
{
	return DIRECTIONALS + PUNCTUALS > 3 ? min(color, 0.0) : vec3(0.0);
}

#if DIRECTIONALS > 0
vec3 rs_add_directional(vec3 color, int i, vec3 base, vec3 normal, vec3 to_eye)
{
	if (VERTEX_LIGHTING == 1 && !(SHADOW == 1 && i == 0))
		return color;

	float reach = SHADOW == 1 && i == 0 ? rs_unshadowed() : 1.0;
	vec3 to_light = rs_directionals[2 * i].xyz + rs_after(color);
	return color + rs_directionals[2 * i + 1].rgb * rs_reflected(base, normal, to_eye, to_light, reach);
}
#endif

#if PUNCTUALS > 0
vec3 rs_add_punctual(vec3 color, int i, vec3 base, vec3 normal, vec3 to_eye)
{
	vec3 to_light = rs_punctuals[3 * i].xyz + rs_after(color) - rs_v_world;
	float nearness = inversesqrt(max(dot(to_light, to_light), 1e-8));
	to_light *= nearness;

	float reach = smoothstep(0.0, 1.0, dot(rs_punctuals[3 * i + 2], vec4(to_light, 1.0)));
	reach *= nearness * nearness * (SHADOW == 2 && i == 0 ? rs_unshadowed() : 1.0);
	return color + rs_punctuals[3 * i + 1].rgb * rs_reflected(base, normal, to_eye, to_light, reach);
}
#endif

vec3 rs_shade(vec3 base, vec3 emission)
{
	vec3 to_eye = normalize(rs_eye - rs_v_world);
#if VERTEX_LIGHTING
	vec3 normal = rs_v_normal;
	vec3 color = base * rs_v_light + emission;
#else
	vec3 normal = normalize(TWO_SIDED == 0 || gl_FrontFacing ? rs_v_normal : -rs_v_normal);
	vec3 color = base * rs_ambient_on(normal) + emission;
#endif

	// The renderer unrolls these, because Mesa leaves a long loop rolled. VC4 would then fetch each
	// uniform through a texture unit, and the kernel refuses a texture lookup after such a fetch.
#define rs_directional_step(i) color = rs_add_directional(color, i, base, normal, to_eye);
#define rs_punctual_step(i) color = rs_add_punctual(color, i, base, normal, to_eye);
	rs_for_each_directional(rs_directional_step)
	rs_for_each_punctual(rs_punctual_step)
	return min(color, 1.0);
}
#endif
