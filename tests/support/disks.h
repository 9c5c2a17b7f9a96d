// An event-driven simulator of three uniform disks in the unit box, with no gravity. It shares no
// code with the engine, so its constants are a true answer for a fit.
#pragma once

#include <stdbool.h>

enum { DISKS = 3 };

typedef struct {
    double mass[DISKS], radius[DISKS];
    double friction, restitution;
} DiskWorld;

typedef struct {
    int runs;
    double duration, rate; // s, Hz
    double noise;          // m; an angle's is this over the radius
    double missing;        // the share of samples left out
    double outliers;       // the share of samples that are off by decimetres
    double jitter;         // of each row's time, as a share of the interval
    bool hides_angles;
    unsigned seed;
} DiskCamera;

// Poses of the disks a, b and c, as CSV.
void record_disks(const DiskWorld *world, const DiskCamera *camera, const char *path);
// The matching scene, with rough guesses. `first_mass` is the YAML of disk a's mass.
void write_disk_scene(const DiskWorld *world, const char *first_mass, const char *path);

static const DiskWorld USUAL_DISKS = {{0.2, 0.5, 1.1}, {0.08, 0.11, 0.15}, 0.25, 0.8};
static const DiskCamera USUAL_CAMERA = {
    .runs = 30, .duration = 1.5, .rate = 60, .noise = 0.002, .missing = 0.1};
