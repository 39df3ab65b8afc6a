/* Robots in ROS's Unified Robot Description Format. */
#pragma once

#include "importer/reader.h"

reader urdf_read;
