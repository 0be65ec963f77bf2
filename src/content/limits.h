/* Every limit on a scenario or a command. docs/scenario.md lists them for users. */
#pragma once

#include "base/fixed.h"

#define LIMIT_TIME_US (SECOND_US * 366 * 24 * 60 * 60)
#define LIMIT_SPAN ((INT64_C(1) << 50) - 1)      /* unrolled steps in one block */
#define LIMIT_VARIABLE INT64_C(1000000000000000) /* thousandths; exact even as a JSON double */

enum {
    SCENARIO_VERSION = 1,

    LIMIT_FILE_BYTES = 32 << 20, /* of one file, and of all a scenario's text files together */
    LIMIT_FILES = 10000,
    LIMIT_PATH_BYTES = 4095,
    LIMIT_INCLUDE_DEPTH = 64,
    LIMIT_CSV_COLUMNS = 16384,
    LIMIT_DEPTH = 64,
    LIMIT_NODES = 4000000, /* keys, values, lists and maps, with aliases expanded */
    /* The compiler's budget, in bytes allocated plus comparisons made. It bounds any work that can
     * grow faster than the size of the text. */
    LIMIT_EFFORT = 512 << 20,

    LIMIT_NAME_BYTES = 255,
    LIMIT_TEXT_BYTES = 65535,
    LIMIT_ENTITIES = 1000000,
    LIMIT_PARTS = 32,
    LIMIT_TAGS = 32, /* of one entity or part */
    LIMIT_ZONES = 100000,
    LIMIT_LINKS = 5000,
    LIMIT_LEVELS = 1000,
    LIMIT_NEEDS = 64,
    LIMIT_NEED_WEIGHT = 1000 * FIXED_ONE,
    LIMIT_NEED_AMOUNT = 1000000 * FIXED_ONE,
    LIMIT_OFFERS = 10000000, /* summed over the entities at the start */
    LIMIT_ROLES = 1000,
    LIMIT_MEMBERS = 4000, /* of one group */
    LIMIT_EXPECTATIONS = 10000,
    LIMIT_INVARIANTS = 1000,
    LIMIT_PICKS = 8, /* tags and entries with copies that one part of a condition has in hand */
    LIMIT_PLAYED_CLIPS = 10000,
    LIMIT_LOOP_DEPTH = 8,
    LIMIT_INSTANT_SPAN = 100000, /* unrolled steps of one loop that run with no time passing */
    LIMIT_PRIORITY = 1000000,

    LIMIT_RATE_HZ = 1000,
    LIMIT_SPEED = 10000 * FIXED_ONE,
    LIMIT_RATIO = 100 * FIXED_ONE,
    LIMIT_NOISE_MM = 10000 * FIXED_ONE,
    LIMIT_CELL_MM = 1000 * FIXED_ONE,
    LIMIT_LEAST_HEIGHT_MM = 1600, /* of a grid; any lower, and ears would be in the ceiling */
    LIMIT_LEAST_STRIDE_MM = 10,
    LIMIT_ANGLE = 1000000 * FIXED_ONE,
};
