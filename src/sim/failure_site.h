/* What is kept of a tick that fails: where in the user's files the failure comes from, and its
 * inputs. */
#ifndef TROUPE_SIM_FAILURE_SITE_H
#define TROUPE_SIM_FAILURE_SITE_H

#include "record/record.h"

struct sim;
struct sim_input;

/* All zeroes if that is not known. The texts last as long as the content and the rules. */
struct failure_site {
    const char *file;
    int64_t line;
    const char *traceback;
    size_t cause_at; /* in the error's message, after the place that it begins with */
};

/* For whoever is about to fail the tick. */
void sim_set_failure_site(struct sim *sim, struct failure_site site);
/* After sim_tick has failed. */
struct failure_site sim_failure_site(const struct sim *sim);
/* Why the last tick's first step failed through a mistake in the content, which does not end the
 * session. Its status is 0 if none did. */
const struct error *sim_mistake(const struct sim *sim, struct failure_site *site);
/* The input as a tick records it. */
struct input sim_input_record(const struct sim_input *input);

#endif
