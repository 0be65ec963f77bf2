/* The global functions that rules can call, and the arguments that hooks receive. */
#include "base/decimal.h"
#include "rules/machine.h"

#include <string.h>

/* What each call is charged, in Lua instructions. */
enum { COMMAND_COST = 100, PATH_COST = 500, PRINT_COST = 100 };
enum { TIMERS_PER_INSTRUCTION = 2 }; /* timers searched by name for the price of one instruction */
#define WIDEST_RADIUS_MM INT64_C(4000000000)

static int give_command(lua_State *lua, int table) {
    struct sim *sim = machine_sim_to_change(lua);
    struct error error;
    machine_spend(lua, COMMAND_COST);
    if (host_command(sim, values_json(lua, table), &error))
        machine_fail(lua, "%s", error.message);
    return 0;
}

static int command(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    return give_command(lua, 1);
}

static int start(lua_State *lua) {
    entities_to_name(lua, 1);
    luaL_checktype(lua, 1, LUA_TSTRING);
    if (!lua_isnoneornil(lua, 2))
        luaL_checktype(lua, 2, LUA_TTABLE);
    lua_settop(lua, 2);
    lua_createtable(lua, 0, 2);
    lua_insert(lua, 1);
    lua_setfield(lua, 1, "with");
    lua_setfield(lua, 1, "do");
    return give_command(lua, 1);
}

static const char *name_at(lua_State *lua, int index) {
    const char *name = entities_name(lua, index);
    return name ? name : values_text(lua, index);
}

static int entity(lua_State *lua) {
    struct sim *sim = machine_sim(lua);
    struct host_entity found;
    const char *name = lua_isnil(lua, 1) ? NULL : name_at(lua, 1);
    entities_push(lua, host_entity(sim, name, &found) ? name : NULL);
    return 1;
}

static int all(lua_State *lua) {
    struct sim *sim = machine_sim(lua);
    struct host_names entities;
    struct error error;
    machine_spend(lua, COMMAND_COST);
    if (host_all(sim, lua_isnone(lua, 1) ? NULL : name_at(lua, 1), &entities, &error))
        machine_fail(lua, "%s", error.message);
    entities_push_list(lua, entities);
    return 1;
}

/* Pushes the step that a call of `spawn` stands for. */
static void push_spawn_step(lua_State *lua) {
    enum { GIVEN = 1, STEP, KEYS, KEY };
    static const char *const keys[] = {RULES_SPAWN_KEYS};
    lua_settop(lua, GIVEN);
    lua_createtable(lua, 0, 4);
    lua_Integer count = library_push_keys(lua, GIVEN);
    for (lua_Integer i = 1; i <= count; i++, lua_settop(lua, KEYS)) {
        lua_rawgeti(lua, KEYS, i);
        struct nearest nearest = {.word = library_push_text(lua, KEY)};
        for (size_t k = 0; k < COUNT_OF(keys); k++)
            nearest_offer(&nearest, keys[k]);
        if (!text_equal(nearest.word, nearest.best))
            machine_fail(lua, "spawn has no key \"%.60s\"; did you mean \"%s\"?", nearest.word,
                         nearest.best ? nearest.best : keys[0]);
        const char *key = text_equal(nearest.word, "name") ? "spawn" : nearest.word;
        if (lua_getfield(lua, STEP, key) != LUA_TNIL)
            machine_fail(lua, "give \"spawn\" or \"name\", but not both");
        lua_getfield(lua, GIVEN, nearest.word);
        if (!text_equal(key, "vars"))
            lua_setfield(lua, STEP, key);
    }
    if (lua_getfield(lua, STEP, "like") == LUA_TNIL)
        machine_fail(lua, "spawn needs \"like\", the actor or object to copy");
    struct host_entity model;
    if (entities_name(lua, -1) && host_entity(machine_sim(lua), entities_name(lua, -1), &model)) {
        lua_pushstring(lua, model.like);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, STEP, "like");
    }
    if (lua_getfield(lua, STEP, "spawn") == LUA_TNIL) {
        lua_pop(lua, 1);
        lua_setfield(lua, STEP, "spawn");
    }
    lua_settop(lua, STEP);
}

