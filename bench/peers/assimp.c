/* Usage: assimp FILE. Reads a model as far as indexed triangles with normals, and no further. */
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	if (aiImportFile(argv[1], aiProcess_Triangulate | aiProcess_JoinIdenticalVertices |
	                              aiProcess_GenSmoothNormals))
		return 0;
	fprintf(stderr, "%s\n", aiGetErrorString());
	return 1;
}
