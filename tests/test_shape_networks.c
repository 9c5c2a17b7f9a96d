// The shape model's derivatives against finite differences, and its screws against closed forms.
#include "kinematics/general/lessons.h"
#include "kinematics/generator.h"
#include "support/check.h"

enum { MODES = 3, HANDLES = 2, SIZE = HANDLES * MAP_NUMBERS };

static const double *draw_numbers(Arena *arena, Random *random, int count) {
    double *numbers = ARENA_TAKE(arena, double, count);
    assert_non_null(numbers);
    for (int i = 0; i < count; i++)
        numbers[i] = random_uniform(random, -0.6, 0.6);
    return numbers;
}

// A turn about z through (1, 0, 0) carries a slide along x.
static void screws_are_exact_and_chained(void **state) {
    (void)state;
    const double twists[2][HANDLES * TWIST_NUMBERS] = {{0, 0, 1, 0, -1, 0}, {[9] = 1}};
    DecoderLayers layers = {
        {{2, HANDLES * TWIST_NUMBERS, .weights = twists[0]}}, 1, (int[]){-1, 0}};
    Decoder decoder = {2, HANDLES, .layers = &layers};
    Arena arena = {0};
    for (int k = 0; k < 12; k++) {
        double angle = 0.23 * k, maps[SIZE];
        assert_true(decoder_evaluate(&arena, &decoder, (double[]){angle, 0.5}, maps, NULL));
        Vec3 place = decoder_place((double[]){0, 1}, HANDLES, maps, vec3(3, 0, 7));
        assert_near(place.x, 1 + 2.5 * cos(angle), 1e-13);
        assert_near(place.y, 2.5 * sin(angle), 1e-13);
        assert_near(place.z, 7, 1e-13);
    }
    arena_free(&arena);
}

static void check_decoder(Arena *arena, const Decoder *decoder, double scale) {
    const double step = 1e-4;
    double z[MODES] = {0.7 * scale, -1.1 * scale, 0.4 * scale};
    double maps[SIZE], slopes[MODES][SIZE], curvatures[MODES][MODES][SIZE], around[3][3][SIZE];
    assert_true(decoder_evaluate(arena, decoder, z, maps, slopes[0]));
    assert_true(decoder_curvatures(arena, decoder, z, curvatures[0][0]));
    for (int pair = 0; pair < MODES * MODES; pair++) {
        int a = pair / MODES, b = pair % MODES;
        for (int k = 0; k < 9; k++) {
            double moved[MODES] = {z[0], z[1], z[2]};
            int along_a = k / 3 - 1, along_b = k % 3 - 1;
            moved[a] += step * along_a;
            moved[b] += step * along_b;
            assert_true(decoder_evaluate(arena, decoder, moved, around[k / 3][k % 3], NULL));
        }
        for (int i = 0; i < SIZE; i++) {
            double mixed = around[2][2][i] - around[2][0][i] - around[0][2][i] + around[0][0][i];
            assert_near(slopes[a][i], (around[2][1][i] - around[0][1][i]) / (2 * step), 1e-7);
            assert_near(curvatures[a][b][i], mixed / (4 * step * step), 1e-6);
        }
    }
}

static void decoder_slopes_match_differences(void **state) {
    (void)state;
    enum { WIDTH = 5 };
    Arena arena = {0};
    Random random = {1};
    for (int screws = 0; screws < 2; screws++) {
        int outputs = screws ? HANDLES * TWIST_NUMBERS : SIZE;
        DecoderLayers layers = {{{MODES, WIDTH, draw_numbers(&arena, &random, MODES * WIDTH),
                                  draw_numbers(&arena, &random, WIDTH), .bent = true},
                                 {WIDTH, outputs, draw_numbers(&arena, &random, WIDTH * outputs),
                                  .skip = draw_numbers(&arena, &random, MODES * outputs)}},
                                2,
                                screws ? (int[]){-1, 0} : NULL};
        Decoder decoder = {MODES, HANDLES, .layers = &layers};
        check_decoder(&arena, &decoder, 0.1); // small turns use a series
        check_decoder(&arena, &decoder, 2);
    }
    arena_free(&arena);
}

