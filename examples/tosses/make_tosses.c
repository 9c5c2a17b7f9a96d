// Records random tosses of a box as motion capture would: noisy poses, and no velocities.
#include <stdio.h>
#include <stdlib.h>

#include <visviva.h>

enum { RATE = 120, ROWS = RATE + 1, POSE_SIZE = 7, MOST_TOSSES = 10000, TEXT_SIZE = 4096 };
static const char *const COLUMNS[POSE_SIZE] = {"box.x",  "box.y",  "box.z", "box.qw",
                                               "box.qx", "box.qy", "box.qz"};
static const double POSITION_NOISE = 0.0005;           // m, along each axis
static const double ROTATION_NOISE = 0.3 * M_PI / 180; // rad, about each axis

static double uniform(double low, double high) {
    return low + (high - low) * drand48();
}

static double normal(void) {
    double radius = sqrt(-2 * log(1 - drand48()));
    return radius * cos(uniform(0, 2 * M_PI));
}

// Noise on a quaternion's four entries turns it by twice as much about each axis.
static void add_noise(double pose[POSE_SIZE]) {
    double squared_length = 0;
    for (int k = 0; k < 3; k++)
        pose[k] += POSITION_NOISE * normal();
    for (int k = 3; k < POSE_SIZE; k++) {
        pose[k] += ROTATION_NOISE / 2 * normal();
        squared_length += pose[k] * pose[k];
    }
    for (int k = 3; k < POSE_SIZE; k++)
        pose[k] /= sqrt(squared_length);
}

static vv_status simulate_toss(vv_context *context, const char *world, vv_recording **motion) {
    double height = uniform(0.2, 0.35), turn[4], velocity[3], spin[3];
    for (int k = 0; k < 4; k++)
        turn[k] = normal();
    for (int k = 0; k < 3; k++) {
        velocity[k] = k < 2 ? uniform(-1.5, 1.5) : uniform(0, 0.5);
        spin[k] = uniform(-6, 6);
    }
    char text[2 * TEXT_SIZE];
    snprintf(text, sizeof text,
             "%s\n    position: [0, 0, %f]\n    orientation: [%f, %f, %f, %f]\n"
             "    velocity: [%f, %f, %f]\n    spin: [%f, %f, %f]\n",
             world, height, turn[0], turn[1], turn[2], turn[3], velocity[0], velocity[1],
             velocity[2], spin[0], spin[1], spin[2]);
    vv_scene *scene = NULL;
    vv_simulate_options options = VV_SIMULATE_DEFAULTS;
    options.rate = RATE;
    vv_status status = vv_scene_parse(context, text, NULL, &scene);
    if (status == VV_OK)
        status = vv_simulate(context, scene, (ROWS - 1.0) / RATE, &options, motion);
    vv_scene_free(scene);
    return status;
}

// `poses` is [column][toss][row].
static vv_status record_tosses(vv_context *context, const char *world, size_t tosses,
                               double *poses) {
    for (size_t toss = 0; toss < tosses; toss++) {
        vv_recording *motion = NULL;
        vv_status status = simulate_toss(context, world, &motion);
        if (status != VV_OK)
            return status;
        for (size_t row = 0; row < ROWS; row++) {
            double pose[POSE_SIZE];
            for (int k = 0; k < POSE_SIZE; k++) {
                const double *column = vv_recording_column(motion, COLUMNS[k]);
                pose[k] = column ? column[row] : NAN;
            }
            add_noise(pose);
            for (int k = 0; k < POSE_SIZE; k++)
                poses[(k * tosses + toss) * ROWS + row] = pose[k];
        }
        vv_recording_free(motion);
    }
    return VV_OK;
}

static vv_status write_tosses(vv_context *context, const double *poses, size_t tosses,
                              const char *path) {
    double time[ROWS];
    for (int row = 0; row < ROWS; row++)
        time[row] = (double)row / RATE;
    vv_array arrays[1 + POSE_SIZE] = {{.name = "t", .values = time, .shape = {ROWS}}};
    for (int k = 0; k < POSE_SIZE; k++)
        arrays[1 + k] = (vv_array){
            .name = COLUMNS[k], .values = &poses[k * tosses * ROWS], .shape = {tosses, ROWS}};
    vv_recording *recording = NULL;
    vv_status status = vv_recording_from_arrays(context, arrays, 1 + POSE_SIZE, NULL, &recording);
    if (status == VV_OK)
        status = vv_recording_write(context, recording, path);
    vv_recording_free(recording);
    return status;
}

int main(int count, char **words) {
    size_t tosses = count == 5 ? strtoul(words[2], NULL, 10) : 0;
    if (tosses == 0 || tosses > MOST_TOSSES) {
        fputs("Usage: make_tosses truth.yaml TOSSES SEED OUT.csv\n", stderr);
        return VV_BAD_INPUT;
    }
    FILE *file = fopen(words[1], "r");
    if (!file) {
        perror(words[1]);
        return VV_BAD_INPUT;
    }
    char world[TEXT_SIZE];
    world[fread(world, 1, sizeof world - 1, file)] = '\0';
    fclose(file);
    srand48(strtol(words[3], NULL, 10));

    double *poses = calloc(POSE_SIZE * tosses * ROWS, sizeof *poses);
    if (!poses) {
        perror("make_tosses");
        return VV_FAILED;
    }
    vv_context *context = vv_context_create();
    vv_status status = record_tosses(context, world, tosses, poses);
    if (status == VV_OK)
        status = write_tosses(context, poses, tosses, words[4]);
    if (status != VV_OK)
        fprintf(stderr, "make_tosses: %s\n", vv_context_message(context));
    vv_context_free(context);
    free(poses);
    return (int)status;
}
