ringside.ini(5)

# NAME

ringside.ini - the scene and display settings of ringside

# DESCRIPTION

The service reads _/etc/ringside/ringside.ini_. With an installation prefix other
than _/usr_ or _/usr/local_, that path is beneath the prefix.

*ringside keys* prints every
section and key with its values and default, and *ringside check* tests a file.

A line is a *[*_section_*]* heading or _key_ *=* _value_. *;* starts a comment,
and so does *#* at the start of a line or after a whole value; quotes protect
both. Vectors are numbers separated by spaces or commas. Units are metres,
seconds and degrees. Paths are relative to the file. A section may name one that
comes later.

In *text* and *stale_text*, *;* and *#* start a comment only with a blank on each
side, and that is logged unless the text is in quotes. *font* takes a file, or an
installed family such as _Noto Sans Bold_. A colour is *#rrggbb* or three numbers
from 0 to 1; one that can be translucent also takes *#rrggbbaa* or four.

*include =* _NAME_, before the first section, reads another file or a built-in
scene: *boxing*, *chain* or *triangle*. Later keys override it. Without an
*include*, the scene starts empty. Copies of the built-in scenes are in _share/ringside/scenes_
beneath the installation prefix.

# RELOADING

Settings lie in layers: the defaults, the file, *--set*, the socket. A reload
drops what clients changed in the file's sections. It keeps the sections that
they made and the poses of joints that still exist. A bad file changes nothing.

# EXAMPLE

```
include = boxing

[display]
rotate = 90

[figure red]
color = #20a040

[node ball]
parent = red/left_glove
shape = sphere
scale = 0.2
```

# SEE ALSO

*ringside*(1), *ringctl*(1)
