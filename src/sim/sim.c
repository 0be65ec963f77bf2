/* Creates, saves, restores and finishes a simulation. */
#include "sim/autonomy/autonomy.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/senses/senses.h"
#include "sim/senses/sight.h"
#include "sim/state/door.h"

#include <stdlib.h>

static int64_t row_limit_of(const struct content *content) {
    int64_t limit = SIM_ROW_LIMIT + (int64_t)content->doors.count;
    for (size_t i = 0; i < content->cast.count; i++)
        limit += 1 + (int64_t)content->cast.items[i].kind->vars.count + SIM_ROWS_A_MEMBER;
    return limit;
}

static int64_t lines_before_rules(const struct content *content) {
    int64_t lines = 0;
    for (size_t i = 0; content->rules.name && i < content->sources.count; i++) {
        if (content->sources.items[i].text == content->rules.text)
            break;
        lines += lines_count(content->sources.items[i].text);
    }
    return lines;
}

enum status sim_create(const struct sim_def *def, struct sim **sim, struct error *error) {
    struct sim *made = *sim = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->content = def->content;
    made->seed = def->seed;
    made->hooks = def->hooks;
    made->raised_memory.pool = &made->pool;
    made->lines_before_rules = lines_before_rules(def->content);
    made->row_limit = row_limit_of(def->content);
    made->scratch.pool = made->journal.pool = &made->pool;
    if (content_make_world(def->content, &made->world, error)) {
        free(made);
        *sim = NULL;
        return error->status;
    }
    made->planners.world = made->world;
    made->planners.sectors = def->sectors;
    struct query_provider real = query_provider_from_planners(&made->planners);
    made->paths = def->provider.path ? def->provider : real;
    made->hearing = def->provider.hear ? def->provider : real;
    return STATUS_OK;
}

void sim_destroy(struct sim *sim) {
    if (!sim)
        return;
    hook_release_steps(sim);
    planners_release(&sim->planners);
    world_destroy(sim->world);
    journal_release(&sim->journal);
    pool_release(&sim->pool);
    free(sim);
}

/* Runs `work` with the time set to the end of the last tick, as it is in a restored simulation. */
static enum status run_between_ticks(struct sim *sim, void (*work)(void *context), void *context,
                                     struct error *error) {
    int64_t now_us = sim->now_us;
    sim->now_us = tick_start_us(sim->summary.ticks, sim->content->tick_rate) - 1;
    enum status status = pool_run(&sim->pool, work, context, error);
    sim->now_us = now_us;
    return status;
}

struct idle_check {
    struct sim *sim;
    bool is_idle;
};

static void check_idle(void *context) {
    struct idle_check *check = context;
    check->is_idle = !autonomy_would_start(check->sim);
}

bool sim_is_idle(struct sim *sim) {
    if (!sim->session || sight_has_looks_left(sim) || sim->interactions.count ||
        heap_least_key(&sim->alarms) != NEVER_US)
        return false;
    struct idle_check check = {sim, true};
    struct error error;
    (void)run_between_ticks(sim, check_idle, &check, &error); /* out of memory counts as idle */
    return check.is_idle;
}

struct outlook_call {
    struct sim *sim;
    struct entity *actor;
    struct outlook *outlook;
};

static void find_outlook(void *context) {
    struct outlook_call *call = context;
    *call->outlook = autonomy_outlook(call->sim, call->actor);
}

enum status sim_outlook(struct sim *sim, const char *actor, struct outlook *outlook,
                        struct error *error) {
    struct outlook_call call = {sim, map_get_text(&sim->entities, actor), outlook};
    *outlook = (struct outlook){0};
    return entity_is_alive(call.actor) ? run_between_ticks(sim, find_outlook, &call, error)
                                       : STATUS_OK;
}

bool sim_knows(const struct sim *sim, const char *name) {
    const struct entity *entity = map_get_text(&sim->entities, name);
    return entity && !entity->door && (entity->timers.first || !entity_name_is_free(entity, NULL));
}

bool sim_remembers(const struct sim *sim, const char *name) {
    return map_get_text(&sim->entities, name) != NULL;
}

struct sim_load sim_load(const struct sim *sim) {
    return (struct sim_load){sim->row_limit - sim->journal.row_count, (int64_t)sim->entities.count};
}

struct end sim_summary(const struct sim *sim) {
    return sim->summary;
}

void sim_set_failure_site(struct sim *sim, struct failure_site site) {
    sim->failure_site = site;
}

struct failure_site sim_failure_site(const struct sim *sim) {
    return sim->failure_site;
}

const struct error *sim_mistake(const struct sim *sim, struct failure_site *site) {
    *site = sim->mistake_site;
    return &sim->mistake;
}

enum status sim_warm_caches(struct sim *sim, struct error *error) {
    return planners_warm(&sim->planners, error);
}

void sim_drop_caches(struct sim *sim) {
    planners_release(&sim->planners);
}

struct transfer {
    struct sim *sim;
    struct bytes *out;
    struct span in;
};