static int spawn(lua_State *lua) {
    enum { GIVEN = 1, STEP, VALUES, VARS, NAMES };
    struct sim *sim = machine_sim_to_change(lua);
    struct host_spawn result;
    struct error error;
    luaL_checktype(lua, GIVEN, LUA_TTABLE);
    push_spawn_step(lua);
    if (lua_getfield(lua, GIVEN, "vars") != LUA_TNIL && !lua_istable(lua, VALUES))
        machine_fail(lua, "spawn's \"vars\" must be a table of names and values");
    machine_spend(lua, COMMAND_COST);
    if (host_spawn(sim, values_json(lua, STEP), &result, &error))
        machine_fail(lua, "%s", error.message);
    if (!result.name) {
        lua_pushnil(lua);
        lua_pushstring(lua, result.reason);
        return 2;
    }
    variables_push(lua, result.name);
    lua_Integer count = lua_isnil(lua, VALUES) ? 0 : library_push_keys(lua, VALUES);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, NAMES, i);
        lua_pushvalue(lua, -1);
        lua_rawget(lua, VALUES);
        lua_settable(lua, VARS);
    }
    entities_push(lua, result.name);
    return 1;
}

static int now(lua_State *lua) {
    values_push_scaled(lua, host_now_us(machine_sim(lua)), SECOND_US);
    return 1;
}

static int timer(lua_State *lua) {
    struct sim *sim = machine_sim_to_change(lua);
    const char *owner = lua_isnil(lua, 1) ? NULL : name_at(lua, 1);
    const char *name = values_text(lua, 2);
    struct maybe_int delay_us = {0};
    struct error error;
    if (lua_isnone(lua, 3) || lua_toboolean(lua, 3))
        delay_us = SOME_INT(values_scaled(lua, 3, SECOND_US));
    machine_spend(lua, COMMAND_COST + host_timer_count(sim, owner) / TIMERS_PER_INSTRUCTION);
    if (host_timer(sim, owner, name, delay_us, &error))
        machine_fail(lua, "%s", error.message);
    return 0;
}

static int distance(lua_State *lua) {
    struct point from = values_place(lua, 1);
    values_push_scaled(lua, point_distance(from, values_place(lua, 2)), FIXED_ONE);
    return 1;
}

static int sees(lua_State *lua) {
    const char *watcher = name_at(lua, 1);
    const char *other = name_at(lua, 2);
    machine_spend(lua, COMMAND_COST);
    lua_pushboolean(lua, host_sees(machine_sim(lua), watcher, other));
    return 1;
}

static int near(lua_State *lua) {
    struct sim *sim = machine_sim(lua);
    struct point centre = values_place(lua, 1);
    const char *self = lua_istable(lua, 1) ? NULL : name_at(lua, 1);
    int64_t radius_mm = luaL_checknumber(lua, 2) >= (lua_Number)WIDEST_RADIUS_MM / FIXED_ONE
                            ? WIDEST_RADIUS_MM
                            : values_scaled(lua, 2, FIXED_ONE);
    luaL_argcheck(lua, radius_mm >= 0, 2, "the radius is negative");
    struct host_names actors;
    struct error error;
    if (host_near(sim, centre, radius_mm, &actors, &error))
        machine_fail(lua, "%s", error.message);
    machine_spend(lua, COMMAND_COST + 4 * (uint64_t)actors.count);
    lua_createtable(lua, (int)actors.count, 0);
    lua_Integer count = 0;
    for (size_t i = 0; i < actors.count; i++) {
        if (text_equal(actors.items[i], self))
            continue;
        entities_push(lua, actors.items[i]);
        lua_rawseti(lua, -2, ++count);
    }
    return 1;
}

