// Tasks from YAML, and the scene that a plan starts from back to it.
#pragma once

#include "plan/task.h"

// Fills a zeroed Task, which needs task_free even after a failure. With no `text` it reads the
// file. The scene must outlive the task.
bool task_read(Context *context, const Scene *scene, const char *text, const char *path,
               Task *task);
void task_free(Task *task);

// Writes `written`, the scene as it was read, with the task's numbers and these values.
bool task_write_scene(Context *context, const Task *task, const double *values,
                      const Scene *written, const char *path);
