// How far back a state estimate should look. With independent noise, as far as possible; but real
// trackers err slowly, and then the latest few rows give the better state.
#pragma once

#include "fit/shooting.h"

// Fits stretches of several lengths, and tests each on the rows that follow it. If a short one is
// clearly best over all the windows, cuts each window down to that many of its last rows.
void keep_recent_rows(Shooting *shooting, Window *windows, int count);
