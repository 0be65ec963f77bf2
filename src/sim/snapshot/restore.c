/* Reads a snapshot: loads its rows into the journal, has them checked, and then builds the indexes
 * over them. */
#include "base/hash.h"
#include "base/sort.h"
#include "sim/autonomy/autonomy.h"
#include "sim/schedule/cohort.h"
#include "sim/schedule/group.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/senses/senses.h"
#include "sim/senses/sight.h"
#include "sim/snapshot/check.h"
#include "sim/snapshot/misfits.h"
#include "sim/snapshot/snapshot.h"
#include "sim/state/door.h"
#include "sim/state/solid.h"
#include "sim/steps/claim_queue.h"

/* Some 35 years. Sums of times and durations stay far from overflow. */
#define LATEST_US (INT64_C(1) << 50)

struct restoring {
    struct sim *sim;
    struct row_checker checker;
    struct map programs;     /* by interaction id */
    struct arena notes;      /* holds what the next two maps point to */
    struct map provenances;  /* by the journal_row_id of their rows */
    struct map updates;      /* the interaction records, by id */
    struct map script_steps; /* see script_key; filled when it is first needed */
    struct keyframe keyframe;
    struct mark mark;
};

static void decode(struct sim *sim, const struct record *record, struct arena *arena, void *value) {
    struct error error;
    if (record_get(record, arena, value, &error))
        pool_fail_with(&sim->pool, &error);
}

static struct row *load_row(struct sim *sim, const struct record *record) {
    struct change saved;
    decode(sim, record, &sim->scratch, &saved);
    struct row_key key = journal_key_of(&sim->journal, &saved);
    key.entity = key.entity ? entity_named(sim, key.entity)->name : NULL;
    return journal_load(&sim->journal, key, saved.cells, &sim->scratch);
}

static void load_records(struct restoring *restoring, struct span in) {
    struct sim *sim = restoring->sim;
    const struct row *row = NULL;
    size_t keyframes = 0;
    size_t marks = 0;
    struct record record;
    enum codec_result result = CODEC_OK;
    for (; !(result = record_take(&in, &record)); arena_reset(&sim->scratch)) {
        if (record.kind == RECORD_SAVED) {
            row = load_row(sim, &record);
        } else if (record.kind == RECORD_PROVENANCE && row) {
            struct provenance *provenance = arena_alloc(&restoring->notes, 1, sizeof *provenance);
            decode(sim, &record, &restoring->notes, provenance);
            map_put(&sim->pool, &restoring->provenances, journal_row_id(row), provenance);
        } else if (record.kind == RECORD_INTERACTION) {
            struct interaction_update *update = arena_alloc(&restoring->notes, 1, sizeof *update);
            decode(sim, &record, &restoring->notes, update);
            map_put(&sim->pool, &restoring->updates, (uint64_t)update->id, update);
        } else if (record.kind == RECORD_KEYFRAME) {
            decode(sim, &record, &sim->scratch, &restoring->keyframe);
            keyframes++;
        } else if (record.kind == RECORD_TICK) {
            decode(sim, &record, &sim->scratch, &restoring->mark);
            marks++;
        }
    }
    if (result != CODEC_END || keyframes != 1 || marks != 1 ||
        restoring->mark.tick != restoring->keyframe.tick)
        pool_fail(&sim->pool, STATUS_DAMAGED, "a snapshot is incomplete");
    if (sim->journal.hash != restoring->keyframe.state_hash ||
        sim->journal.row_count != restoring->keyframe.rows)
        pool_fail(&sim->pool, STATUS_DAMAGED, "a snapshot does not match its hash");
    if (!check_range(restoring->mark.tick, 0,
                     tick_containing(LATEST_US, sim->content->tick_rate)) ||
        restoring->keyframe.changes < 0 || !sim->journal.rows[TABLE_SESSION].first)
        pool_fail(&sim->pool, STATUS_DAMAGED, "a snapshot is not of any session's tick");
}

/* ---- Provenance */

