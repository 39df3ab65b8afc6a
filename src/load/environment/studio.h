/* The built-in environment: a photo studio of white softboxes, with a mean radiance of 1. */
#pragma once

#include "scene/environment.h"

/* The first call makes it, on any thread. It is borrowed for the life of the process. */
struct environment *environment_studio(void);
