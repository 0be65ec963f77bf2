/* Checks keys, the session, and the world's rows: entities, variables, routes and scenery. */
#include "sim/snapshot/check.h"

#include "record/value.h"
#include "sim/schedule/group.h"
#include "world/slide.h"

#include <inttypes.h>

/* Ids are shifted to make the keys of heaps. No session comes near these. */
#define MOST_BIRTHS (INT64_C(1) << 35)
#define MOST_INTERACTIONS (INT64_C(1) << 36)
#define MOST_TIMERS (INT64_C(1) << 40)
#define MOST_OTHERS (INT64_C(1) << 52)
/* A walk's times, in microseconds, must not overflow at 1 mm a second. */
#define LONGEST_WALK_MM (INT64_C(1) << 42)
#define CARRY_LIMIT INT64_C(1000000000000)

static _Noreturn void refuse(const struct row_checker *checker, const struct row *row,
                             const char *problem) {
    const struct row_key *key = &row->key;
    struct error where;
    error_set(&where, STATUS_DAMAGED, "%s", tables[key->table].name);
    if (key->entity)
        error_set(&where, STATUS_DAMAGED, "%s, for %.255s", where.message, key->entity);
    if (key->id)
        error_set(&where, STATUS_DAMAGED, "%s, number %" PRId64, where.message, key->id);
    pool_fail(&checker->sim->pool, STATUS_DAMAGED, "the state's table %s: %s", where.message,
              problem);
}

const void *check_find(const struct row_checker *checker, enum table table, const char *entity) {
    uint64_t hash = journal_key_id((struct row_key){.table = table, .entity = entity});
    const struct row *row = entity ? map_get(&checker->rows, hash) : NULL;
    return row && row->key.table == table ? row->fields : NULL;
}

static const struct entity_fields *find_living(const struct row_checker *checker,
                                               const char *name) {
    const struct entity_fields *entity = check_find(checker, TABLE_ENTITIES, name);
    return entity && !entity->unborn ? entity : NULL;
}

bool check_op_id(const struct row_checker *checker, int64_t op) {
    return check_range(op, 0, checker->sim->counts->ops);
}

bool check_channel(const struct row_checker *checker, const struct channel *channel) {
    return check_op_id(checker, channel->op) && check_range(channel->mask, 0, MASK_WHOLE) &&
           check_range(channel->slot, 0, INT32_MAX);
}

bool check_gate(const struct row_checker *checker, const struct channel *gate) {
    return !gate->entity && check_channel(checker, gate);
}

bool check_bindings(struct bindings roles) {
    for (size_t i = 0; i < roles.count; i++)
        if (roles.items[i].part && !roles.items[i].entity)
            return false;
    return true;
}

bool check_request(const struct row_checker *checker, const struct request *request) {
    const struct program *program =
        request->name ? map_get_text(&checker->sim->content->programs, request->name) : NULL;
    return program && group_request_fits(program, request->roles) && check_bindings(request->roles);
}

static bool is_a_number(int64_t number) {
    return fixed_abs(number) <= TREND_NUMBER_LIMIT;
}

bool check_var(const struct var *var) {
    const struct trend *trend = &var->trend;
    for (size_t i = 0; i < trend->levels.count; i++)
        if (!is_a_number(trend->levels.items[i]) ||
            (i && trend->levels.items[i] < trend->levels.items[i - 1]))
            return false;
    struct values items = value_items(&var->value);
    for (size_t i = 0; i < items.count; i++)
        if (!is_a_number(items.items[i].number))
            return false;
    return var->name && is_a_number(trend->min.value) && is_a_number(trend->max.value) &&
           trend->levels.count <= LIMIT_LEVELS &&
           (!trend->min.set || !trend->max.set || trend->min.value <= trend->max.value) &&
           fixed_abs(trend->rate.value) <= TREND_RATE_LIMIT &&
           fixed_abs(trend->carry) < CARRY_LIMIT && trend->since_us >= 0;
}

bool check_vars(struct vars vars) {
    for (size_t i = 0; i < vars.count; i++)
        if (!check_var(&vars.items[i]))
            return false;
    return true;
}

/* ---- One function for each table. Each may rely on the keys of all rows. */

static const char *check_session(struct row_checker *checker, const struct row *row) {
    const struct session_fields *counts = row->fields;
    int64_t latest_look = checker->sim->summary.ticks + LIMIT_TIME_US;
    bool sound = check_range(counts->ops, 0, MOST_OTHERS) &&
                 check_range(counts->interactions, 0, MOST_INTERACTIONS) &&
                 check_range(counts->timers, 0, MOST_TIMERS) &&
                 check_range(counts->births, 0, MOST_BIRTHS) &&
                 check_range(counts->demolitions, 0, MOST_OTHERS) &&
                 check_range(counts->looks_until, 0, latest_look);
    return sound ? NULL : "a counter is out of range";
}

