/* Words the reasons for cancels, and feeds outcomes to the renderer. */
#include "sim/schedule/outcome.h"

#include "content/limits.h"
#include "sim/schedule/lane.h"

#include <stdio.h>

enum { REASON_SIZE = 3 * LIMIT_NAME_BYTES }; /* two names, and the words around them */

static const char skipped[] = "skipped";
static const char unmet[] = "its \"if\" is false";

static const struct interaction *interaction_numbered(const struct sim *sim, int64_t id) {
    return map_get(&sim->interactions, (uint64_t)id);
}

struct asker outcome_asker(const struct sim *sim) {
    struct asker asker = sim->asker;
    const struct interaction *owner =
        asker.kind == ASKER_STEP ? interaction_numbered(sim, asker.interaction) : NULL;
    if (owner)
        asker.command = owner->asker.command;
    return asker;
}

static void feed(struct sim *sim, struct outcome_cue cue, struct asker asker) {
    cue.kind = OUTCOME_CUE_OUTCOME;
    cue.at_us = sim->now_us;
    cue.op = asker.op;
    cue.asked_by = asker.kind;
    cue.command = asker.command;
    cue.asked_in = asker.interaction;
    cue.hook = asker.hook;
    record_put(sim->tick->feed, RECORD_OUTCOME, &cue);
}

static struct outcome_cue cue_about(const struct interaction *interaction) {
    return (struct outcome_cue){.actor = interaction->row->key.entity,
                                .name = interaction->program->name,
                                .interaction = interaction->id};
}

void outcome_report(struct sim *sim, const struct interaction *interaction, int64_t failed_step) {
    int64_t outcome = interaction->fields->outcome;
    bool is_skipped = interaction->skipped && !outcome;
    struct outcome_cue cue = cue_about(interaction);
    cue.outcome = is_skipped ? skipped : type_outcome.names[outcome ? outcome : OUTCOME_DONE];
    cue.reason = is_skipped ? unmet : interaction->reason;
    cue.failed_step = failed_step;
    feed(sim, cue, interaction->asker);
}

void outcome_report_unmet(struct sim *sim, const struct command *command) {
    struct outcome_cue cue = {
        .actor = command->entity, .name = command->name, .outcome = skipped, .reason = unmet};
    if (command->kind == COMMAND_DO) {
        cue.name = command->call.program->name;
        for (size_t i = 0; !cue.actor && i < command->call.with.count; i++)
            cue.actor = command->call.with.items[i].entity;
    }
    feed(sim, cue, sim->asker);
}

void outcome_report_misfit(struct sim *sim, const struct interaction_update *request,
                           const char *reason) {
    feed(sim,
         (struct outcome_cue){.actor = request->actor,
                              .name = request->name,
                              .outcome = type_outcome.names[OUTCOME_CANCELLED],
                              .interaction = request->id,
                              .reason = reason},
         request->asked_by);
}

void outcome_put_failed_step(struct sim *sim, const struct failed_step *failure) {
    record_put(sim->tick->log, RECORD_FAILED_STEP, failure);
    if (!failure->passed_over)
        return;
    /* A handler's step may fail during a blend, after its interaction has ended. */
    const struct interaction *owner = interaction_numbered(sim, failure->interaction);
    struct outcome_cue cue = owner ? cue_about(owner) : (struct outcome_cue){0};
    cue.interaction = failure->interaction;
    cue.outcome = type_outcome.names[failure->outcome];
    cue.failed_step = failure->step;
    cue.passed_over = true;
    cue.reason = failure->reason;
    feed(sim, cue, owner ? owner->asker : (struct asker){.command = sim->asker.command});
}

void outcome_note_skip(struct interaction *interaction, int64_t position) {
    interaction->skipped =
        interaction->program->has_if && position == 1 && lanes_are_finished(interaction);
}

/* Rules may read a reason, so it has no number that a dump or a resync would change. */
const char *outcome_reason(struct sim *sim, const struct interaction_update *update) {
    const struct asker *by = &update->cancelled_by;
    if (update->reason)
        return update->reason;
    char *reason = SCRATCH(sim, char, REASON_SIZE);
    const struct interaction *winner =
        by->kind == ASKER_PRIORITY ? interaction_numbered(sim, by->interaction) : NULL;
    if (winner && winner->row->key.entity)
        (void)snprintf(reason, REASON_SIZE, "pre-empted by %s (%s)", winner->row->key.entity,
                       winner->program->name);
    else if (winner)
        (void)snprintf(reason, REASON_SIZE, "pre-empted by %s", winner->program->name);
    else if (sim->removed)
        (void)snprintf(reason, REASON_SIZE, "%s was removed", sim->removed);
    else
        (void)snprintf(reason, REASON_SIZE, "cancelled by %s", by->hook ? by->hook : "a command");
    return reason;
}
