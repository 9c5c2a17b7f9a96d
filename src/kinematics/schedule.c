#include "kinematics/schedule.h"

static const double LEAST_RATE = 1. / 200; // of the first

// The share of the rate that is left when so much of the rounds or of the time has passed.
static double taper(double passed) {
    return clamp(2 * (1 - passed), 0, 1);
}

static void judge_round(const Regime *regime, double loss, Schedule *schedule) {
    if (schedule->rounds++ == 0 || loss < schedule->best_loss - regime->gain) {
        schedule->best_loss = loss;
        schedule->stalls = 0;
    } else if (++schedule->stalls >= regime->patience) {
        schedule->rate /= 2;
        schedule->stalls = 0;
    }
    schedule->finished =
        schedule->rate < LEAST_RATE * regime->rate || schedule->rounds >= regime->most_rounds;
}

typedef struct {
    Context *context;
    const Stint *stint;
    const Regime *regime;
    Adam *adam;
    double started;
    bool hurried; // the deadline has lowered the rate
} Course;

static double time_passed(const Course *course) {
    double now = wall_seconds(), deadline = course->stint->deadline;
    return ranks_largest(course->adam->ranks,
                         is_past(course->context->stop, deadline)
                             ? 1
                             : (now - course->started) / (deadline - course->started));
}

// The mean loss; 0 where the deadline left no step.
static double run_round(Course *course, const Schedule *schedule) {
    const Regime *regime = course->regime;
    Random random = random_stream(course->context->seed, (uint64_t)schedule->rounds);
    adam_forget(course->adam);
    double sum = 0;
    int step = 0;
    for (; step < regime->steps && isfinite(sum); step++) {
        double passed = time_passed(course);
        if (!(passed < 1))
            break;
        double rate = schedule->rate, rounds = schedule->rounds + (double)step / regime->steps;
        rate = smaller(rate, regime->rate * taper(rounds / regime->most_rounds));
        double late = taper(passed), allowed = regime->rate * late * late;
        course->hurried |= allowed < rate;
        sum += adam_step(course->adam, smaller(rate, allowed), &random);
    }
    return step ? sum / step : 0;
}

bool schedule_run(Context *context, const Stint *stint, const Regime *regime, Adam *adam,
                  Schedule *schedule) {
    Course course = {context, stint, regime, adam, wall_seconds(), false};
    if (schedule->rounds == 0)
        schedule->rate = regime->rate;
    while (!schedule->finished) {
        double loss = run_round(&course, schedule);
        if (regime->judge && !isnan(loss))
            loss = regime->judge(regime->problem, loss);
        if (isnan(loss))
            return FAIL_RUN(context, "%s failed: it diverged, or memory ran out", stint->stage);
        double passed = time_passed(&course);
        if (passed >= 1)
            return true;
        judge_round(regime, loss, schedule);
        double slowed = log(schedule->rate / regime->rate) / log(LEAST_RATE);
        double counted = schedule->rounds / regime->most_rounds;
        context_progress(context, stint->stage, larger(passed, larger(slowed, counted)));
        if (stint->on_round && !stint->on_round(stint->listener))
            return false;
    }
    schedule->finished = !course.hurried;
    return true;
}