static const char *check_door(struct row_checker *checker, const struct row *row) {
    return map_get_text(&checker->sim->content->door_names, row->key.entity)
               ? NULL
               : "the scenario has no such door";
}

static const char *check_demolition(struct row_checker *checker, const struct row *row) {
    const struct demolition_fields *fields = row->fields;
    if (row->key.id > checker->sim->counts->demolitions)
        return "its id has not been given out";
    return check_range(fields->radius_mm, 0, POINT_LIMIT_MM) ? NULL : "its radius is out of range";
}

/* Follows each link once, however many entities share a chain. */
static const char *check_parents(struct row_checker *checker, const char *name) {
    struct pool *pool = &checker->sim->pool;
    const char *at = name;
    for (size_t links = 0; at && !map_get_text(&checker->grounded, at); links++) {
        const struct entity_fields *entity = check_find(checker, TABLE_ENTITIES, at);
        if (entity->parent && (entity->unborn || !find_living(checker, entity->parent)))
            return "it is carried by something that does not exist";
        if (links > checker->rows.count)
            return "its parents form a cycle";
        at = entity->parent;
    }
    for (at = name; at && !map_get_text(&checker->grounded, at);) {
        const struct entity_fields *entity = check_find(checker, TABLE_ENTITIES, at);
        map_put_text(pool, &checker->grounded, at, entity);
        at = entity->parent;
    }
    return NULL;
}

static const char *check_origin(struct row_checker *checker, const struct row *row) {
    const struct entity_fields *fields = row->fields;
    const struct content *content = checker->sim->content;
    if (!fields->like || !map_get_text(&content->kinds, fields->like))
        return "the scenario does not define what it is like";
    if (!fields->born)
        return !fields->unborn && map_get_text(&content->members, row->key.entity)
                   ? NULL
                   : "it was neither declared nor spawned";
    if (!check_range(fields->born, 1, checker->sim->counts->births) ||
        map_get(&checker->births, (uint64_t)fields->born))
        return "its number among the spawned is wrong";
    map_put(&checker->sim->pool, &checker->births, (uint64_t)fields->born, row);
    return NULL;
}

static bool is_steered(const struct entity_fields *entity) {
    return !point_equal(entity->velocity, (struct point){0});
}

static const char *check_entity(struct row_checker *checker, const struct row *row) {
    const struct entity_fields *fields = row->fields;
    const char *problem = check_origin(checker, row);
    if (problem)
        return problem;
    if (fields->does.name ? !check_request(checker, &fields->does) : fields->does.roles.count)
        return "what it does is not an interaction of the scenario";
    for (size_t i = 0; i < fields->shuns.offers.count; i++)
        if (!fields->shuns.offers.items[i].name || !fields->shuns.offers.items[i].entity)
            return "an offer that it avoids has no name";
    if (fixed_abs(fields->facing) > LIMIT_ANGLE || fields->draws < 0 ||
        !check_range(fields->walked_mm, 0, MOST_OTHERS) ||
        !check_range(fields->walked_until_us, 0, checker->sim->now_us))
        return "a number is out of range";
    if (fixed_abs(fields->velocity.x) > SLIDE_VELOCITY_LIMIT || fields->velocity.y ||
        fixed_abs(fields->velocity.z) > SLIDE_VELOCITY_LIMIT ||
        (fields->unborn && is_steered(fields)))
        return "it cannot be steered at that velocity";
    return check_parents(checker, row->key.entity);
}

static const char *check_variable(struct row_checker *checker, const struct row *row) {
    const struct var_fields *fields = row->fields;
    bool is_top_level = checker->sim->content->world && text_equal(row->key.entity, WORLD_NAME);
    if (is_top_level == (check_find(checker, TABLE_ENTITIES, row->key.entity) != NULL))
        return "a variable belongs to nothing";
    struct values items = value_items(&fields->value);
    for (size_t i = 0; i < items.count; i++)
        if (items.items[i].kind == VALUE_ENTITY &&
            !check_find(checker, TABLE_ENTITIES, items.items[i].text))
            return "a variable holds an entity that does not exist";
    return check_var(&(struct var){row->key.name, fields->value, fields->trend}) &&
                   items.count <= VALUE_ITEM_LIMIT && fields->trend.since_us <= checker->sim->now_us
               ? NULL
               : "a variable is out of range";
}

