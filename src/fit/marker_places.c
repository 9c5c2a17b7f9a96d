#include "fit/marker_places.h"

#include "math/rigid_fit.h"
#include "math/statistics.h"
#include "model/joint.h"

enum { MOST_ROWS = 6000, SHAPE_PASSES = 3 };

// The rows of a body's markers. One that was not seen has weight 0.
typedef struct {
    int *markers; // among the scene's
    int count, row_count;
    Vec3 *points;    // [row][marker]
    double *weights; // [row][marker]
    ClusterPose *poses;
} Tracks;

static bool is_fitted(const Scene *scene, const SceneMarker *marker) {
    for (int axis = 0; axis < 3; axis++)
        if (scene->numbers[marker->at[axis]].free)
            return true;
    return false;
}

// Where the body's own rotation is measured, the descent finds the places from any guess.
static bool read_row(const Run *run, int row, int body, Tracks *tracks) {
    size_t first = (size_t)tracks->row_count * (size_t)tracks->count;
    const double *cells = &run->measured[(size_t)row * (size_t)run->width];
    for (const Channel *channel = run->channels; channel < run->channels + run->channel_count;
         channel++) {
        const Signal *signal = channel->signal;
        if (signal->body == body &&
            (signal->kind == SIGNAL_ORIENTATION || signal->kind == SIGNAL_ANGLE))
            return false;
        for (int m = 0; is_marker_channel(channel, body) && m < tracks->count; m++)
            if (tracks->markers[m] == signal->marker)
                tracks->weights[first + m] =
                    read_marker(channel, cells, &tracks->points[first + m]);
    }
    tracks->poses[tracks->row_count++] = (ClusterPose){.run = run, .time = run->time[row]};
    return true;
}

// Of long data, it takes an equal number of rows from the start of each run. False: out of memory.
static bool read_tracks(Arena *arena, const Data *data, int body, Tracks *tracks) {
    const Scene *scene = data->scene;
    bool any_fitted = false;
    *tracks = (Tracks){.markers = ARENA_TAKE(arena, int, scene->marker_count)};
    for (int m = 0; tracks->markers && m < scene->marker_count; m++)
        if (scene->markers[m].body == body) {
            tracks->markers[tracks->count++] = m;
            any_fitted |= is_fitted(scene, &scene->markers[m]);
        }
    if (!any_fitted || tracks->count < scene->dimensions)
        return tracks->markers;
    size_t rows = data->row_count < MOST_ROWS ? data->row_count : MOST_ROWS;
    tracks->points = ARENA_NEW(arena, Vec3, rows * (size_t)tracks->count);
    tracks->weights = ARENA_NEW(arena, double, rows *(size_t)tracks->count);
    tracks->poses = ARENA_NEW(arena, ClusterPose, rows);
    if (!tracks->points || !tracks->weights || !tracks->poses)
        return false;
    double share = larger(MOST_ROWS / 20.0, (double)MOST_ROWS / data->run_count);
    for (const Run *run = data->runs; run < data->runs + data->run_count; run++)
        for (int row = 0; row < run->count && row < share && (size_t)tracks->row_count < rows;
             row++)
            if (!read_row(run, row, body, tracks)) {
                tracks->row_count = 0;
                return true;
            }
    return true;
}

// Fits each row that shows enough of the markers whose places are `found`; others get no run.
static void fit_poses(const Tracks *tracks, const Vec3 *shape, const bool *found, int dimensions,
                      double *weights, bool *fitted) {
    for (int row = 0; row < tracks->row_count; row++) {
        size_t first = (size_t)row * (size_t)tracks->count;
        double seen = 0;
        for (int m = 0; m < tracks->count; m++)
            seen += weights[m] = found[m] ? tracks->weights[first + m] : 0;
        fitted[row] = seen >= dimensions;
        if (fitted[row])
            tracks->poses[row].pose =
                marker_pose(shape, &tracks->points[first], weights, tracks->count, dimensions == 2);
    }
}

