/* Usage: osg CROWD tree|batched. OpenSceneGraph with a transform for each part, or with one draw
 * for each figure and the matrices worked out by hand. Prints the first picture. */
#include <EGL/egl.h>
#include <osg/Geometry>
#include <osg/MatrixTransform>
#include <osgViewer/Viewer>

#include "crowd.h"
#include "rounds.h"

namespace
{

enum { POSITION, NORMAL, PART };

struct Scene {
	struct crowd *crowd;
	osgViewer::Viewer viewer;
	std::vector<osg::MatrixTransform *> joints; /* of the tree */
	std::vector<osg::Uniform *> palettes;       /* of the batches */
	int frame;
};

osg::Vec3 vector(const float *xyz)
{
	return {xyz[0], xyz[1], xyz[2]};
}

osg::Geometry *make_geometry(const struct crowd *crowd, int first, int count)
{
	auto *positions = new osg::Vec3Array;
	auto *normals = new osg::Vec3Array;
	auto *parts = new osg::FloatArray;
	auto *indices = new osg::DrawElementsUShort(GL_TRIANGLES);

	for (int part = first; part < first + count; part++) {
		for (const vertex &corner : crowd->vertices[part]) {
			positions->push_back(vector(corner.position));
			normals->push_back(vector(corner.normal));
			parts->push_back(corner.part);
		}
		for (const int index : crowd->indices[part])
			indices->push_back(index - first * PART_VERTICES);
	}

	auto *geometry = new osg::Geometry;
	geometry->setVertexAttribArray(POSITION, positions, osg::Array::BIND_PER_VERTEX);
	geometry->setVertexAttribArray(NORMAL, normals, osg::Array::BIND_PER_VERTEX);
	if (count > 1)
		geometry->setVertexAttribArray(PART, parts, osg::Array::BIND_PER_VERTEX);
	geometry->addPrimitiveSet(indices);
	geometry->setUseDisplayList(false);
	geometry->setUseVertexBufferObjects(true);
	geometry->setUseVertexArrayObject(true);
	geometry->setCullingActive(false);
	return geometry;
}

void build_tree(Scene &scene, osg::Group *root)
{
	osg::Geometry *parts[PARTS];
	for (int i = 0; i < PARTS; i++)
		parts[i] = make_geometry(scene.crowd, i, 1);

	for (int figure = 0; figure < scene.crowd->figures; figure++) {
		for (int i = 0; i < PARTS; i++) {
			osg::Group *parent =
				i == 0 ? root : scene.joints[figure * PARTS + scene.crowd->parents[i]];
			auto *joint = new osg::MatrixTransform;
			joint->addChild(parts[i]);
			parent->addChild(joint);
			scene.joints.push_back(joint);
		}
	}
}

void build_batches(Scene &scene, osg::Group *root)
{
	osg::Geometry *body = make_geometry(scene.crowd, 0, PARTS);

	for (int figure = 0; figure < scene.crowd->figures; figure++) {
		auto *palette = new osg::Uniform(osg::Uniform::FLOAT_VEC4, "palette", 3 * PARTS);
		auto *group = new osg::Group;
		group->getOrCreateStateSet()->addUniform(palette);
		group->addChild(body);
		root->addChild(group);
		scene.palettes.push_back(palette);
	}
}

void pose_tree(Scene &scene, int figure)
{
	const versor *rotations = crowd_rotations(scene.crowd, scene.frame, figure);

	for (int i = 0; i < PARTS; i++) {
		const float *q = rotations[i];
		const osg::Vec3 place = i == 0 ? vector(crowd_place(scene.crowd, figure)) : osg::Vec3();
		osg::Matrix local(osg::Quat(q[0], q[1], q[2], q[3]));
		local.setTrans(place + vector(scene.crowd->offsets[i]));
		scene.joints[figure * PARTS + i]->setMatrix(local);
	}
}

void pose_batch(Scene &scene, int figure)
{
	osg::Uniform *palette = scene.palettes[figure];

	crowd_palette(scene.crowd, scene.frame, figure, &palette->getFloatArray()->front());
	palette->dirty();
}

void shade(osg::StateSet *state, const struct crowd *crowd, bool tree)
{
	const std::string preamble = tree ? "#version 110\n#define TREE\n" : "#version 110\n";
	auto *program = new osg::Program;

	program->addShader(new osg::Shader(osg::Shader::VERTEX, preamble + crowd_vertex_shader));
	program->addShader(new osg::Shader(osg::Shader::FRAGMENT, crowd_fragment_shader));
	program->addBindAttribLocation("position", POSITION);
	program->addBindAttribLocation("normal", NORMAL);
	program->addBindAttribLocation("part", PART);
	state->setAttribute(program);
	state->addUniform(new osg::Uniform("projection", osg::Matrixf(crowd->projection[0])));
	state->addUniform(new osg::Uniform("to_sun", vector(crowd->to_sun)));
	state->setMode(GL_DEPTH_TEST, osg::StateAttribute::ON);
	state->setMode(GL_CULL_FACE, osg::StateAttribute::ON);
}

/* Every figure is in view, so it is spared all culling and bounds, and all checks for errors. */
void set_up_viewer(osgViewer::Viewer &viewer, const struct crowd *crowd)
{
	osg::State *state = viewer.setUpViewerAsEmbeddedInWindow(0, 0, WIDTH, HEIGHT)->getState();
	osg::Camera *camera = viewer.getCamera();

	state->setCheckForGLErrors(osg::State::NEVER_CHECK_GL_ERRORS);
	viewer.setLightingMode(osg::View::NO_LIGHT);
	camera->setClearColor({0, 0.2F, 0.4F, 1});
	camera->setComputeNearFarMode(osg::CullSettings::DO_NOT_COMPUTE_NEAR_FAR);
	camera->setCullingMode(osg::CullSettings::NO_CULLING);
	camera->setProjectionMatrix(osg::Matrixf(crowd->projection[0]));
	camera->setViewMatrix(osg::Matrixf(crowd->view[0]));
}

void draw(void *data)
{
	Scene &scene = *static_cast<Scene *>(data);

	for (int figure = 0; figure < scene.crowd->figures; figure++)
		(scene.joints.empty() ? pose_batch : pose_tree)(scene, figure);
	scene.viewer.frame();
	glFinish();
	scene.frame++;
}

} // namespace

int main(int argc, char **argv)
{
	const bool tree = std::string(argv[2]) == "tree";
	Scene scene{reinterpret_cast<struct crowd *>(must_read(argv[1], nullptr))};
	auto *root = new osg::Group;

	open_context(EGL_OPENGL_API);
	(tree ? build_tree : build_batches)(scene, root);
	shade(root->getOrCreateStateSet(), scene.crowd, tree);
	set_up_viewer(scene.viewer, scene.crowd);
	scene.viewer.setSceneData(root);

	draw(&scene);
	print_picture();
	serve_rounds(draw, &scene);
	return 0;
}
