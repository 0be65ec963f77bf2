/* What is recorded about a tick that fails: the place in the user's files that caused it, and its
 * inputs. */
#ifndef TROUPE_SIM_FAILURE_SITE_H
#define TROUPE_SIM_FAILURE_SITE_H

#include "record/record.h"

struct sim;
struct sim_input;

/* Zeroed if the place is unknown. The strings live as long as the content and the rules. */
struct failure_site {
    const char *file;
    int64_t line;
    const char *traceback;
    size_t cause_at; /* the offset of the cause in the error's message, after the place */
};

/* Call just before failing the tick. */
void sim_set_failure_site(struct sim *sim, struct failure_site site);
/* Call after sim_tick has failed. */
struct failure_site sim_failure_site(const struct sim *sim);
/* Returns the first mistake in the content that made a step fail in the last tick. Such a mistake
 * does not end the session. The status is 0 if there was none. */
const struct error *sim_mistake(const struct sim *sim, struct failure_site *site);
/* Returns an input in the form that a tick records. */
struct input sim_input_record(const struct sim_input *input);

#endif
