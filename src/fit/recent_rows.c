#include "fit/recent_rows.h"

#include "fit/errand.h"

// Lengths are FEWEST_ROWS, twice that, and so on; the last stands for the whole window.
enum { FEWEST_ROWS = 4, LENGTHS = 6, FEWEST_WINDOWS = 8 };

typedef struct {
    const Estimate *estimate;
    Window *windows;
    double (*costs)[LENGTHS]; // [window]; NaN where it is too short to tell
    int rows;                 // chosen
} Choice;

// Moves the window's start on to its last `rows` rows, and fits it to those.
static void cut_down(Worker *worker, const Estimate *estimate, Window *window, int rows) {
    int first = window->first + window->count - rows;
    if (rows < window->count &&
        continue_window(worker, estimate, window, window->run->time[first], window)) {
        window->first = first;
        window->count = rows;
    }
    window->damping = 1e-6;
    refine_start(worker, estimate, window, 5, 0, false);
    choose_seating(worker, estimate, window);
}

static void test_job(Worker *worker, int item, void *shared) {
    const Choice *choice = shared;
    const Estimate *estimate = choice->estimate;
    const Window *whole = &choice->windows[item];
    int tested = whole->count / 4 > 3 ? whole->count / 4 : 3;
    bool usable = !whole->pinned && whole->count - tested > FEWEST_ROWS;
    Window part;
    worker->out_of_memory |= !window_create(&worker->scratch, estimate, whole->run, 0, 0, &part);
    for (int k = LENGTHS - 1; k >= 0; k--) {
        int rows = k == LENGTHS - 1 ? whole->count - tested : FEWEST_ROWS << k;
        choice->costs[item][k] = k == LENGTHS - 1 ? NAN : choice->costs[item][LENGTHS - 1];
        if (!usable || worker->out_of_memory || rows > whole->count - tested)
            continue;
        window_copy(estimate, whole, &part);
        part.count -= tested;
        cut_down(worker, estimate, &part, rows);
        part.first += part.count;
        part.count = tested;
        Trial trial = {.coordinates = estimate->unknowns->coordinates, .offset = part.offset};
        choice->costs[item][k] = log(window_cost(worker, estimate, &part, &trial));
    }
}

// The mean gain over the whole window, if it is over twice its standard error; otherwise 0.
static double clear_gain(const Choice *choice, int count, int length) {
    double sum = 0, squares = 0, used = 0;
    for (int w = 0; w < count; w++) {
        double gain = choice->costs[w][LENGTHS - 1] - choice->costs[w][length];
        if (isfinite(gain)) {
            sum += gain;
            squares += gain * gain;
            used++;
        }
    }
    return used >= FEWEST_WINDOWS && sum > 2 * sqrt(squares) ? sum / used : 0;
}

static void cut_job(Worker *worker, int item, void *shared) {
    const Choice *choice = shared;
    if (!choice->windows[item].pinned && choice->windows[item].count > choice->rows)
        cut_down(worker, choice->estimate, &choice->windows[item], choice->rows);
}

void keep_recent_rows(Shooting *shooting, Window *windows, int count) {
    Choice choice = {shooting->estimate, windows,
                     arena_take(shooting->arena, (size_t)count, sizeof *choice.costs), 0};
    if (count < FEWEST_WINDOWS || !(choice.costs || shooting_lacks_memory(shooting)) ||
        !shooting_spread(shooting,
                         &(Errand){test_job, &choice, count, PLACES(windows, 1),
                                   .keeps_windows = true, .results = {PLACES(choice.costs, 1)}}))
        return;
    double best = 0;
    for (int k = 0; k < LENGTHS - 1; k++) {
        double gain = clear_gain(&choice, count, k);
        choice.rows = gain > best ? FEWEST_ROWS << k : choice.rows;
        best = larger(best, gain);
    }
    if (choice.rows)
        shooting_spread(shooting,
                        &(Errand){cut_job, &choice, count, .windows = PLACES(windows, 1)});
}
