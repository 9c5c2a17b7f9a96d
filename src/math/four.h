// Four doubles, which is one register of AVX2. GCC keeps wider vectors in memory there.
#pragma once

typedef double Four __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double))));
