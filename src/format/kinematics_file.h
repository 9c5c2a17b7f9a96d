// Shape models as npz files.
#pragma once

#include "kinematics/kinematics.h"

// The path "builtin" names the model that is part of the library. NULL with the error set.
// Free it with kinematics_free.
Kinematics *kinematics_read(Context *context, const char *path);
// The file is replaced whole or left untouched.
bool kinematics_write(Context *context, const Kinematics *model, const char *path);
