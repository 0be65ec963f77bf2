/* The derivation of `coverage` records. */
#pragma once

#include "store/derive.h"

void coverage_derive(struct deriver *deriver, const void *record);
