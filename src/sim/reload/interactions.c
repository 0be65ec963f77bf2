/* Decides which interactions go on after an edit, and cancels the others. */
#include "content/limits.h"
#include "sim/reload/reload.h"
#include "sim/schedule/deadlock.h"
#include "sim/schedule/group.h"
#include "sim/schedule/interaction.h"
#include "sim/steps/claim_queue.h"
#include "sim/steps/follow.h"
#include "sim/steps/refit.h"

#include <stdio.h>

enum { REASON_SIZE = 3 * LIMIT_NAME_BYTES };

/* What has become of an interaction's program. */
struct program_fate {
    enum program_change change;
    const struct program *after; /* NULL for a bare step, or if the program is gone */
    const char *reason;          /* unless it is the same */
};

/* The compiler refuses this in a scenario, but not in a command that it has accepted before. */
static bool spawns_new_door(const struct edit *edit, struct block block) {
    for (const struct step *step = block.steps; block.count--; step++) {
        bool spawns = step->kind == STEP_SPAWN &&
                      map_get_text(&edit->after->door_names, step->text) &&
                      !map_get_text(&edit->before->door_names, step->text);
        for (size_t i = 0; !spawns && i < step->events.count; i++)
            spawns = spawns_new_door(edit, step->handlers[i].steps);
        if (spawns || spawns_new_door(edit, step->body) || spawns_new_door(edit, step->otherwise))
            return true;
    }
    return false;
}

static struct program_fate fate_of_bare_step(const struct edit *edit,
                                             const struct interaction *interaction) {
    struct pool pool = {0};
    struct command command;
    struct error error;
    enum status status =
        content_restore_command(edit->after, interaction->fields->command, &pool, &command, &error);
    bool fits = !status && !spawns_new_door(edit, interaction->program->steps) &&
                program_change_of(interaction->program, command.call.program) == PROGRAM_SAME;
    pool_release(&pool);
    if (status && error_is_no_memory(&error))
        pool_fail_with(&edit->sim->pool, &error);
    return (struct program_fate){fits ? PROGRAM_SAME : PROGRAM_STEPS_CHANGED, NULL,
                                 "it names something that the scenario no longer has"};
}

/* Returns the new program for the members that the interaction has, or NULL if they do not fit. */
static const struct program *for_same_members(const struct edit *edit,
                                              const struct interaction *interaction,
                                              const struct program *written) {
    if (!written->grouping && !interaction->program->grouping)
        return written;
    struct request request = {
        written->name, {interaction->fields->roles.items, interaction->program->declared_roles}};
    return request_refit(edit, &request)
               ? group_program(edit->sim, edit->after, written, request.roles)
               : NULL;
}

static struct program_fate fate_of(const struct edit *edit, const struct interaction *interaction) {
    if (!interaction->fields->name)
        return fate_of_bare_step(edit, interaction);
    const struct program *after = map_get_text(&edit->after->programs, interaction->fields->name);
    if (!after)
        return (struct program_fate){PROGRAM_STEPS_CHANGED, NULL, "it is no longer defined"};
    after = for_same_members(edit, interaction, after);
    return (struct program_fate){after ? program_change_of(interaction->program, after)
                                       : PROGRAM_STEPS_CHANGED,
                                 after, "its steps were edited"};
}

static struct interaction *interaction_of(const struct sim *sim, const struct row *row) {
    return map_get(&sim->interactions, (uint64_t)row->key.id);
}

/* Between the parts of a reload, an interaction that will run the new program's `on_cancel` has no
 * lanes. No other that has begun is ever without them. */
static bool is_handed_over(struct sim *sim, const struct interaction *interaction) {
    return interaction->fields->start_us.set && !lanes_list(sim, interaction).count;
}

