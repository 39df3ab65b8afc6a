# Godot 3 draws the scene of race_cases.py that is in $JOB. window.py has the protocol.
extends Spatial

var job = parse_json(OS.get_environment("JOB"))
var is_gles2 = OS.get_current_video_driver() == OS.VIDEO_DRIVER_GLES2
var players = []
var frames = []


func vector(numbers):
	return Vector3(numbers[0], numbers[1], numbers[2])


# GLES2 multiplies light with sRGB colours, so it needs other numbers for the same picture.
func brightness(linear):
	return pow(linear, 1 / 2.2) if is_gles2 else linear


func make_matt(material):
	material.params_diffuse_mode = SpatialMaterial.DIFFUSE_LAMBERT
	material.params_specular_mode = SpatialMaterial.SPECULAR_DISABLED


func make_all_matt(node):
	if node is MeshInstance:
		make_matt(node.mesh.surface_get_material(0))
	for child in node.get_children():
		make_all_matt(child)


func add_sun(environment):
	environment.ambient_light_color = Color.white
	environment.ambient_light_energy = brightness(job.ambient)

	var sun = DirectionalLight.new()
	add_child(sun)
	sun.look_at(vector(job.sunlight), Vector3.UP)
	sun.light_energy = brightness(job.sun + job.ambient) - brightness(job.ambient)
	sun.shadow_enabled = true
	sun.shadow_bias = 0.025
	sun.directional_shadow_mode = DirectionalLight.SHADOW_ORTHOGONAL
	sun.directional_shadow_max_distance = vector(job.eye).length() + job.shadow_reach


func add_floor():
	var ground = MeshInstance.new()
	ground.mesh = PlaneMesh.new()
	ground.mesh.size = Vector2(job.floor, job.floor)
	ground.material_override = SpatialMaterial.new()
	ground.material_override.albedo_color = Color(job.floor_color)
	ground.material_override.flags_vertex_lighting = true  # It is flat, so this looks the same.
	ground.cast_shadow = GeometryInstance.SHADOW_CASTING_SETTING_OFF
	make_matt(ground.material_override)
	add_child(ground)


# Godot's panoramas start a quarter turn from the others'.
func add_panorama(environment):
	var image = Image.new()
	image.load(job.folder + "/" + job.environment)
	environment.background_mode = Environment.BG_COLOR_SKY
	environment.background_sky = PanoramaSky.new()
	environment.background_sky_rotation_degrees = Vector3(0, 90, 0)

	var texture = ImageTexture.new()
	texture.create_from_image(image)
	environment.background_sky.panorama = texture


func add_figure(file, place):
	var figure = file.instance()
	figure.translation = vector(place)
	add_child(figure)

	var player = figure.get_node("AnimationPlayer")
	player.playback_process_mode = AnimationPlayer.ANIMATION_PROCESS_MANUAL
	player.play("move")
	players.append(player)
	return figure


func _ready():
	# This saves a copy of each frame, and only GLES2 can do it.
	get_viewport().render_direct_to_screen = is_gles2

	var camera = Camera.new()
	add_child(camera)
	camera.set_perspective(job.vfov, job.near, job.far)
	camera.look_at_from_position(vector(job.eye), vector(job.target), Vector3.UP)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(job.background)
	if job.environment:
		add_panorama(camera.environment)
	else:
		add_sun(camera.environment)
		add_floor()

	var file = load("res://" + job.model)
	for place in job.places:
		var figure = add_figure(file, place)
		if not job.environment:
			make_all_matt(figure)


# This blocks, so that the engine takes no time while the others have their turns.
func ask_for_frames():
	var link = StreamPeerTCP.new()
	link.connect_to_host("127.0.0.1", int(job.url.split(":")[-1]))
	while link.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		OS.delay_msec(1)
	link.put_data("POST / HTTP/1.0\r\nContent-Length: 0\r\n\r\n".to_utf8())

	var head = ""
	while not head.ends_with("\r\n\r\n"):
		head += link.get_string(1)
	return parse_json(link.get_string(int(head.split("Content-Length:")[1])))


func _process(_delta):
	if not frames:
		frames = ask_for_frames()
	var times = frames.pop_front()
	for index in players.size():
		players[index].seek(times[index], true)