bool check_path(struct points points) {
    return points.count >= 2 && points_length(points) <= LONGEST_WALK_MM;
}

static const char *check_route(struct row_checker *checker, const struct row *row) {
    struct sim *sim = checker->sim;
    const struct route_fields *route = row->fields;
    const struct entity_fields *entity = find_living(checker, row->key.entity);
    struct points points = route->course.points;
    if (!entity || entity->parent)
        return "its entity is not free to move";
    if (!route->op || !check_op_id(checker, route->op) ||
        !check_range(route->speed, 0, LIMIT_SPEED) ||
        !check_range(route->start_us, 0, sim->now_us) ||
        fixed_abs(route->facing.value) > LIMIT_ANGLE)
        return "a number is out of range";
    if (!check_path(points) ||
        (route->speed && (route->course.times_us.count || route->course.arc_mm || route->link)))
        return "its course is malformed";
    struct course course = route_course(route, SCRATCH(sim, int64_t, points.count));
    if (!course.points.count)
        return "its course is malformed";
    return route->start_us + course_duration_us(&course) > sim->now_us ? NULL
                                                                       : "it has already ended";
}

static const char *check_sighting(struct row_checker *checker, const struct row *row) {
    const struct sighting_fields *fields = row->fields;
    if (!find_living(checker, row->key.entity) || !find_living(checker, row->key.name) ||
        text_equal(row->key.entity, row->key.name))
        return "it is not between two entities";
    return check_op_id(checker, fields->op) ? NULL : "its operation has not been emitted";
}

static const char *add_interaction(struct row_checker *checker, const struct row *row) {
    if (row->key.id > checker->sim->counts->interactions ||
        map_get(&checker->interactions, (uint64_t)row->key.id))
        return "its id is wrong";
    struct row_group *group = arena_alloc(&checker->memory, 1, sizeof *group);
    group->interaction = row;
    map_put(&checker->sim->pool, &checker->interactions, (uint64_t)row->key.id, group);
    return NULL;
}

static const char *add_wait(struct row_checker *checker, const struct row *row) {
    struct row_group *group = map_get(&checker->interactions, (uint64_t)row->key.id);
    if (!group || !text_equal(group->interaction->key.entity, row->key.entity))
        return "its interaction is not running";
    VEC_PUSH(&checker->sim->pool, &group->waits, row);
    return NULL;
}

static const char *add_claim(struct row_checker *checker, const struct row *row) {
    struct row_group *group = map_get(&checker->interactions, (uint64_t)row->key.id);
    if (!group)
        return "its interaction is not running";
    VEC_PUSH(&checker->sim->pool, &group->claims, row);
    return check_find(checker, TABLE_ENTITIES, row->key.entity) ? NULL : "it is on nothing";
}

static const char *add_waiter(struct row_checker *checker, const struct row *row) {
    struct row_group *group = map_get(&checker->interactions, (uint64_t)row->key.id);
    if (!group || group->waiter)
        return "its interaction is not running, or is in two queues";
    group->waiter = row;
    return NULL;
}

static const char *add_timer(struct row_checker *checker, const struct row *row) {
    const char *problem = check_timer(checker, row);
    if (problem || check_timer_command(checker, row))
        return problem;
    problem = "its command does not compile";
    if (!checker->foreign)
        return problem;
    map_put(&checker->sim->pool, &checker->misfits, journal_row_id(row), problem);
    return NULL;
}

/* Whether a part of a key is there. */
enum presence { NEVER, ALWAYS, PERHAPS };

/* Each table comes after those that its check relies on. */
static const struct table_check {
    enum table table;
    enum presence entity, name, id, index;
    const char *(*check)(struct row_checker *checker, const struct row *row);
} table_checks[] = {
    {TABLE_SESSION, .check = check_session},
    {TABLE_DOORS, .entity = ALWAYS, .check = check_door},
    {TABLE_DEMOLITIONS, .id = ALWAYS, .check = check_demolition},
    {TABLE_ENTITIES, .entity = ALWAYS, .check = check_entity},
    {TABLE_VARS, .entity = ALWAYS, .name = ALWAYS, .check = check_variable},
    {TABLE_ROUTES, .entity = ALWAYS, .check = check_route},
    {TABLE_SIGHTINGS, .entity = ALWAYS, .name = ALWAYS, .check = check_sighting},
    {TABLE_INTERACTIONS, .entity = PERHAPS, .id = ALWAYS, .check = add_interaction},
    {TABLE_WAITS, .entity = PERHAPS, .id = ALWAYS, .index = PERHAPS, .check = add_wait},
    {TABLE_CLAIMS, .entity = ALWAYS, .name = PERHAPS, .id = ALWAYS, .check = add_claim},
    {TABLE_WAITERS, .entity = PERHAPS, .id = ALWAYS, .check = add_waiter},
    {TABLE_TIMERS, .entity = PERHAPS, .id = ALWAYS, .check = add_timer},
};
_Static_assert(COUNT_OF(table_checks) == TABLE_COUNT, "each table needs a check");

