/* Finding a scenario's mistakes without running it. */
#ifndef TROUPE_CONTENT_CHECK_CHECK_H
#define TROUPE_CONTENT_CHECK_CHECK_H

#include "content/compile/outline.h"

struct finding {
    bool error;         /* or else a warning */
    const char *check;  /* "load", "expect", "rules", "reach", "unused", "sample" or "channel" */
    struct place place; /* its line and column are 1 where they are not known */
    const char *message;
    bool refused; /* the scenario cannot be run at all */
};

struct inspection {
    VEC(struct finding) findings; /* by place */
    struct pool pool;
};

/* Says why the sound's `file` cannot be played, given the scenario's path. */
typedef enum status sample_checker(const char *scenario, const char *file, struct error *error);

/* A scenario that does not load is one finding. It fails only for what is no fault of the scenario.
 * Release the pool whatever the status. */
enum status inspect_scenario(const char *path, const struct mesh_reader *reader,
                             sample_checker *check_sample, struct inspection *inspection,
                             struct error *error);

#endif
