// SUNS and LAMPS count the lights without and with a place. SHADOW is 1 if the first sun casts
// shadows, and 2 if the first lamp does.

#if SHADOW
uniform highp sampler2D rs_shadow_map;

float rs_lit_at(vec2 at, float depth)
{
	return step(depth, texture2D(rs_shadow_map, at).r);
}

float rs_lit_along(vec2 at, float depth, vec3 weights)
{
	vec2 beside = vec2(1.0 / rs_shadow_size, 0.0);
	return weights.x * rs_lit_at(at - beside, depth) + weights.y * rs_lit_at(at, depth) +
	       weights.z * rs_lit_at(at + beside, depth);
}

// A quadratic B-spline, so that an edge slides smoothly from texel to texel.
vec3 rs_spline_weights(float t)
{
	return vec3(0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t);
}

// VC4 cannot filter depths, so nine tests are weighted by hand.
float rs_unshadowed()
{
	vec3 at = rs_v_shadow.xyz / rs_v_shadow.w;
	vec2 centre = (floor(at.xy * rs_shadow_size) + 0.5) / rs_shadow_size;
	vec2 share = fract(at.xy * rs_shadow_size), above = vec2(0.0, 1.0 / rs_shadow_size);
	vec3 across = rs_spline_weights(share.x), up = rs_spline_weights(share.y);
	float depth = min(at.z, 1.0);

	return up.x * rs_lit_along(centre - above, depth, across) +
	       up.y * rs_lit_along(centre, depth, across) +
	       up.z * rs_lit_along(centre + above, depth, across);
}
#else
float rs_unshadowed()
{
	return 1.0;
}
#endif

#if LIT
uniform vec3 rs_eye;
uniform vec3 rs_emission;
uniform vec3 rs_ambient[2]; // from below and from above
#if SUNS > 0
uniform vec4 rs_suns[2 * SUNS]; // the way to the light; its colour
#endif
#if LAMPS > 0
uniform vec4 rs_lamps[3 * LAMPS]; // its place; its colour; its cone, as a ramp over the cosine
#endif

// Lambert, and a Blinn-Phong highlight that is brighter the tighter it is.
vec3 rs_reflected(vec3 base, vec3 normal, vec3 to_eye, vec3 to_light)
{
	float gloss = rs_v_normal.w;
	float aligned = max(dot(normal, normalize(to_light + to_eye)), 1e-4);
	float highlight = 0.9 * gloss * gloss * pow(aligned, 6.0 + 70.0 * gloss * gloss);
	return (base + highlight) * max(dot(normal, to_light), 0.0);
}

// Zero, but not to the compiler. Left free, VC4's works on all lights at once, runs out of
// registers from five on, and skips the draw. This makes each light wait for the one before.
vec3 rs_after(vec3 color)
{
	return min(color, 0.0);
}

vec3 rs_shade(vec3 base)
{
	vec3 normal = normalize(gl_FrontFacing ? rs_v_normal.xyz : -rs_v_normal.xyz);
	vec3 to_eye = normalize(rs_eye - rs_v_world.xyz);
	vec3 color = base * (mix(rs_ambient[0], rs_ambient[1], 0.5 + 0.5 * normal.y) + rs_v_front.w);
	color += rs_emission;

#if SUNS > 0
	for (int i = 0; i < SUNS; i++) {
		float reach = SHADOW == 1 && i == 0 ? rs_unshadowed() : 1.0;
		vec3 to_light = rs_suns[2 * i].xyz + rs_after(color);
		color += reach * rs_suns[2 * i + 1].rgb * rs_reflected(base, normal, to_eye, to_light);
	}
#endif
#if LAMPS > 0
	for (int i = 0; i < LAMPS; i++) {
		vec3 to_light = rs_lamps[3 * i].xyz + rs_after(color) - rs_v_world.xyz;
		float nearness = inversesqrt(max(dot(to_light, to_light), 1e-8));
		to_light *= nearness;

		float reach = smoothstep(0.0, 1.0, dot(rs_lamps[3 * i + 2], vec4(to_light, 1.0)));
		reach *= nearness * nearness * (SHADOW == 2 && i == 0 ? rs_unshadowed() : 1.0);
		color += reach * rs_lamps[3 * i + 1].rgb * rs_reflected(base, normal, to_eye, to_light);
	}
#endif
	return min(color, 1.0);
}
#endif
