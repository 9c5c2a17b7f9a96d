#include "support/disks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double at[2], angle, velocity[2], spin;
} Disk;

static double gaussian(unsigned short *seed) {
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return radius * cos(2 * M_PI * erand48(seed));
}

static void scatter(const DiskWorld *world, unsigned short *seed, Disk *disks) {
    for (int i = 0; i < DISKS;) {
        double r = world->radius[i];
        bool clear = true;
        for (int k = 0; k < 2; k++) {
            disks[i].at[k] = r + (1 - 2 * r) * erand48(seed);
            disks[i].velocity[k] = gaussian(seed);
        }
        disks[i].angle = 2 * M_PI * erand48(seed);
        disks[i].spin = 8 * gaussian(seed);
        for (int j = 0; j < i; j++)
            clear &= hypot(disks[i].at[0] - disks[j].at[0], disks[i].at[1] - disks[j].at[1]) >
                     r + world->radius[j];
        i += clear;
    }
}

// `other` is a disk, or -1 - axis for the wall that lies ahead along that axis.
static double time_to_hit(const DiskWorld *world, const Disk *disks, int i, int other) {
    if (other < 0) {
        double at = disks[i].at[-1 - other], speed = disks[i].velocity[-1 - other];
        return speed == 0 ? INFINITY
                          : ((speed > 0 ? 1 - world->radius[i] : world->radius[i]) - at) / speed;
    }
    double a = 0, b = 0, c = -pow(world->radius[i] + world->radius[other], 2);
    for (int k = 0; k < 2; k++) {
        double span = disks[i].at[k] - disks[other].at[k],
               speed = disks[i].velocity[k] - disks[other].velocity[k];
        a += speed * speed;
        b += span * speed;
        c += span * span;
    }
    return b < 0 && b * b > a * c ? c / (sqrt(b * b - a * c) - b) : INFINITY;
}

// For a uniform disk, a tangential impulse changes the rim's speed three times as much as the
// centre's.
static void bounce(const DiskWorld *world, Disk *disks, int i, int other) {
    Disk wall = {0}, *p = &disks[i], *q = other < 0 ? &wall : &disks[other];
    double wp = 1 / world->mass[i], wq = other < 0 ? 0 : 1 / world->mass[other];
    double rp = world->radius[i], rq = other < 0 ? 1 : world->radius[other], n[2];
    for (int k = 0; k < 2; k++)
        n[k] = other < 0 ? (k == -1 - other) * -copysign(1, p->velocity[k])
                         : (p->at[k] - q->at[k]) / (rp + rq);
    double t[2] = {-n[1], n[0]}, closing = 0, slip = -p->spin * rp - q->spin * rq;
    for (int k = 0; k < 2; k++) {
        closing -= (p->velocity[k] - q->velocity[k]) * n[k];
        slip += (p->velocity[k] - q->velocity[k]) * t[k];
    }
    double normal = (1 + world->restitution) * closing / (wp + wq);
    double tangential =
        -copysign(fmin(fabs(slip) / (3 * (wp + wq)), world->friction * normal), slip);
    for (int k = 0; k < 2; k++) {
        p->velocity[k] += wp * (normal * n[k] + tangential * t[k]);
        q->velocity[k] -= wq * (normal * n[k] + tangential * t[k]);
    }
    p->spin -= 2 * wp * tangential / rp;
    q->spin -= 2 * wq * tangential / rq;
}

static void run_for(const DiskWorld *world, Disk *disks, double left) {
    for (int hitter = 0; hitter >= 0;) {
        double step = left;
        int struck = 0;
        hitter = -1;
        for (int i = 0; i < DISKS; i++)
            for (int other = -2; other < i; other++)
                if (time_to_hit(world, disks, i, other) < step) {
                    step = time_to_hit(world, disks, i, other);
                    hitter = i;
                    struck = other;
                }
        for (Disk *disk = disks; disk < disks + DISKS; disk++) {
            disk->at[0] += step * disk->velocity[0];
            disk->at[1] += step * disk->velocity[1];
            disk->angle += step * disk->spin;
        }
        left -= step;
        if (hitter >= 0)
            bounce(world, disks, hitter, struck);
    }
}

static void write_sample(FILE *file, const DiskCamera *camera, const Disk *disk, double radius,
                         unsigned short *seed) {
    double noise = erand48(seed) < camera->outliers ? 0.2 : camera->noise;
    bool missing = erand48(seed) < camera->missing;
    const double values[3] = {disk->at[0], disk->at[1], disk->angle};
    for (int k = 0; k < 3; k++)
        if (missing || (k == 2 && camera->hides_angles))
            fputc(',', file);
        else
            fprintf(file, ",%.12f", values[k] + noise * gaussian(seed) / (k == 2 ? radius : 1));
}

void record_disks(const DiskWorld *world, const DiskCamera *camera, const char *path) {
    unsigned short seed[3] = {1, (unsigned short)(40503U * camera->seed),
                              (unsigned short)(9973U * camera->seed)};
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    fputs("trajectory,t,a.x,a.y,a.angle,b.x,b.y,b.angle,c.x,c.y,c.angle\n", file);
    for (int run = 0; run < camera->runs; run++) {
        Disk disks[DISKS];
        scatter(world, seed, disks);
        double time = 0;
        for (int row = 0; row <= (int)(camera->duration * camera->rate); row++) {
            double next = (row + camera->jitter * erand48(seed)) / camera->rate;
            run_for(world, disks, next - time);
            time = next;
            fprintf(file, "%d,%.12f", run, time);
            for (int i = 0; i < DISKS; i++)
                write_sample(file, camera, &disks[i], world->radius[i], seed);
            fputc('\n', file);
        }
    }
    fclose(file);
}

void write_disk_scene(const DiskWorld *world, const char *first_mass, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    fprintf(
        file,
        "dimensions: 2\ngravity: 0\nbodies:\n"
        "  left: {shape: {plane: [1, 0]}}\n  right: {shape: {plane: [-1, 0], offset: -1}}\n"
        "  floor: {shape: {plane: [0, 1]}}\n  roof: {shape: {plane: [0, -1], offset: -1}}\n"
        "  a: {shape: {sphere: %g}, mass: %s}\n"
        "  b: {shape: {sphere: %g}, mass: {fit: 1}}\n  c: {shape: {sphere: %g}, mass: {fit: 1}}\n"
        "contact: {friction: {fit: 0.5}, restitution: {fit: 0.5}}\n",
        world->radius[0], first_mass, world->radius[1], world->radius[2]);
    fclose(file);
}
