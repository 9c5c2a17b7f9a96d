#include "support/plans.h"

#include <malloc.h>
#include <stdio.h>

#include "format/scene/scene_file.h"
#include "format/task/task_file.h"
#include "plan/loss.h"
#include "support/check.h"
#include "visviva.h"

#define EXAMPLES SOURCE_FOLDER "/examples/"
enum { LINE_SIZE = 4096 };

const PublishedTask PUBLISHED_TASKS[] = {{"floor_and_wall", 0},
                                         {"straight", 1.396542},
                                         {"oblique", 0.3114169},
                                         {"off_wall", 0.3736364},
                                         {0}};

json_t *plan_published_task(const PublishedTask *task) {
    char scene_path[LINE_SIZE], task_path[LINE_SIZE], *text = NULL;
    snprintf(scene_path, sizeof scene_path, EXAMPLES "pushes/%s.yaml", task->name);
    snprintf(task_path, sizeof task_path, EXAMPLES "pushes/%s_task.yaml", task->name);
    vv_context *context = vv_context_create();
    vv_scene *scene = NULL;
    vv_plan *plan = NULL;
    if (vv_scene_read(context, scene_path, &scene) != VV_OK ||
        vv_plan_file(context, scene, task_path, NULL, &plan) != VV_OK ||
        vv_plan_describe(context, plan, &text) != VV_OK)
        fail_msg("%s", vv_context_message(context));
    json_t *result = json_loads(text, 0, NULL);
    vv_text_free(text);
    vv_plan_free(plan);
    vv_scene_free(scene);
    vv_context_free(context);
    return result;
}

const Transfer TRANSFERS[] = {{"billiards", "task", "cue.velocity 0.02 16 3", false},
                              {"throwing", "second_bounce", "disk.velocity 1 8 1.2", false},
                              {"throwing", "straight_up", "disk.velocity 1 8 1.2", true},
                              {0}};

double transfer_miss(const Transfer *transfer) {
    char line[LINE_SIZE];
    snprintf(line, sizeof line,
             "cd '" EXAMPLES "%s' && record_runs truth.yaml %s \"$OLDPWD/runs.csv\" && "
             "visviva fit guess.yaml \"$OLDPWD/runs.csv\" -o \"$OLDPWD/fitted.yaml\" && "
             "visviva plan \"$OLDPWD/fitted.yaml\" %s.yaml -o \"$OLDPWD/plan.csv\"",
             transfer->folder, transfer->recording, transfer->task);
    char command[LINE_SIZE + 2];
    snprintf(command, sizeof command, "(%s)", line);
    shell_succeed(command);
    snprintf(line, sizeof line,
             "visviva plan '" EXAMPLES "%s/truth.yaml' '" EXAMPLES
             "%s/%s.yaml' --guess plan.csv --iterations 0",
             transfer->folder, transfer->folder, transfer->task);
    json_t *result = shell_json(0, line);
    bool happened = json_is_true(json_at(result, "goals/0/happened"));
    double miss = happened ? json_number_at(result, "goals/0/distance") : INFINITY;
    json_decref(result);
    return miss;
}

static size_t heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// A worker keeps its tape and the blocks of its checkpoints, so what it holds is its peak.
size_t gradient_memory(int steps) {
    Context context = {.threads = 1};
    char text[LINE_SIZE];
    snprintf(text, sizeof text,
             "{duration: %g, vary: {ball.position: {}}, goals: [{of: ball.z, target: 0}]}",
             steps / 100.0);
    Scene *scene = scene_parse(&context,
                               "contact: {friction: 0, restitution: 1}\n"
                               "bodies:\n  floor: {shape: {plane: [0, 0, 1]}}\n"
                               "  ball: {shape: {sphere: 0.1}, position: [0, 0, 1]}",
                               "scene");
    Task task = {0};
    Crew crew;
    GoalResult result;
    double gradient[3];
    assert_true(scene && task_read(&context, scene, text, "task", &task));
    size_t before = heap_bytes();
    assert_true(task_crew_create(&context, &task, &crew));
    assert_true(
        task_evaluate(crew.workers, &task, task.start, &(Evaluation){.goals = &result}, gradient));
    size_t held = heap_bytes() - before;
    crew_free(&crew);
    task_free(&task);
    scene_free(scene);
    return held;
}
