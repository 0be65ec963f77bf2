/* Naming, writing and replacing the files of recordings that are made again. */
#include "runtime/replay/rerecord_file.h"

#include "platform/file.h"
#include "runtime/replay/replay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NUMBER_DIGITS = 6 };

/* NAME.trp is followed by NAME.v2.trp, and that by NAME.v3.trp. `skip` skips that many. */
static void put_successor(struct bytes *out, const char *path, long skip) {
    const char *name = file_name(path);
    const char *ending = strrchr(name, '.');
    ending = ending && ending != name ? ending : name + strlen(name);
    const char *digits = ending;
    while (digits > name && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    bool numbered = digits < ending && ending - digits <= MOST_NUMBER_DIGITS && digits - name > 2 &&
                    !strncmp(digits - 2, ".v", 2);
    out->size = 0;
    bytes_printf(out, "%.*s.v%ld%s", (int)((numbered ? digits - 2 : ending) - path), path,
                 (numbered ? strtol(digits, NULL, 10) : 1) + 1 + skip, *ending ? ending : ".trp");
}

static enum status choose_path(struct rerecord_job *job, struct error *error) {
    const struct rerecord_options *options = job->options;
    const char *name = job->original->name;
    struct error irregular;
    if (options->log_path) {
        bytes_append_text(&job->path, options->log_path);
    } else if (job->original->store && options->replace) {
        return error_set(error, STATUS_BAD_INPUT,
                         "--replace is for log files; a session stays until `troupe delete`");
    } else if (job->original->store) {
        return STATUS_OK;
    } else if (file_check_plain(name, &irregular)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is not a regular file; name the new log with --log", name);
    } else if (options->replace) {
        bytes_append_text(&job->path, name);
    } else {
        long skip = 0;
        put_successor(&job->path, name, 0);
        while (file_inspect_link(bytes_text(&job->path)).kind != FILE_MISSING)
            put_successor(&job->path, name, ++skip);
        if (skip && job->in_folder)
            job->skipped = "it has been recorded again already";
    }
    return job->path.failed ? error_no_memory(error) : STATUS_OK;
}

/* Replays the original, to learn for how many ticks it is the same, and whether to skip it. */
static enum status examine(struct rerecord_job *job, struct session_progress progress,
                           int64_t *same_ticks, struct error *error) {
    const struct rerecord_options *options = job->options;
    struct replay_def def = {
        .reader = job->original->reader, .progress = progress, .sectors = options->sectors};
    struct replay_result result;
    enum status status = replay_run(&def, &result, error);
    const struct divergence *found = replay_difference(&result);
    *same_ticks = found ? found->tick : result.ticks;
    if (options->edited)
        *same_ticks = 0;
    if (result.scenario_refused && !options->edited) {
        status = session_recorded_content(def.reader, &job->rerecording.recorded, error);
        job->scenario_refused = status == STATUS_OUTDATED;
        if (job->scenario_refused)
            error_set(error, status, "%s. The recording is outdated", error->message);
    } else if (job->in_folder && result.divergence) {
        status = error_set(error, STATUS_FAILED,
                           "%s diverges at tick %" PRId64 " and is not outdated, so it was left; "
                           "name it to record it again even so",
                           job->original->name, result.divergence->tick);
    } else if (job->in_folder && !result.outdated) {
        job->skipped = status ? NULL : "it is not outdated";
    } else if (status != STATUS_NEWER) {
        status = STATUS_OK; /* the new session meets any other fault again, if it matters */
    }
    replay_release(&result);
    return status;
}

enum status rerecord_job_plan(struct rerecord_job *job, struct session_progress progress,
                              struct error *error) {
    const struct rerecord_options *options = job->options;
    int64_t same_ticks = 0;
    if (choose_path(job, error) || (!job->skipped && examine(job, progress, &same_ticks, error)))
        return error->status;
    if (job->skipped)
        return STATUS_OK;
    if (rerecord_prepare(job->original->reader, options->edited, same_ticks, &job->rerecording,
                         error))
        return error->status;
    if (job->rerecording.damage.status && options->replace)
        return error_set(error, STATUS_DAMAGED, "%s, so it was not replaced",
                         job->rerecording.damage.message);
    return STATUS_OK;
}

/* That the new session fails is an error only if the original did not fail. */
static enum status run_session(struct rerecord_job *job, const struct session_def *def,
                               struct error *error) {
    enum status status = session_run(def, &job->result, error);
    bool session_failed = job->result.began && !error_is_no_memory(error) &&
                          (status == STATUS_FAILED || status == STATUS_BAD_INPUT);
    job->kept = !status || session_failed;
    if (job->result.began)
        job->lost_hook_calls = (int64_t)rerecord_lost_hook_calls(&job->rerecording, &job->result);
    if (!session_failed)
        return status;
    if (!job->rerecording.original_failed)
        return error_set(error, status, "%s: the new session failed: %s", job->original->name,
                         error->message);
    job->failure = *error;
    return STATUS_OK;
}

/* The new log replaces the original only if it has all of the original's inputs. */
static enum status run_into_draft(struct rerecord_job *job, struct session_def def,
                                  struct error *error) {
    struct rerecord_draft draft = job->options->draft;
    if (draft.open(draft.context, bytes_text(&job->path), &def.sink, error))
        return error->status;
    enum status status = run_session(job, &def, error);
    if (status && job->kept)
        error_set(error, status, "%s; to keep it even so, give --log FILE", error->message);
    if (!status && job->options->replace &&
        (job->rerecording.left_out.count || job->lost_hook_calls))
        status = error_set(error, STATUS_FAILED,
                           "%s was not replaced, since the new recording would lack some of its "
                           "inputs; leave out --replace to have both",
                           job->original->name);
    enum status closed = draft.close(draft.context, !status, error);
    job->kept = !status && !closed;
    return status ? status : closed;
}

enum status rerecord_job_run(struct rerecord_job *job, struct error *error) {
    const struct rerecord_options *options = job->options;
    struct session_def def = job->rerecording.def;
    def.sectors = options->sectors;
    def.log_path = options->log_path;
    def.notify = options->notify;
    if (options->edited)
        def.scenario = options->edited_path;
    if (job->original->store && options->database &&
        store_open(options->database, STORE_WRITE, &def.store, error))
        return error->status;
    enum status status = job->original->store || def.log_path ? run_session(job, &def, error)
                                                              : run_into_draft(job, def, error);
    store_close(def.store);
    if (!status && job->rerecording.damage.status)
        return error_set(error, STATUS_DAMAGED, "the new recording is whole, but %s",
                         job->rerecording.damage.message);
    return status;
}

void rerecord_job_release(struct rerecord_job *job) {
    rerecord_release(&job->rerecording);
    bytes_release(&job->path);
}
