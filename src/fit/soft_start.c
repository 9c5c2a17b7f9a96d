#include "fit/soft_start.h"

#include "fit/latent_start.h"
#include "math/statistics.h"

enum { MOST_NOISE_ROWS = 64, SWEEPS = 100, RATE_ROWS = 3 };

static bool is_seen(Vec3 point) {
    return !isnan(vec3_dot(point, point));
}

// NULL when the run lacks that cloud.
static const Vec3 *cloud_row(const Run *run, const double *cells, int offset, int row) {
    return offset < 0 ? NULL : (const Vec3 *)&cells[(ptrdiff_t)row * run->width + offset];
}

static int count_seen(const SoftBody *soft, const Vec3 *points) {
    int count = 0;
    for (int i = 0; points && i < soft->lattice.node_count; i++)
        count += is_seen(points[i]);
    return count;
}

static bool is_whole(const SoftBody *soft, const Run *run, const RunCloud *cloud, int row) {
    return count_seen(soft, cloud_row(run, run->measured, cloud->points, row)) ==
               soft->lattice.node_count &&
           count_seen(soft, cloud_row(run, run->measured, cloud->velocities, row)) ==
               soft->lattice.node_count;
}

bool has_whole_soft_state(const Scene *scene, const Run *run, int row) {
    for (int k = 0; k < scene->soft_count; k++)
        if (!run->absent[scene->softs[k].body] &&
            (scene->softs[k].latent ||
             !(row < run->count && is_whole(&scene->softs[k], run, &run->clouds[k], row))))
            return false;
    return true;
}

static void find_offsets(const SoftBody *soft, const Frame *frame, const Vec3 *points,
                         Vec3 *offsets) {
    for (int i = 0; i < soft->lattice.node_count; i++)
        offsets[i] = node_deformation(soft, frame, i, points[i], vec3(0, 0, 0)).offset;
}

// The sum of the neighbours' offsets that were seen; returns their count.
static int sum_neighbours(const SoftBody *soft, const Vec3 *offsets, int node, Vec3 *sum) {
    int count = 0;
    *sum = vec3(0, 0, 0);
    for (int k = soft->neighbours.starts[node]; k < soft->neighbours.starts[node + 1]; k++)
        if (is_seen(offsets[soft->neighbours.items[k]])) {
            *sum = vec3_add(*sum, offsets[soft->neighbours.items[k]]);
            count++;
        }
    return count;
}

// Deformation is smooth and noise is not, so this is the deviation of each point from the mean of
// its neighbours, by its median. Infinite where too few were seen.
static double roughness(const SoftBody *soft, const Vec3 *offsets, double *sizes) {
    const double median_length = 1.538; // of a normal vector, in deviations
    size_t count = 0;
    for (int i = 0; i < soft->lattice.node_count; i++) {
        Vec3 sum;
        double seen = sum_neighbours(soft, offsets, i, &sum);
        if (seen > 0 && is_seen(offsets[i]))
            sizes[count++] =
                vec3_length(vec3_add_scaled(offsets[i], -1 / seen, sum)) / sqrt(1 + 1 / seen);
    }
    return 8 * count >= (size_t)soft->lattice.node_count
               ? quantile(sizes, count, 0.5) / median_length
               : INFINITY;
}

// That of the smoothest of its first rows.
bool measure_cloud_noise(Arena *arena, Data *data) {
    const Scene *scene = data->scene;
    ArenaMark mark = arena_mark(arena);
    Vec3 *offsets = ARENA_TAKE(arena, Vec3, scene->node_count);
    double *sizes = ARENA_TAKE(arena, double, scene->node_count);
    for (const Run *run = data->runs; offsets && sizes && run < data->runs + data->run_count; run++)
        for (int k = 0; k < scene->soft_count; k++) {
            RunCloud *cloud = &run->clouds[k];
            double least = INFINITY;
            for (int row = 0; !scene->softs[k].latent && cloud->points >= 0 && row < run->count &&
                              row < MOST_NOISE_ROWS;
                 row++) {
                const Vec3 *points = cloud_row(run, run->measured, cloud->points, row);
                Frame frame;
                if (!fit_frame(&scene->softs[k], points, &frame))
                    continue;
                find_offsets(&scene->softs[k], &frame, points, offsets);
                least = smaller(least, roughness(&scene->softs[k], offsets, sizes));
            }
            cloud->noise = isfinite(least) ? least : 0;
        }
    arena_release(arena, mark);
    return offsets && sizes;
}

