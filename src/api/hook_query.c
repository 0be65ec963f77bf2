/* What a host's hook may ask of the simulation. */
#include "api/hook.h"
#include "base/normal.h"

/* No two points are further apart than this. */
#define WIDEST_RADIUS_MM (INT64_C(4) * POINT_LIMIT_MM)

static troupe_status take_point(troupe_point from, struct point *point, troupe_error *out) {
    *point = point_make(from.x, from.y, from.z);
    if (point->x != from.x || point->y != from.y || point->z != from.z)
        return api_refuse(out, "a point must be within 1,000 km of the origin");
    return TROUPE_OK;
}

/* A hook's query. The answer is copied, because the hook's next action may free the original. */
struct hook_query {
    troupe_hook *hook;
    const char *name, *var;
    struct point centre;
    int64_t radius_mm;
    const void *answer;
    size_t count;
};

static troupe_status ask(struct hook_query *query, void (*work)(void *), troupe_error *out) {
    struct error error;
    troupe_hook *hook = query->hook;
    return api_hook_end(hook, pool_run(hook->arena.pool, work, query, &error), &error, out);
}

static void find_entity(void *context) {
    struct hook_query *query = context;
    troupe_hook *hook = query->hook;
    query->answer = api_decided_entity(&hook->arena, hook->runtime->sim, query->name);
    if (!query->answer)
        pool_fail(hook->arena.pool, STATUS_BAD_INPUT, "%s does not exist", query->name);
}

troupe_status troupe_hook_entity(troupe_hook *hook, const char *name, const troupe_entity **entity,
                                 troupe_error *out) {
    struct normal_room room;
    struct hook_query query = {.hook = hook, .name = normal_name(name, &room)};
    troupe_status status = api_hook_begin(hook, name && entity, out);
    if (!status)
        status = ask(&query, find_entity, out);
    if (entity)
        *entity = query.answer;
    return status;
}

static void copy_names(struct hook_query *query, struct host_names found) {
    struct arena *arena = &query->hook->arena;
    const char **names = arena_alloc(arena, found.count, sizeof *names);
    for (size_t i = 0; i < found.count; i++)
        names[i] = api_text(arena, found.items[i]);
    query->answer = names;
    query->count = found.count;
}

static void find_near(void *context) {
    struct hook_query *query = context;
    struct host_names actors;
    struct error error;
    if (host_near(query->hook->runtime->sim, query->centre, query->radius_mm, &actors, &error))
        pool_fail_with(query->hook->arena.pool, &error);
    copy_names(query, actors);
}

static void find_all(void *context) {
    struct hook_query *query = context;
    struct host_names entities;
    struct error error;
    if (host_all(query->hook->runtime->sim, query->name, &entities, &error))
        pool_fail_with(query->hook->arena.pool, &error);
    copy_names(query, entities);
}

static void find_children(void *context) {
    struct hook_query *query = context;
    struct sim *sim = query->hook->runtime->sim;
    struct host_names children;
    struct error error;
    if (!host_entity(sim, query->name, &(struct host_entity){0}))
        pool_fail(query->hook->arena.pool, STATUS_BAD_INPUT, "%s does not exist", query->name);
    if (host_children(sim, query->name, &children, &error))
        pool_fail_with(query->hook->arena.pool, &error);
    copy_names(query, children);
}

/* `status` is that of the checks so far. */
static troupe_status list(troupe_status status, struct hook_query *query, void (*work)(void *),
                          const char *const **names, size_t *count, troupe_error *out) {
    if (!status)
        status = ask(query, work, out);
    if (names && count) {
        *names = query->answer;
        *count = query->count;
    }
    return status;
}

troupe_status troupe_hook_near(troupe_hook *hook, troupe_point centre, int64_t radius_mm,
                               const char *const **actors, size_t *count, troupe_error *out) {
    struct hook_query query = {.hook = hook, .radius_mm = fixed_min(radius_mm, WIDEST_RADIUS_MM)};
    troupe_status status = api_hook_begin(hook, actors && count, out);
    if (!status)
        status = radius_mm < 0 ? api_refuse(out, "the radius is negative")
                               : take_point(centre, &query.centre, out);
    return list(status, &query, find_near, actors, count, out);
}

troupe_status troupe_hook_all(troupe_hook *hook, const char *name, const char *const **names,
                              size_t *count, troupe_error *out) {
    struct normal_room room;
    struct hook_query query = {.hook = hook, .name = normal_name(name, &room)};
    return list(api_hook_begin(hook, names && count, out), &query, find_all, names, count, out);
}

