/* The rules for where a fork may start and how long it runs. */
#include "runtime/fork.h"

#include "runtime/replay/replay.h"

#include <inttypes.h>

enum status fork_open(struct log_reader *reader, struct fork *fork, struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    *fork = (struct fork){.reader = reader};
    enum status status = session_recorded_content(reader, &fork->content, error);
    fork->scenario_refused = status == STATUS_OUTDATED;
    if (fork->scenario_refused)
        error_set(error, status, "%s. The recording is outdated", error->message);
    if (status)
        return status;
    fork->def =
        (struct session_def){.content = fork->content,
                             .seed = preamble->header.seed,
                             .ticks = session_ticks_for(fork->content, fork->content->duration_us),
                             .parent = &fork->history,
                             .scenario = preamble->about.scenario};
    return STATUS_OK;
}

enum status fork_at(struct fork *fork, int64_t tick, struct error *error) {
    struct log_extent extent;
    if (log_reader_extent(fork->reader, &extent, &fork->damage) &&
        (fork->damage.status != STATUS_DAMAGED || tick > extent.ticks))
        return error_copy(error, &fork->damage);
    if (tick > extent.ticks)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s cannot be forked at tick %" PRId64 ": it has %" PRId64 " tick%s",
                         log_reader_name(fork->reader), tick, extent.ticks,
                         extent.ticks == 1 ? "" : "s");
    /* Without a duration or a routine, the fork ends by itself when all actors are idle. */
    if (extent.end && !end_is_early(extent.end) &&
        (fork->def.ticks.set || content_has_routine(fork->content)))
        fork->def.ticks = SOME_INT(extent.ticks);
    if (input_history_load(fork->reader, tick, &fork->history, error) &&
        (error->status != STATUS_DAMAGED || !fork->damage.status))
        return error->status;
    *error = (struct error){0};
    return STATUS_OK;
}

enum status fork_verify(struct fork *fork, struct sector_source sectors, struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(fork->reader);
    if (!behaviour_explain(behaviour_history, preamble, DIFFERS_IN_DECISIONS).count)
        return STATUS_OK;
    struct replay_def def = {
        .reader = fork->reader, .ticks = SOME_INT(fork->history.ticks), .sectors = sectors};
    struct replay_result result;
    enum status status = replay_run(&def, &result, error);
    if (result.outdated) {
        fork->scenario_refused = result.scenario_refused;
        status = error_set(error, STATUS_OUTDATED,
                           "%s is outdated from tick %" PRId64
                           ", so this release cannot go on from it; `troupe replay` says why",
                           log_reader_name(fork->reader), result.outdated->tick);
    } else if (status == STATUS_DAMAGED) {
        /* Loading the inputs met the same damage, and found that it does not matter. */
        *error = (struct error){0};
        status = STATUS_OK;
    }
    replay_release(&result);
    return status;
}

enum status fork_resume(struct log_reader *reader, struct sector_source sectors, struct fork *fork,
                        struct error *error) {
    if (fork_open(reader, fork, error) ||
        input_history_load_to_resume(reader, &fork->history, error))
        return error->status;
    if (fork->def.ticks.value <= fork->history.ticks)
        fork->def.ticks = (struct maybe_int){0};
    return fork_verify(fork, sectors, error);
}

void fork_release(struct fork *fork) {
    input_history_release(&fork->history);
    content_destroy(fork->content);
}

enum fork_conflict fork_find_conflict(const struct session_def *def) {
    int64_t first_tick = def->parent->ticks;
    if (def->inputs.count &&
        tick_at_or_after(def->inputs.items[0].at_us, def->content->tick_rate) < first_tick)
        return FORK_INPUT_TOO_EARLY;
    return def->ticks.set && def->ticks.value < first_tick ? FORK_END_TOO_EARLY : FORK_NO_CONFLICT;
}
