/* Finding a scenario's mistakes without running it, for `troupe check`. Only the program links this
 * folder. A new check is a file here, and a call in run_checks in check.c. */
#pragma once

#include "content/outline.h"

struct finding {
    bool error;         /* false for a warning */
    const char *check;  /* such as "load", "reach" or "unused"; docs/testing.md lists them */
    struct place place; /* an unknown line or column is 1 */
    const char *message;
    bool refused; /* the scenario cannot be run at all */
};

struct inspection {
    VEC(struct finding) findings; /* sorted by place */
    struct pool pool;
};

/* Fails, with the cause, if a sound's `file` cannot be played. `scenario` is the scenario's path.
 */
typedef enum status sample_checker(const char *scenario, const char *file, struct error *error);

/* Loads the scenario and runs every check. A mistake in the scenario is a finding, even if it stops
 * the loading. The call fails only for other causes, such as lack of memory. Release the
 * inspection's pool whatever the status. */
enum status inspect_scenario(const char *path, const struct mesh_reader *reader,
                             sample_checker *check_sample, struct inspection *inspection,
                             struct error *error);
