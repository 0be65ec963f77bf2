/* The hooks of troupe.h: calls the host's hooks, and implements what they may change. */
#include "api/hook.h"

#include "base/decimal.h"
#include "base/normal.h"
#include "content/groups.h"
#include "platform/thread.h"
#include "record/value.h"

#include <stdio.h>
#include <string.h>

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

/* Returns NULL if memory runs out. */
static const char *name_part(troupe_hook *hook, const struct binding *role) {
    size_t size = strlen(role->entity) + strlen(role->part) + sizeof ".";
    char *name = arena_try_alloc(&hook->arena, size, 1);
    if (name)
        (void)snprintf(name, size, "%s.%s", role->entity, role->part);
    return name;
}

static enum status make_event(troupe_hook *hook, const struct hook_call *call, troupe_event *event,
                              struct error *error) {
    size_t count = call->roles.count;
    troupe_role *roles = count ? arena_try_alloc(&hook->arena, count, sizeof *roles) : NULL;
    if (count && !roles)
        return error_no_memory(error);
    count = 0;
    for (size_t i = 0; roles && i < call->roles.count; i++) {
        const struct binding *role = &call->roles.items[i];
        bool is_part = role->entity && role->part && i >= call->declared_roles;
        const char *player = is_part ? name_part(hook, role) : role->entity;
        if (is_part && !player)
            return error_no_memory(error);
        if (player || role->at.set)
            roles[count++] = (troupe_role){call->role_names[i], player, api_point(role->at.value)};
    }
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
                            .role_count = count,
                            .reason = call->reason};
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

troupe_status api_hook_begin(troupe_hook *hook, bool has_arguments, troupe_error *out) {
    if (!hook || !api_is_in_callback(hook) || !hook->runtime)
        return api_refuse(out, "a hook's handle is good only inside that hook");
    if (hook->fatal.status)
        return api_report(hook->fatal.status, &hook->fatal, out);
    return has_arguments ? TROUPE_OK : api_refuse(out, "an argument is NULL");
}

troupe_status api_hook_end(troupe_hook *hook, enum status status, const struct error *error,
                           troupe_error *out) {
    if (status && status != STATUS_BAD_INPUT)
        hook->fatal = *error;
    return api_report(status, error, out);
}

troupe_status api_hook_act(troupe_hook *hook, const struct hook_action *action, troupe_error *out) {
    struct error error;
    return api_hook_end(hook, host_hooks_do(hook->runtime, action, &error), &error, out);
}

static void put_player(struct writer *writer, const char *key, const troupe_role *role) {
    if (role->entity)
        writer_text(writer, key, role->entity);
    else
        writer_point(writer, key, (struct point){role->at.x, role->at.y, role->at.z});
}

static void put_group(struct writer *writer, const char *group, const troupe_role *roles,
                      size_t role_count) {
    struct normal_room room;
    writer_begin_array(writer, group);
    for (size_t i = 0; i < role_count; i++)
        if (text_equal(normal_name(roles[i].role, &room), group))
            put_player(writer, NULL, &roles[i]);
    writer_end_array(writer);
}

/* `program` is NULL if the interaction is unknown, which the compiler then reports. */
static void put_do_command(struct bytes *json, const char *interaction,
                           const struct program *program, const troupe_role *roles,
                           size_t role_count) {
    const struct grouping *grouping = program ? program->grouping : NULL;
    struct writer writer = writer_json(json);
    struct normal_room room;
    writer_begin_object(&writer, NULL);
    writer_text(&writer, "do", interaction);
    if (role_count || grouping) {
        writer_begin_object(&writer, "with");
        for (size_t i = 0; i < role_count; i++)
            if (!grouping || !group_named(program, normal_name(roles[i].role, &room)))
                put_player(&writer, roles[i].role, &roles[i]);
        for (size_t i = 0; grouping && i < grouping->groups.count; i++)
            put_group(&writer, grouping->groups.items[i].name, roles, role_count);
        writer_end_object(&writer);
    }
    writer_end_object(&writer);
}

/* Does an action whose command is `json`, and releases that. */
static troupe_status act_on_json(troupe_hook *hook, enum hook_action_kind kind, struct bytes *json,
                                 troupe_error *out) {
    struct error error;
    struct hook_action action = {.kind = kind, .command = bytes_text(json)};
    troupe_status status = json->failed ? api_hook_end(hook, error_no_memory(&error), &error, out)
                                        : api_hook_act(hook, &action, out);
    bytes_release(json);
    return status;
}

troupe_status troupe_hook_start(troupe_hook *hook, const char *interaction,
                                const troupe_role *roles, size_t role_count, troupe_error *out) {
    bool has_arguments = interaction && (roles || !role_count);
    for (size_t i = 0; has_arguments && i < role_count; i++)
        has_arguments = roles[i].role != NULL;
    troupe_status status = api_hook_begin(hook, has_arguments, out);
    if (status || !has_arguments)
        return status;
    struct bytes json = {0};
    struct normal_room room;
    put_do_command(&json, interaction,
                   host_program(hook->runtime->sim, normal_name(interaction, &room)), roles,
                   role_count);
    return act_on_json(hook, HOOK_ACTION_COMMAND, &json, out);
}

troupe_status troupe_hook_spawn(troupe_hook *hook, const char *like, const char *name,
                                const troupe_point *at, troupe_maybe facing, const char **spawned,
                                troupe_error *out) {
    troupe_status status = api_hook_begin(hook, like && spawned, out);
    if (spawned)
        *spawned = NULL;
    if (status || !spawned)
        return status;
    struct bytes json = {0};
    struct writer writer = writer_json(&json);
    char degrees[DECIMAL_TEXT_SIZE];
    writer_begin_object(&writer, NULL);
    writer_text(&writer, "spawn", name ? name : like);
    writer_text(&writer, "like", like);
    if (at)
        writer_point(&writer, "to", (struct point){at->x, at->y, at->z});
    if (facing.set)
        writer_encoded_json(&writer, "face", decimal_format(facing.value, 3, degrees));
    writer_end_object(&writer);
    status = act_on_json(hook, HOOK_ACTION_SPAWN, &json, out);
    *spawned = status ? NULL : hook->runtime->spawned;
    return status;
}