// The median, over the rows, of where the marker lies in the cluster's frame.
static bool find_place(const Tracks *tracks, const bool *fitted, int m, double *values,
                       Vec3 *place) {
    size_t count = 0, stride = (size_t)tracks->row_count;
    for (int row = 0; row < tracks->row_count; row++) {
        size_t cell = (size_t)row * (size_t)tracks->count + (size_t)m;
        if (!fitted[row] || !tracks->weights[cell])
            continue;
        const MarkerPose *pose = &tracks->poses[row].pose;
        Vec3 own =
            quat_apply(quat_inverse(pose->turn), vec3_sub(tracks->points[cell], pose->shift));
        for (int axis = 0; axis < 3; axis++)
            values[axis * stride + count] = AXIS(own, axis);
        count++;
    }
    for (int axis = 0; count && axis < 3; axis++)
        AXIS(*place, axis) = quantile(&values[axis * stride], count, 0.5);
    return count;
}

static int fullest_row(const Tracks *tracks) {
    int best = 0;
    double most = 0;
    for (int row = 0; row < tracks->row_count; row++) {
        double seen = 0;
        for (int m = 0; m < tracks->count; m++)
            seen += tracks->weights[(size_t)row * (size_t)tracks->count + (size_t)m];
        best = seen > most ? row : best;
        most = larger(most, seen);
    }
    return best;
}

// The root mean square distance from their mean, which is also set.
static double spread(const Vec3 *points, const double *weights, int count, Vec3 *mean) {
    double sum = 0, total = 0;
    *mean = mean_point(points, weights, count);
    for (int m = 0; m < count; m++) {
        sum += weights[m] * pow(vec3_length(vec3_sub(points[m], *mean)), 2);
        total += weights[m];
    }
    return total ? sqrt(sum / total) : 0;
}

// The median, over the rows, of their markers' root mean square miss.
static double measure_noise(const Tracks *tracks, const Vec3 *shape, const bool *fitted,
                            double *values) {
    size_t count = 0;
    for (int row = 0; row < tracks->row_count; row++) {
        const MarkerPose *pose = &tracks->poses[row].pose;
        double sum = 0, seen = 0;
        for (int m = 0; fitted[row] && m < tracks->count; m++) {
            size_t cell = (size_t)row * (size_t)tracks->count + (size_t)m;
            Vec3 miss = vec3_sub(vec3_add(quat_apply(pose->turn, shape[m]), pose->shift),
                                 tracks->points[cell]);
            sum += tracks->weights[cell] * vec3_dot(miss, miss);
            seen += tracks->weights[cell];
        }
        if (seen)
            values[count++] = sqrt(sum / seen);
    }
    return count ? quantile(values, count, 0.5) : 0;
}

// Generalised Procrustes analysis, from the row that shows the most. False: out of memory.
static bool find_shape(Arena *arena, const Tracks *tracks, bool *found, double *weights,
                       Cluster *cluster) {
    int count = tracks->count, dimensions = cluster->model->scene->dimensions;
    bool *fitted = ARENA_TAKE(arena, bool, tracks->row_count);
    double *values = ARENA_TAKE(arena, double, 3 * tracks->row_count);
    if (!fitted || !values)
        return false;
    size_t first = (size_t)fullest_row(tracks) * (size_t)count;
    for (int m = 0; m < count; m++) {
        cluster->shape[m] = tracks->points[first + m];
        found[m] = tracks->weights[first + m] > 0;
    }
    for (int pass = 0; pass < SHAPE_PASSES; pass++) {
        Vec3 mean;
        fit_poses(tracks, cluster->shape, found, dimensions, weights, fitted);
        for (int m = 0; m < count; m++)
            weights[m] = found[m] = find_place(tracks, fitted, m, values, &cluster->shape[m]);
        cluster->size = spread(cluster->shape, weights, count, &mean);
        for (int m = 0; m < count; m++)
            cluster->shape[m] = vec3_sub(cluster->shape[m], mean);
    }
    fit_poses(tracks, cluster->shape, found, dimensions, weights, fitted);
    cluster->noise = 1e-6 * cluster->size + measure_noise(tracks, cluster->shape, fitted, values);
    cluster->poses = tracks->poses;
    for (int row = 0; row < tracks->row_count; row++)
        if (fitted[row])
            cluster->poses[cluster->pose_count++] = tracks->poses[row];
    return true;
}