static enum status run_transfer(void (*work)(void *context), struct transfer transfer,
                                struct error *error) {
    if (pool_run(&transfer.sim->pool, work, &transfer, error))
        return error->status;
    return transfer.out && transfer.out->failed ? error_no_memory(error) : STATUS_OK;
}

static void save(void *context) {
    struct transfer *transfer = context;
    const struct end *summary = &transfer->sim->summary;
    journal_save(&transfer->sim->journal, summary->ticks - 1, transfer->out);
    record_put(transfer->out, RECORD_TICK, &(struct mark){summary->ticks - 1, summary->hash});
}

enum status sim_save(struct sim *sim, struct bytes *snapshot, struct error *error) {
    return run_transfer(save, (struct transfer){.sim = sim, .out = snapshot}, error);
}

static void adopt_session(struct sim *sim, struct row *row) {
    sim->session = row;
    sim->counts = row->fields;
}

/* Rebuilds the indexes for a loaded row. Tables are saved in this order, so a row's references
 * already exist. */
static void (*const adopters[TABLE_COUNT])(struct sim *sim, struct row *row) = {
    [TABLE_ENTITIES] = entity_adopt,
    [TABLE_VARS] = entity_adopt_var,
    [TABLE_ROUTES] = pose_adopt_route,
    [TABLE_INTERACTIONS] = interaction_adopt,
    [TABLE_WAITS] = lane_adopt,
    [TABLE_TIMERS] = timer_adopt,
    [TABLE_SESSION] = adopt_session,
    [TABLE_DOORS] = door_adopt,
    [TABLE_DEMOLITIONS] = demolition_adopt,
    [TABLE_SIGHTINGS] = sighting_adopt,
    [TABLE_CLAIMS] = claim_adopt,
};

static void load_row(struct sim *sim, const struct change *saved) {
    const struct entity *entity = entity_named(sim, saved->entity);
    ENSURE(saved->table >= 0 && saved->table < TABLE_COUNT);
    struct row_key key = {(enum table)saved->table, entity ? entity->name : NULL, saved->name,
                          saved->id, saved->index};
    adopters[key.table](sim, journal_load(&sim->journal, key, saved->cells, &sim->scratch));
}

/* Schedules each actor's next footstep and zone crossing, which follow from the rows and the
 * time. */
static void resume_ways(struct sim *sim) {
    sim->now_us = tick_start_us(sim->summary.ticks, sim->content->tick_rate) - 1;
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        footsteps_resume(sim, entity);
        visits_resume(sim, entity);
    }
}

static void restore(void *context) {
    struct transfer *transfer = context;
    struct sim *sim = transfer->sim;
    uint64_t state_hash = 0;
    for (struct record record; !record_take(&transfer->in, &record); arena_reset(&sim->scratch)) {
        union record_value value;
        struct error error;
        if (record_get(&record, &sim->scratch, &value, &error))
            pool_fail_with(&sim->pool, &error);
        if (record.kind == RECORD_KEYFRAME)
            state_hash = value.keyframe.state_hash;
        else if (record.kind == RECORD_SAVED)
            load_row(sim, &value.change);
        else if (record.kind == RECORD_TICK)
            sim->summary = (struct end){.ticks = value.mark.tick + 1, .hash = value.mark.hash};
    }
    if (sim->journal.hash != state_hash)
        pool_fail(&sim->pool, STATUS_DAMAGED, "a snapshot does not match its hash");
    sim->summary.ops = sim->counts ? sim->counts->ops : 0;
    autonomy_resume(sim);
    resume_ways(sim);
}

enum status sim_restore(const struct sim_def *def, struct span snapshot, struct sim **sim,
                        struct error *error) {
    if (sim_create(def, sim, error))
        return error->status;
    if (!run_transfer(restore, (struct transfer){.sim = *sim, .in = snapshot}, error))
        return STATUS_OK;
    sim_destroy(*sim);
    *sim = NULL;
    return error->status;
}

static bool awaits_effect(const struct entity *entity) {
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        if (timer->fields->kind == TIMER_APPLY)
            return true;
    }
    return false;
}

static void finish(void *context) {
    struct transfer *transfer = context;
    struct sim *sim = transfer->sim;
    journal_verify(&sim->journal);
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        struct cue cue = {.kind = CUE_REMOVE, .actor = entity->name};
        if (awaits_effect(entity))
            continue;
        if (entity->door) {
            cue = (struct cue){.kind = CUE_DOOR,
                               .door = entity->name,
                               .open = SOME_INT(door_state(entity)->open),
                               .locked = SOME_INT(door_state(entity)->locked)};
        } else if (entity_is_alive(entity)) {
            const struct route_fields *route = pose_route(entity);
            cue.kind = CUE_SPAWN;
            cue.parent = entity->fields->parent;
            cue.at.set = !cue.parent;
            cue.at.value = route ? course_position(&route->course, NEVER_US) : entity->fields->at;
            cue.vars = entity_vars(sim, entity);
        }
        record_put(transfer->out, RECORD_RECAP, &cue);
        arena_reset(&sim->scratch);
    }
}

enum status sim_finish(struct sim *sim, struct bytes *expected, struct error *error) {
    return run_transfer(finish, (struct transfer){.sim = sim, .out = expected}, error);
}
