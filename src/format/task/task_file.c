#include "format/task/task_file.h"

#include "format/task/reader.h"

static const double LONGEST_DURATION = 1e7; // s
static const double ROW_RATE = 100;         // Hz, as `simulate` has by default

bool read_row(Source *source, const Node *node, int width, bool gaps, double *values) {
    if (node->kind == NODE_MAP || node_is_null(node) || node_item_count(node) != width)
        return width == 1 ? FAIL_AT(source, node, "expected one number, found %s",
                                    node_description(source, node))
                          : FAIL_AT(source, node, "expected a list of %d numbers%s", width,
                                    gaps ? "; write null for one that may have any value" : "");
    for (int c = 0; c < width; c++) {
        const Node *item = node_item(node, c);
        if (!(gaps && node_is_null(item)) && !read_literal(source, item, &values[c]))
            return false;
    }
    return true;
}

bool read_within(Source *source, const Node *node, double low, bool included, double high,
                 double *value) {
    if (!node)
        return true;
    if (!read_literal(source, node, value))
        return false;
    if (*value > high)
        return FAIL_AT(source, node, "%g is too large; make it at most %g", *value, high);
    return *value > low || (included && *value == low) ||
           FAIL_AT(source, node, "%g is impossible; make it %s %g", *value,
                   included ? "at least" : "more than", low);
}

bool refuse_name(Source *source, const Node *node, const char *problem, const char *name,
                 const char *const *names) {
    if (!names)
        return FAIL_MEMORY(source->context);
    int count = 0;
    while (names[count])
        count++;
    return FAIL_AT(source, node, "\"%.80s\" is %s; %s", name, problem,
                   suggest_name(source, name, names, count));
}

static bool read_task(Source *source, Task *task) {
    const Node *root = source->document->root;
    if (root->kind != NODE_MAP)
        return FAIL_AT(source, root,
                       "expected a task, found %s; a task is YAML with `duration:`, `vary:` and "
                       "`goals:`",
                       node_description(source, root));
    task->rollout.rate = ROW_RATE;
    return expect_keys(
               source, root,
               (Vocabulary){.known = WORDS("duration", "start", "vary", "goals", "effort")}) &&
           require_key(source, root, "duration", "1.0") &&
           read_within(source, node_get(root, "duration"), SAME_STOP, false, LONGEST_DURATION,
                       &task->rollout.duration) &&
           read_within(source, node_get(root, "effort"), 0, true, INFINITY, &task->effort) &&
           require_key(source, root, "vary", "{BODY.velocity: {}}") &&
           read_variables(source, root, task) &&
           require_key(source, root, "goals", "[{of: BODY.position, target: [0, 0, 0]}]") &&
           read_goals(source, node_get(root, "goals"), task);
}

bool task_read(Context *context, const Scene *scene, const char *text, const char *path,
               Task *task) {
    if (!rollout_create(context, scene, NULL, &task->rollout))
        return false;
    task->path = arena_format(&task->rollout.arena, "%s", path);
    if (!task->path)
        return FAIL_MEMORY(context);
    Document document = {0};
    bool done = (text ? document_parse(context, &document, text, strlen(text), path)
                      : document_read(context, &document, path)) &&
                read_task(&(Source){context, &document}, task);
    document_free(&document);
    return done;
}

void task_free(Task *task) {
    rollout_free(&task->rollout);
}
