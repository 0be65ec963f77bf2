/* The hooks of troupe.h: calls the host's hooks, and implements what they may do. */
#include "api/api.h"
#include "base/decimal.h"
#include "base/normal.h"
#include "platform/thread.h"

#include <string.h>

/* No two points are further apart than this. */
#define WIDEST_RADIUS_MM (INT64_C(4) * POINT_LIMIT_MM)

void api_begin_callback(troupe_hook *hook) {
    atomic_store(&hook->thread, thread_identity());
    atomic_store(&hook->running, true);
}

void api_end_callback(troupe_hook *hook) {
    atomic_store(&hook->running, false);
}

bool api_is_in_callback(troupe_hook *hook) {
    return atomic_load(&hook->running) && atomic_load(&hook->thread) == thread_identity();
}

static enum status make_event(troupe_hook *hook, const struct hook_call *call, troupe_event *event,
                              struct error *error) {
    size_t count = call->roles.count;
    troupe_role *roles = count ? arena_try_alloc(&hook->arena, count, sizeof *roles) : NULL;
    if (count && !roles)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++)
        roles[i] = (troupe_role){call->role_names[i], call->roles.items[i].entity,
                                 api_point(call->roles.items[i].at.value)};
    *event = (troupe_event){.hook = hook_names[call->kind],
                            .now_us = host_now_us(hook->runtime->sim),
                            .actor = call->actor,
                            .name = call->name,
                            .other = call->other,
                            .at = api_point(call->at),
                            .level = call->level,
                            .rising = call->rising,
                            .outcome = type_outcome.names[call->outcome],
                            .roles = roles,
                            .role_count = count};
    return STATUS_OK;
}

/* Words a hook's failure. The message is recorded, so it must be valid UTF-8. */
static enum status fail_hook(const troupe_event *event, troupe_error *why, struct error *error) {
    char time[DECIMAL_TEXT_SIZE];
    why->message[sizeof why->message - 1] = 0;
    error_set(error, STATUS_FAILED, "the host's %s%s%s failed at %s s%s%s", event->hook,
              event->actor ? " for " : "", event->actor ? event->actor : "",
              decimal_format(event->now_us / FIXED_ONE, 3, time), *why->message ? ": " : "",
              why->message);
    text_make_valid(error->message);
    return STATUS_FAILED;
}

static enum status call_host(void *context, struct host_hooks *runtime,
                             const struct hook_call *call, struct error *error) {
    troupe_hook *hook = context;
    troupe_event event = {0};
    troupe_error why;
    why.message[0] = 0;
    hook->runtime = runtime;
    hook->arena = (struct arena){.pool = &runtime->pool};
    hook->has_stream = false;
    hook->fatal.status = STATUS_OK;
    enum status status = make_event(hook, call, &event, error);
    if (!status) {
        api_begin_callback(hook);
        if (hook->functions[call->kind](hook->user, hook, &event, &why))
            status = fail_hook(&event, &why, error);
        api_end_callback(hook);
    }
    hook->runtime = NULL;
    if (!hook->fatal.status)
        return status;
    *error = hook->fatal;
    return error->status;
}

struct host_hooks_table api_hooks(troupe_hook *hook, const troupe_session_def *def) {
    const troupe_hook_fn functions[HOOK_KIND_COUNT] = {
        [HOOK_START] = def->on_start, [HOOK_IDLE] = def->on_idle,   [HOOK_HEAR] = def->on_hear,
        [HOOK_SEE] = def->on_see,     [HOOK_LOSE] = def->on_lose,   [HOOK_ENTER] = def->on_enter,
        [HOOK_LEAVE] = def->on_leave, [HOOK_CROSS] = def->on_cross, [HOOK_DONE] = def->on_done,
        [HOOK_TIMER] = def->on_timer};
    struct host_hooks_table hooks = {.call = call_host, .context = hook};
    hook->user = def->user;
    for (size_t kind = 0; kind < HOOK_KIND_COUNT; kind++) {
        hook->functions[kind] = functions[kind];
        hooks.wanted |= functions[kind] ? UINT32_C(1) << kind : 0;
    }
    return hooks;
}

/* Checks that the call is allowed now. `has_arguments` is false if a required argument is NULL. */
static troupe_status begin(troupe_hook *hook, bool has_arguments, troupe_error *out) {
    if (!hook || !api_is_in_callback(hook) || !hook->runtime)
        return api_refuse(out, "a hook's handle is good only inside that hook");
    if (hook->fatal.status)
        return api_report(hook->fatal.status, &hook->fatal, out);
    return has_arguments ? TROUPE_OK : api_refuse(out, "an argument is NULL");
}

