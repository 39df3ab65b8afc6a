ringside(1)

# NAME

ringside - show jointed 3D figures on a DRM/KMS display

# SYNOPSIS

*ringside* [*--config* _FILE_] [*--socket* _PATH_] [*--set* _SECTION.KEY=VALUE_]...

*ringside check* [*--config* _FILE_] [*--set* ...]

*ringside doctor* [*--config* _FILE_] [*--set* ...]

*ringside render* [*--config* _FILE_] [*--set* ...] [*--script* _FILE_]
\[*--time* _SECONDS_] [*--until* _SECONDS_] [*--fps* _N_]
\[*--sheet* _COLUMNSxROWS_] *-o* _OUT.png_

*ringside test* _FOLDER_ [*--update*] [*--junit* _OUT.xml_] [*--report* _OUT.html_]
\[*--set* ...]

*ringside inspect* _MODEL_ [*--set* ...]

*ringside show* _MODEL_ [the daemon's options, or those of *render*]

*ringside bench* [*--config* _FILE_] [*--set* ...] [*--seconds* _N_]

*ringside keys*

*ringside unlock*

# DESCRIPTION

With no command, *ringside* runs the daemon in the foreground. It takes a
connected screen, the same at every boot, or waits for one, and draws when the
scene changes.
Programs move the figures by writing JSON lines to its socket; *ringctl*(1) does
so from the shell.

# COMMANDS

*check*
	Load the config and its files. An error reads _FILE_:_LINE_: _message_.

*doctor*
	Name the cards, their connectors and modes, the renderer, who has the
	display, and a Pi's CMA and temperature. Report each problem with its cure:
	no screen, software rendering, too little CMA, heat, undervoltage, a missing
	group, a bad config, or a file that the service cannot read. It changes no
	picture, and exits with 1 if it found a problem. Only as root can it name
	other users' programs and see earlier faults in the kernel's log. It goes by
	permission bits, not ACLs.

*render*
	Draw to PNG files, with no daemon and no display: one moment, a sequence if
	the name holds a number such as _%04d_, or a contact sheet with *--sheet*.

*test*
	Draw a folder of cases and compare each picture with its golden. *--update*
	writes the goldens instead.

*inspect*
	Print a model file's joint tree, humanoid map, clips, morphs, size and
	triangle count, and which of them are too much for a Pi at 60 Hz.

*show*
	Put a model file in the scene *studio*, or in that of *--config*, as the
	figure *model*. It runs the daemon, or with *-o* draws as *render* does.

*bench*
	Draw the scene for three seconds, or _N_, and print its frame rate, frame
	times, draw calls and triangles. While it does not hold the refresh rate,
	turn one more setting down and try again. It needs the screen, so stop the
	service first, or add *--set display.output=headless*.

*unlock*
	Give back the virtual terminal on standard input, if a daemon that crashed
	left it locked. *ringside-console.service* runs it once the service has
	stopped.

*keys*
	Print the reference of config keys.

# OPTIONS

*-c*, *--config* _FILE_
	A file in the format of *ringside.ini*(5), or a built-in scene: *boxing*,
	*chain*, *studio* or *triangle*. The default is _/etc/ringside/ringside.ini_
	if it exists; otherwise, and always for *render*, it is *boxing*.

*--set* _SECTION.KEY=VALUE_
	Override one key. *--set display.output=headless* runs with no screen.

*--socket* _PATH_
	Listen here, for this user alone. The default is *$RINGSIDE_SOCKET*, else
	_$XDG_RUNTIME_DIR/ringside/control_, else _/run/ringside/control_. A socket
	passed by systemd comes before all of these.

*--script* _FILE_
	Request lines for *render*, each with *"at":* _SECONDS_.

*--time* _SECONDS_
	The moment to render. The default is that of the script's last line.

*--until* _SECONDS_, *--fps* _N_
	The time at which a sequence or a contact sheet ends, and a sequence's
	frame rate.

*-h*, *--help*, *--version*
	Print the usage or the version.

# SIGNALS

*SIGHUP* reloads the config; a bad file is logged and changes nothing. *SIGINT*
and *SIGTERM* stop the daemon.

# THE SERVICE

```
systemctl enable --now ringside
usermod -aG ringside USER    # may use ringctl from the next login
systemctl reload ringside    # fails on a bad file, and the scene stays
journalctl -u ringside
```

*ringside.socket* listens at _/run/ringside/control_ for root and the group
*ringside*, and starts *ringside.service* when a client connects. Stop both to
keep the screen free. The service runs as the user *ringside* and cannot see
_/home_, _/root_ or _/tmp_, so keep its files in _/etc/ringside_.

While it shows a picture, the service keeps _/dev/tty20_ in front with the
keyboard off, unless *lock_console* is false. Stopping it gives the console
back. After a crash the picture stays on the screen until the next daemon draws.

If the config cannot be loaded at the start, the service shows the error on the
screen and in *systemctl status*, and starts the scene as soon as the config
loads. Until then, Esc gives the console back. A headless service, or a daemon
started by hand, exits with the error.

# EXIT STATUS

0 for success, 1 for failure, 2 for wrong usage.

# SEE ALSO

*ringctl*(1), *ringside.ini*(5), *ringside-import*(1)
