/* One noise and its checks, as the search for each kind of level is given them. */
#ifndef TROUPE_ACOUSTICS_QUESTION_H
#define TROUPE_ACOUSTICS_QUESTION_H

#include "acoustics/hearing.h"
#include "base/pool.h"

/* The way by which a check was heard. */
struct trace {
    VEC(struct point) points;
    VEC(struct hearing_door) doors;
};

/* The checks start out unheard, with `direct_mm` filled in. */
struct question {
    struct point source;
    struct hearing_check *checks;
    size_t count;
    bool ignores_doors;  /* as if all were open */
    struct trace *trace; /* NULL, or for a question of one check */
};

static inline void question_hear_directly(struct pool *pool, const struct question *question,
                                          struct hearing_check *check, struct point source,
                                          struct point ear) {
    check->heard = true;
    check->path_mm = check->direct_mm;
    if (question->trace) {
        VEC_PUSH(pool, &question->trace->points, source);
        VEC_PUSH(pool, &question->trace->points, ear);
    }
}

#endif
