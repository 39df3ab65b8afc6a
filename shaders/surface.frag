// SUNS and LAMPS count the lights without and with a place. SHADOW is 1 if the first sun casts
// shadows, and 2 if the first lamp does. FOG is 0 to 3: off, linear, exp, exp2.

varying vec4 v_world;
varying vec4 v_front;
varying vec4 v_back;

#if SHADOW
varying vec4 v_shadow;
uniform highp sampler2D u_shadow_map;

float lit_at(vec2 texel, float depth)
{
	return step(depth, texture2D(u_shadow_map, texel / SHADOW_SIZE).r);
}

// VC4 cannot filter depths, so four tests are weighted by hand.
float shadow_light()
{
	vec3 at = v_shadow.xyz / v_shadow.w;
	vec2 corner = floor(at.xy * SHADOW_SIZE - 0.5) + 0.5;
	vec2 share = at.xy * SHADOW_SIZE - corner;
	float depth = min(at.z, 1.0);

	float below = mix(lit_at(corner, depth), lit_at(corner + vec2(1.0, 0.0), depth), share.x);
	float above = mix(lit_at(corner + vec2(0.0, 1.0), depth), lit_at(corner + 1.0, depth), share.x);
	return mix(below, above, share.y);
}
#else
float shadow_light()
{
	return 1.0;
}
#endif

#if LIT
varying vec4 v_normal;
uniform vec3 u_eye;
uniform vec3 u_ambient[2]; // from below and from above
#if SUNS > 0
uniform vec4 u_suns[2 * SUNS]; // the way to the light; its colour
#endif
#if LAMPS > 0
uniform vec4 u_lamps[3 * LAMPS]; // its place; its colour; its cone, as a ramp over the cosine
#endif

// Lambert, and a Blinn-Phong highlight that is brighter the tighter it is.
vec3 reflected(vec3 base, vec3 normal, vec3 to_eye, vec3 to_light)
{
	float gloss = v_normal.w;
	float aligned = max(dot(normal, normalize(to_light + to_eye)), 1e-4);
	float highlight = 0.9 * gloss * gloss * pow(aligned, 6.0 + 70.0 * gloss * gloss);
	return (base + highlight) * max(dot(normal, to_light), 0.0);
}

// Zero, but not to the compiler. Left free, VC4's works on all lights at once, runs out of
// registers from five on, and skips the draw. This makes each light wait for the one before.
vec3 after(vec3 color)
{
	return min(color, 0.0);
}

vec3 shade(vec3 base)
{
	vec3 normal = normalize(gl_FrontFacing ? v_normal.xyz : -v_normal.xyz);
	vec3 to_eye = normalize(u_eye - v_world.xyz);
	vec3 color = base * (mix(u_ambient[0], u_ambient[1], 0.5 + 0.5 * normal.y) + v_front.w);

#if SUNS > 0
	for (int i = 0; i < SUNS; i++) {
		float reach = SHADOW == 1 && i == 0 ? shadow_light() : 1.0;
		vec3 to_light = u_suns[2 * i].xyz + after(color);
		color += reach * u_suns[2 * i + 1].rgb * reflected(base, normal, to_eye, to_light);
	}
#endif
#if LAMPS > 0
	for (int i = 0; i < LAMPS; i++) {
		vec3 to_light = u_lamps[3 * i].xyz + after(color) - v_world.xyz;
		float nearness = inversesqrt(max(dot(to_light, to_light), 1e-8));
		to_light *= nearness;

		float reach = smoothstep(0.0, 1.0, dot(u_lamps[3 * i + 2], vec4(to_light, 1.0)));
		reach *= nearness * nearness * (SHADOW == 2 && i == 0 ? shadow_light() : 1.0);
		color += reach * u_lamps[3 * i + 1].rgb * reflected(base, normal, to_eye, to_light);
	}
#endif
	return min(color, 1.0);
}
#endif

#if FOG
uniform vec3 u_fog_color;
uniform vec3 u_fog; // end, 1 / (end - start), density

// The share of a colour that the fog lets through.
float clearness(float depth)
{
#if FOG == 1
	return clamp((u_fog.x - depth) * u_fog.y, 0.0, 1.0);
#elif FOG == 2
	return exp(-u_fog.z * depth);
#else
	return exp(-(u_fog.z * depth) * (u_fog.z * depth));
#endif
}
#endif

// GLES 2 has no sRGB framebuffers.
vec3 to_srgb(vec3 linear)
{
	vec3 curve = 1.055 * pow(max(linear, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
	return min(12.92 * linear, curve);
}

void main()
{
	vec3 color = gl_FrontFacing ? v_front.rgb : v_back.rgb;
#if LIT
	color = shade(color);
#endif
	color = to_srgb(color);
#if FOG
	color = mix(u_fog_color, color, clearness(abs(v_world.w)));
#endif
	gl_FragColor = vec4(color, v_back.a);
}
