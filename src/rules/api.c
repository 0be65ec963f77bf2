/* The global functions that rules can call, and the arguments that hooks receive. */
#include "base/decimal.h"
#include "rules/machine.h"
#include "sim/hooks/hook_host.h"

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
    const char *name = values_entity(lua, index);
    return name ? name : values_text(lua, index);
}

static int entity(lua_State *lua) {
    struct sim *sim = machine_sim(lua);
    struct host_entity found;
    bool exists = !lua_isnil(lua, 1) && host_entity(sim, name_at(lua, 1), &found);
    values_push_entity(lua, exists ? found.name : NULL);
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
        values_push_entity(lua, actors.items[i]);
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
        {"start", start}, {"command", command},   {"entity", entity}, {"now", now},
        {"timer", timer}, {"distance", distance}, {"near", near},     {"sees", sees},
        {"path", path},   {"print", print},       {"log", print},     {NULL, NULL}};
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
        values_push_entity(lua, call->other);
    else
        values_push_point(lua, call->at);
    lua_setfield(lua, -2, "source");
}

static void push_roles(lua_State *lua, const struct hook_call *call) {
    lua_createtable(lua, 0, (int)call->roles.count);
    for (size_t i = 0; i < call->roles.count; i++) {
        const struct binding *role = &call->roles.items[i];
        if (role->at.set && !role->entity)
            values_push_point(lua, role->at.value);
        else
            values_push_entity(lua, role->entity);
        lua_setfield(lua, -2, call->role_names[i]);
    }
}

int api_push_arguments(lua_State *lua, const struct hook_call *call) {
    int top = lua_gettop(lua);
    if (call->kind == HOOK_DONE) {
        lua_pushstring(lua, call->name);
        lua_pushstring(lua, type_outcome.names[call->outcome]);
    }
    values_push_entity(lua, call->actor);
    if (call->kind == HOOK_DONE)
        push_roles(lua, call);
    else if (call->kind == HOOK_HEAR)
        push_noise(lua, call);
    else if (call->kind == HOOK_SEE || call->kind == HOOK_LOSE)
        values_push_entity(lua, call->other);
    else
        lua_pushstring(lua, call->name);
    if (call->kind == HOOK_CROSS) {
        values_push_scaled(lua, call->level, FIXED_ONE);
        lua_pushboolean(lua, call->rising);
    }
    return lua_gettop(lua) - top;
}
