// glTF's metallic-roughness model: GGX with multiple scattering, over Lambert's diffuse term.
// METALLIC is 0 for a pure dielectric. SHEEN and CLEARCOAT add those layers. A light's colour is
// its irradiance over pi, so the BRDFs here are multiplied by pi.

uniform vec3 rs_reflectance;
uniform float rs_specular;
uniform float rs_clearcoat, rs_clearcoat_roughness, rs_clearcoat_normal_scale;

// A microfacet layer, as it is seen from the eye.
struct rs_Layer {
	vec3 normal;
	float roughness, n_dot_v;
};

rs_Layer rs_base, rs_coat;
rs_Sheen rs_sheen;
vec3 rs_diffuse, rs_f0;
float rs_f90, rs_coating;
float rs_under_coat; // The share of the light that the clearcoat lets through.

float rs_schlick(float cosine)
{
	float grazing = 1.0 - cosine, square = grazing * grazing;
	return square * square * grazing;
}

rs_Layer rs_layer(vec3 normal, float roughness)
{
	return rs_Layer(normal, roughness, max(dot(normal, rs_to_eye), 1e-3));
}

// Returns the light that one bounce loses if F0 is 1, and the light that it reflects if F0 is 0.
// These are least-squares fits to the split-sum integrals, within about 0.03 and 0.01 RMS.
vec2 rs_split_sum(rs_Layer layer)
{
	float alpha = layer.roughness * layer.roughness;
	float grazing = 1.0 - layer.n_dot_v, root = (1.04 - layer.roughness) * (grazing * grazing);
	return vec2(alpha * (0.292 + 0.135 * alpha + 0.311 * layer.n_dot_v), root * root * grazing);
}

// Returns GGX's distribution, times Hammon's height-correlated visibility and the light's cosine.
// A light has no size, so in a perfect mirror it would only sparkle.
float rs_ggx(rs_Layer layer, vec3 to_light, vec3 halfway)
{
	float n_dot_l = max(dot(layer.normal, to_light), 0.0), n_dot_h = dot(layer.normal, halfway);
	float alpha = max(layer.roughness * layer.roughness, 0.01), square = alpha * alpha;
	float spread = max(1.0 - n_dot_h * n_dot_h * (1.0 - square), square);
	float masking = mix(2.0 * n_dot_l * layer.n_dot_v, n_dot_l + layer.n_dot_v, alpha);

	return 0.5 * square * n_dot_l / (spread * spread * masking);
}

vec3 rs_base_indirect(vec3 base, vec3 irradiance, float unoccluded)
{
	float metalness = METALLIC == 1 ? rs_metalness * rs_metalness_map.b : 0.0;
	float specular = SPECULAR == 1 ? rs_specular * rs_specular_map.a : 1.0;
	vec3 dielectric =
		SPECULAR == 1 ? rs_reflectance * rs_reflectance_map.rgb * specular : vec3(0.04);

	rs_base = rs_layer(rs_normal, (1.0 - rs_gloss) * rs_roughness_map.g);
	rs_f0 = mix(dielectric, base, metalness);
	rs_f90 = mix(specular, 1.0, metalness);

	vec2 sums = rs_split_sum(rs_base);
	float lost = sums.x, bias = sums.y, scale = 1.0 - lost - bias;
	float passed = 1.0 - rs_max(dielectric) * scale - specular * bias;
	rs_diffuse = rs_with_sheen(base * (passed * (1.0 - metalness) * (1.0 - rs_transmitted())));

	// Further bounces return some of what the first one loses, as Fdez-Aguera sums them.
	vec3 gain = METALLIC == 1 ? 1.0 / (1.0 - lost * rs_f0) : vec3(1.0);
	vec3 reflectance = (rs_f0 * scale + rs_f90 * bias) * gain;
	rs_f0 *= gain;

	// A narrow lobe escapes a crevice more easily than diffuse light does.
	float escaping = mix(unoccluded, 1.0, unoccluded * (1.0 - rs_base.roughness));
	return rs_diffuse * irradiance +
	       reflectance * rs_radiance(rs_normal, rs_base.n_dot_v, rs_base.roughness, escaping);
}

vec3 rs_indirect(vec3 base)
{
	float unoccluded = rs_unoccluded(base);
	vec3 irradiance = rs_irradiance_on(rs_normal, unoccluded);
	vec3 color = rs_base_indirect(base, irradiance, unoccluded);

	if (SHEEN == 2) {
		rs_sheen = rs_sheen_seen(rs_base.n_dot_v);
		color = color * rs_sheen.passed + rs_sheen.albedo * irradiance;
	}
#if CLEARCOAT
	vec3 normal = CLEARCOAT_NORMAL_MAP > 0
	                  ? rs_mapped_normal(rs_clearcoat_normal_map, rs_clearcoat_normal_scale)
	                  : rs_face_normal(rs_v_normal);
	rs_coat = rs_layer(normal, rs_clearcoat_roughness * rs_clearcoat_roughness_map.g);
	rs_coating = rs_clearcoat * rs_clearcoat_map.r;
	rs_under_coat = 1.0 - rs_coating * (0.04 + 0.96 * rs_schlick(rs_coat.n_dot_v));

	float reflectance = 0.04 + dot(rs_split_sum(rs_coat), vec2(-0.04, 0.96));
	float share = rs_coating * unoccluded * reflectance;
	color = color * rs_under_coat + rs_radiance(normal, rs_coat.n_dot_v, rs_coat.roughness, share);
#endif
	return color;
}

vec3 rs_direct(vec3 to_light, vec3 light, float unshadowed)
{
	vec3 halfway = normalize(to_light + rs_to_eye);
	float n_dot_l = max(dot(rs_normal, to_light), 0.0);
	float fresnel = rs_schlick(dot(to_light, halfway));
	vec3 color = rs_diffuse * n_dot_l +
	             mix(rs_f0, vec3(rs_f90), fresnel) * rs_ggx(rs_base, to_light, halfway);

	if (SHEEN == 2) {
		float n_dot_h = dot(rs_normal, halfway);
		float fibres = rs_fibres(rs_sheen.alpha, n_dot_l, n_dot_h, rs_base.n_dot_v);
		color = color * rs_sheen.passed + rs_sheen.color * fibres;
	}
#if CLEARCOAT
	float highlight = rs_coating * (0.04 + 0.96 * fresnel) * rs_ggx(rs_coat, to_light, halfway);
	color = color * rs_under_coat + highlight;
#endif
	return light * unshadowed * color;
}

vec3 rs_combine(vec3 reflected, vec3 emission)
{
	return reflected + (CLEARCOAT == 1 ? emission * rs_under_coat : emission);
}
