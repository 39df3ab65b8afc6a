// Looks up the prefiltered environment, if REFLECTS. scene/environment.h describes its octahedral
// maps, and render/environment_map.c the two forms in which the GPU has them.

uniform mediump sampler2D rs_environment;
uniform vec3 rs_environment_tint;
uniform vec3 rs_environment_shape; // Its turn's cosine and sine, and half a texel of level 0.

vec2 rs_octahedral_uv(vec3 direction)
{
	vec3 at = direction * (0.5 / dot(abs(direction), vec3(1.0)));
	float fold = max(-at.y, 0.0);
	return 0.5 + at.xz + vec2(at.x < 0.0 ? -fold : fold, at.z < 0.0 ? -fold : fold);
}

#if GLES3
vec3 rs_prefiltered(vec2 uv, float level)
{
	return textureLod(rs_environment, uv, level).rgb;
}
#else
// `size` is the level's side, as a share of level 0's.
vec3 rs_atlas_radiance(vec2 uv, float size)
{
	vec2 at = clamp(uv * size, rs_environment_shape.z, size - rs_environment_shape.z);
	vec3 root = texture2D(rs_environment, vec2(1.0 - size + 0.5 * at.x, at.y)).rgb;
	vec3 compressed = root * root;
	return compressed * (rs_atlas_knee / (rs_atlas_limit - rs_max(compressed)));
}

vec3 rs_prefiltered(vec2 uv, float level)
{
	float finer = floor(level), size = exp2(-finer);
	return mix(rs_atlas_radiance(uv, size), rs_atlas_radiance(uv, 0.5 * size), level - finer);
}
#endif

// Returns the light that a GGX lobe gathers. A rough surface's lobe leans towards its normal.
vec3 rs_radiance(vec3 normal, float roughness)
{
	float alpha = roughness * roughness;
	vec3 to = mix(reflect(-rs_to_eye, normal), normal, alpha * alpha);

#if REFLECTS
	vec2 turn = rs_environment_shape.xy;
	vec3 turned = vec3(turn.x * to.x - turn.y * to.z, to.y, turn.y * to.x + turn.x * to.z);
	float level = rs_last_environment_level * roughness * (1.5 - 0.5 * roughness);
	vec3 radiance = rs_environment_tint * rs_prefiltered(rs_octahedral_uv(turned), level);

	// The studio stands for the ambient light, but a file's environment adds to it.
	return IRRADIANCE == 1 ? radiance + rs_hemisphere(to) : radiance;
#else
	return rs_hemisphere(to);
#endif
}
