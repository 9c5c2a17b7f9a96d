#include <string.h>

#include "print.h"
#include "run.h"

static bool show(Run *run) {
    const Arguments *arguments = &run->arguments;
    char *json;
    return run_read_scene(run, arguments->scene) &&
           run_describe(
               run, vv_file_describe(run->context, arguments->files[0], &arguments->reading, &json),
               &json);
}

static void print_recording(const json_t *result) {
    print_extent(result);
    if (!isnan(number_at(result, "rate")))
        printf(", at %.6g Hz", number_at(result, "rate"));
    printf("; the longest lasts %.6g s\n\n", number_at(result, "duration"));
    json_t *ranges = json_object_get(result, "ranges"), *range;
    int width = widest_key(ranges, 6);
    printf("  %-*s  %12s  %12s  %8s\n", width, "column", "min", "max", "missing");
    const char *name;
    json_object_foreach(ranges, name, range) {
        printf("  %-*s  %12.6g  %12.6g  %8.0f", width, name, number_at(range, "min"),
               number_at(range, "max"), number_at(range, "missing"));
        double points = number_at(json_object_get(result, "points"), name);
        if (!isnan(points))
            printf("  %.0f points", points);
        putchar('\n');
    }
}

// Names, wrapped to a terminal's width.
static void print_names(json_t *names) {
    enum { LINE_WIDTH = 80 };
    size_t used = LINE_WIDTH, index;
    json_t *name;
    json_array_foreach(names, index, name) {
        if (used + 1 + json_string_length(name) > LINE_WIDTH) {
            fputs("\n ", stdout);
            used = 1;
        }
        used += (size_t)printf(" %s", json_string_value(name));
    }
}

static bool is_empty(const json_t *value) {
    return json_is_array(value) ? !json_array_size(value)
                                : json_is_object(value) && !json_object_size(value);
}

static void print_clips(json_t *clips) {
    size_t index;
    json_t *clip;
    json_array_foreach(clips, index, clip) {
        double first = number_at(clip, "first_frame");
        printf("\n  frames %5.0f to %5.0f  %6.2f s  %s", first,
               first + number_at(clip, "frames") - 1, number_at(clip, "duration"),
               text_at(clip, "name"));
    }
}

// A line for each entry; a body's own entries go one level deeper.
static void print_entries(json_t *entries, int indent, int levels) {
    const char *key;
    json_t *value;
    json_object_foreach(entries, key, value) {
        if (is_empty(value))
            continue;
        printf("%s%*s%s:", indent ? "\n" : "", indent, "", key);
        if (json_is_object(value) && levels > 0) {
            print_entries(value, indent + 2, indent == 0 && strcmp(key, "bodies") == 0);
        } else if (indent == 0 && strcmp(key, "clips") == 0) {
            print_clips(value);
        } else if (indent == 0 && json_is_string(json_array_get(value, 0))) {
            print_names(value);
        } else {
            putchar(' ');
            print_value(value);
        }
        fputs(indent ? "" : "\n", stdout);
    }
}

static void print_show(const json_t *result) {
    if (json_object_get(result, "bodies") || json_object_get(result, "triangles"))
        print_entries((json_t *)result, 0, 1);
    else
        print_recording(result);
}

static const struct argp_option FLAGS[] = {
    {"scene", FLAG_SCENE, "SCENE", 0, "Show a recording as this scene maps it", 0}, {0}};

const Command COMMAND_SHOW = {
    .name = "show",
    .summary = "say what was understood from a scene, a recording, a mesh or poses",
    .usage = "FILE [--scene SCENE]",
    .help = "For a scene (.yaml): its bodies with their mass, inertia and centre of mass, what is "
            "fitted, and the columns that it reads. For a recording: its trajectories, rate and "
            "columns. For a mesh (.obj, .stl, .ply, .gltf, .glb): its size, volume and centre, and "
            "how it collides, and its clips. For poses (.npz): their frames and points."
            "\vExample:\n  visviva show tosses.csv --scene scene.yaml",
    .flags = FLAGS,
    .least_files = 1,
    .most_files = 1,
    .run = show,
    .print = print_show,
};