/* Replaces the hook's name with the one that lasts for ever. */
static struct asker kept_asker(struct asker asker) {
    const char *hook = asker.hook;
    asker.hook = NULL;
    for (size_t i = 0; hook && i < HOOK_KIND_COUNT; i++)
        if (text_equal(hook, hook_names[i]))
            asker.hook = hook_names[i];
    return asker;
}

/* Keeps later commands from taking the number. Rows from a recording come without a count. */
static void note_command(struct sim *sim, int64_t command) {
    sim->inputs = fixed_clamp(command, sim->inputs, INT64_MAX / 2);
}

static const struct provenance *provenance_of(const struct restoring *restoring,
                                              const struct row *row) {
    static const struct provenance none;
    const struct provenance *provenance = map_get(&restoring->provenances, journal_row_id(row));
    return provenance ? provenance : &none;
}

static struct source_line rule_line_of(const struct restoring *restoring, const struct row *row) {
    const struct provenance *provenance = provenance_of(restoring, row);
    const char *path = provenance->file ? restoring->sim->content->rules_path : NULL;
    return (struct source_line){.file = path, .line = path ? provenance->line : 0};
}

/* ---- Programs */

static uint64_t script_key(const char *json, int64_t line) {
    return hash_text((uint64_t)line, json);
}

/* Finds the script's own copy of a bare step, whose steps know their lines. */
static const struct program *script_step(struct restoring *restoring, const char *json,
                                         int64_t line) {
    struct sim *sim = restoring->sim;
    const struct commands script = sim->content->script;
    for (size_t i = restoring->script_steps.count ? script.count : 0; i < script.count; i++)
        if (script.items[i].kind == COMMAND_STEP)
            map_put(&sim->pool, &restoring->script_steps,
                    script_key(script.items[i].json, script.items[i].line), &script.items[i]);
    const struct command *command = map_get(&restoring->script_steps, script_key(json, line));
    return command && text_equal(command->json, json) ? command->call.program : NULL;
}

/* Returns NULL if the content has no program for the row. */
static const struct program *program_of(struct restoring *restoring, const struct row *row) {
    struct sim *sim = restoring->sim;
    const struct interaction_fields *fields = row->fields;
    const struct interaction_update *update = map_get(&restoring->updates, (uint64_t)row->key.id);
    if (fields->name)
        return group_program(sim, sim->content, map_get_text(&sim->content->programs, fields->name),
                             fields->roles);
    if (!fields->command)
        return NULL;
    const struct program *program =
        update && update->asked_by.kind == ASKER_SCRIPT
            ? script_step(restoring, fields->command, update->asked_by.line)
            : NULL;
    if (program)
        return program;
    struct command command;
    struct error error;
    if (!content_restore_command(sim->content, fields->command, &sim->pool, &command, &error))
        return command.kind == COMMAND_STEP ? command.call.program : NULL;
    if (error_is_no_memory(&error))
        pool_fail_with(&sim->pool, &error);
    return NULL;
}

static void find_programs(struct restoring *restoring) {
    struct sim *sim = restoring->sim;
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        map_put(&sim->pool, &restoring->programs, (uint64_t)row->key.id,
                program_of(restoring, row));
    }
}

/* Returns an interaction's record. Rows that were read from a recording may come without one. */
static struct interaction_update request_of(const struct restoring *restoring,
                                            const struct row *row) {
    const struct interaction_fields *fields = row->fields;
    const struct interaction_update *update = map_get(&restoring->updates, (uint64_t)row->key.id);
    int64_t latest_us = fields->start_us.set ? fields->start_us.value : restoring->sim->now_us;
    const char *name = update && update->name ? update->name : "step";
    return (struct interaction_update){.id = row->key.id,
                                       .name = fields->name ? fields->name : name,
                                       .actor = row->key.entity,
                                       .asked_us = update ? update->asked_us : latest_us,
                                       .start_us = fields->start_us,
                                       .outcome = fields->outcome,
                                       .reason = update ? update->reason : NULL,
                                       .asked_by = update ? kept_asker(update->asked_by)
                                                          : (struct asker){0}};
}

