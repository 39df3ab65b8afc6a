// FOG is 0 to 3: off, linear, exp, exp2. PLANES counts the clip planes. CUTOUT drops what a
// texture leaves clear. FRAGMENT_HOOK calls a user's shader.

uniform sampler2D rs_texture;
uniform vec4 rs_plain; // the plain colour, and the alpha below which a cut-out is open
#if PLANES > 0
uniform vec4 rs_planes[PLANES];
#endif

#if FOG
uniform vec3 rs_fog_color;
uniform vec3 rs_fog; // end, 1 / (end - start), density

// The share of a colour that the fog lets through.
float rs_clearness(float depth)
{
#if FOG == 1
	return clamp((rs_fog.x - depth) * rs_fog.y, 0.0, 1.0);
#elif FOG == 2
	return exp(-rs_fog.z * depth);
#else
	return exp(-(rs_fog.z * depth) * (rs_fog.z * depth));
#endif
}
#endif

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

#if !PLAIN
vec4 rs_surface_color(vec4 texel)
{
	vec3 color = gl_FrontFacing ? rs_v_front.rgb : rs_v_back.rgb;
#if TEXTURED
	color *= rs_to_linear(texel.rgb);
#endif
#if LIT
	color = rs_shade(color);
#endif
	return vec4(rs_to_srgb(color), CUTOUT == 1 ? rs_v_back.a : rs_v_back.a * texel.a);
}
#endif

void fragment(inout vec4 color, vec2 uv);

void main()
{
	vec4 texel = TEXTURED == 1 ? texture2D(rs_texture, rs_v_uv) : vec4(1.0);
#if PLAIN
	vec4 color = vec4(rs_plain.rgb, 1.0);
#else
	vec4 color = rs_surface_color(texel);
#endif
#if FRAGMENT_HOOK && !PLAIN
	fragment(color, rs_v_uv);
#endif
#if FOG
	color.rgb = mix(rs_fog_color, color.rgb, rs_clearness(abs(rs_v_world.w)));
#endif

	// So that the blend modes which have no use for alpha still fade with the opacity.
	gl_FragColor = PREMULTIPLIED == 1 ? vec4(color.rgb * color.a, color.a) : color;

#if CUTOUT
	if (texel.a < rs_plain.a)
		discard;
#endif
#if PLANES > 0
	for (int i = 0; i < PLANES; i++)
		if (dot(rs_planes[i], vec4(rs_v_world.xyz, 1.0)) < 0.0)
			discard;
#endif
}
