// Looks up the prefiltered environment, if REFLECTS. TURNED turns it about Y.
// render/environment_map.h describes the two forms in which a GPU has it.

uniform vec3 rs_environment_tint;
uniform vec3 rs_environment_shape; // Its turn's cosine and sine, and the atlas's finest texel.

#if GLES3
uniform mediump samplerCube rs_environment;

vec3 rs_sample_environment(vec3 to, float level)
{
	return textureLod(rs_environment, to, level).rgb;
}
#else
uniform sampler2D rs_environment;

// `size` is the level's side, as a share of level 0's, and `place` runs from -0.5 to 0.5.
vec3 rs_sample_atlas(vec2 place, float size)
{
	vec2 at = place * (size - rs_environment_shape.z) + 0.5 * size;
	vec3 root = texture2D(rs_environment, vec2(1.0 - size + 0.5 * at.x, at.y)).rgb;
	vec3 compressed = root * root;
	return compressed * (rs_atlas_knee / (rs_atlas_limit - rs_max(compressed)));
}

vec3 rs_sample_environment(vec3 to, float level)
{
	vec3 at = to * (0.5 / dot(abs(to), vec3(1.0)));
	float fold = min(at.y, 0.0), finer = floor(level), size = exp2(-finer);
	vec2 place = at.xz + vec2(at.x < 0.0 ? fold : -fold, at.z < 0.0 ? fold : -fold);

	return mix(rs_sample_atlas(place, size), rs_sample_atlas(place, 0.5 * size), level - finer);
}
#endif

vec3 rs_prefiltered(vec3 to, float level)
{
	vec2 turn = rs_environment_shape.xy;
	if (TURNED == 1)
		to.xz = mat2(turn.x, turn.y, -turn.y, turn.x) * to.xz;
	return rs_sample_environment(to, level);
}

// Returns `share` of the light from around a direction. The studio has the colour of the scene's
// lights, and stands for the ambient light. A file's environment is white, and adds to it.
vec3 rs_environment_light(vec3 to, float level, float share)
{
#if !REFLECTS
	return rs_hemisphere(normalize(to)) * share;
#elif IRRADIANCE
	return rs_prefiltered(to, level) * (rs_environment_tint.g * share) +
	       rs_hemisphere(normalize(to)) * share;
#else
	return rs_prefiltered(to, level) * rs_environment_tint * share;
#endif
}

// Returns the light that a GGX lobe gathers. A rough surface's lobe leans towards its normal.
vec3 rs_radiance(vec3 normal, float n_dot_v, float roughness, float share)
{
	float alpha = roughness * roughness, lean = 1.0 / (1.01 - alpha * alpha) - 1.0;
	vec3 to = normal * (n_dot_v + n_dot_v + lean) - rs_to_eye;
	float level = roughness * (1.5 * rs_last_level - 0.5 * rs_last_level * roughness);
	return rs_environment_light(to, level, share);
}

// The roughest level is the irradiance. Reading it costs less than the spherical harmonics do,
// but in the atlas it would show bands.
vec3 rs_irradiance_on(vec3 normal, float share)
{
	if (GLES3 == 0 || IRRADIANCE == 0)
		return rs_ambient_on(normal) * share;
	return rs_environment_light(normal, rs_last_level, share) + (GLOWS == 1 ? rs_glow : 0.0);
}
