/* The main loop of one tick. It visits only the instants at which something is due, so an entity
 * that is waiting costs nothing. */
#include "sim/autonomy/autonomy.h"
#include "sim/coverage.h"
#include "sim/invariants/invariants.h"
#include "sim/reload/reload.h"
#include "sim/schedule/cohort.h"
#include "sim/schedule/deadlock.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/late.h"
#include "sim/schedule/outcome.h"
#include "sim/schedule/timer.h"
#include "sim/senses/senses.h"
#include "sim/senses/sight.h"
#include "sim/snapshot/snapshot.h"
#include "sim/state/door.h"
#include "sim/state/forget.h"
#include "sim/state/solid.h"
#include "sim/steps/claim_queue.h"

#include <inttypes.h>

/* A keyframe is written when the changes since the last one number this many for each row of
 * state. That keeps keyframes a small, fixed share of both the log and the work. */
enum { KEYFRAME_CHANGES_A_ROW = 14, KEYFRAME_LEAST_CHANGES = 4096 };

static void populate(struct sim *sim) {
    sim->session = journal_add(&sim->journal, (struct row_key){.table = TABLE_SESSION});
    sim->counts = sim->session->fields;
    for (size_t i = 0; i < sim->content->cast.count; i++) {
        const struct cast_member *member = &sim->content->cast.items[i];
        const struct kind *kind = member->kind;
        struct entity *entity = entity_named(sim, member->name);
        struct entity_fields fields = {.like = kind->name,
                                       .at = content_start(sim->content, member, sim->seed),
                                       .facing = kind->facing,
                                       .does = role_request(sim, NULL, &kind->does, entity->name)};
        entity_create(sim, entity, &fields);
        entity_set_vars(sim, entity, kind->vars);
        visits_moved(sim, entity);
        lanes_wake(sim, entity);
        arena_reset(&sim->scratch);
    }
    if (sim->content->world)
        entity_set_vars(sim, entity_named(sim, sim->content->world->name),
                        sim->content->world->vars);
    doors_populate(sim);
    hook_raise(sim, &(struct hook_call){.kind = HOOK_START});
    journal_flush(&sim->journal);
}

/* How much of the current instant's work to do. A stage runs only when the earlier ones have
 * none. */
enum tick_stage { STAGE_ALARMS, STAGE_STEPS, STAGE_IDLE };

static bool fire_next(struct sim *sim, struct heap *alarms) {
    struct alarm *alarm = OWNER_OF(heap_pop(alarms, sim->now_us), struct alarm, node);
    if (alarm)
        alarm->fire(sim, alarm);
    return alarm != NULL;
}

static bool advance_next(struct sim *sim) {
    cohorts_deliver(sim);
    bool looks = heap_least_key(&sim->ready) == LATE_FIRST_LOOK;
    struct heap_node *node = heap_pop(&sim->ready, INT64_MAX);
    if (node)
        (looks ? late_look : interaction_advance)(sim, OWNER_OF(node, struct interaction, ready));
    return node || deadlock_settle(sim);
}

static bool run_next(struct sim *sim, enum tick_stage last) {
    if (fire_next(sim, &sim->alarms) || hook_run_next(sim))
        return true;
    if (last >= STAGE_STEPS && advance_next(sim))
        return true;
    struct heap_node *node = last >= STAGE_IDLE ? heap_pop(&sim->idle, INT64_MAX) : NULL;
    if (node && !steer_continue(sim, OWNER_OF(node, struct entity, idle)))
        autonomy_start_idle(sim, OWNER_OF(node, struct entity, idle));
    return node != NULL;
}

static int64_t next_instant_us(const struct sim *sim) {
    return fixed_min(heap_least_key(&sim->alarms), heap_least_key(&sim->watches));
}

static void fail_overfull(struct sim *sim) {
    struct error error;
    error_set(&error, STATUS_FAILED,
              "the state has passed its limit of %" PRId64 " rows: interactions are being asked "
              "for, or entities spawned, faster than they end",
              sim->row_limit);
    if (sim->last_rule_line.file)
        error_set(&error, STATUS_FAILED, "%s; the rules last added to it at %s:%" PRId64,
                  error.message, sim->last_rule_line.file, sim->last_rule_line.line);
    sim->failure_site =
        (struct failure_site){.file = sim->last_rule_line.file, .line = sim->last_rule_line.line};
    pool_fail_with(&sim->pool, &error);
}

static void settle(struct sim *sim, enum tick_stage last) {
    do {
        sim->journal.op = 0;
        sim->asker = (struct asker){0};
        if (sim->content->has_solids)
            solids_settle(sim);
        if (sim->queues)
            queues_settle(sim);
        arena_reset(&sim->scratch);
        if (sim->journal.row_count > sim->row_limit)
            fail_overfull(sim);
    } while (run_next(sim, last) || (last == STAGE_IDLE && fire_next(sim, &sim->watches)));
}

struct interaction *tick_obey(struct sim *sim, const struct command *command,
                              const struct gate *gate) {
    struct entity *entity = entity_named(sim, command->entity);
    if (!condition_holds(sim, command->condition, (struct bindings){0})) {
        cover(sim, command->sites.unmet);
        outcome_report_unmet(sim, command);
        return NULL;
    }
    cover(sim, command->sites.held);
    cover(sim, command->sites.own);
    if (command->kind == COMMAND_STEP)
        return interaction_ask_step(sim, command, gate);
    if (command->kind == COMMAND_DO) {
        struct request request = role_request(sim, NULL, &command->call, NULL);
        interaction_ask(sim, &request, gate);
    } else if (command->kind == COMMAND_CANCEL) {
        cancel_holders(sim, entity, command->text, 0, gate);
    } else if (command->kind == COMMAND_STEER) {
        steer_set(sim, entity, command->velocity, gate);
    } else if (command->kind == COMMAND_RESYNC && entity_is_alive(entity)) {
        journal_set_bool(&sim->journal, entity->row, FIELD_ENTITY_HELD, command->hold);
        lanes_wake(sim, entity);
    }
    return NULL;
}

