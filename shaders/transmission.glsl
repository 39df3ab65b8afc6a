// Approximates glass without refraction. A TRANSMISSIVE surface is drawn twice: FILTERS multiplies
// the picture behind it by its colour, and the second draw adds the light that it reflects.

uniform float rs_transmission;

// Returns the share of the diffuse light that passes through. Frosted glass cannot blur what is
// behind it, so it hides some of that instead.
float rs_transmitted()
{
	float roughness = (1.0 - rs_gloss) * rs_roughness_map.g;
	float clarity = 1.0 - 0.6 * roughness * roughness;
	return TRANSMISSIVE == 1 ? rs_transmission * rs_transmission_map.r * clarity : 0.0;
}

vec3 rs_transmittance(vec3 base)
{
	return base * (0.96 * rs_transmitted() * (1.0 - rs_metalness * rs_metalness_map.b));
}
