/* Creates and finishes a simulation, and answers questions about it between ticks. */
#include "sim/autonomy/autonomy.h"
#include "sim/schedule/group.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/senses/sight.h"
#include "sim/snapshot/snapshot.h"
#include "sim/state/door.h"

#include <stdlib.h>

static int64_t row_limit_of(const struct content *content) {
    int64_t limit = SIM_ROW_LIMIT + (int64_t)content->doors.count;
    for (size_t i = 0; i < content->cast.count; i++)
        limit += 1 + (int64_t)content->cast.items[i].kind->vars.count + SIM_ROWS_A_MEMBER;
    return limit + (content->world ? (int64_t)content->world->vars.count : 0);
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

enum status sim_init(struct sim *sim, const struct sim_def *def, struct error *error) {
    sim->content = def->content;
    sim->seed = def->seed;
    sim->hooks = def->hooks;
    sim->coverage = def->coverage;
    sim->raised_memory.pool = &sim->pool;
    sim->lines_before_rules = lines_before_rules(def->content);
    sim->row_limit = row_limit_of(def->content);
    sim->scratch.pool = sim->journal.pool = &sim->pool;
    if (!sim->world && content_make_world(def->content, &sim->world, error))
        return error->status;
    sim->planners.world = sim->world;
    sim->planners.sectors = def->sectors;
    sim->planners.links = def->content->links;
    struct query_provider real = query_provider_from_planners(&sim->planners);
    sim->paths = def->provider.path ? def->provider : real;
    sim->hearing = def->provider.hear ? def->provider : real;
    return STATUS_OK;
}

enum status sim_create(const struct sim_def *def, struct sim **sim, struct error *error) {
    *sim = calloc(1, sizeof **sim);
    if (!*sim)
        return error_no_memory(error);
    if (!sim_init(*sim, def, error))
        return STATUS_OK;
    free(*sim);
    *sim = NULL;
    return error->status;
}

void sim_release(struct sim *sim) {
    hook_release_steps(sim);
    sized_programs_release(sim);
    planners_release(&sim->planners);
    world_destroy(sim->world);
    journal_release(&sim->journal);
    pool_release(&sim->pool);
}

void sim_destroy(struct sim *sim) {
    if (sim)
        sim_release(sim);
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

/* With no alarm left, an interaction can wait only for a resync, or for something that a queue
 * will never get. */
static bool has_work_left(const struct sim *sim) {
    if (!sim->journal.rows[TABLE_WAITERS].first)
        return sim->interactions.count > 0;
    LIST_EACH (row, &sim->journal.rows[TABLE_ENTITIES], struct row, in_table) {
        if (((const struct entity_fields *)row->fields)->held)
            return true;
    }
    return false;
}

bool sim_is_idle(struct sim *sim) {
    if (!sim->session || sim->foreign || sight_has_looks_left(sim) ||
        heap_least_key(&sim->alarms) != NEVER_US || has_work_left(sim))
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

int64_t sim_free_rows(const struct sim *sim) {
    return sim->row_limit - sim->journal.row_count;
}

struct end sim_summary(const struct sim *sim) {
    return sim->summary;
}

int64_t sim_last_input(const struct sim *sim) {
    return sim->inputs;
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

static bool awaits_effect(const struct entity *entity) {
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        if (timer->fields->kind == TIMER_APPLY)
            return true;
    }
    return false;
}

struct finish_call {
    struct sim *sim;
    struct bytes *out;
};

static void finish(void *context) {
    struct finish_call *call = context;
    struct sim *sim = call->sim;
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
        } else if (entity->is_world) {
            cue.kind = CUE_VARS;
            cue.vars = entity_vars(sim, entity);
        } else if (entity_is_alive(entity)) {
            const struct route_fields *route = pose_route(entity);
            cue.kind = CUE_SPAWN;
            cue.parent = entity->fields->parent;
            cue.at.set = !cue.parent;
            cue.at.value = route ? course_position(&route->course, NEVER_US) : entity->fields->at;
            cue.vars = entity_vars(sim, entity);
        }
        record_put(call->out, RECORD_RECAP, &cue);
        arena_reset(&sim->scratch);
    }
}

enum status sim_finish(struct sim *sim, struct bytes *expected, struct error *error) {
    if (pool_run(&sim->pool, finish, &(struct finish_call){sim, expected}, error))
        return error->status;
    return expected->failed ? error_no_memory(error) : STATUS_OK;
}