troupe_status troupe_hook_command(troupe_hook *hook, const char *json, troupe_error *out) {
    troupe_status status = api_hook_begin(hook, json != NULL, out);
    return status
               ? status
               : api_hook_act(hook,
                              &(struct hook_action){.kind = HOOK_ACTION_COMMAND, .command = json},
                              out);
}

/* A value that the host gives, on its way to the simulation. */
struct given_value {
    troupe_hook *hook;
    troupe_value value;
    const troupe_value *items; /* of a list; NULL for one that the library made */
    struct value taken;
};

/* Text whose number is 1 was read from a variable that held an entity. */
static struct value take_item(struct arena *arena, troupe_value item) {
    if (item.kind == TROUPE_NUMBER)
        return NUMBER_VALUE(item.number);
    if (item.kind == TROUPE_BOOL)
        return BOOL_VALUE(item.number);
    if (item.kind == TROUPE_NONE || item.kind == TROUPE_LIST)
        return (struct value){0};
    if (item.kind != TROUPE_TEXT && item.kind != TROUPE_ENTITY)
        pool_fail(arena->pool, STATUS_BAD_INPUT, "the value is of no known kind");
    if (!item.text)
        pool_fail(arena->pool, STATUS_BAD_INPUT, "an argument is NULL");
    struct bytes composed = {0};
    normal_append(&composed, item.text, strlen(item.text));
    const char *text = bytes_text(&composed);
    char *kept = composed.failed ? NULL : arena_try_alloc(arena, composed.size + 1, 1);
    if (kept)
        memcpy(kept, text, composed.size + 1);
    bytes_release(&composed);
    if (!kept)
        pool_fail_no_memory(arena->pool);
    return item.kind == TROUPE_ENTITY || item.number == 1 ? ENTITY_VALUE(kept) : TEXT_VALUE(kept);
}

static void take_value(void *context) {
    struct given_value *given = context;
    struct arena *arena = &given->hook->arena;
    if (given->value.kind != TROUPE_LIST) {
        given->taken = take_item(arena, given->value);
        return;
    }
    if ((uint64_t)given->value.number > VALUE_ITEM_LIMIT)
        pool_fail(arena->pool, STATUS_BAD_INPUT, "a list holds at most %d items", VALUE_ITEM_LIMIT);
    size_t count = (size_t)given->value.number;
    struct value *items = arena_alloc(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] =
            take_item(arena, given->items ? given->items[i] : troupe_value_item(given->value, i));
    given->taken = LIST_VALUE(items, count);
}

static troupe_status set_var(struct given_value given, const char *entity, const char *name,
                             troupe_error *out) {
    struct normal_room rooms[2];
    struct error error;
    if (pool_run(given.hook->arena.pool, take_value, &given, &error))
        return api_hook_end(given.hook, error.status, &error, out);
    return api_hook_act(given.hook,
                        &(struct hook_action){.kind = HOOK_ACTION_SET,
                                              .entity = normal_name(entity, &rooms[0]),
                                              .name = normal_name(name, &rooms[1]),
                                              .value = given.taken},
                        out);
}

troupe_status troupe_hook_set_var(troupe_hook *hook, const char *entity, const char *name,
                                  troupe_value value, troupe_error *out) {
    troupe_status status = api_hook_begin(hook, entity && name, out);
    return status || !hook
               ? status
               : set_var((struct given_value){.hook = hook, .value = value}, entity, name, out);
}

troupe_status troupe_hook_set_list(troupe_hook *hook, const char *entity, const char *name,
                                   const troupe_value *items, size_t count, troupe_error *out) {
    troupe_status status = api_hook_begin(hook, entity && name && (items || !count), out);
    struct given_value given = {
        .hook = hook, .value = {.kind = TROUPE_LIST, .number = (int64_t)count}, .items = items};
    return status || !hook ? status : set_var(given, entity, name, out);
}

troupe_status troupe_hook_timer(troupe_hook *hook, const char *entity, const char *name,
                                int64_t delay_us, troupe_error *out) {
    troupe_status status = api_hook_begin(hook, name != NULL, out);
    struct normal_room rooms[2];
    struct hook_action action = {.kind = HOOK_ACTION_TIMER,
                                 .entity = normal_name(entity, &rooms[0]),
                                 .name = normal_name(name, &rooms[1]),
                                 .delay_us = {delay_us >= 0, fixed_max(delay_us, 0)}};
    return status ? status : api_hook_act(hook, &action, out);
}

troupe_status troupe_hook_random(troupe_hook *hook, int64_t low, int64_t high, int64_t *number,
                                 troupe_error *out) {
    troupe_status status = api_hook_begin(hook, number != NULL, out);
    if (!status && low > high)
        status = api_refuse(out, "the range is empty");
    if (!status && !hook->has_stream)
        status = api_hook_act(hook, &(struct hook_action){.kind = HOOK_ACTION_DRAW}, out);
    if (status || !number)
        return status;
    hook->has_stream = true;
    uint64_t span = (uint64_t)high - (uint64_t)low;
    uint64_t draw = random_next(&hook->runtime->stream);
    *number = (int64_t)((uint64_t)low + (span == UINT64_MAX ? draw : draw % (span + 1)));
    return TROUPE_OK;
}
