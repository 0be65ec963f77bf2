/* Naming, shrinking, keeping and reusing the example of a failure. */
#include "apps/shrink/example.h"

#include "apps/text/terminal.h"
#include "base/hash.h"
#include "platform/clock.h"
#include "runtime/fingerprint.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define DEFAULT_FOLDER "troupe-failures"

enum { NAME_SIZE = 64, MOST_NAME_LETTERS = 40, MOST_FILE_BYTES = 1 << 30 };
enum { QUIET_US = 30 * SECOND_US }; /* that shrinking may take without a word */

/* What NAME.json holds. */
struct example {
    enum example_state state;
    struct cause cause;
    struct maybe_int duration_us;
    int64_t input_count;
    bool had_default_budget;
    int64_t budget; /* the trials that it was allowed; 0 if it was not shrunk, or was stopped */
    char hash[HASH_TEXT_SIZE]; /* of NAME.jsonl, so that an edited file is not reported */
};

struct example_paths {
    struct campaign_path inputs, about;
};

struct example_progress {
    struct progress line;
    const struct cause *cause;
    int64_t notice_us; /* on the clock */
};

static uint64_t hash_of_task(const struct example_def *def, const struct cause *cause) {
    const struct trial_def *trial = &def->shrink.trial;
    const struct session_def *session = &trial->session;
    const int64_t numbers[] = {(int64_t)session->seed, session->ticks.set,
                               session->ticks.value,   cause->kind,
                               trial->memory_mb,       SIM_VERSION};
    uint64_t hash = hash_text(fingerprint_of(session->content), PACKAGE_VERSION);
    struct bytes text = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        hash = hash_number(hash, (uint64_t)numbers[i]);
    trial_inputs_put(&text, trial->inputs);
    hash = hash_text(hash_text(hash, bytes_text(&text)), cause->key);
    bytes_release(&text);
    return hash;
}

/* The name is safe in a shell and on any file system: "never-the-vault-is-open-1f0c55e2ab". */
static struct example_paths paths_of(const struct example_def *def, const struct cause *cause) {
    char name[NAME_SIZE];
    size_t size = (size_t)snprintf(name, sizeof name, "%s-", cause_kind_name(cause->kind));
    for (const char *at = cause->key; *at && size < MOST_NAME_LETTERS; at++)
        if ((unsigned char)*at < 0x80 && isalnum((unsigned char)*at))
            name[size++] = (char)tolower((unsigned char)*at);
        else if (name[size - 1] != '-')
            name[size++] = '-';
    size -= name[size - 1] == '-';
    (void)snprintf(name + size, sizeof name - size, "-%010" PRIx64, hash_of_task(def, cause) >> 24);
    return (struct example_paths){campaign_path(def->campaign, "%s.jsonl", name),
                                  campaign_path(def->campaign, "%s.json", name)};
}

static bool is_unedited(const char *path, const char *wanted) {
    struct bytes text = {0};
    struct error ignored;
    char hash[HASH_TEXT_SIZE];
    bool is_same = file_inspect(path).kind == FILE_PLAIN &&
                   !file_read(path, MOST_FILE_BYTES, &text, &ignored) &&
                   !strcmp(hash_format(hash_text(0, bytes_text(&text)), hash), wanted);
    bytes_release(&text);
    return is_same;
}

static bool load(const struct example_paths *paths, struct example *example) {
    json_t *file = campaign_load_json(paths->about.text, NULL);
    const json_t *duration = json_object_get(file, "duration_us");
    const char *state = NULL;
    const char *hash = NULL;
    json_int_t count = 0;
    json_int_t budget = 0;
    *example = (struct example){0};
    if (!json_unpack(file, "{ss ss sI sI}", "example", &state, "hash", &hash, "input_count", &count,
                     "budget", &budget) &&
        failures_read_cause(file, &example->cause))
        for (enum example_state i = EXAMPLE_UNREPEATED; i < EXAMPLE_STATES; i++)
            if (!strcmp(state, example_state_name(i)) &&
                (i == EXAMPLE_UNREPEATED || is_unedited(paths->inputs.text, hash)))
                example->state = i;
    example->input_count = count;
    example->budget = budget;
    example->had_default_budget = json_is_true(json_object_get(file, "default_budget"));
    if (json_is_integer(duration) && json_integer_value(duration) >= 0)
        example->duration_us = SOME_INT(json_integer_value(duration));
    json_decref(file);
    return example->state != EXAMPLE_NONE;
}

/* The inputs are in place before the file that vouches for them. */
static enum status save(const struct example_def *def, const struct example_paths *paths,
                        struct trial_inputs inputs, struct example *example, struct error *error) {
    struct bytes text = {0};
    trial_inputs_put(&text, inputs);
    hash_format(hash_text(0, bytes_text(&text)), example->hash);
    example->input_count = (int64_t)inputs.count;
    enum status status = text.failed ? error_no_memory(error) : STATUS_OK;
    if (!status && example->state != EXAMPLE_UNREPEATED)
        status = campaign_save(def->campaign, paths->inputs.text, bytes_span(&text), 0, error);
    bytes_release(&text);
    if (status)
        return status;
    struct writer json = writer_spaced_json(&text);
    writer_begin_object(&json, NULL);
    failures_write_cause(&json, &example->cause);
    writer_text(&json, "scenario", session_scenario(&def->shrink.trial.session));
    writer_int(&json, "seed", (int64_t)def->shrink.trial.session.seed);
    writer_value(&json, "duration_us", &type_maybe_int, &example->duration_us);
    writer_text(&json, "example", example_state_name(example->state));
    writer_int(&json, "input_count", example->input_count);
    writer_int(&json, "budget", example->budget);
    writer_bool(&json, "default_budget", example->had_default_budget);
    writer_text(&json, "hash", example->hash);
    return campaign_save_json(def->campaign, paths->about.text, &json, 0, error);
}

