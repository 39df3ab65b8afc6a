/* Chooses the reader for a file, and gives readers the files and textures that they ask for. */
#include <libdeflate.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "importer/pictures/texture.h"
#include "importer/reader.h"

static void destroy_packet(void *packet)
{
	packet_finish(packet);
	g_free(packet);
}

/* g_bytes_hash() takes a byte at a time, which is slow for whole pictures. */
static guint hash_bytes(const void *key)
{
	size_t size = 0;
	const void *data = g_bytes_get_data((GBytes *)key, &size);
	return libdeflate_crc32(0, data, size);
}

void import_context_init(struct import_context *context, bool only_gathers)
{
	*context = (struct import_context){
		.channel = {STDIN_FILENO, STDOUT_FILENO, .timeout_ms = -1},
		.only_gathers = only_gathers,
		.answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_packet),
		.textures = g_hash_table_new_full(hash_bytes, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
	                                      resource_unref),
		.warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
}

void import_context_finish(struct import_context *context)
{
	g_hash_table_unref(context->answers);
	g_hash_table_unref(context->textures);
	g_hash_table_unref(context->warnings);
	g_free(context->decoded.items);
}

/* The patterns are matched against text_opening(). */
static const struct format {
	reader *read;
	const char *endings[5];
	const char *signature, *loose_pattern;
} formats[] = {
	{gltf_read, {"glb", "gltf", "vrm", "vrma"}, "^glTF", "^\\{"},
	{fbx_read, {"fbx"}, "^(Kaydara FBX Binary|; FBX )", "FBXHeaderExtension"},
	{collada_read, {"dae"}, "(?s)^<.*<COLLADA\\s", "<COLLADA"},
	{urdf_read, {"urdf", "xacro"}, "(?s)^(?=<).*<robot[\\s>]"},
	{ply_read, {"ply"}, "^(?i)ply\\s+(format|comment)"},
	{stl_read, {"stl"}, "^(?i)solid.*\\s+facet\\s+normal"},
	{dxf_read, {"dxf"}, "^(AutoCAD Binary DXF|0\\s+SECTION\\s)", "(?m)^\\s*0\\s+SECTION\\s"},
	{obj_read, {"obj"}, NULL, "(?m)^\\s*(v\\s+[-+.0-9]|mtllib\\s)"},
};

static bool matches(const char *pattern, const char *opening)
{
	return pattern && g_regex_match_simple(pattern, opening, 0, 0);
}

/* Chooses a reader by unmistakable signatures first, then by the file's extension, and then by
 * looser patterns in its content. Returns NULL on failure. */
static reader *format_reader(const struct input *input, struct error *error)
{
	const struct format *const end = formats + COUNT_OF(formats);
	g_autofree char *opening = text_opening(input->bytes);

	if (!g_bytes_get_size(input->bytes))
		return fail_null(error, ERROR_BAD_FILE, "the file is empty");
	if (stl_is_whole_binary(input->bytes))
		return stl_read;
	for (const struct format *format = formats; format < end; format++)
		if (matches(format->signature, opening))
			return format->read;
	for (const struct format *format = formats; format < end; format++)
		for (const char *const *ending = format->endings; *ending; ending++)
			if (file_has_ending(input->path, *ending))
				return format->read;
	for (const struct format *format = formats; format < end; format++)
		if (matches(format->loose_pattern, opening))
			return format->read;

	return fail_null(error, ERROR_BAD_FILE,
	                 "not a BVH, glTF, VRM, URDF, FBX, COLLADA, OBJ, STL, PLY or DXF file");
}

static void set_alpha_use(struct import_texture *decoded, enum alpha_use alpha)
{
	if (decoded->alpha != alpha)
		texture_decode_again(decoded->texture, decoded->key, alpha);
	decoded->alpha = alpha;
}

void input_use_as_data(struct input *input, const struct texture *texture)
{
	array_for_each(decoded, &input->context->decoded)
		if (decoded->texture == texture)
			set_alpha_use(decoded, ALPHA_IS_DATA);
}

/* A texture that no material has stays as it is. */
static enum alpha_use alpha_use_in(const struct model *model, const struct import_texture *decoded)
{
	enum alpha_use alpha = decoded->alpha;

	array_for_each(material, &model->materials) {
		if (material->textures[SLOT_COLOR] == decoded->texture &&
		    material_has_texture_alpha(material))
			return ALPHA_IS_OPACITY;
		for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
			if (material->textures[slot] == decoded->texture)
				alpha = ALPHA_IS_DATA;
	}
	return alpha;
}

/* Only the finished materials show whether a picture's alpha is opacity: a normal map or an opaque
 * material needs the colours of its "transparent" texels. */
static void settle_alpha_uses(struct import_context *context, const struct model *model)
{
	array_for_each(decoded, &context->decoded)
		set_alpha_use(decoded, alpha_use_in(model, decoded));
}

bool input_read(struct input *input, struct import_scene *imported, struct error *error)
{
	reader *const read_format = format_reader(input, error);

	*imported = (struct import_scene){model_create()};
	if (!read_format || !read_format(input, imported, error) ||
	    !import_scene_normalize(imported, input, error)) {
		import_scene_finish(imported);
		return false;
	}
	if (!input->is_part)
		settle_alpha_uses(input->context, imported->model);
	return true;
}