static troupe_status end(troupe_hook *hook, enum status status, const struct error *error,
                         troupe_error *out) {
    if (status && status != STATUS_BAD_INPUT)
        hook->fatal = *error;
    return api_report(status, error, out);
}

static troupe_status act(troupe_hook *hook, const struct hook_action *action, troupe_error *out) {
    struct error error;
    return end(hook, host_hooks_do(hook->runtime, action, &error), &error, out);
}

static troupe_status take_point(troupe_point from, struct point *point, troupe_error *out) {
    *point = point_make(from.x, from.y, from.z);
    if (point->x != from.x || point->y != from.y || point->z != from.z)
        return api_refuse(out, "a point must be within 1,000 km of the origin");
    return TROUPE_OK;
}

static void put_do_command(struct bytes *json, const char *interaction, const troupe_role *roles,
                           size_t role_count) {
    struct writer writer = writer_json(json);
    writer_begin_object(&writer, NULL);
    writer_text(&writer, "do", interaction);
    if (role_count) {
        writer_begin_object(&writer, "with");
        for (const troupe_role *role = roles; role < roles + role_count; role++) {
            if (role->entity)
                writer_text(&writer, role->role, role->entity);
            else
                writer_point(&writer, role->role,
                             (struct point){role->at.x, role->at.y, role->at.z});
        }
        writer_end_object(&writer);
    }
    writer_end_object(&writer);
}

troupe_status troupe_hook_start(troupe_hook *hook, const char *interaction,
                                const troupe_role *roles, size_t role_count, troupe_error *out) {
    bool has_arguments = interaction && (roles || !role_count);
    for (size_t i = 0; has_arguments && i < role_count; i++)
        has_arguments = roles[i].role != NULL;
    troupe_status status = begin(hook, has_arguments, out);
    if (status || !has_arguments)
        return status;
    struct bytes json = {0};
    struct error error;
    put_do_command(&json, interaction, roles, role_count);
    struct hook_action action = {.kind = HOOK_ACTION_COMMAND, .command = bytes_text(&json)};
    status =
        json.failed ? end(hook, error_no_memory(&error), &error, out) : act(hook, &action, out);
    bytes_release(&json);
    return status;
}

troupe_status troupe_hook_command(troupe_hook *hook, const char *json, troupe_error *out) {
    troupe_status status = begin(hook, json != NULL, out);
    return status ? status
                  : act(hook, &(struct hook_action){.kind = HOOK_ACTION_COMMAND, .command = json},
                        out);
}

static troupe_status set_text(troupe_hook *hook, struct hook_action action, const char *text,
                              troupe_error *out) {
    struct bytes composed = {0};
    struct error error;
    normal_append(&composed, text, strlen(text));
    action.value = (struct value){.kind = VALUE_TEXT, .text = bytes_text(&composed)};
    troupe_status status =
        composed.failed ? end(hook, error_no_memory(&error), &error, out) : act(hook, &action, out);
    bytes_release(&composed);
    return status;
}

troupe_status troupe_hook_set_var(troupe_hook *hook, const char *entity, const char *name,
                                  troupe_value value, troupe_error *out) {
    troupe_status status =
        begin(hook, entity && name && (value.kind != TROUPE_TEXT || value.text), out);
    struct normal_room rooms[2];
    struct hook_action action = {.kind = HOOK_ACTION_SET,
                                 .entity = normal_name(entity, &rooms[0]),
                                 .name = normal_name(name, &rooms[1])};
    if (status)
        return status;
    if (value.kind == TROUPE_NUMBER)
        action.value = (struct value){.kind = VALUE_NUMBER, .number = value.number};
    else if (value.kind == TROUPE_BOOL)
        action.value = (struct value){.kind = VALUE_BOOL, .number = value.number != 0};
    else if (value.kind == TROUPE_TEXT)
        return set_text(hook, action, value.text, out);
    else if (value.kind != TROUPE_NONE)
        return api_refuse(out, "the value is of no known kind");
    return act(hook, &action, out);
}

