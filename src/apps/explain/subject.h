/* A stored session as `apps/explain/explain.h` asks for it, with what only its scenario knows. */
#ifndef TROUPE_APPS_EXPLAIN_SUBJECT_H
#define TROUPE_APPS_EXPLAIN_SUBJECT_H

#include "apps/explain/explain.h"
#include "runtime/recording.h"
#include "runtime/sim_driver.h"

/* Set `reader`, and `content` if it is at hand. Otherwise the scenario is compiled when first asked
 * about; one that will not compile has no cast. */
struct subject_scenario {
    struct log_reader *reader;
    const struct content *content;

    bool tried;
    struct content *compiled;
    /* An outlook is not recorded, so the session is lived again up to it. */
    struct input_history past;
    struct session_def def;
    struct sim_driver sim_driver;
};

/* `scenario` must outlive the result. */
struct explain_subject subject_of(struct store *store, int64_t session,
                                  struct subject_scenario *scenario);
void subject_release(struct subject_scenario *scenario);

/* Set one of `op`, `interaction`, `entity` with `at_us`, or `limit` for the whole session. */
struct explain_question {
    int64_t op, interaction;
    const char *entity;
    int64_t at_us;
    int64_t limit; /* the most findings of each kind */
};

/* Answers the question. The recording must be open with RECORDING_LOG_AND_TABLES. */
enum status explain_recording(const struct recording *recording,
                              const struct explain_question *question, struct explanation *result,
                              struct error *error);

#endif
