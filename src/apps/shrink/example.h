/* The shrunk example of a group of failures, for `soak` and `explore`.
 *
 * An example is two files in a folder: NAME.jsonl has the inputs, and NAME.json says how they were
 * found. NAME has the cause, and a hash of all that the result depends on. So an example is made
 * only once, and any number of campaigns may share the folder. */
#pragma once

#include "apps/shrink/shrink.h"
#include "apps/testing/campaign.h"
#include "apps/testing/failures.h"

/* clang-format off */
#define CLI_OPTION_FAIL_FAST {"--fail-fast", NULL, "stop at the first failure", NULL, NULL}
#define CLI_OPTION_SHRINK_TRIALS \
    {"--shrink-trials", "N", "the most runs to spend on shrinking each failure; 0 for none", \
     NULL, NULL}
/* clang-format on */

struct example_def {
    /* With the example's seed and inputs. Its goal and its progress are ignored. */
    struct shrink_def shrink;
    bool keeps_whole; /* write the inputs as they are; they must be known to give the cause */
    const struct campaign *campaign; /* whose folder gets the files */
};

/* Fills in the example of `group`, apart from `log`: from the folder, or else by shrinking, with
 * progress on the terminal. The group's cause becomes the one that the shrunk inputs give. If they
 * do not give it at all, only `state` changes. */
enum status example_make(const struct example_def *def, struct failure_group *group,
                         struct error *error);

/* Chooses a folder in which examples outlast the program: that of `campaign`, or else
 * troupe-failures in the current folder, or else, if neither can be written, a new one among the
 * temporary files. Do not close `folder`. */
enum status example_open_folder(const struct campaign *campaign, struct campaign *folder,
                                struct error *error);

/* ---- soak_examples.c */

struct soak;

/* Gives each of a soak's failures its example. If `most_trials` is not set, the budget of
 * each grows with the number of seeds. */
enum status soak_make_examples(const struct soak *soak, struct failures *failures,
                               struct maybe_int most_trials, const atomic_bool *stop,
                               struct error *error);
