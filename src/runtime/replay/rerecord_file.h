/* The file policy of `troupe rerecord`: which recordings need recording again, where each new one
 * goes, and when it may replace its original. rerecord.h defines the new session itself.
 *
 * For each recording, call rerecord_job_plan; then, unless it was skipped, rerecord_job_run. */
#pragma once

#include "runtime/recording.h"
#include "runtime/replay/rerecord.h"

/* Writes a file that appears at its path only when it is whole. */
struct rerecord_draft {
    enum status (*open)(void *context, const char *path, struct log_sink *sink,
                        struct error *error);
    /* Puts the file in place if `keep` is set, and otherwise discards it. */
    enum status (*close)(void *context, bool keep, struct error *error);
    void *context;
};

/* By default a session gets a new session in its database, and NAME.trp gets NAME.v2.trp. */
struct rerecord_options {
    const struct content *edited; /* replaces the recorded scenario; or NULL */
    const char *edited_path;
    const char *log_path; /* write the new log here; or NULL */
    const char *database; /* for the new session, if the original is a session; or NULL */
    bool replace;         /* put the new log in the place of the original log */
    struct sector_source sectors;
    struct rerecord_draft draft;
    void (*notify)(const char *message); /* as in session_def */
};

/* Set the first three members with an initialiser. Call rerecord_job_release after any result. */
struct rerecord_job {
    const struct rerecord_options *options;
    const struct recording *original; /* open, with its reader */
    bool in_folder; /* a log that was not named is skipped unless it is outdated */

    /* From rerecord_job_plan. The caller may adjust `rerecording.def` before running it. */
    const char *skipped;   /* why nothing needs doing; or NULL */
    bool scenario_refused; /* it failed because the recorded scenario is outdated */
    struct bytes path;     /* of the new log; empty if there will be only a session */
    struct rerecording rerecording;

    /* From rerecord_job_run. */
    bool kept; /* the new recording exists, even if the run returned an error */
    struct session_result result;
    int64_t lost_hook_calls;
    struct error failure; /* the new session's, if the original failed too */
};

/* Chooses the new log's path, replays the original, and defines the new session. */
enum status rerecord_job_plan(struct rerecord_job *job, struct session_progress progress,
                              struct error *error);
/* Records the new session. Returns STATUS_DAMAGED if that worked but the original is damaged. */
enum status rerecord_job_run(struct rerecord_job *job, struct error *error);
void rerecord_job_release(struct rerecord_job *job);
