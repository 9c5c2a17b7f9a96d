// Descents from the task's start and, where that is not enough, from the best of random others.
#pragma once

#include "plan/plan.h"

// Both need the plan's outcome to be that of its values, and keep it so. False: out of memory.
bool search_for_plan(Context *context, const Crew *crew, const Task *task,
                     const PlanOptions *options, Plan *plan);
bool find_unmoved_goals(const Crew *crew, const Task *task, Plan *plan);
