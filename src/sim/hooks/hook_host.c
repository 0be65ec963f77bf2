/* Each call that can allocate has its own pool_run, so that no failure jumps across a hook's
 * code. */
#include "sim/hooks/hook_host.h"

#include "base/sort.h"
#include "content/limits.h"
#include "sim/hooks/hook_draft.h"
#include "sim/schedule/timer.h"
#include "sim/senses/senses.h"
#include "sim/senses/sight.h"
#include "sim/steps/effect.h"

#include <stdio.h>
#include <string.h>

static struct entity *living(const struct sim *sim, const char *name) {
    struct entity *entity = name ? map_get_text(&sim->entities, name) : NULL;
    return entity_is_alive(entity) ? entity : NULL;
}

int64_t host_now_us(const struct sim *sim) {
    return sim->now_us;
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

bool host_entity(const struct sim *sim, const char *name, struct host_entity *entity) {
    const struct entity *found = living(sim, name);
    if (!found)
        return false;
    struct pose pose = pose_of(sim, found);
    *entity = (struct host_entity){.name = found->name,
                                   .like = found->kind->name,
                                   .at = pose.at,
                                   .facing = pose.facing,
                                   .actor = found->kind->actor,
                                   .busy = found->queued.first || found->busy.first};
    return true;
}

bool host_sees(const struct sim *sim, const char *watcher, const char *other) {
    return sight_can_see(sim, living(sim, watcher), living(sim, other));
}

/* Finds a part such as "sofa.left", and gives the point where a route to it would end. */
static bool find_part(const struct sim *sim, const char *name, struct point *at) {
    const char *dot = strrchr(name, '.');
    char owner[LIMIT_NAME_BYTES + 1];
    if (!dot || dot - name > LIMIT_NAME_BYTES)
        return false;
    (void)snprintf(owner, sizeof owner, "%.*s", (int)(dot - name), name);
    struct spot spot;
    struct resolved_role role = {.entity = map_get_text(&sim->entities, owner), .part = dot + 1};
    if (!entity_is_alive(role.entity) || !role_spot(sim, role, &spot))
        return false;
    *at = spot.approach;
    return true;
}

bool host_place(const struct sim *sim, const char *name, struct point *at) {
    const struct entity *entity = living(sim, name);
    const struct door_def *door = entity ? NULL : map_get_text(&sim->content->door_names, name);
    if (entity || door)
        *at = entity ? pose_position(sim, entity) : door->at;
    return entity || door || find_part(sim, name, at);
}

struct point host_floor_at(const struct sim *sim, struct point at) {
    return level_floor_at(sim->content->level, at.x, at.z);
}

/* Returns a variable as the running hook has left it. */
static struct var var_as_seen(const struct sim *sim, const struct entity *entity,
                              const char *name) {
    const struct drafted_entity *drafted = hook_drafted(sim, entity->name);
    const struct var *var = drafted ? map_get_text(&drafted->vars_by_name, name) : NULL;
    return var ? *var : entity_whole_var(sim, entity, name);
}

struct value host_var(const struct sim *sim, const char *entity, const char *name) {
    const struct entity *found = living(sim, entity);
    return found ? var_as_seen(sim, found, name).value : (struct value){0};
}

struct vars host_vars_into(const struct sim *sim, const char *entity, struct var *vars) {
    const struct entity *found = living(sim, entity);
    const struct drafted_entity *drafted = hook_drafted(sim, entity);
    struct vars written = found ? entity_vars_into(sim, found, vars) : (struct vars){0};
    if (!found || !drafted)
        return written;
    size_t count = 0;
    for (size_t i = 0; i < written.count; i++)
        if (!map_get_text(&drafted->vars_by_name, vars[i].name))
            vars[count++] = vars[i];
    for (size_t i = 0; i < drafted->vars.count; i++)
        if (drafted->vars.items[i]->value.kind != VALUE_NONE)
            vars[count++] = *drafted->vars.items[i];
    return (struct vars){vars, count};
}

struct vars_query {
    struct sim *sim;
    const char *entity;
    struct vars *vars;
};

static void list_vars(void *context) {
    struct vars_query *query = context;
    struct var *room = SCRATCH(query->sim, struct var, host_var_count(query->sim, query->entity));
    *query->vars = host_vars_into(query->sim, query->entity, room);
}

enum status host_vars(struct sim *sim, const char *entity, struct vars *vars, struct error *error) {
    return pool_run(&sim->pool, list_vars, &(struct vars_query){sim, entity, vars}, error);
}

struct near_query {
    struct sim *sim;
    struct point centre;
    int64_t radius_mm;
    struct host_names *actors;
};

struct neighbour {
    int64_t distance_mm;
    const struct entity *entity;
};

static int by_distance(const void *first, const void *second) {
    const struct neighbour *a = first;
    const struct neighbour *b = second;
    if (a->distance_mm != b->distance_mm)
        return a->distance_mm < b->distance_mm ? -1 : 1;
    return compare_numbers(a->entity->order, b->entity->order);
}

static void find_near(void *context) {
    struct near_query *query = context;
    struct sim *sim = query->sim;
    struct entities near = nearby_actors(sim, query->centre, query->radius_mm);
    struct neighbour *neighbours = SCRATCH(sim, struct neighbour, near.count);
    const char **names = SCRATCH(sim, const char *, near.count);
    for (size_t i = 0; i < near.count; i++)
        neighbours[i] = (struct neighbour){
            point_distance(query->centre, pose_position(sim, near.items[i])), near.items[i]};
    sort_items(neighbours, near.count, sizeof *neighbours, by_distance);
    for (size_t i = 0; i < near.count; i++)
        names[i] = neighbours[i].entity->name;
    *query->actors = (struct host_names){names, near.count};
}

enum status host_near(struct sim *sim, struct point centre, int64_t radius_mm,
                      struct host_names *actors, struct error *error) {
    return pool_run(&sim->pool, find_near, &(struct near_query){sim, centre, radius_mm, actors},
                    error);
}

struct path_query {
    struct sim *sim;
    struct path_question question;
    struct points *way;
};

static void find_path(void *context) {
    struct path_query *query = context;
    struct sim *sim = query->sim;
    struct path_answer answer = {.actor = sim->running_hook->actor};
    answer.points = sim_ask_way(sim, &query->question).points;
    size_t count = answer.points.count;
    struct point *points = SCRATCH(sim, struct point, count);
    for (size_t i = 0; i < count; i++)
        points[i] = answer.points.items[i];
    if (hook_draft_of(sim))
        hook_draft_path(sim, (struct points){points, count});
    else
        emit_answer(sim, RECORD_PATH, &answer);
    *query->way = (struct points){points, count >= 2 ? count : 0};
}

enum status host_path(struct sim *sim, const char *walker, struct point from, struct point to,
                      bool to_entity, struct points *way, struct error *error) {
    const struct entity *entity = walker ? map_get_text(&sim->entities, walker) : NULL;
    int32_t radius_mm =
        entity && entity->row ? entity->kind->radius_mm : sim->content->walker_radius_mm;
    struct path_query query = {
        sim,
        {.from = from, .to = to, .radius_mm = radius_mm, .reach_mm = to_entity ? ARMS_REACH_MM : 0},
        way};
    /* The path to a solid ends beside it, however large it is and however wide the walker. */
    const struct solid *solid = to_entity ? world_solid_around(sim->world, to, 0) : NULL;
    if (solid)
        query.question.reach_mm += fixed_max(radius_mm - sim->content->walker_radius_mm, 0) -
                                   solid_distance_mm(solid, point2_of(to));
    enum status status = pool_run(&sim->pool, find_path, &query, error);
    if (status)
        host_forbid_skip(sim);
    return status;
}

size_t host_var_count(const struct sim *sim, const char *entity) {
    const struct entity *found = living(sim, entity);
    const struct drafted_entity *drafted = hook_drafted(sim, entity);
    return (found ? found->vars.count : 0) + (drafted ? drafted->vars.count : 0);
}

size_t host_timer_count(const struct sim *sim, const char *entity) {
    const struct entity *found = living(sim, entity);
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

static enum status check_name(const char *name, const char *what, struct error *error) {
    size_t size = strlen(name);
    bool plain = size && size <= LIMIT_NAME_BYTES && text_valid_prefix(name, size) == size;
    for (size_t i = 0; plain && i < size; i++)
        plain = (unsigned char)name[i] >= ' ';
    return plain ? STATUS_OK
                 : error_set(error, STATUS_BAD_INPUT,
                             "the name of %s must be 1 to %d bytes of UTF-8 on one line", what,
                             LIMIT_NAME_BYTES);
}

static enum status check_value(struct value value, struct error *error) {
    size_t size = value.kind == VALUE_TEXT ? strlen(value.text) : 0;
    if (size && (size > LIMIT_TEXT_BYTES || text_valid_prefix(value.text, size) != size))
        return error_set(error, STATUS_BAD_INPUT,
                         "a variable's text must be at most %d bytes of UTF-8", LIMIT_TEXT_BYTES);
    if (value.number < -LIMIT_VARIABLE || value.number > LIMIT_VARIABLE)
        return error_set(error, STATUS_BAD_INPUT, "the number is too large for a variable");
    return STATUS_OK;
}

struct assignment {
    struct sim *sim;
    struct entity *entity;
    struct var var;
};

static enum status fail_chain(struct error *error) {
    return error_set(error, STATUS_FAILED, "hooks have raised one another %d times at one instant",
                     HOOK_CHAIN_LIMIT);
}

static void draft_assignment(void *context) {
    struct assignment *assignment = context;
    hook_draft_set_var(assignment->sim, assignment->entity, assignment->var);
}

static void assign(void *context) {
    struct assignment *assignment = context;
    struct sim *sim = assignment->sim;
    const struct hook_call *call = sim->running_hook;
    struct timer_fields effect = {.op = {.kind = OP_VARS,
                                         .actor = assignment->entity->name,
                                         .cause = call->cause,
                                         .channels = {&call->gate, call->gate.mask != 0},
                                         .vars = {&assignment->var, 1}}};
    size_t raised = sim->raised.count;
    effect_emit(sim, &effect);
    sim->hooks_from_hooks += sim->raised.count - raised;
}

enum status host_set_var(struct sim *sim, const char *entity, struct var var, struct error *error) {
    struct assignment assignment = {sim, living(sim, entity), var};
    if (!assignment.entity)
        return error_set(error, STATUS_BAD_INPUT, "%s does not exist", entity);
    if (check_name(var.name, "a variable", error) || check_value(var.value, error))
        return error->status;
    struct var old = var_as_seen(sim, assignment.entity, var.name);
    if (old.value.kind == var.value.kind && old.value.number == var.value.number &&
        text_equal(old.value.text, var.value.text))
        return STATUS_OK;
    /* A drafted write cannot fail when it is done, so one that might raise a hook is refused here.
     */
    if (hook_draft_of(sim))
        return old.trend.levels.count && sim->hooks_from_hooks >= HOOK_CHAIN_LIMIT
                   ? fail_chain(error)
                   : pool_run(&sim->pool, draft_assignment, &assignment, error);
    if (pool_run(&sim->pool, assign, &assignment, error))
        return error->status;
    return !sim->content->skips_errors && sim->hooks_from_hooks > HOOK_CHAIN_LIMIT
               ? fail_chain(error)
               : STATUS_OK;
}

/* Returns whether a command may use a name that is not in the scenario: the entity exists, is about
 * to be spawned, or was passed to the hook. */
static bool is_known(const void *context, const char *name) {
    const struct sim *sim = context;
    const struct hook_call *call = sim->running_hook;
    const struct entity *entity = map_get_text(&sim->entities, name);
    const struct drafted_entity *drafted = hook_drafted(sim, name);
    bool known = (drafted && drafted->is_spawned) ||
                 (entity && !entity->door && (entity->row || entity->timers.first)) ||
                 text_equal(name, call->actor) || text_equal(name, call->other);
    for (size_t i = 0; !known && i < call->roles.count; i++)
        known = text_equal(name, call->roles.items[i].entity);
    return known;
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
    enum status status = content_compile_hook_command(
        sim->content, json, (struct known_names){is_known, sim}, &pool, &order.command, error);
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
    struct timer_call setting = {sim, living(sim, entity), name, delay_us};
    if (entity && !setting.entity)
        return error_set(error, STATUS_BAD_INPUT, "%s does not exist", entity);
    if (check_name(name, "a timer", error))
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