static enum status keep_whole(const struct example_def *def, const struct example_paths *paths,
                              struct example *example, struct error *error) {
    const struct session_def *session = &def->shrink.trial.session;
    struct maybe_int own = session_ticks_for(session->content, session->content->duration_us);
    example->state = def->shrink.trial.inputs.count ? EXAMPLE_WHOLE : EXAMPLE_SHRUNK;
    if (session->ticks.set && !(own.set && own.value == session->ticks.value))
        example->duration_us =
            SOME_INT(session->ticks.value * SECOND_US / session->content->tick_rate);
    return save(def, paths, def->shrink.trial.inputs, example, error);
}

/* A log gets no line of progress, so a long wait is explained in a line that stays. */
static void show_progress(void *context, struct shrink_progress progress) {
    struct example_progress *shown = context;
    if (clock_now_us() >= shown->notice_us) {
        shown->notice_us = NEVER_US;
        progress_clear(&shown->line);
        terminal_report("still shrinking \"%.200s\"; Ctrl-C reports at once, and --shrink-trials "
                        "sets a limit",
                        shown->cause->what);
    }
    progress_show(&shown->line, "shrinking a %s: %zu input%s left after %" PRId64 " runs",
                  shown->cause->kind == CAUSE_SOMETIMES ? "`sometimes`" : "failure",
                  progress.inputs, plural((int64_t)progress.inputs), progress.trials);
}

static enum status shrink(const struct example_def *def, const struct example_paths *paths,
                          struct example *example, struct error *error) {
    static const enum example_state states[] = {[SHRINK_UNREPEATED] = EXAMPLE_UNREPEATED,
                                                [SHRINK_FINISHED] = EXAMPLE_SHRUNK,
                                                [SHRINK_EXHAUSTED] = EXAMPLE_PARTIAL,
                                                [SHRINK_STOPPED] = EXAMPLE_PARTIAL};
    struct example_progress progress = {.cause = &example->cause,
                                        .notice_us = clock_now_us() + QUIET_US};
    struct shrink_def task = def->shrink;
    struct shrink_result result = {0};
    task.trial.goal = example->cause;
    task.progress = show_progress;
    task.context = &progress;
    enum status status = shrink_run(&task, &result, error);
    progress_clear(&progress.line);
    if (!status && !result.repeats && result.end != SHRINK_UNREPEATED) {
        status = keep_whole(def, paths, example, error);
    } else if (!status) {
        example->state = states[result.end];
        example->budget =
            result.end == SHRINK_STOPPED ? 0 : fixed_max(task.most_trials, result.trials);
        example->had_default_budget = result.end != SHRINK_STOPPED && !task.most_trials;
        example->duration_us = result.duration_us;
        if (result.repeats)
            example->cause = result.cause;
        status = save(def, paths, result.inputs, example, error);
    }
    pool_release(&result.pool);
    return status;
}

static bool is_good_enough(const struct example_def *def, const struct example *example) {
    if (def->keeps_whole || example->state == EXAMPLE_SHRUNK ||
        example->state == EXAMPLE_UNREPEATED)
        return true;
    return def->shrink.most_trials ? example->budget >= def->shrink.most_trials
                                   : example->had_default_budget;
}

enum status example_make(const struct example_def *def, struct failure_group *group,
                         struct error *error) {
    struct example_paths paths = paths_of(def, &group->cause);
    struct example example;
    if (!load(&paths, &example) || !is_good_enough(def, &example)) {
        example = (struct example){.cause = group->cause};
        if (def->keeps_whole ? keep_whole(def, &paths, &example, error)
                             : shrink(def, &paths, &example, error))
            return error->status;
    }
    group->state = example.state;
    if (example.state == EXAMPLE_UNREPEATED)
        return STATUS_OK;
    if (cause_is_same(&group->cause, &example.cause))
        group->cause = example.cause;
    group->seed = def->shrink.trial.session.seed;
    group->input_count = example.input_count;
    group->original_count = (int64_t)def->shrink.trial.inputs.count;
    group->inputs.size = group->command.size = 0;
    bytes_append_text(&group->inputs, paths.inputs.text);
    struct shrink_def task = def->shrink;
    task.trial.goal = group->cause;
    shrink_put_command(
        &group->command, &task,
        &(struct shrink_result){.cause = group->cause, .duration_us = example.duration_us},
        paths.inputs.text);
    return group->inputs.failed || group->command.failed ? error_no_memory(error) : STATUS_OK;
}

enum status example_open_folder(const struct campaign *campaign, struct campaign *folder,
                                struct error *error) {
    struct error ignored;
    *folder = *campaign;
    if (!campaign->temporary && file_is_writable(folder->folder))
        return STATUS_OK;
    *folder = (struct campaign){.folder = DEFAULT_FOLDER, .tag = campaign->tag};
    if (!folder_make(DEFAULT_FOLDER, &ignored) && file_is_writable(DEFAULT_FOLDER))
        return STATUS_OK;
    return folder_make_temporary(DEFAULT_FOLDER "-", folder->folder)
               ? STATUS_OK
               : campaign_cannot_write(folder->folder, error);
}
