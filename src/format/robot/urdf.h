// URDF, as wiki.ros.org/urdf/XML describes it.
#pragma once

#include "format/robot/robot.h"

void urdf_read(Robot *robot, XmlNode *root);
