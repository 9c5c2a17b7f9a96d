#include "fit/errand.h"

typedef struct {
    const Estimate *estimate;
    const Errand *errand;
} Trip;

static void *place_of(Places places, int item) {
    return (char *)places.first + (size_t)item * places.stride;
}

static Window *window_of(const Errand *errand, int item) {
    return place_of(errand->windows, errand->window_count ? item % errand->window_count : item);
}

// In training a window stays with its group, whose rank has its response to the weights.
static int rank_of(int item, const void *self) {
    const Trip *trip = self;
    const Estimate *estimate = trip->estimate;
    const Errand *errand = trip->errand;
    if (estimate->data->holders)
        return (errand->run_of ? errand->run_of(item, errand->shared)
                               : window_of(errand, item)->run)
            ->rank;
    return ranks_deal(estimate->crew.ranks,
                      estimate->unknowns->selection ? item % WINDOW_GROUPS : item);
}

void window_move(Parcel *parcel, const Estimate *estimate, Window *window) {
    const Scene *scene = estimate->data->scene;
    size_t width = (size_t)estimate_width(estimate);
    PARCEL_MOVE(parcel, window->first);
    PARCEL_MOVE(parcel, window->count);
    PARCEL_MOVE(parcel, window->time);
    PARCEL_MOVE(parcel, window->pinned);
    PARCEL_MOVE(parcel, window->seat);
    PARCEL_MOVE(parcel, window->cost);
    PARCEL_MOVE(parcel, window->damping);
    PARCEL_MOVE(parcel, window->fades_from);
    parcel_move(parcel, window->feels, (size_t)estimate->unknowns->free_count * sizeof(bool));
    if (estimate->data->holders)
        return;
    parcel_move(parcel, window->deformations, (size_t)scene->node_count * sizeof(Deformation));
    parcel_move(parcel, window->guess, (size_t)scene->body_count * sizeof(Frame));
    parcel_move(parcel, window->offset, (size_t)estimate->freedom_count * sizeof(double));
    parcel_move(parcel, window->gradient, width * sizeof(double));
    parcel_move(parcel, window->curvature, width * width * sizeof(double));
}

static void move_results(Parcel *parcel, int item, void *self) {
    const Trip *trip = self;
    const Errand *errand = trip->errand;
    if (errand->windows.first && !errand->keeps_windows)
        window_move(parcel, trip->estimate, window_of(errand, item));
    for (size_t k = 0; k < sizeof errand->results / sizeof *errand->results; k++)
        if (errand->results[k].size)
            parcel_move(parcel, place_of(errand->results[k], item), errand->results[k].size);
    if (errand->move)
        errand->move(parcel, item, errand->shared);
}

bool shooting_spread(Shooting *shooting, const Errand *errand) {
    Handover handover = {errand->count, move_results, &(Trip){shooting->estimate, errand}, rank_of};
    shooting->interrupted =
        shooting->interrupted ||
        !crew_spread(&shooting->estimate->crew, &handover, errand->job, errand->shared);
    return !shooting->interrupted;
}

bool shooting_each_window(Shooting *shooting, Job *job, void *shared) {
    return shooting_spread(
        shooting, &(Errand){job, shared, shooting->count, .windows = PLACES(shooting->windows, 1)});
}

void shooting_complete_table(const Shooting *shooting, double *table, int width) {
    Errand errand = {.count = shooting->count,
                     .windows = PLACES(shooting->windows, 1),
                     .keeps_windows = true,
                     .results = {PLACES(table, width)}};
    ranks_hand_over(
        shooting->estimate->data->holders,
        &(Handover){errand.count, move_results, &(Trip){shooting->estimate, &errand}, rank_of}, 0);
}
