ringctl(1)

# NAME

ringctl - control a running ringside

# SYNOPSIS

*ringctl* [*--socket* _PATH_] [*--json*] _COMMAND_ ...

# DESCRIPTION

*ringctl* sends a request to *ringside*(1) and prints the reply. It reads and
writes the files that you name with your own rights, and sends a model together
with its textures and other files. *ringctl --help* lists every command with its
arguments, and *ringctl* _COMMAND_ *--help* describes one, with an example.

# OPTIONS

*--socket* _PATH_
	The daemon's socket. The default is *$RINGSIDE_SOCKET*, else your own daemon
	at _$XDG_RUNTIME_DIR/ringside/control_, else the service at
	_/run/ringside/control_, which admits root and the group *ringside*.

*--json*
	Print replies as JSON, one a line.

# EXAMPLES

Bend an elbow, see where the glove went, and hand the boxer back to his idle clips:

```
ringctl pose red/left_elbow --deg 0,-90,0
ringctl get red/left_glove
ringctl stop red
```

Play a motion capture, slow it down, and see how far it has got:

```
ringctl play red boxing.bvh --loop
ringctl speed red 0.25
ringctl get red
```

Pose a figure by a tracker's points, reach for a place, and zero worn sensors:

```
ringctl landmarks red body25 frame.json --mirror
ringctl reach red/left_wrist 0,1.5,0.3
ringctl zero red
```

Change the scene, then go back to what the config file says:

```
ringctl set fog mode=exp2 density=0.08
ringctl reload
```

Pause, and save what the screen shows:

```
ringctl clock 0
ringctl capture now.png
```

Save the last minute as a script, and draw its end elsewhere:

```
ringctl dump fault.jsonl
ringside render --script fault.jsonl -o fault.png
```

See what lies under a pixel, and watch for punches that land:

```
ringctl pick 640,360
ringctl subscribe contact
```

Let a VMC sender on another machine drive a figure. Without *--listen*, only
programs on this one are heard:

```
ringctl vmc red --listen 0.0.0.0 --port 39539
```

Send request lines from another program:

```
echo '{"cmd":"status"}' | ringctl --json stream
```

# EXIT STATUS

0 for success, 1 for a refused request, pictures that differ or another failure,
2 for wrong usage. *compare* exits with 1 only if the pictures differ, and with 2
if it cannot compare them, as when a file is missing.

# SEE ALSO

*ringside*(1), *ringside.ini*(5)
