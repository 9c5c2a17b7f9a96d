#pragma once

#include <jansson.h>

// The summary of what vv_render wrote, which `convert` shares.
void print_render(const json_t *result);
