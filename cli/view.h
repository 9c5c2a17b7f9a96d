#pragma once

#include "run.h"

// Before the work: a page can be written there, and would replace no file of the command.
bool view_check_page(Run *run, const char *path);
