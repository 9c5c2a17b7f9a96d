// How large a change of each varied number is, so that the user need not say.
#pragma once

#include "plan/task.h"

// Fills a flat vector, from the task and a model of its start.
void task_scales(const Task *task, const Model *model, double *scales);