/* If `on_cancel` is as it was, the new program can run it in full. Returns whether it will. */
static bool hand_over(struct sim *sim, struct interaction *interaction, const struct program *after,
                      const char *reason) {
    const struct program *before = interaction->program;
    struct bindings roles = interaction->fields->roles;
    if (interaction->fields->outcome || !interaction->fields->start_us.set || !after ||
        !after->on_cancel.count || after->on_cancel_hash != before->on_cancel_hash ||
        !roles_match_by_name(sim, before, after, &roles))
        return false;
    struct entities flying = wind_up_steps(sim, interaction, reason);
    lanes_drop_steps(sim, interaction);
    lanes_destroy(sim, interaction);
    journal_set(&sim->journal, interaction->row, FIELD_INTERACTION_ROLES, &roles);
    pool_free(&sim->pool, interaction->lives); /* they were in the old order of roles */
    interaction->lives = NULL;
    wind_up_hold(sim, flying);
    return true;
}

/* This may free the interaction. Returns false if there was nothing to do. */
static bool cancel(const struct edit *edit, struct interaction *interaction,
                   struct program_fate fate, const char *reason) {
    struct sim *sim = edit->sim;
    const char *actor = interaction->row->key.entity;
    if (fate.change == PROGRAM_SAME && interaction->fields->outcome)
        return false;
    adjustment_put(sim, "cancelled", actor, interaction->id, "%s%s%s was %s, because %s",
                   actor ? actor : "", actor ? "'s " : "", interaction->program->name,
                   interaction->fields->outcome ? "ended at once" : "cancelled", reason);
    if (fate.change == PROGRAM_SAME)
        cancel_because(sim, interaction, reason);
    else if (!hand_over(sim, interaction, fate.after, reason))
        wind_up_at_once(sim, interaction, reason);
    return true;
}

static const struct part *part_of_mask(const struct kind *kind, int64_t mask) {
    for (size_t i = 0; i < kind->parts.count; i++)
        if (kind->parts.items[i].mask == mask)
            return &kind->parts.items[i];
    return NULL;
}

/* Returns why an entity or its part cannot be used any longer, or NULL. `part` may be NULL. */
static const char *why_unusable(const struct edit *edit, const struct entity *entity,
                                const char *part) {
    const struct kind *kind = cast_next_kind(edit, entity);
    if (kind && (!part || kind_part(kind, part)))
        return NULL;
    char *reason = SCRATCH(edit->sim, char, REASON_SIZE);
    if (kind)
        (void)snprintf(reason, REASON_SIZE, "%s no longer has the part %s", entity->name, part);
    else
        (void)snprintf(reason, REASON_SIZE, "%s was removed from the scenario", entity->name);
    return reason;
}

static const char *why_lanes_misfit(const struct edit *edit,
                                    const struct interaction *interaction) {
    struct lane_list lanes = lanes_list(edit->sim, interaction);
    const char *reason = NULL;
    for (size_t i = 0; !reason && i < lanes.count; i++) {
        const struct lane *lane = lanes.items[i];
        const struct entity *entity = lane_player(lane);
        if (!entity || !entity->row || (lane->expected && !lane->fields->next))
            continue;
        const struct part *part = part_of_mask(entity->kind, lane->fields->mask);
        reason = why_unusable(edit, entity, part ? part->name : NULL);
        if (!reason && lane->follower && lane->follower->target)
            reason = why_unusable(edit, lane->follower->target, lane->fields->pursuit.part);
    }
    return reason;
}

/* A default interaction may never end, and the new one starts only when its actor is idle. */
static bool is_replaced_default(const struct edit *edit, const struct interaction *interaction) {
    const struct interaction_fields *fields = interaction->fields;
    const struct entity *actor = interaction->actor;
    return fields->own_accord && !fields->offerer && !fields->outcome && actor && actor->row &&
           cast_changes_does(edit, actor);
}

