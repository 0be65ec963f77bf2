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
    const struct spread
        *spread; /* NULL asks for the shortest way that is heard, else the loudest */
};

/* No longer way with this gain could improve the check's answer; negative if none at all could. */
int64_t question_limit_mm(const struct question *question, const struct hearing_check *check,
                          int64_t gain);
/* Makes a way the check's answer, and returns true, if it is heard and is the best yet. */
bool question_offer(const struct question *question, struct hearing_check *check, int64_t path_mm,
                    int64_t gain);

/* Offers the straight line, and traces it if it is taken. */
static inline bool question_offer_line(struct pool *pool, const struct question *question,
                                       struct hearing_check *check, struct point source,
                                       struct point ear, int64_t gain) {
    if (!question_offer(question, check, check->direct_mm, gain))
        return false;
    if (question->trace) {
        VEC_PUSH(pool, &question->trace->points, source);
        VEC_PUSH(pool, &question->trace->points, ear);
    }
    return true;
}

#endif