static int path(lua_State *lua) {
    struct sim *sim = machine_sim(lua);
    struct point from = values_place(lua, 1);
    struct point to = values_place(lua, 2);
    struct points way;
    struct error error;
    machine_spend(lua, PATH_COST);
    const char *walker = lua_istable(lua, 1) ? NULL : name_at(lua, 1);
    if (host_path(sim, walker, from, to, !lua_istable(lua, 2), &way, &error))
        machine_fail(lua, "%s", error.message);
    if (!way.count) {
        lua_pushnil(lua);
        return 1;
    }
    values_push_scaled(lua, points_length(way), FIXED_ONE);
    lua_createtable(lua, (int)way.count, 0);
    for (size_t i = 0; i < way.count; i++) {
        values_push_point(lua, way.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 2;
}

static void add_printable(luaL_Buffer *line, const char *text) {
    for (size_t left = strlen(text); left;) {
        uint32_t letter = 0;
        size_t size = text_character(text, left, &letter);
        if (size && letter >= ' ' && (letter < 0x7f || letter > 0x9f))
            luaL_addlstring(line, text, size);
        else
            luaL_addchar(line, size ? ' ' : '?');
        size += !size;
        text += size;
        left -= size;
    }
}

/* Does the same work whether or not there is a printer, so that the limits do not depend on it. */
static int print(lua_State *lua) {
    struct rules *rules = machine_of(lua);
    int count = lua_gettop(lua);
    char time[DECIMAL_TEXT_SIZE];
    for (int i = 1; i <= count; i++) {
        library_push_text(lua, i);
        machine_spend(lua, lua_rawlen(lua, -1));
        lua_replace(lua, i);
    }
    machine_spend(lua, PRINT_COST);
    decimal_format(rules->sim ? host_now_us(rules->sim) / FIXED_ONE : 0, 3, time);
    const char *place =
        lua_pushfstring(lua, "%s:%d: at %s s:", rules->file, machine_line(lua), time);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    add_printable(&line, place);
    for (int i = 1; i <= count; i++) {
        luaL_addchar(&line, ' ');
        add_printable(&line, lua_tostring(lua, i));
    }
    luaL_pushresult(&line);
    if (rules->printer.print)
        rules->printer.print(rules->printer.context, lua_tostring(lua, -1));
    return 0;
}

void api_open(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"start", start}, {"command", command}, {"entity", entity},
        {"now", now},     {"timer", timer},     {"distance", distance},
        {"near", near},   {"sees", sees},       {"path", path},
        {"print", print}, {"log", print},       {"spawn", spawn},
        {"all", all},     {NULL, NULL}};
    lua_pushglobaltable(lua);
    luaL_setfuncs(lua, functions, 0);
    lua_pop(lua, 1);
}

static void push_noise(lua_State *lua, const struct hook_call *call) {
    lua_createtable(lua, 0, 3);
    lua_pushstring(lua, call->name);
    lua_setfield(lua, -2, "sound");
    values_push_point(lua, call->at);
    lua_setfield(lua, -2, "at");
    if (call->other)
        entities_push(lua, call->other);
    else
        values_push_point(lua, call->at);
    lua_setfield(lua, -2, "source");
}

/* A declared role that was bound to a part gives the part's entity. */
static void push_player(lua_State *lua, const struct binding *role, bool is_declared) {
    if (role->at.set && !role->entity) {
        values_push_point(lua, role->at.value);
    } else if (role->entity && role->part && !is_declared) {
        entities_push(lua, lua_pushfstring(lua, "%s.%s", role->entity, role->part));
        lua_remove(lua, -2);
    } else {
        entities_push(lua, role->entity);
    }
}

static void push_roles(lua_State *lua, const struct hook_call *call) {
    lua_newtable(lua);
    int roles = lua_gettop(lua);
    for (size_t i = 0; i < call->roles.count; i++, lua_settop(lua, roles)) {
        const struct binding *role = &call->roles.items[i];
        if (role->group)
            luaL_getsubtable(lua, roles, role->group);
        push_player(lua, role, i < call->declared_roles);
        if (lua_isnil(lua, -1))
            continue;
        if (role->group)
            lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
        else
            lua_setfield(lua, roles, call->role_names[i]);
    }
}

int api_push_arguments(lua_State *lua, const struct hook_call *call) {
    int top = lua_gettop(lua);
    if (call->kind == HOOK_DONE) {
        lua_pushstring(lua, call->name);
        lua_pushstring(lua, type_outcome.names[call->outcome]);
    }
    entities_push(lua, call->actor);
    if (call->kind == HOOK_DONE)
        push_roles(lua, call);
    else if (call->kind == HOOK_HEAR)
        push_noise(lua, call);
    else if (call->kind == HOOK_SEE || call->kind == HOOK_LOSE)
        entities_push(lua, call->other);
    else
        lua_pushstring(lua, call->name);
    if (call->kind == HOOK_DONE && call->reason)
        lua_pushstring(lua, call->reason);
    if (call->kind == HOOK_CROSS) {
        values_push_scaled(lua, call->level, FIXED_ONE);
        lua_pushboolean(lua, call->rising);
    }
    return lua_gettop(lua) - top;
}