// Known places count far more than guesses, and alone where they are enough. False when what is
// written does not look like the cluster.
static bool lay_over_written(const Cluster *cluster, const bool *found, double *weights,
                             Vec3 *misses, MarkerPose *frame) {
    int count = cluster->marker_count, dimensions = cluster->model->scene->dimensions, known = 0;
    for (int m = 0; m < count; m++) {
        known += found[m] && cluster->known[m];
        weights[m] = !found[m] ? 0 : cluster->known[m] ? 1e6 : 1;
    }
    *frame = marker_pose(cluster->shape, cluster->written, weights, count, dimensions == 2);
    Vec3 mean;
    for (int m = 0; m < count; m++) {
        misses[m] = vec3_sub(quat_apply(frame->turn, cluster->shape[m]), cluster->written[m]);
        weights[m] = found[m];
    }
    return known >= dimensions || spread(misses, weights, count, &mean) < 0.7 * cluster->size;
}

static void set_place(const Unknowns *unknowns, const SceneMarker *marker, Vec3 place) {
    for (int k = 0; k < unknowns->count; k++)
        for (int axis = 0; axis < 3; axis++) {
            const Unknown *unknown = &unknowns->items[k];
            if (unknown->number == marker->at[axis] && !unknown->group && !unknown->logarithmic)
                unknowns->coordinates[k] = clamp(AXIS(place, axis), unknown->low, unknown->high);
        }
}

static bool is_jointed(const Scene *scene, int body) {
    for (const SceneJoint *joint = scene->joints; joint != scene->joints + scene->joint_count;
         joint++)
        for (int end = 0; end < joint->kind->body_count; end++)
            if (joint->bodies[end] == body)
                return true;
    return false;
}

// False: out of memory.
static bool start_body(Arena *arena, const Model *model, const Tracks *tracks, int body,
                       const Unknowns *unknowns) {
    const Scene *scene = model->scene;
    int count = tracks->count;
    Cluster cluster = {.model = model,
                       .body = body,
                       .marker_count = count,
                       .shape = ARENA_NEW(arena, Vec3, count),
                       .written = ARENA_NEW(arena, Vec3, count),
                       .known = ARENA_NEW(arena, bool, count)};
    bool *found = ARENA_NEW(arena, bool, count);
    double *weights = ARENA_NEW(arena, double, count);
    Vec3 *misses = ARENA_NEW(arena, Vec3, count);
    if (!cluster.shape || !cluster.written || !cluster.known || !found || !weights || !misses ||
        !find_shape(arena, tracks, found, weights, &cluster))
        return false;
    if (!(cluster.size > 0))
        return true;
    for (int m = 0; m < count; m++) {
        const SceneMarker *marker = &scene->markers[tracks->markers[m]];
        cluster.written[m] = model_vector(NULL, model, marker->at).value;
        cluster.known[m] = found[m] && !is_fitted(scene, marker);
    }
    MarkerPose frame;
    if (!lay_over_written(&cluster, found, weights, misses, &frame) && !is_jointed(scene, body) &&
        !find_cluster_frame(arena, &cluster, &frame))
        return false;
    for (int m = 0; m < count; m++)
        if (found[m])
            set_place(unknowns, &scene->markers[tracks->markers[m]],
                      vec3_add(quat_apply(frame.turn, cluster.shape[m]), frame.shift));
    return true;
}

static Model *first_model(Context *context, const Data *data) {
    Model *model = model_create(data->scene);
    for (NumberId id = 0; model && id < data->scene->number_count; id++)
        model->numbers[id] = real(data->runs->numbers[id]);
    if (model ? model_evaluate(context, NULL, model) : FAIL_MEMORY(context))
        return model;
    model_free(model);
    return NULL;
}

bool start_marker_places(Context *context, const Data *data, const Unknowns *unknowns) {
    const Scene *scene = data->scene;
    Model *model = NULL;
    bool done = true;
    for (int b = 0; done && scene->marker_count && b < scene->body_count; b++) {
        if (scene->bodies[b].motion != MOTION_FREE || !scene->bodies[b].spins)
            continue;
        Arena arena = {0};
        Tracks tracks;
        done = read_tracks(&arena, data, b, &tracks) || FAIL_MEMORY(context);
        if (done && tracks.row_count)
            done = (model || (model = first_model(context, data))) &&
                   (start_body(&arena, model, &tracks, b, unknowns) || FAIL_MEMORY(context));
        arena_free(&arena);
    }
    model_free(model);
    return done;
}
