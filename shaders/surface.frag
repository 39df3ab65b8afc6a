// The fragment shader for every surface. FOG is 0 to 3: off, linear, exp, exp2. PLANES counts the
// clip planes. FRAGMENT_HOOK calls a user's shader. Alpha comes from the vertices if VERTEX_ALPHA,
// and from the texture if TEXTURE_ALPHA. CUTOUT is an alpha test. DITHERED is screen-door
// transparency, which keeps the share of the pixels that rs_flat_color's alpha gives. With
// PLAIN_TEXTURE, the texel is the pixel. SHADOW_ONLY gives the factor by which shadows darken it.

uniform vec4 rs_flat_color;
uniform float rs_opacity, rs_cutout;
#if PLANES > 0
uniform vec4 rs_planes[PLANES];
#endif

#if FOG
uniform vec3 rs_fog_color;
uniform float rs_fog_end;

// Returns the share of a colour that the fog lets through.
float rs_fog_factor(float depth)
{
#if FOG == 1
	return clamp(rs_fog_end - abs(depth), 0.0, 1.0);
#elif FOG == 2
	return exp2(-abs(depth));
#else
	return exp2(-depth * depth);
#endif
}
#endif

vec3 rs_surface_color()
{
	vec3 base = (TWO_SIDED == 0 || gl_FrontFacing ? rs_front : rs_back) * rs_color_map.rgb;

#if FLAT_COLOR
	return rs_flat_color.rgb;
#elif VERTEX_SHADING
	return rs_v_color;
#elif PLAIN_TEXTURE
	return rs_color_map.rgb;
#elif FILTERS
	return rs_to_srgb(rs_transmittance(base));
#elif SHADOW_ONLY
	vec3 shadowed = rs_shade(vec3(1.0), vec3(1e-4), rs_unshadowed());
	return rs_to_srgb(shadowed / rs_shade(vec3(1.0), vec3(1e-4), 1.0));
#elif LIT
	return rs_display(rs_shade(base, rs_emitted() * rs_emission_map.rgb, rs_unshadowed()));
#else
	return rs_display(base);
#endif
}

void fragment(inout vec4 color, vec2 uv);

void main()
{
	rs_find_uvs();

	float alpha = rs_texture_alpha() * (VERTEX_ALPHA == 1 ? rs_v_alpha : 1.0);
	vec4 color = vec4(rs_surface_color(),
	                  FLAT_COLOR == 1 ? rs_flat_color.a : rs_opacity * (CUTOUT == 1 ? 1.0 : alpha));
#if FRAGMENT_HOOK && !FLAT_COLOR
	fragment(color, rs_v_uv);
#endif
#if FOG
	color.rgb = mix(rs_fog_color, color.rgb, rs_fog_factor(rs_v_fog));
#endif

	// Premultiplying lets the blend modes that ignore alpha still fade with the opacity.
	gl_FragColor = PREMULTIPLIED == 1 ? vec4(color.rgb * color.a, color.a) : color;

#if CUTOUT
	if (alpha < rs_cutout)
		discard;
#endif
#if DITHERED
	// This is the R2 low-discrepancy sequence, which spreads any share evenly. It needs more
	// precision than gl_FragCoord has.
	highp vec2 pixel = gl_FragCoord.xy;
	if (fract(dot(pixel, vec2(0.7548777, 0.5698403))) >= rs_flat_color.a)
		discard;
#endif
#if PLANES > 0
	for (int i = 0; i < PLANES; i++)
		if (dot(rs_planes[i], vec4(rs_v_world, 1.0)) < 0.0)
			discard;
#endif
}