troupe_status troupe_hook_timer(troupe_hook *hook, const char *entity, const char *name,
                                int64_t delay_us, troupe_error *out) {
    troupe_status status = begin(hook, name != NULL, out);
    struct normal_room rooms[2];
    struct hook_action action = {.kind = HOOK_ACTION_TIMER,
                                 .entity = normal_name(entity, &rooms[0]),
                                 .name = normal_name(name, &rooms[1]),
                                 .delay_us = {delay_us >= 0, fixed_max(delay_us, 0)}};
    return status ? status : act(hook, &action, out);
}

/* A hook's query. The answer is copied, because the hook's next action may free the original. */
struct hook_query {
    troupe_hook *hook;
    const char *name;
    struct point centre;
    int64_t radius_mm;
    const void *answer;
    size_t count;
};

static troupe_status ask(struct hook_query *query, void (*work)(void *), troupe_error *out) {
    struct error error;
    troupe_hook *hook = query->hook;
    return end(hook, pool_run(hook->arena.pool, work, query, &error), &error, out);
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
    troupe_status status = begin(hook, name && entity, out);
    if (!status)
        status = ask(&query, find_entity, out);
    if (entity)
        *entity = query.answer;
    return status;
}

troupe_status troupe_hook_random(troupe_hook *hook, int64_t low, int64_t high, int64_t *number,
                                 troupe_error *out) {
    troupe_status status = begin(hook, number != NULL, out);
    if (!status && low > high)
        status = api_refuse(out, "the range is empty");
    if (!status && !hook->has_stream)
        status = act(hook, &(struct hook_action){.kind = HOOK_ACTION_DRAW}, out);
    if (status || !number)
        return status;
    hook->has_stream = true;
    uint64_t span = (uint64_t)high - (uint64_t)low;
    uint64_t draw = random_next(&hook->runtime->stream);
    *number = (int64_t)((uint64_t)low + (span == UINT64_MAX ? draw : draw % (span + 1)));
    return TROUPE_OK;
}

static void find_near(void *context) {
    struct hook_query *query = context;
    struct arena *arena = &query->hook->arena;
    struct host_names actors;
    struct error error;
    if (host_near(query->hook->runtime->sim, query->centre, query->radius_mm, &actors, &error))
        pool_fail_with(arena->pool, &error);
    const char **names = arena_alloc(arena, actors.count, sizeof *names);
    for (size_t i = 0; i < actors.count; i++)
        names[i] = api_text(arena, actors.items[i]);
    query->answer = names;
    query->count = actors.count;
}

troupe_status troupe_hook_near(troupe_hook *hook, troupe_point centre, int64_t radius_mm,
                               const char *const **actors, size_t *count, troupe_error *out) {
    struct hook_query query = {.hook = hook, .radius_mm = fixed_min(radius_mm, WIDEST_RADIUS_MM)};
    troupe_status status = begin(hook, actors && count, out);
    if (!status)
        status = radius_mm < 0 ? api_refuse(out, "the radius is negative")
                               : take_point(centre, &query.centre, out);
    if (!status)
        status = ask(&query, find_near, out);
    if (actors && count) {
        *actors = query.answer;
        *count = query.count;
    }
    return status;
}

troupe_status troupe_hook_sees(troupe_hook *hook, const char *watcher, const char *other,
                               bool *sees, troupe_error *out) {
    troupe_status status = begin(hook, watcher && other && sees, out);
    struct normal_room rooms[2];
    if (sees)
        *sees = !status && host_sees(hook->runtime->sim, normal_name(watcher, &rooms[0]),
                                     normal_name(other, &rooms[1]));
    return status;
}

troupe_status troupe_hook_place(troupe_hook *hook, const char *name, troupe_point *at,
                                troupe_error *out) {
    troupe_status status = begin(hook, name && at, out);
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
    troupe_status status = begin(hook, at != NULL, out);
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

troupe_status troupe_hook_path(troupe_hook *hook, troupe_point from, troupe_point to,
                               bool within_reach, const troupe_path **path, troupe_error *out) {
    struct hook_query query = {.hook = hook};
    struct hook_action action = {.kind = HOOK_ACTION_PATH, .to_entity = within_reach};
    troupe_status status = begin(hook, path != NULL, out);
    if (!status && (take_point(from, &action.from, out) || take_point(to, &action.to, out)))
        status = TROUPE_BAD_INPUT;
    if (!status)
        status = act(hook, &action, out);
    if (!status)
        status = ask(&query, copy_way, out);
    if (path)
        *path = query.answer;
    return status;
}
