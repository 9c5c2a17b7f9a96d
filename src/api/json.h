// The JSON descriptions, as text for the caller.
#pragma once

#include "base/context.h"
#include "base/json.h"

bool json_hand_over(Context *context, json_t *description, char **text);