// The mean square, along one axis, of the difference between neighbours.
static double mean_difference(const SoftBody *soft, const Vec3 *offsets) {
    double sum = 0, count = 0;
    for (int i = 0; i < soft->lattice.node_count; i++)
        for (int k = soft->neighbours.starts[i]; k < soft->neighbours.starts[i + 1]; k++) {
            Vec3 difference = vec3_sub(offsets[i], offsets[soft->neighbours.items[k]]);
            sum += is_seen(difference) ? vec3_dot(difference, difference) : 0;
            count += 3 * is_seen(difference);
        }
    return sum / larger(count, 1);
}

// Minimises the sum of |u - seen|^2 + weight |u - neighbour's u|^2 / neighbours, the weight being
// noise's share of the differences against deformation's. Hidden nodes follow their neighbours.
static void smooth(const SoftBody *soft, const Vec3 *seen, double noise, Vec3 *offsets) {
    double signal = mean_difference(soft, seen) - 2 * noise * noise;
    double weight = noise > 0 ? 4 * noise * noise / larger(signal, 0.04 * noise * noise) : 0;
    for (int i = 0; i < soft->lattice.node_count; i++)
        offsets[i] = is_seen(seen[i]) && !(soft->pinned && soft->pinned[i])
                         ? vec3_scale(1 / (1 + weight), seen[i])
                         : vec3(0, 0, 0);
    bool is_exact = weight == 0 && count_seen(soft, seen) == soft->lattice.node_count;
    for (int sweep = 0; !is_exact && sweep < SWEEPS; sweep++)
        for (int i = 0; i < soft->lattice.node_count; i++) {
            Vec3 mean;
            double count = sum_neighbours(soft, offsets, i, &mean);
            mean = vec3_scale(1 / larger(count, 1), mean);
            if (!(soft->pinned && soft->pinned[i]))
                offsets[i] = is_seen(seen[i])
                                 ? vec3_add_scaled(mean, 1 / (1 + weight), vec3_sub(seen[i], mean))
                                 : mean;
        }
}

typedef struct {
    Frame frame;
    Vec3 *offsets;
} Glimpse;

// A pinned body's frame stays as it is. Where few points were seen, their gaps are bridged in time.
static void take_glimpse(const SoftBody *soft, const Run *run, const RunCloud *cloud, int row,
                         Vec3 *scratch, Glimpse *glimpse) {
    const Vec3 *points = cloud_row(run, run->measured, cloud->points, row);
    if (count_seen(soft, points) < smaller(6, soft->lattice.node_count))
        points = cloud_row(run, run->filled, cloud->points, row);
    if (!soft->pinned)
        fit_frame(soft, points, &glimpse->frame);
    find_offsets(soft, &glimpse->frame, points, scratch);
    smooth(soft, scratch, is_whole(soft, run, cloud, row) ? 0 : cloud->noise, glimpse->offsets);
}

// Of two slopes, the gentler; or zero where they disagree, as about an impact.
static Vec3 gentler(Vec3 a, Vec3 b) {
    return vec3_dot(a, b) <= 0 ? vec3(0, 0, 0) : (vec3_dot(a, a) < vec3_dot(b, b) ? a : b);
}

// From the first two rows, less what gravity adds between them.
static void take_frame_rates(const SoftBody *soft, const Glimpse *glimpses, double span,
                             Vec3 gravity, Frame *frame) {
    Quat from = glimpses[0].frame.pose.rotation.value, to = glimpses[1].frame.pose.rotation.value;
    Vec3 lever = quat_apply(from, soft->center);
    Vec3 moved =
        vec3_add(vec3_sub(glimpses[1].frame.pose.position.value, frame->pose.position.value),
                 vec3_sub(quat_apply(to, soft->center), lever));
    frame->spin = real3(vec3_scale(1 / span, quat_log(quat_multiply(to, quat_inverse(from)))));
    frame->velocity =
        real3(vec3_sub(vec3_add_scaled(vec3_scale(1 / span, moved), -span / 2, gravity),
                       vec3_cross(frame->spin.value, lever)));
}

