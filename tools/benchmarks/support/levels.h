/* The mesh levels that benchmarks run on. A section that uses them has, in its first comment,
 * "Takes: levels", the package check, the libraries -lcheck_pic and -lsubunit, and the source
 * tests/world/built.c. */
#pragma once

#include "world/mesh.h"
#include "world/world.h"

struct bench_level {
    const char *name;
    const struct level *level;
    const struct world *world;
};

/* Takes main's arguments: [FOLDER [NAME=FACTOR]...]. Visits each mesh file of the folder, with the
 * default walker; the file called NAME is imported at that scale. FOLDER may be one mesh file. With
 * no arguments it visits generated block-outs. */
void levels_each(int count, char **arguments,
                 void (*visit)(const struct bench_level *level, void *context), void *context);
