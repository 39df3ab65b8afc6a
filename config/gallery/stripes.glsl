// Stripes that climb, in the colour u_stripe.
uniform float u_time;
uniform vec3 u_stripe;

void fragment(inout vec4 color, vec2 uv)
{
	color.rgb = mix(color.rgb, u_stripe, step(0.7, fract(8.0 * uv.y - u_time)));
}
