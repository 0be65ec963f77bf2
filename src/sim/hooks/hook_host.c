/* A hook's time, random numbers, paths, commands and timers. Here and in the other files of
 * hook_host.h, each call that can allocate has its own pool_run, so that no failure jumps across a
 * hook's code. */
#include "sim/hooks/hook_host.h"

#include "content/limits.h"
#include "sim/hooks/hook_draft.h"
#include "sim/schedule/timer.h"
#include "sim/steps/route_goal.h"

#include <string.h>

int64_t host_now_us(const struct sim *sim) {
    return sim->now_us;
}

const char *host_hook_actor(const struct sim *sim) {
    return sim->running_hook->actor;
}

const struct program *host_program(const struct sim *sim, const char *name) {
    return map_get_text(&sim->content->programs, name);
}

struct tick_counter *hook_streams(struct sim *sim) {
    const struct hook_call *call = sim->running_hook;
    struct entity *actor = call->actor ? map_get_text(&sim->entities, call->actor) : NULL;
    return actor ? &actor->hook_streams : &sim->hook_streams;
}

struct random host_stream(struct sim *sim) {
    const struct hook_call *call = sim->running_hook;
    struct tick_counter *streams = hook_streams(sim);
    if (streams->tick != sim->summary.ticks)
        *streams = (struct tick_counter){.tick = sim->summary.ticks};
    struct random stream = random_stream(sim->seed, call->actor, "rules");
    stream.key = hash_number(hash_number(stream.key, (uint64_t)sim->now_us), streams->count++);
    return stream;
}

struct path_query {
    struct sim *sim;
    struct route_wish wish;
    struct points *way;
};

static void find_path(void *context) {
    struct path_query *query = context;
    struct sim *sim = query->sim;
    struct route_goal goal = route_goal_of(sim, &query->wish);
    struct path_answer answer = {.actor = sim->running_hook->actor,
                                 .points = route_goal_way(sim, &goal).points};
    if (hook_draft_of(sim))
        hook_draft_path(sim, answer.points);
    else
        emit_answer(sim, RECORD_PATH, &answer);
    *query->way = answer.points.count >= 2 ? answer.points : (struct points){0};
}

/* A recording of a C hook has only the point, so the target is found from that. */
static struct entity *solid_at(const struct sim *sim, struct point at) {
    const struct solid *solid = world_solid_around(sim->world, at, 0);
    struct entity *entity = solid ? host_living(sim, solid->name) : NULL;
    return entity && point_equal(pose_position(sim, entity), at) ? entity : NULL;
}

enum status host_path(struct sim *sim, const char *walker, struct point from, struct point to,
                      bool to_entity, struct points *way, struct error *error) {
    const struct entity *entity = host_living(sim, walker);
    struct entity object = {.kind = &(struct kind){0}};
    struct path_query query = {
        sim,
        {.from = from,
         .radius_mm = entity ? entity->kind->radius_mm : sim->content->walker_radius_mm,
         .spot = {.at = to, .approach = to},
         .alone = true},
        way};
    if (to_entity) {
        struct entity *solid = solid_at(sim, to);
        query.wish.to.entity = solid ? solid : &object;
    }
    enum status status = pool_run(&sim->pool, find_path, &query, error);
    if (status)
        host_forbid_skip(sim);
    return status;
}

size_t host_timer_count(const struct sim *sim, const char *entity) {
    const struct entity *found = host_living(sim, entity);
    const struct drafted_entity *drafted = hook_drafted(sim, entity);
    size_t count = drafted ? drafted->timers.count : 0;
    LIST_EACH (timer, found ? &found->timers : &sim->unowned_timers, struct timer, in_entity) {
        count += timer->fields->kind == TIMER_HOOK;
    }
    return count;
}

