/* Reads robots in ROS's Unified Robot Description Format (URDF). */
#pragma once

#include "importer/reader.h"

reader urdf_read;