static bool cancel_if_edited(const struct edit *edit, struct interaction *interaction) {
    if (is_handed_over(edit->sim, interaction))
        return false;
    struct program_fate fate = fate_of(edit, interaction);
    bool edited = fate.change == PROGRAM_STEPS_CHANGED ||
                  (fate.change == PROGRAM_ON_CANCEL_CHANGED && interaction->fields->outcome);
    const char *reason = edited ? fate.reason : why_lanes_misfit(edit, interaction);
    const char *part = NULL;
    const struct entity *awaited = claim_awaited(interaction, &part);
    if (!reason && awaited)
        reason = why_unusable(edit, awaited, part);
    if (!reason && is_replaced_default(edit, interaction))
        reason = "`does` was edited";
    return reason && cancel(edit, interaction, fate, reason);
}

static bool cancel_pass(const struct edit *edit) {
    struct sim *sim = edit->sim;
    bool any = false;
    for (struct link *link = sim->journal.rows[TABLE_INTERACTIONS].first; link;) {
        struct interaction *interaction = interaction_of(sim, OWNER_OF(link, struct row, in_table));
        link = link->next;
        any |= cancel_if_edited(edit, interaction);
        arena_reset(&sim->scratch);
    }
    return any;
}

static bool cancel_claimants(const struct edit *edit) {
    struct sim *sim = edit->sim;
    struct misfit_claim {
        int64_t holder;
        const char *reason;
    };
    VEC(struct misfit_claim) misfits = {0};
    LIST_EACH (row, &sim->journal.rows[TABLE_CLAIMS], struct row, in_table) {
        const struct entity *entity = entity_named(sim, row->key.entity);
        const char *reason = why_unusable(edit, entity, row->key.name);
        if (reason)
            VEC_PUSH(&sim->pool, &misfits, (struct misfit_claim){row->key.id, reason});
    }
    for (size_t i = 0; i < misfits.count; i++) {
        struct interaction *holder = map_get(&sim->interactions, (uint64_t)misfits.items[i].holder);
        if (!holder)
            continue;
        claims_drop_by(sim, holder);
        if (!is_handed_over(sim, holder))
            cancel(edit, holder, fate_of(edit, holder), misfits.items[i].reason);
    }
    pool_free(&sim->pool, misfits.items);
    return misfits.count > 0;
}

/* One `on_cancel` can cancel another interaction, by removing its actor. So this repeats. */
void interactions_cancel_edited(const struct edit *edit) {
    while (cancel_pass(edit) || cancel_claimants(edit))
        continue;
}

/* A part's mask follows from its place among the kind's parts. */
static void refit_mask(const struct edit *edit, const struct lane *lane) {
    const struct entity *entity = lane_player(lane);
    const struct part *part = entity && entity->row && cast_next_kind(edit, entity)
                                  ? part_of_mask(entity->kind, lane->fields->mask)
                                  : NULL;
    if (!part)
        return;
    part = kind_part(cast_next_kind(edit, entity), part->name);
    journal_set_int(&edit->sim->journal, lane->row, FIELD_WAIT_MASK,
                    part ? part->mask : MASK_WHOLE);
}

static void keep_clips(const struct edit *edit, struct lane *lane) {
    const struct program *program = lane->interaction->program;
    const struct step *step = lane->fields->op ? lane_step_at(program, lane->fields->step) : NULL;
    if (step && step->kind == STEP_PLAY && play_has_edited_clip(step, edit->after))
        play_keep_clips(edit->sim, lane);
}

void interactions_refit(const struct edit *edit) {
    struct sim *sim = edit->sim;
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        struct lane_list lanes = lanes_list(sim, interaction_of(sim, row));
        for (size_t i = 0; i < lanes.count; i++) {
            refit_mask(edit, lanes.items[i]);
            keep_clips(edit, lanes.items[i]);
        }
        arena_reset(&sim->scratch);
    }
}

void interactions_resume_cancelled(const struct edit *edit) {
    struct sim *sim = edit->sim;
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        struct interaction *interaction = interaction_of(sim, row);
        deadlock_suspect(sim, interaction); /* the restore has forgotten the suspects */
        if (!is_handed_over(sim, interaction))
            continue;
        lanes_rewind(sim, interaction, false, NULL); /* every lane of `steps` must exist */
        lanes_rewind(sim, interaction, true, NULL);
        arena_reset(&sim->scratch);
    }
}