/* ---- Indexes */

static void index_session(struct restoring *restoring, struct row *row) {
    struct sim *sim = restoring->sim;
    sim->session = row;
    sim->summary.ops = sim->counts->ops;
    sim->last_rule_line = rule_line_of(restoring, row);
}

/* Records do not say who steers, and a client is the one who may be gone. */
static void index_entity(struct restoring *restoring, struct row *row) {
    entity_adopt(restoring->sim, row);
    entity_named(restoring->sim, row->key.entity)->steered_by_client =
        restoring->keyframe.foreign || provenance_of(restoring, row)->asker.kind == ASKER_CLIENT;
}

static void index_interaction(struct restoring *restoring, struct row *row) {
    const struct program *program = map_get(&restoring->programs, (uint64_t)row->key.id);
    ENSURE(program);
    struct interaction_update request = request_of(restoring, row);
    struct interaction *interaction = interaction_adopt(restoring->sim, row, program);
    interaction->asker = request.asked_by;
    note_command(restoring->sim, request.asked_by.command);
    interaction->asked_us = request.asked_us;
    interaction->reason = pool_copy_text(&restoring->sim->pool, request.reason);
    interaction->given = rule_line_of(restoring, row);
    const struct interaction_update *update = map_get(&restoring->updates, (uint64_t)row->key.id);
    struct ints lives = update ? update->lives : (struct ints){0};
    if (lives.count && lives.count == program->role_count - program->declared_roles)
        interaction->lives =
            pool_copy(&restoring->sim->pool, lives.items, lives.count * sizeof *lives.items);
}

static void index_timer(struct restoring *restoring, struct row *row) {
    const struct provenance *provenance = provenance_of(restoring, row);
    const struct site_table *sites = restoring->sim->content->sites;
    struct timer *timer =
        timer_adopt(restoring->sim, row, provenance->line, kept_asker(provenance->asker));
    timer->step_site = site_find(sites, provenance->step_site);
    timer->handler_site = site_find(sites, provenance->handler_site);
}

/* Each table comes after those that its rows refer to. It has one of the two functions. */
static const struct {
    enum table table;
    void (*adopt)(struct sim *sim, struct row *row);
    void (*index)(struct restoring *restoring, struct row *row);
} indexers[] = {
    {TABLE_SESSION, .index = index_session},
    {TABLE_DOORS, .adopt = door_adopt},
    {TABLE_DEMOLITIONS, .adopt = demolition_adopt},
    {TABLE_ENTITIES, .index = index_entity},
    {TABLE_VARS, .adopt = entity_adopt_var},
    {TABLE_ROUTES, .adopt = pose_adopt_route},
    {TABLE_SIGHTINGS, .adopt = sighting_adopt},
    {TABLE_INTERACTIONS, .index = index_interaction},
    {TABLE_WAITS, .adopt = lane_adopt},
    {TABLE_CLAIMS, .adopt = claim_adopt},
    {TABLE_WAITERS, .adopt = waiter_adopt},
    {TABLE_TIMERS, .index = index_timer},
};
_Static_assert(COUNT_OF(indexers) == TABLE_COUNT, "each table needs an indexer");

static void keep_misfit(struct restoring *restoring, struct row *row, const char *problem) {
    struct sim *sim = restoring->sim;
    struct misfit misfit = {.row = row, .problem = problem};
    if (row->key.table == TABLE_INTERACTIONS) {
        struct interaction_update request = request_of(restoring, row);
        type_copy(&sim->pool, &type_interaction_update, &misfit.request, &request);
    }
    VEC_PUSH(&sim->pool, &sim->foreign->rows, misfit);
}

static void index_rows(struct restoring *restoring) {
    struct sim *sim = restoring->sim;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        LIST_EACH (row, &sim->journal.rows[indexers[i].table], struct row, in_table) {
            const char *problem = map_get(&restoring->checker.misfits, journal_row_id(row));
            if (problem)
                keep_misfit(restoring, row, problem);
            else if (indexers[i].adopt)
                indexers[i].adopt(sim, row);
            else
                indexers[i].index(restoring, row);
            arena_reset(&sim->scratch);
        }
    }
}