void host_note_line(struct sim *sim, const char *file, int line) {
    const struct hook_call *call = sim->running_hook;
    sim->last_rule_line = (struct source_line){.file = file, .line = line};
    sim->asker = (struct asker){.kind = file ? ASKER_RULE : ASKER_HOST,
                                .line = line ? sim->lines_before_rules + line : 0,
                                .hook = hook_names[call->kind],
                                .interaction = call->interaction,
                                .op = call->cause};
}

enum status hook_check_name(const char *name, const char *what, struct error *error) {
    size_t size = strlen(name);
    bool plain = size && size <= LIMIT_NAME_BYTES && text_valid_prefix(name, size) == size;
    for (size_t i = 0; plain && i < size; i++)
        plain = (unsigned char)name[i] >= ' ';
    return plain ? STATUS_OK
                 : error_set(error, STATUS_BAD_INPUT,
                             "the name of %s must be 1 to %d bytes of UTF-8 on one line", what,
                             LIMIT_NAME_BYTES);
}

/* Returns whether a command may use a name that is not in the scenario: the entity exists, is about
 * to be spawned, or was passed to the hook. */
static bool is_known(const void *context, const char *name) {
    const struct sim *sim = context;
    const struct entity *entity = map_get_text(&sim->entities, name);
    const struct drafted_entity *drafted = hook_drafted(sim, name);
    return (drafted && drafted->is_spawned) ||
           (entity && !entity->door && (entity->row || entity->timers.first)) ||
           hook_was_passed(sim->running_hook, name);
}

enum status hook_compile(const struct sim *sim, const char *json, struct pool *pool,
                         struct command *command, struct error *error) {
    return content_compile_hook_command(sim->content, json, (struct known_names){is_known, sim},
                                        pool, command, error);
}

struct command_call {
    struct sim *sim;
    const char *json;
    struct command command;
};

static void postpone(void *context) {
    struct command_call *order = context;
    if (hook_draft_of(order->sim))
        hook_draft_command(order->sim, order->json, &order->command);
    else
        hook_timer_postpone(order->sim, &order->command);
}

enum status host_command(struct sim *sim, const char *json, struct error *error) {
    struct pool pool = {0};
    struct command_call order = {.sim = sim, .json = json};
    enum status status = hook_compile(sim, json, &pool, &order.command, error);
    if (!status)
        status = pool_run(&sim->pool, postpone, &order, error);
    pool_release(&pool);
    return status;
}

struct timer_call {
    struct sim *sim;
    struct entity *entity;
    const char *name;
    struct maybe_int delay_us;
};

static void set_timer(void *context) {
    struct timer_call *setting = context;
    if (hook_draft_of(setting->sim))
        hook_draft_timer(setting->sim, setting->entity ? setting->entity->name : NULL,
                         setting->name, setting->delay_us);
    else
        hook_timer_set(setting->sim, setting->entity, setting->name, setting->delay_us);
}

enum status host_timer(struct sim *sim, const char *entity, const char *name,
                       struct maybe_int delay_us, struct error *error) {
    struct timer_call setting = {sim, host_living(sim, entity), name, delay_us};
    if (entity && !setting.entity && hook_role_named(sim, entity).part)
        return error_set(error, STATUS_BAD_INPUT, "%s is a part; only its parent can have a timer",
                         entity);
    if (entity && !setting.entity)
        return error_set(error, STATUS_BAD_INPUT, "%s does not exist", entity);
    if (hook_check_name(name, "a timer", error))
        return error->status;
    if (delay_us.value < 0 || delay_us.value > LIMIT_TIME_US)
        return error_set(error, STATUS_BAD_INPUT, "a timer must be from 0 seconds to a year");
    return pool_run(&sim->pool, set_timer, &setting, error);
}

void host_record_actions(struct sim *sim, const struct hook_actions *actions) {
    struct hook_actions kept = *actions;
    if (actions->error && host_may_skip(sim))
        kept.actions.count = 0; /* they are undone, so a replay needs only the failure */
    record_put(sim->tick->log, RECORD_HOOK, &kept);
}
