// Transforms a vertex to world space, by linear blend skinning or by one matrix. BONES is the size
// of the bone palette, or 0 for a rigid mesh. INFLUENCES is the most bones that move one vertex.
// With INSTANCED, the matrix and the material's colour are attributes of each instance.

attribute vec3 rs_a_position;
attribute vec4 rs_a_weights; // The weights of all bones but the first, and then the metalness.

#if BONES > 0
attribute vec4 rs_a_bones;
uniform vec4 rs_bone_palette[3 * BONES];
#elif INSTANCED
layout(location = 8) in mat3x4 rs_bone_palette;
layout(location = 11) in vec3 rs_instance_color;
#else
uniform vec4 rs_bone_palette[3];
#endif

// The top three rows of an affine matrix. VC4 fetches an indexed uniform one float at a time, so
// the fourth would cost a third more.
struct rs_Affine {
	vec4 x, y, z;
};

float rs_determinant(rs_Affine rows)
{
	return dot(cross(rows.y.xyz, rows.z.xyz), rows.x.xyz);
}

#if BONES > 0
rs_Affine rs_bone(float bone)
{
	int first = 3 * int(bone);
	return rs_Affine(rs_bone_palette[first], rs_bone_palette[first + 1],
	                 rs_bone_palette[first + 2]);
}

rs_Affine rs_vertex_matrix()
{
	rs_Affine first = rs_bone(rs_a_bones.x), rows = first;
	for (int i = 1; i < INFLUENCES; i++) {
		rs_Affine other = rs_bone(rs_a_bones[i]);
		rows.x += rs_a_weights[i - 1] * (other.x - first.x);
		rows.y += rs_a_weights[i - 1] * (other.y - first.y);
		rows.z += rs_a_weights[i - 1] * (other.z - first.z);
	}
	return rows;
}
#else
rs_Affine rs_vertex_matrix()
{
	return rs_Affine(rs_bone_palette[0], rs_bone_palette[1], rs_bone_palette[2]);
}
#endif

#if BONES > 0 || INSTANCED
// Transforms a normal by the cofactor matrix, which keeps it perpendicular to a stretched surface.
vec3 rs_transform_normal(rs_Affine rows, vec3 normal)
{
	vec3 x = cross(rows.y.xyz, rows.z.xyz), y = cross(rows.z.xyz, rows.x.xyz);
	normal = vec3(dot(x, normal), dot(y, normal), dot(cross(rows.x.xyz, rows.y.xyz), normal));
	return rs_determinant(rows) < 0.0 ? -normal : normal;
}
#else
uniform mat3 rs_normal_matrix;

vec3 rs_transform_normal(rs_Affine rows, vec3 normal)
{
	return rs_normal_matrix * normal;
}
#endif

vec3 rs_transform(rs_Affine rows, vec4 v)
{
	return vec3(dot(rows.x, v), dot(rows.y, v), dot(rows.z, v));
}