/* Applies the tick's inputs. The first comes after what ends at this instant and before what would
 * begin, so that a cancel lets no further step start. Idle actors come last, so that a command gets
 * its actors before `does` takes them. */
static void take_inputs(struct sim *sim) {
    settle(sim, STAGE_ALARMS);
    for (size_t i = 0; i < sim->tick->input_count; i++) {
        const struct sim_input *input = &sim->tick->inputs[i];
        emit_input(sim, input);
        if (input->command->kind == COMMAND_DUMP) {
            cover(sim, input->command->sites.own);
            continue; /* a dump must not even change the order of events */
        }
        sim->asker =
            (struct asker){.kind = input->origin == ORIGIN_SCRIPT ? ASKER_SCRIPT : ASKER_CLIENT,
                           .line = input->command->line,
                           .input = sim->inputs_emitted,
                           .command = sim->inputs};
        struct interaction *bare = input->fleeting && input->command->kind == COMMAND_STEP
                                       ? hook_obey_text(sim, input->command->json, NULL)
                                       : tick_obey(sim, input->command, NULL);
        if (bare)
            bare->given = (struct source_line){.file = input->command->inputs_file,
                                               .line = input->command->written.line};
        settle(sim, STAGE_STEPS);
    }
}

static void save_keyframe_if_due(struct sim *sim) {
    struct journal *journal = &sim->journal;
    struct sim_tick *tick = sim->tick;
    tick->has_keyframe =
        journal->change_count - sim->changes_at_keyframe >=
        fixed_max(KEYFRAME_CHANGES_A_ROW * journal->row_count, KEYFRAME_LEAST_CHANGES);
    if (!tick->has_keyframe)
        return;
    sim->changes_at_keyframe = journal->change_count;
    tick->keyframe_at = tick->log->size;
    journal_save(journal, tick->mark.tick, tick->log);
    record_put(tick->feed, RECORD_KEYFRAME, &(struct keyframe){.tick = tick->mark.tick});
}

static void run_tick(void *context) {
    struct sim *sim = context;
    struct sim_tick *tick = sim->tick;
    size_t start = tick->log->size;
    sim->now_us = tick_start_us(sim->summary.ticks, sim->content->tick_rate);
    int64_t end_us = next_tick_us(sim, sim->now_us);
    sim->digest = 0;
    sim->inputs_emitted = 0;
    sim->mistake.status = STATUS_OK;
    sim->journal.out = tick->log;
    sim->journal.offset_us = 0;
    int64_t changes = sight_change_count(sim);
    bool refitted = sim->foreign || tick->reload;
    if (sim->foreign)
        snapshot_mend(sim);
    if (tick->reload)
        reload_run(sim);
    if (refitted)
        queues_review(sim);
    if (!sim->session)
        populate(sim);
    take_inputs(sim);
    settle(sim, STAGE_IDLE);
    sight_look(sim, changes);
    settle(sim, STAGE_IDLE);
    while (next_instant_us(sim) < end_us) {
        int64_t instant_us = next_instant_us(sim);
        invariants_watch(sim, instant_us);
        sim->journal.offset_us += instant_us - sim->now_us;
        sim->now_us = instant_us;
        settle(sim, STAGE_IDLE);
    }
    invariants_watch(sim, end_us);
    sight_keep_looking(sim, changes);
    interaction_log_requests(sim);
    journal_flush(&sim->journal);
    forget_names(sim);

    uint64_t hash = journal_chain(&sim->journal, sim->summary.hash, sim->digest);
    tick->mark = (struct mark){sim->summary.ticks, hash};
    save_keyframe_if_due(sim);
    if (tick->always_mark || tick->log->size > start)
        record_put(tick->log, RECORD_TICK, &tick->mark);
    if (tick->log->failed || tick->feed->failed)
        pool_fail_no_memory(&sim->pool);
    sim->summary =
        (struct end){.ticks = tick->mark.tick + 1, .ops = sim->counts->ops, .hash = hash};
}

enum status sim_tick(struct sim *sim, struct sim_tick *tick, struct error *error) {
    size_t log_size = tick->log->size;
    size_t feed_size = tick->feed->size;
    size_t held_size = tick->held ? tick->held->size : 0;
    sim->tick = tick;
    enum status status = pool_run(&sim->pool, run_tick, sim, error);
    sim->tick = NULL;
    if (status) {
        /* Discard the partial tick, which would not replay. */
        tick->log->size = log_size;
        tick->feed->size = feed_size;
        tick->has_keyframe = false;
        if (tick->held)
            tick->held->size = held_size;
    }
    return status;
}

static void lay_out(void *context) {
    struct sim *sim = context;
    populate(sim);
    solids_resume(sim);
}

enum status sim_lay_out(struct sim *sim, struct error *error) {
    struct bytes log = {0};
    struct bytes feed = {0};
    sim->tick = &(struct sim_tick){.log = &log, .feed = &feed};
    sim->journal.out = &log;
    enum status status = pool_run(&sim->pool, lay_out, sim, error);
    sim->tick = NULL;
    sim->journal.out = NULL;
    bytes_release(&log);
    bytes_release(&feed);
    return status;
}
