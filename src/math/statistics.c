#include "math/statistics.h"

#include <math.h>

// Hoare's selection.
double order_statistic(double *values, size_t count, size_t rank) {
    ptrdiff_t wanted = (ptrdiff_t)rank;
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1;
    while (low < high) {
        double pivot = values[wanted];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (pivot < values[j])
                j--;
            if (i <= j) {
                double swapped = values[i];
                values[i++] = values[j];
                values[j--] = swapped;
            }
        }
        low = j < wanted ? i : low;
        high = wanted < i ? j : high;
    }
    return values[wanted];
}

double quantile(double *values, size_t count, double share) {
    return order_statistic(values, count, quantile_place(count, share));
}

// Fisher's expansion about the normal quantile; within 1% from three degrees of freedom on.
double student_95(double degrees_of_freedom) {
    double x = 1 / degrees_of_freedom;
    return 1.959964 + x * (2.372272 + x * (2.822500 + x * (2.555852 + x * 1.589534)));
}

double finite_mean(const double *values, size_t count, size_t stride) {
    double sum = 0, used = 0;
    for (size_t k = 0; k < count; k++)
        if (isfinite(values[k * stride])) {
            sum += values[k * stride];
            used++;
        }
    return used ? sum / used : NAN;
}