static void guess_body(const Model *model, const SoftBody *soft, const RunCloud *cloud,
                       Vec3 *memory, Window *window) {
    const Run *run = window->run;
    const double *time = &run->time[window->first];
    int nodes = soft->lattice.node_count,
        count = (int)smaller(RATE_ROWS, run->count - window->first);
    Frame *frame = &window->guess[soft->body];
    Glimpse glimpses[RATE_ROWS] = {{*frame, memory + nodes}};
    for (int k = 0; k < count; k++) {
        glimpses[k] = (Glimpse){*frame, memory + (ptrdiff_t)(k + 1) * nodes};
        take_glimpse(soft, run, cloud, window->first + k, memory, &glimpses[k]);
    }
    frame->pose = glimpses->frame.pose;
    if (count > 1 && !soft->pinned)
        take_frame_rates(soft, glimpses, time[1] - time[0], model->gravity.value, frame);
    const Vec3 *velocities = cloud_row(run, run->measured, cloud->velocities, window->first);
    for (int i = 0; i < nodes; i++) {
        Deformation *own = &window->deformations[soft->first_node + i];
        *own = (Deformation){.offset = glimpses->offsets[i]};
        if (velocities && is_seen(velocities[i])) {
            Vec3 position =
                pose_apply(NULL, &frame->pose, real3(vec3_add(soft->lattice.nodes[i], own->offset)))
                    .value;
            own->velocity = node_deformation(soft, frame, i, position, velocities[i]).velocity;
        } else if (count == RATE_ROWS) {
            own->velocity = gentler(
                vec3_scale(1 / (time[1] - time[0]), vec3_sub(glimpses[1].offsets[i], own->offset)),
                vec3_scale(1 / (time[2] - time[1]),
                           vec3_sub(glimpses[2].offsets[i], glimpses[1].offsets[i])));
        }
    }
}

bool guess_soft_starts(Worker *worker, const Estimate *estimate, Window *window) {
    const Scene *scene = estimate->data->scene;
    Vec3 *memory =
        ARENA_TAKE(&worker->scratch, Vec3, (size_t)(1 + RATE_ROWS) * (size_t)scene->node_count);
    for (int k = 0; memory && k < scene->soft_count; k++)
        if (scene->softs[k].latent)
            guess_latent_start(worker, &scene->softs[k], window);
        else if (window->run->clouds[k].points >= 0)
            guess_body(worker->simulation->model, &scene->softs[k], &window->run->clouds[k], memory,
                       window);
    return memory || worker_lacks_memory(worker);
}

void take_deformations(const Simulation *simulation, Window *window) {
    const Scene *scene = simulation->model->scene;
    for (const SoftBody *soft = scene->softs; soft < scene->softs + scene->soft_count; soft++) {
        Nodes own = nodes_of(&simulation->state.nodes, soft);
        if (soft->latent)
            take_latent_shape(simulation, soft, window);
        for (int i = 0; !soft->latent && i < own.positions.count; i++)
            window->deformations[soft->first_node + i] =
                node_deformation(soft, &window->guess[soft->body], i, own.positions.values[i],
                                 own.velocities.values[i]);
    }
}

// A pinned body cannot move as a whole, so its offset bends it away from the pins.
void place_soft_start(Simulation *simulation, const SoftBody *soft, const Window *window,
                      const Frame *moved) {
    const Frame *written = &simulation->model->bodies[soft->body].start;
    const Deformation *deformations = &window->deformations[soft->first_node];
    Nodes own = nodes_of(&simulation->state.nodes, soft);
    nodes_add_placed(simulation->tape, soft, written, NULL, -1, false, own);
    nodes_add_placed(simulation->tape, soft, soft->pinned ? written : moved, deformations, 1, false,
                     own);
    if (soft->pinned) {
        nodes_add_placed(simulation->tape, soft, moved, deformations, 1, true, own);
        nodes_add_placed(simulation->tape, soft, &window->guess[soft->body], deformations, -1, true,
                         own);
    }
}
