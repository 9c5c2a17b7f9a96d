#include "model/soft/material.h"

const MaterialKind *const MATERIAL_KINDS[] = {&MATERIAL_SPRINGS, &MATERIAL_ELASTIC,
                                              &MATERIAL_NETWORK, NULL};
