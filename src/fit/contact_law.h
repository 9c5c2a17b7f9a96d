// Training for `law: network`: the contact laws, the shapes' corrections, and the variants.
#pragma once

#include "fit/forecast_descent.h"

bool has_contact_law(const Scene *scene);
// Back to the plain law and to one variant, in the weights and in every run.
void forget_contact_law(const Estimate *estimate);

// Goes on from a finished plain fit, which it replaces only if it predicts the held-out runs
// better.
bool try_contact_law(Shooting *shooting, Fit *fit, Uncertainty *uncertainty);

// find_variants.c
enum { TRIED_VARIANTS = 6 };

// The last unknowns of the descent are the numbers of `variants`, once for each that may be tried.
typedef struct {
    ForecastDescent *descent;
    Variants *variants;
    int *labels; // [run]: its variant; -1: it has no forecast
} Clustering;

// Keeps several variants only where they predict better than one. False: out of memory.
bool find_variants(Clustering *clustering);
// Lets each run choose again, and brings the variants' values and shares up to date.
bool relabel_runs(const Clustering *clustering, bool may_drop);
void take_variant_values(const Clustering *clustering);
