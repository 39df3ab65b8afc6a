// Turns a thing about X, Y or Z, by one keyword and one angle in degrees.
uniform float u_angle;

vec3 turned(vec3 v)
{
	float c = cos(radians(u_angle)), s = sin(radians(u_angle));
#if defined(ABOUT_X)
	return vec3(v.x, c * v.y - s * v.z, s * v.y + c * v.z);
#elif defined(ABOUT_Y)
	return vec3(c * v.x + s * v.z, v.y, c * v.z - s * v.x);
#else
	return vec3(c * v.x - s * v.y, s * v.x + c * v.y, v.z);
#endif
}

void vertex(inout vec3 position, inout vec3 normal, inout vec2 uv)
{
	position = turned(position);
	normal = turned(normal);
}
