#include "net/features.h"

#include "math/vector.h"

// With more angles than a wave holds, only neighbours are paired.
static int list_waves(const int *angles, int count, Wave *waves) {
    int made = 0;
    for (int i = 0; i < count; i++) {
        waves[made++] = (Wave){1, {angles[i]}, {1}};
        Wave sum = waves[made - 1];
        for (int j = i + 1; j < count && (j == i + 1 || count <= MOST_WAVE_ANGLES); j++) {
            waves[made++] = (Wave){2, {angles[i], angles[j]}, {1, -1}};
            sum.inputs[sum.count] = angles[j];
            sum.signs[sum.count++] = 1;
            waves[made++] = sum;
        }
    }
    return made;
}

bool features_create(Arena *arena, const InputKind *kinds, int input_count, int scales,
                     Features *features) {
    int *angles = ARENA_TAKE(arena, int, input_count), angle_count = 0;
    Wave *waves = ARENA_TAKE(arena, Wave, MOST_WAVE_ANGLES * input_count);
    if (!angles || !waves)
        return false;
    for (int k = 0; k < input_count; k++)
        if (kinds[k] == INPUT_ANGLE)
            angles[angle_count++] = k;
    int count = list_waves(angles, angle_count, waves);
    *features =
        (Features){kinds, waves, input_count, count, 2 * count + input_count - angle_count, scales};
    return true;
}

// A wave of angle a gives g sin a and g^2 (1 - cos a), which are near one for small swings too.
static double wave_gain(const Wave *wave, const Scale *scales) {
    double spread = 0;
    for (int k = 0; k < wave->count; k++)
        spread = larger(spread, scales[wave->inputs[k]].spread);
    return 1 / smaller(spread, 1);
}

void features_evaluate(const Features *features, const double *weights, const double *inputs,
                       bool slopes, double *table, int stride, double *scratch) {
    const Scale *scales = (const Scale *)&weights[features->scales];
    for (int k = 0, f = 2 * features->wave_count; k < features->input_count; k++) {
        double offset = inputs[k] - scales[k].center;
        if (features->kinds[k] == INPUT_ANGLE) {
            sincos(offset, &scratch[2 * k], &scratch[2 * k + 1]);
        } else {
            table[(1 + k) * stride + f] = 1 / scales[k].spread;
            table[f++] = offset / scales[k].spread;
        }
    }
    for (int w = 0; w < features->wave_count; w++) {
        const Wave *wave = &features->waves[w];
        double sine = 0, cosine = 1, gain = wave_gain(wave, scales);
        for (int k = 0; k < wave->count; k++) {
            const double *own = &scratch[2 * wave->inputs[k]];
            double turned = sine * own[1] + cosine * wave->signs[k] * own[0];
            cosine = cosine * own[1] - sine * wave->signs[k] * own[0];
            sine = turned;
        }
        table[2 * w] = gain * sine;
        table[2 * w + 1] = gain * gain * (1 - cosine);
        for (int k = 0; slopes && k < wave->count; k++) {
            double *row = &table[(1 + wave->inputs[k]) * stride + 2 * w];
            row[0] = wave->signs[k] * gain * cosine;
            row[1] = wave->signs[k] * gain * gain * sine;
        }
    }
}

void features_add_curvature(const Features *features, const double *weights, const double *values,
                            const double *pulls, double *hessian) {
    for (int w = 0; w < features->wave_count; w++) {
        const Wave *wave = &features->waves[w];
        double gain = wave_gain(wave, (const Scale *)&weights[features->scales]);
        double bend =
            pulls[2 * w + 1] * (gain * gain - values[2 * w + 1]) - pulls[2 * w] * values[2 * w];
        for (int i = 0; i < wave->count; i++)
            for (int j = 0; j < wave->count; j++)
                hessian[wave->inputs[i] * features->input_count + wave->inputs[j]] +=
                    bend * wave->signs[i] * wave->signs[j];
    }
}
