/* Reads a snapshot: loads its rows into the journal, and then builds the indexes over them. */
#include "base/hash.h"
#include "sim/autonomy/autonomy.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/senses/senses.h"
#include "sim/senses/sight.h"
#include "sim/snapshot/snapshot.h"
#include "sim/state/door.h"

struct restoring {
    struct sim *sim;
    bool trusted;
    struct arena notes;      /* holds what the next two maps point to */
    struct map provenances;  /* by the key hash of their rows */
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
            map_put(&sim->pool, &restoring->provenances, row->key_hash, provenance);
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

static const struct provenance *provenance_of(const struct restoring *restoring,
                                              const struct row *row) {
    static const struct provenance none;
    const struct provenance *provenance = map_get(&restoring->provenances, row->key_hash);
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

static const struct program *program_of(struct restoring *restoring, const struct row *row,
                                        struct asker asker) {
    struct sim *sim = restoring->sim;
    const struct interaction_fields *fields = row->fields;
    if (fields->name)
        return map_get_text(&sim->content->programs, fields->name);
    const struct program *program =
        asker.kind == ASKER_SCRIPT ? script_step(restoring, fields->command, asker.line) : NULL;
    if (program)
        return program;
    struct command command;
    struct error error;
    if (content_restore_command(sim->content, fields->command, &sim->pool, &command, &error))
        pool_fail_with(&sim->pool, &error);
    return command.call.program;
}

/* ---- Indexes */

static void index_session(struct restoring *restoring, struct row *row) {
    struct sim *sim = restoring->sim;
    sim->session = row;
    sim->counts = row->fields;
    sim->summary.ops = sim->counts->ops;
    sim->last_rule_line = rule_line_of(restoring, row);
}

static void index_interaction(struct restoring *restoring, struct row *row) {
    struct sim *sim = restoring->sim;
    const struct interaction_fields *fields = row->fields;
    const struct interaction_update *update = map_get(&restoring->updates, (uint64_t)row->key.id);
    struct asker asker = update ? kept_asker(update->asked_by) : (struct asker){0};
    const struct program *program = program_of(restoring, row, asker);
    ENSURE(program);
    struct interaction *interaction = interaction_adopt(sim, row, program);
    interaction->asker = asker;
    interaction->given = rule_line_of(restoring, row);
    /* Rows that were read from a recording may be all that is known. */
    int64_t latest_us = fields->start_us.set ? fields->start_us.value : sim->now_us;
    interaction->asked_us = update ? update->asked_us : latest_us;
}

static void index_timer(struct restoring *restoring, struct row *row) {
    const struct provenance *provenance = provenance_of(restoring, row);
    timer_adopt(restoring->sim, row, provenance->line, kept_asker(provenance->asker));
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
    {TABLE_ENTITIES, .adopt = entity_adopt},
    {TABLE_VARS, .adopt = entity_adopt_var},
    {TABLE_ROUTES, .adopt = pose_adopt_route},
    {TABLE_SIGHTINGS, .adopt = sighting_adopt},
    {TABLE_INTERACTIONS, .index = index_interaction},
    {TABLE_WAITS, .adopt = lane_adopt},
    {TABLE_CLAIMS, .adopt = claim_adopt},
    {TABLE_TIMERS, .index = index_timer},
};
_Static_assert(COUNT_OF(indexers) == TABLE_COUNT, "each table needs an indexer");

static void index_rows(struct restoring *restoring) {
    struct sim *sim = restoring->sim;
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        LIST_EACH (row, &sim->journal.rows[indexers[i].table], struct row, in_table) {
            if (indexers[i].adopt)
                indexers[i].adopt(sim, row);
            else
                indexers[i].index(restoring, row);
            arena_reset(&sim->scratch);
        }
    }
}

/* Schedules each actor's next look at the offers, footstep and zone crossing, which follow from the
 * rows and the time. */
static void resume(struct sim *sim) {
    autonomy_resume(sim);
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        footsteps_resume(sim, entity);
        visits_resume(sim, entity);
    }
}

void snapshot_read(struct sim *sim, struct span snapshot, bool trusted) {
    struct restoring restoring = {.sim = sim, .trusted = trusted, .notes.pool = &sim->pool};
    if (!snapshot.size)
        return;
    load_records(&restoring, snapshot);
    sim->summary = (struct end){.ticks = restoring.mark.tick + 1, .hash = restoring.mark.hash};
    sim->now_us = tick_start_us(sim->summary.ticks, sim->content->tick_rate) - 1;
    sim->journal.change_count = restoring.keyframe.changes;
    index_rows(&restoring);
    resume(sim);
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