struct placed_lane {
    struct lane *lane;
    int64_t place, row_order;
};

static int by_place(const void *first, const void *second) {
    const struct placed_lane *a = first;
    const struct placed_lane *b = second;
    return a->place != b->place ? compare_numbers(a->place, b->place)
                                : compare_numbers(a->row_order, b->row_order);
}

/* Taking turns depends on which of an entity's busy lanes comes first; see lane_occupant. */
static void order_busy_lanes(struct restoring *restoring, struct entity *entity) {
    struct sim *sim = restoring->sim;
    VEC(struct placed_lane) lanes = {0};
    if (entity->busy.first == entity->busy.last)
        return;
    while (entity->busy.first) {
        struct lane *lane = OWNER_OF(entity->busy.first, struct lane, in_busy);
        list_remove(&entity->busy, &lane->in_busy);
        VEC_PUSH(&sim->pool, &lanes,
                 (struct placed_lane){lane, provenance_of(restoring, lane->row)->place,
                                      (int64_t)lanes.count});
    }
    sort_items(lanes.items, lanes.count, sizeof *lanes.items, by_place);
    for (size_t i = 0; i < lanes.count; i++)
        list_append(&entity->busy, &lanes.items[i].lane->in_busy);
    pool_free(&sim->pool, lanes.items);
}

/* Also schedules each actor's next look at the offers, footstep and zone crossing, which follow
 * from the rows and the time. */
static void finish_indexes(struct restoring *restoring) {
    struct sim *sim = restoring->sim;
    solids_resume(sim);
    queues_resume(sim);
    autonomy_resume(sim);
    cohorts_refresh(sim);
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        order_busy_lanes(restoring, entity);
        footsteps_resume(sim, entity);
        visits_resume(sim, entity);
    }
}

void snapshot_read(struct sim *sim, struct span snapshot, bool trusted) {
    struct restoring restoring = {.sim = sim, .notes.pool = &sim->pool};
    if (!snapshot.size)
        return;
    load_records(&restoring, snapshot);
    sim->summary = (struct end){.ticks = restoring.mark.tick + 1, .hash = restoring.mark.hash};
    sim->now_us = tick_start_us(sim->summary.ticks, sim->content->tick_rate) - 1;
    sim->counts = OWNER_OF(sim->journal.rows[TABLE_SESSION].first, struct row, in_table)->fields;
    sim->journal.change_count = restoring.keyframe.changes;
    note_command(sim, restoring.keyframe.inputs);
    sim->foreign = restoring.keyframe.foreign ? POOL_NEW(&sim->pool, struct misfits) : NULL;
    find_programs(&restoring);
    restoring.checker = (struct row_checker){
        .sim = sim, .foreign = restoring.keyframe.foreign, .programs = &restoring.programs};
    if (!trusted)
        check_rows(&restoring.checker);
    index_rows(&restoring);
    finish_indexes(&restoring);
    check_release(&restoring.checker);
    map_release(&sim->pool, &restoring.programs);
    map_release(&sim->pool, &restoring.provenances);
    map_release(&sim->pool, &restoring.updates);
    map_release(&sim->pool, &restoring.script_steps);
    arena_release(&restoring.notes);
}

struct restore_call {
    struct sim *sim;
    struct span snapshot;
};

static void restore(void *context) {
    struct restore_call *call = context;
    snapshot_read(call->sim, call->snapshot, false);
}

enum status sim_restore(const struct sim_def *def, struct span snapshot, struct sim **sim,
                        struct error *error) {
    if (sim_create(def, sim, error))
        return error->status;
    if (!pool_run(&(*sim)->pool, restore, &(struct restore_call){*sim, snapshot}, error))
        return STATUS_OK;
    sim_destroy(*sim);
    *sim = NULL;
    return error->status;
}
