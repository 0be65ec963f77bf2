/* Visits every table and upvalue that rules can reach, once each. The walk is depth-first: Lua's
 * stack has each table or function on the way, and the key or upvalue last visited in it. */
#include "rules/machine.h"

#include <string.h>

enum { BYTES_A_MARK = 8, STEP_SLOTS = 12 };

struct survey {
    lua_State *lua;
    const struct survey_visitor *visitor;
    uint8_t *marks; /* a bit for each address in the region's first `size` bytes */
    size_t size;
};

/* Returns false if it was marked already, or is not in Lua's memory. */
static bool mark(struct survey *survey, const void *object) {
    uintptr_t offset = (uintptr_t)object - (uintptr_t)machine_of(survey->lua)->region;
    if (offset >= survey->size)
        return false;
    uint8_t *byte = &survey->marks[offset / BYTES_A_MARK / 8];
    uint8_t bit = (uint8_t)(1U << offset / BYTES_A_MARK % 8);
    bool is_new = !(*byte & bit);
    *byte |= bit;
    return is_new;
}

/* Makes the value on top of the stack the next to be visited, or else pops it. */
static void enter(struct survey *survey) {
    lua_State *lua = survey->lua;
    if ((lua_istable(lua, -1) || lua_isfunction(lua, -1)) && mark(survey, lua_topointer(lua, -1)))
        lua_pushnil(lua);
    else
        lua_pop(lua, 1);
}

/* Enters the next field's value and key, or after the last, leaves the table for its metatable. */
static void step_in_table(struct survey *survey, int table) {
    lua_State *lua = survey->lua;
    if (lua_next(lua, table)) {
        enter(survey);
        lua_pushvalue(lua, table + 1);
        enter(survey);
        return;
    }
    if (survey->visitor->table)
        survey->visitor->table(lua, survey->visitor->context);
    lua_settop(lua, table);
    if (!lua_getmetatable(lua, table))
        lua_pushnil(lua);
    lua_replace(lua, table);
    enter(survey);
}

static void step_in_function(struct survey *survey, int function) {
    lua_State *lua = survey->lua;
    int number = (int)lua_tointeger(lua, function + 1) + 1;
    lua_pushinteger(lua, number);
    lua_replace(lua, function + 1);
    const char *name = lua_getupvalue(lua, function, number);
    if (!name) {
        lua_pop(lua, 2);
        return;
    }
    if (survey->visitor->upvalue && mark(survey, lua_upvalueid(lua, function, number)))
        survey->visitor->upvalue(lua, survey->visitor->context, name);
    lua_settop(lua, function + 2);
    enter(survey);
}

bool survey_run(lua_State *lua, const struct survey_visitor *visitor) {
    int top = lua_gettop(lua);
    struct survey survey = {lua, visitor, .size = machine_of(lua)->used};
    size_t mark_bytes = survey.size / BYTES_A_MARK / 8 + 1;
    survey.marks = memset(lua_newuserdatauv(lua, mark_bytes, 0), 0, mark_bytes);
    lua_pushliteral(lua, "");
    int base = lua_gettop(lua);
    lua_getmetatable(lua, base);
    enter(&survey);
    lua_pushglobaltable(lua);
    enter(&survey);
    while (lua_gettop(lua) > base && lua_checkstack(lua, STEP_SLOTS))
        (lua_istable(lua, -2) ? step_in_table : step_in_function)(&survey, lua_gettop(lua) - 1);
    bool is_whole = lua_gettop(lua) == base;
    lua_settop(lua, top);
    return is_whole;
}