troupe_status troupe_hook_children(troupe_hook *hook, const char *entity, const char *const **names,
                                   size_t *count, troupe_error *out) {
    struct normal_room room;
    struct hook_query query = {.hook = hook, .name = normal_name(entity, &room)};
    return list(api_hook_begin(hook, entity && names && count, out), &query, find_children, names,
                count, out);
}

static void find_var(void *context) {
    struct hook_query *query = context;
    struct var var = {.name = query->var,
                      .value = host_var(query->hook->runtime->sim, query->name, query->var)};
    query->answer = api_vars(&query->hook->arena, (struct vars){&var, 1}, 0);
}

troupe_status troupe_hook_var(troupe_hook *hook, const char *entity, const char *name,
                              troupe_value *value, troupe_error *out) {
    struct normal_room rooms[2];
    struct hook_query query = {
        .hook = hook, .name = normal_name(entity, &rooms[0]), .var = normal_name(name, &rooms[1])};
    troupe_status status = api_hook_begin(hook, entity && name && value, out);
    if (!status)
        status = ask(&query, find_var, out);
    const troupe_var *var = query.answer;
    if (value)
        *value = var ? var->value : (troupe_value){TROUPE_NONE, 0, NULL};
    return status;
}

troupe_status troupe_hook_sees(troupe_hook *hook, const char *watcher, const char *other,
                               bool *sees, troupe_error *out) {
    troupe_status status = api_hook_begin(hook, watcher && other && sees, out);
    struct normal_room rooms[2];
    if (sees)
        *sees = !status && host_sees(hook->runtime->sim, normal_name(watcher, &rooms[0]),
                                     normal_name(other, &rooms[1]));
    return status;
}

troupe_status troupe_hook_place(troupe_hook *hook, const char *name, troupe_point *at,
                                troupe_error *out) {
    troupe_status status = api_hook_begin(hook, name && at, out);
    struct normal_room room;
    struct point place;
    struct error error;
    if (status || !at)
        return status;
    if (!host_place(hook->runtime->sim, normal_name(name, &room), &place))
        return api_report(error_set(&error, STATUS_BAD_INPUT, "%s does not exist", name), &error,
                          out);
    *at = api_point(place);
    return TROUPE_OK;
}

troupe_status troupe_hook_floor(troupe_hook *hook, troupe_point *at, troupe_error *out) {
    troupe_status status = api_hook_begin(hook, at != NULL, out);
    struct point point;
    if (status || !at)
        return status;
    if (take_point((troupe_point){at->x, 0, at->z}, &point, out))
        return TROUPE_BAD_INPUT;
    *at = api_point(host_floor_at(hook->runtime->sim, point));
    return TROUPE_OK;
}

static void copy_way(void *context) {
    struct hook_query *query = context;
    struct arena *arena = &query->hook->arena;
    struct points way = query->hook->runtime->way;
    troupe_path *path = arena_alloc(arena, 1, sizeof *path);
    *path = (troupe_path){api_points(arena, way), way.count, points_length(way)};
    query->answer = path;
}

/* Returns the actor that a path starts from, or NULL. The hook's own actor comes first. */
static const char *walker_among(const struct hook_query *at_start) {
    const char *const *names = at_start->answer;
    for (size_t i = 0; i < at_start->count; i++)
        if (text_equal(names[i], host_hook_actor(at_start->hook->runtime->sim)))
            return names[i];
    return at_start->count ? names[0] : NULL;
}

troupe_status troupe_hook_path(troupe_hook *hook, troupe_point from, troupe_point to,
                               bool within_reach, const troupe_path **path, troupe_error *out) {
    struct hook_query query = {.hook = hook};
    struct hook_action action = {.kind = HOOK_ACTION_PATH, .to_entity = within_reach};
    troupe_status status = api_hook_begin(hook, path != NULL, out);
    if (!status && (take_point(from, &action.from, out) || take_point(to, &action.to, out)))
        status = TROUPE_BAD_INPUT;
    struct hook_query at_start = {.hook = hook, .centre = action.from};
    if (!status)
        status = ask(&at_start, find_near, out);
    action.entity = walker_among(&at_start);
    if (!status)
        status = api_hook_act(hook, &action, out);
    if (!status)
        status = ask(&query, copy_way, out);
    if (path)
        *path = query.answer;
    return status;
}