/* Asks the parent process for a file, unless it has answered already. The result is borrowed. */
static const struct packet *request_file(struct input *input, const char *reference,
                                         struct error *error)
{
	struct import_context *context = input->context;
	g_autofree char *question = g_strconcat(input->path, "\n", reference, NULL);
	struct packet *answer = g_hash_table_lookup(context->answers, question);

	if (!answer && g_hash_table_size(context->answers) == LIMIT_REFERRED_FILES)
		return fail_null(error, ERROR_LIMIT, "'%.200s' is past the limit of %d files", reference,
		                 LIMIT_REFERRED_FILES);
	if (!answer) {
		g_autoptr(GBytes) referrer = g_bytes_new(input->path, strlen(input->path));
		answer = g_new(struct packet, 1);
		if (!channel_send(&context->channel,
		                  &(struct packet){PACKET_OPEN, 0, (char *)reference, referrer}) ||
		    !channel_receive(&context->channel, answer))
			_exit(EXIT_FAILURE);
		g_hash_table_insert(context->answers, g_steal_pointer(&question), answer);
	}
	if (answer->kind == PACKET_FILE)
		return answer;
	return fail_null(error, answer->code, "%s", answer->text);
}

GBytes *input_open(struct input *input, const char *reference, struct error *error)
{
	const struct packet *file = request_file(input, reference, error);
	return file ? g_bytes_ref(file->bytes) : NULL;
}

/* Of equals it returns the last, since a material's colour is read before its other maps. */
static struct texture *largest_texture(const struct import_context *context)
{
	struct texture *largest = context->decoded.items[0].texture;

	array_for_each(decoded, &context->decoded)
		if (texture_bytes(decoded->texture->size) >= texture_bytes(largest->size))
			largest = decoded->texture;
	return largest;
}

/* A model's textures are shown together, so they must all fit in the memory budget, and leave room
 * there for their mipmaps and the meshes. */
static void fit_textures(struct input *input)
{
	struct import_context *context = input->context;

	while (context->pixel_bytes > MIN(context->limits.budget, LIMIT_STORED_BYTES) / 2) {
		struct texture *largest = largest_texture(context);
		context->pixel_bytes -= (int64_t)texture_bytes(largest->size);
		texture_halve(largest);
		context->pixel_bytes += (int64_t)texture_bytes(largest->size);
		input_warn(input, "its textures are scaled down to fit the memory budget");
	}
}

/* The key is copied, because the reader's bytes may only be a view of its own memory. */
void input_add_texture(struct input *input, GBytes *key, struct texture *texture)
{
	struct import_context *context = input->context;
	GBytes *copy = g_bytes_new(g_bytes_get_data(key, NULL), g_bytes_get_size(key));

	g_hash_table_insert(context->textures, copy, texture);
	if (!texture)
		return;
	array_append(&context->decoded, (struct import_texture){texture, copy, ALPHA_IS_OPACITY});
	context->pixel_bytes += (int64_t)texture_bytes(texture->size);
	fit_textures(input);
}

struct texture *input_embedded_texture(struct input *input, GBytes *bytes, const char *name)
{
	struct import_context *context = input->context;
	struct texture *texture = NULL;
	struct error error;

	if (context->only_gathers)
		return NULL;
	if (!g_hash_table_lookup_extended(context->textures, bytes, NULL, (void **)&texture)) {
		texture = (file_has_ending(name, "tga") ? texture_decode_targa : texture_decode)(
			bytes, name, context->limits.max_texture, &error);
		if (!texture)
			input_warn(input, "a texture is left out: %s", error.message);
		input_add_texture(input, bytes, texture);
	}
	return resource_ref(texture);
}

struct texture *input_texture(struct input *input, const char *reference)
{
	struct error error;
	const struct packet *file = request_file(input, reference, &error);

	if (!file)
		input_warn(input, "a texture is left out: %s", error.message);
	return file ? input_embedded_texture(input, file->bytes, file->text) : NULL;
}

bool input_read_part(struct input *input, const char *reference, struct import_scene *part,
                     struct error *error)
{
	if (input->is_part)
		return fail(error, ERROR_BAD_FILE, "a part cannot have parts, such as '%.200s'", reference);

	const struct packet *file = request_file(input, reference, error);
	if (!file)
		return false;
	struct input inner = {file->bytes, file->text, input->context, .is_part = true};
	return input_read(&inner, part, error) || fail_within(error, "%.200s", inner.path);
}

GBytes *input_plain_text(GBytes *bytes)
{
	struct error ignored;
	g_autofree char *text = text_decode(bytes, &ignored);
	if (!text)
		return g_bytes_ref(bytes);

	GString *plain = g_string_sized_new(g_bytes_get_size(bytes) + 1);
	char *cursor = text;
	for (char *line; (line = text_next_line(&cursor));)
		g_string_append_c(g_string_append(plain, g_strstrip(line)), '\n');
	return g_string_free_to_bytes(plain);
}

void input_warn(struct input *input, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	char *warning = input->is_part ? g_strconcat(input->path, ": ", text, NULL) : g_strdup(text);
	if (g_hash_table_add(input->context->warnings, warning))
		channel_send(&input->context->channel, &(struct packet){PACKET_WARNING, .text = warning});
}
