// What the readers of a task's blocks share.
#pragma once

#include "format/yaml/fields.h"
#include "plan/task.h"

// Reads the blocks `start` and `vary` of the root. The duration is known.
bool read_variables(Source *source, const Node *root, Task *task);
bool read_goals(Source *source, const Node *goals, Task *task);

// A list of `width` numbers; one number may stand without brackets. Where `gaps` are allowed, a
// null leaves its value alone.
bool read_row(Source *source, const Node *node, int width, bool gaps, double *values);
// A number above `low`, or from it on when it is `included`, up to `high`.
bool read_within(Source *source, const Node *node, double low, bool included, double high,
                 double *value);
// Fails for an unknown `name`, and suggests one from a list that ends with NULL.
bool refuse_name(Source *source, const Node *node, const char *problem, const char *name,
                 const char *const *names);