static bool is_as_expected(enum presence presence, bool present) {
    return presence == PERHAPS || present == (presence == ALWAYS);
}

static void check_keys(struct row_checker *checker, const struct table_check *shape) {
    LIST_EACH (row, &checker->sim->journal.rows[shape->table], struct row, in_table) {
        const struct row_key *key = &row->key;
        if (!is_as_expected(shape->entity, key->entity) || (key->entity && !*key->entity) ||
            !is_as_expected(shape->name, key->name) || !is_as_expected(shape->id, key->id) ||
            !is_as_expected(shape->index, key->index) || key->id < 0 || key->index < 0)
            refuse(checker, row, "a row's key is malformed");
        if (map_get(&checker->rows, journal_row_id(row)))
            refuse(checker, row, "two rows have one key");
        map_put(&checker->sim->pool, &checker->rows, journal_row_id(row), row);
    }
}

static void set_aside(struct row_checker *checker, const struct row_group *group,
                      const char *problem) {
    struct pool *pool = &checker->sim->pool;
    map_put(pool, &checker->misfits, journal_row_id(group->interaction), problem);
    for (size_t i = 0; i < group->waits.count; i++)
        map_put(pool, &checker->misfits, journal_row_id(group->waits.items[i]), problem);
    for (size_t i = 0; i < group->claims.count; i++)
        map_put(pool, &checker->misfits, journal_row_id(group->claims.items[i]), problem);
    if (group->waiter)
        map_put(pool, &checker->misfits, journal_row_id(group->waiter), problem);
}

static void check_interactions(struct row_checker *checker) {
    struct sim *sim = checker->sim;
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        struct row_group *group = map_get(&checker->interactions, (uint64_t)row->key.id);
        const char *problem = check_interaction(checker, group);
        if (!problem && group->waiter)
            problem = check_waiter(checker, group);
        if (problem && !checker->foreign)
            refuse(checker, row, problem);
        if (problem)
            set_aside(checker, group, problem);
        VEC_RELEASE(&sim->pool, &group->waits);
        VEC_RELEASE(&sim->pool, &group->claims);
        arena_reset(&sim->scratch);
    }
}

/* A walk is planned again by its lane, or by steering, which also leads back out of a locked door.
 * mend.c halts a foreign one with neither. */
static void check_walks(struct row_checker *checker) {
    LIST_EACH (row, &checker->sim->journal.rows[TABLE_ROUTES], struct row, in_table) {
        const char *name = row->key.entity;
        if (!((const struct route_fields *)row->fields)->speed || map_get_text(&checker->led, name))
            continue;
        const struct entity_fields *walker = find_living(checker, name);
        if ((!is_steered(walker) && !walker->entered_at.set) || map_get_text(&checker->held, name))
            refuse(checker, row, "it is neither a step nor steered");
    }
}

void check_rows(struct row_checker *checker) {
    struct sim *sim = checker->sim;
    checker->memory.pool = &sim->pool;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        check_keys(checker, &table_checks[i]);
    for (size_t i = 0; i < sim->content->doors.count; i++)
        if (!check_find(checker, TABLE_DOORS, sim->content->doors.items[i].name))
            pool_fail(&sim->pool, STATUS_DAMAGED, "the state lacks the door %s",
                      sim->content->doors.items[i].name);
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        LIST_EACH (row, &sim->journal.rows[table_checks[i].table], struct row, in_table) {
            const char *problem = table_checks[i].check(checker, row);
            if (problem)
                refuse(checker, row, problem);
            arena_reset(&sim->scratch);
        }
    }
    check_interactions(checker);
    if (!checker->foreign)
        check_walks(checker);
}

void check_release(struct row_checker *checker) {
    struct map *maps[] = {&checker->misfits, &checker->rows,   &checker->interactions,
                          &checker->timers,  &checker->births, &checker->grounded,
                          &checker->held,    &checker->led,    &checker->spawning,
                          &checker->playing, &checker->tickets};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_release(&checker->sim->pool, maps[i]);
    arena_release(&checker->memory);
}
