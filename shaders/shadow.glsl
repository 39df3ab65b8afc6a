// Filters the shadow maps (PCF) over four texels, or nine with SOFT_SHADOW. FADED_SHADOWS counts
// the extra shadow maps, for casters that let some of the light through.

uniform vec2 rs_shadow_strengths; // The opacity of the casters in each extra map.

// The weights are a quadratic B-spline, so that an edge slides smoothly from texel to texel.
vec3 rs_spline_weights(float t)
{
	return vec3(0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t);
}

#if SHADOW && GLES3
uniform highp sampler2DShadow rs_shadow_maps[1 + FADED_SHADOWS];

// The sampler weights four depth tests. `place` is in texels from the first texel's centre.
float rs_lit_at(highp sampler2DShadow map, vec2 place, float depth)
{
	return texture(map, vec3((place + 0.5) / rs_shadow_size, depth));
}

float rs_lit_around(highp sampler2DShadow map, vec2 place, float depth)
{
#if SOFT_SHADOW
	// Each lookup takes a corner texel, and its share of the middle row and column.
	vec2 texel = floor(place + 0.5), share = place + 0.5 - texel;
	vec3 across = rs_spline_weights(share.x), up = rs_spline_weights(share.y);
	vec2 upper = vec2(across.z + 0.5 * across.y, up.z + 0.5 * up.y);
	vec2 low = texel - vec2(across.x, up.x) / (1.0 - upper);
	vec2 high = texel + vec2(across.z, up.z) / upper;

	vec2 below = vec2(rs_lit_at(map, low, depth), rs_lit_at(map, vec2(high.x, low.y), depth));
	vec2 above = vec2(rs_lit_at(map, vec2(low.x, high.y), depth), rs_lit_at(map, high, depth));
	return mix(mix(below.x, below.y, upper.x), mix(above.x, above.y, upper.x), upper.y);
#else
	return rs_lit_at(map, place, depth);
#endif
}
#elif SHADOW
uniform highp sampler2D rs_shadow_maps[1 + FADED_SHADOWS];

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

float rs_lit_around(highp sampler2D map, vec2 place, float depth)
{
	vec2 texel = floor(place + 0.5), share = place + 0.5 - texel;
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

float rs_lit_around(highp sampler2D map, vec2 place, float depth)
{
	vec2 texel = floor(place), share = place - texel;
	vec2 low = (texel + 0.5) / rs_shadow_size, high = low + 1.0 / rs_shadow_size;
	vec2 xs = vec2(low.x, high.x);

	return mix(rs_lit_between(map, xs, low.y, depth, share.x),
	           rs_lit_between(map, xs, high.y, depth, share.x), share.y);
}
#endif
#endif

// Returns the share of the shadowing light that reaches this pixel.
float rs_unshadowed()
{
	float lit = 1.0;
#if SHADOW
	vec3 at = SHADOW == 1 ? rs_v_shadow.xyz : rs_v_shadow.xyz / rs_v_shadow.w;
	float depth = min(at.z, 1.0);
	lit = rs_lit_around(rs_shadow_maps[0], at.xy, depth);
#endif

	// Each map waits for the one before, for the reason that rs_after gives.
#if FADED_SHADOWS > 0
	float past_first = rs_lit_around(rs_shadow_maps[1], at.xy + min(lit, 0.0), depth);
	lit *= mix(1.0, past_first, rs_shadow_strengths.x);
#endif
#if FADED_SHADOWS > 1
	float past_second = rs_lit_around(rs_shadow_maps[2], at.xy + min(lit, 0.0), depth);
	lit *= mix(1.0, past_second, rs_shadow_strengths.y);
#endif
	return lit;
}