static double lesson_loss(const Lesson *lesson, float *weights, float *slopes) {
    Arena arena = {0};
    Tape tape = {0};
    Random random = {5};
    const SeamView *views[MOST_SEAMS + 1];
    KeyRange ranges[MOST_SEAMS + 1];
    float twists[MOST_SEAMS + 1][TWIST_NUMBERS];
    for (int k = 0; k < lesson->count; k++) {
        views[k] = &lesson->views[k];
        ranges[k] = (KeyRange){0, lesson->count};
        memcpy(twists[k], lesson->answers[k].twists[0], sizeof twists[k]);
    }
    Trace trace = {&arena, weights, .slopes = slopes};
    Tokens tokens = {lesson->count, views, ranges, twists[0], .wants_prior = true};
    Heads heads;
    assert_true(transformer_run(&trace, &tokens, &heads));
    double loss = 0;
    for (int k = 0; k < lesson->count; k++)
        loss += answer_loss(&tape, &lesson->answers[k], 0, &random, &heads, k);
    trace_pull(&trace);
    tape_free(&tape);
    arena_free(&arena);
    return loss;
}

// For each of some stretches of the weights, along its own slopes with every third left out.
static void check_lesson(Arena *arena, const Lesson *lesson) {
    enum { STRETCHES = 20 };
    const double step = 0.01;
    int count = transformer_weights(NULL, NULL), checked = 0;
    float *weights = ARENA_NEW(arena, float, 4 * count);
    assert_non_null(weights);
    float *slopes = weights + count, *moved = slopes + count, *unused = moved + count;
    transformer_weights(weights, &(Random){3});
    lesson_loss(lesson, weights, slopes);
    for (int stretch = 0; stretch < STRETCHES; stretch++) {
        int first = stretch * count / STRETCHES, end = (stretch + 1) * count / STRETCHES;
        double square = 0, losses[2];
        for (int i = first; i < end; i++)
            square += i % 3 ? slopes[i] * slopes[i] : 0;
        for (int side = 0; square > 0 && side < 2; side++) {
            memcpy(moved, weights, count * sizeof *moved);
            for (int i = first; i < end; i++)
                moved[i] += i % 3 ? (side ? step : -step) * slopes[i] / sqrt(square) : 0;
            losses[side] = lesson_loss(lesson, moved, unused);
            if (side)
                assert_near((losses[1] - losses[0]) / (2 * step), sqrt(square),
                            0.01 * sqrt(square) + 1e-3);
        }
        checked += square > 0;
    }
    assert_true(checked >= (lesson->answers->has_twists ? STRETCHES : STRETCHES / 2));
}

static void training_slopes_match_differences(void **state) {
    (void)state;
    const struct {
        Category category;
        SeamLevel level;
    } cases[] = {{CATEGORY_CHAIN, LEVEL_PARTS},
                 {CATEGORY_BAR, LEVEL_PATCHES},
                 {CATEGORY_BAR, LEVEL_COMPONENTS}};
    Arena arena = {0};
    for (int k = 0; k < 3; k++) {
        Poses poses;
        Lesson lessons[LESSON_COUNT];
        assert_true(
            generate_object(&(Context){0}, &arena, 0, 0, 4, 1U << cases[k].category, &poses, NULL));
        assert_true(lessons_make(&arena, &arena, &poses, 0, &(Random){1}, lessons));
        assert_true(lessons[cases[k].level].count > 0);
        check_lesson(&arena, &lessons[cases[k].level]);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(screws_are_exact_and_chained),
                                       cmocka_unit_test(decoder_slopes_match_differences),
                                       cmocka_unit_test(training_slopes_match_differences)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
