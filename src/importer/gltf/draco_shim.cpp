#include "importer/gltf/draco_shim.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

/* A point cloud decodes into one of these too. */
struct draco_mesh : draco::Mesh {
};

static void open_stream(draco::DecoderBuffer *buffer, GBytes *stream)
{
	buffer->Init(static_cast<const char *>(g_bytes_get_data(stream, nullptr)),
	             g_bytes_get_size(stream));
}

static bool skip_header(draco::DecoderBuffer *buffer, draco::DracoHeader *header)
{
	draco::GeometryMetadata metadata;

	return draco::PointCloudDecoder::DecodeHeader(buffer, header).ok() &&
	       header->version_major == 2 && header->version_minor >= 2 &&
	       ((header->flags & METADATA_FLAG_MASK) == 0 ||
	        draco::MetadataDecoder().DecodeGeometryMetadata(buffer, &metadata));
}

bool draco_peek_size(GBytes *stream, draco_size *size)
try {
	draco::DecoderBuffer buffer;
	draco::DracoHeader header{};
	uint8_t traversal = 0;

	*size = {};
	open_stream(&buffer, stream);
	if (!skip_header(&buffer, &header))
		return false;
	if (header.encoder_type == draco::POINT_CLOUD)
		return buffer.Decode(&size->vertices);
	if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
		return draco::DecodeVarint(&size->triangles, &buffer) &&
		       draco::DecodeVarint(&size->vertices, &buffer);
	return buffer.Decode(&traversal) && draco::DecodeVarint(&size->vertices, &buffer) &&
	       draco::DecodeVarint(&size->triangles, &buffer);
} catch (const std::exception &) {
	return false;
}

draco_mesh *draco_mesh_decode(GBytes *stream)
try {
	auto mesh = std::make_unique<draco_mesh>();
	draco::PointCloud *cloud = mesh.get();
	draco::DecoderBuffer buffer;
	draco::Decoder decoder;

	open_stream(&buffer, stream);
	const auto type = draco::Decoder::GetEncodedGeometryType(&buffer);
	const draco::Status status = type.ok() && type.value() == draco::POINT_CLOUD
	                                 ? decoder.DecodeBufferToGeometry(&buffer, cloud)
	                                 : decoder.DecodeBufferToGeometry(&buffer, mesh.get());
	return status.ok() ? mesh.release() : nullptr;
} catch (const std::exception &) {
	return nullptr;
}

void draco_mesh_destroy(draco_mesh *mesh)
{
	delete mesh;
}

draco_size draco_mesh_size(const draco_mesh *mesh)
{
	return {mesh->num_points(), mesh->num_faces()};
}

void draco_mesh_copy_indices(const draco_mesh *mesh, float *out)
{
	for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face)
		for (const draco::PointIndex &corner : mesh->face(face))
			*out++ = static_cast<float>(corner.value());
}

int draco_mesh_attribute_width(const draco_mesh *mesh, uint32_t id)
{
	const draco::PointAttribute *attribute = mesh->GetAttributeByUniqueId(id);
	return attribute != nullptr ? attribute->num_components() : 0;
}

bool draco_mesh_copy_attribute(draco_mesh *mesh, uint32_t id, bool normalized, float *out)
{
	draco::PointAttribute *attribute = mesh->attribute(mesh->GetAttributeIdByUniqueId(id));

	if (!attribute->is_mapping_identity() && attribute->indices_map_size() < mesh->num_points())
		return false;
	attribute->set_normalized(normalized);
	for (draco::PointIndex point(0); point < mesh->num_points(); ++point) {
		const draco::AttributeValueIndex value = attribute->mapped_index(point);
		if (value.value() >= attribute->size() || !attribute->ConvertValue(value, out))
			return false;
		out += attribute->num_components();
	}
	return true;
}
