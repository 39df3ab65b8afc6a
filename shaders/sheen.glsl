// glTF's sheen, the layer of fibres on cloth. If SHEEN is 2, it has its own BRDF. If SHEEN is 1, it
// reflects as much light in all, but diffusely, which costs nothing more for each light.

uniform vec3 rs_sheen_color;
uniform float rs_sheen_roughness;

struct rs_Sheen {
	vec3 color, albedo;
	float alpha;
	float passed; // The share of the light that reaches the layer below.
};

// The albedo is a fit to the integral of rs_fibres.
rs_Sheen rs_sheen_seen(float n_dot_v)
{
	float roughness = max(rs_sheen_roughness * rs_sheen_roughness_map.a, 0.07);
	float albedo = min((0.4 / roughness + 0.16) * exp2(-2.1 * n_dot_v / roughness), 1.0);
	vec3 color = rs_sheen_color * rs_sheen_color_map.rgb;

	return rs_Sheen(color, color * albedo, roughness * roughness, 1.0 - rs_max(color) * albedo);
}

// Returns the Charlie distribution, times Neubelt's visibility and the light's cosine.
float rs_fibres(float alpha, float n_dot_l, float n_dot_h, float n_dot_v)
{
	float sharpness = 0.5 / alpha;
	float fibres = (1.0 + sharpness) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-4), sharpness);
	return fibres * (0.25 * n_dot_l / mix(n_dot_l, 1.0, n_dot_v));
}

// Returns a diffuse colour that includes the sheen, if that has no BRDF of its own.
vec3 rs_with_sheen(vec3 diffuse)
{
	if (SHEEN != 1)
		return diffuse;

	rs_Sheen sheen = rs_sheen_seen(max(dot(rs_normal, rs_to_eye), 1e-3));
	return diffuse * sheen.passed + sheen.albedo;
}
