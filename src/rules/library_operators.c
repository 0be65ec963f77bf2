/* Implements `#`, `<=`, `>=` and `..` so that they give the same result on every processor and in
 * every build of Lua; and the other calls that rewrite.h inserts. */

#include "rules/machine.h"

#include <math.h>
#include <string.h>

/* The instructions that a call takes beyond the operator that it replaces. They are refunded. */
enum {
    COMPARING_OVERHEAD = 7,
    CONCATENATING_OVERHEAD = 5,
    NAMING_OVERHEAD = 3,
    GUARD_OVERHEAD = 6
};

void library_drop_nan_sign(lua_State *lua, int index) {
    if (lua_type(lua, index) != LUA_TNUMBER || !isnan(lua_tonumber(lua, index)))
        return;
    index = lua_absindex(lua, index);
    lua_pushnumber(lua, copysign(NAN, 1));
    lua_replace(lua, index);
}

static bool has_metamethod(lua_State *lua, int index, const char *name) {
    if (luaL_getmetafield(lua, index, name) == LUA_TNIL)
        return false;
    lua_pop(lua, 1);
    return true;
}

static bool either_has(lua_State *lua, int first, const char *name) {
    return has_metamethod(lua, first, name) || has_metamethod(lua, first + 1, name);
}

/* Evaluates <= or >=. Without `__le`, a Lua built with LUA_COMPAT_5_3 would use `__lt` and any
 * other would fail, so this always fails. */
static int compare(lua_State *lua, const char *sign) {
    bool plain = lua_isstring(lua, 1) && lua_type(lua, 1) == lua_type(lua, 2);
    if (!plain && !either_has(lua, 1, "__le") && either_has(lua, 1, "__lt"))
        machine_fail(lua, "%s needs __le in the metatable; __lt is only for < and >", sign);
    lua_pushboolean(lua, sign[0] == '<' ? lua_compare(lua, 1, 2, LUA_OPLE)
                                        : lua_compare(lua, 2, 1, LUA_OPLE));
    return 1;
}

/* `names` has the source text of each operand, one on each line. */
static _Noreturn void refuse_operand(lua_State *lua, int operand, const char *names) {
    for (int i = 1; i < operand; i++)
        names = strchr(names, '\n') + 1;
    int size = (int)strcspn(names, "\n");
    const char *type = luaL_getmetafield(lua, operand, "__name") == LUA_TSTRING
                           ? lua_tostring(lua, -1)
                           : luaL_typename(lua, operand);
    machine_fail(lua, "attempt to concatenate a %s value%s%.*s%s", type, size ? " (" : "", size,
                 names, size ? ")" : "");
}

/* Concatenates from the right, as Lua does: a run of strings and numbers at once, and other values
 * in pairs. lua_concat could call the metamethod itself, but Lua 5.4.4 may then lose the result. */
static int concatenate(lua_State *lua, const char *names) {
    for (int last = lua_gettop(lua); last > 1; last = lua_gettop(lua)) {
        int first = last - 1;
        if ((entities_name(lua, first) || entities_name(lua, last)) &&
            !either_has(lua, first, "__concat")) {
            entities_to_name(lua, first);
            entities_to_name(lua, last);
        }
        bool plain = lua_isstring(lua, first) && lua_isstring(lua, last);
        while (plain && first > 1 && lua_isstring(lua, first - 1))
            first--;
        for (int i = first; i <= last; i++)
            library_drop_nan_sign(lua, i);
        if (plain) {
            lua_concat(lua, last - first + 1);
        } else if (luaL_getmetafield(lua, first, "__concat") != LUA_TNIL ||
                   luaL_getmetafield(lua, last, "__concat") != LUA_TNIL) {
            lua_insert(lua, first);
            lua_call(lua, 2, 1);
        } else {
            refuse_operand(lua, lua_isstring(lua, first) ? last : first, names);
        }
    }
    return 1;
}

/* The last argument is a constant of the calling function, so its text stays valid after the
 * pop. */
static int operate(lua_State *lua) {
    const char *what = lua_tostring(lua, -1);
    lua_pop(lua, 1);
    if (*what == '=' || *what == '!') {
        machine_of(lua)->spent -= GUARD_OVERHEAD;
        if (*what == '=') {
            undo_guard(lua, what + 1);
        } else {
            lua_pushglobaltable(lua);
            undo_note_whole(lua, -1);
        }
        return 1;
    }
    bool compares = strcmp(what, "<=") == 0 || strcmp(what, ">=") == 0;
    machine_of(lua)->spent -= compares ? COMPARING_OVERHEAD : CONCATENATING_OVERHEAD;
    return compares ? compare(lua, what) : concatenate(lua, what);
}

static int boolean_power(lua_State *lua) {
    if (!lua_isboolean(lua, 1)) {
        lua_pushcfunction(lua, operate);
    } else if (lua_toboolean(lua, 1)) {
        lua_pushinteger(lua, library_length(lua, 2));
    } else {
        machine_of(lua)->spent -= NAMING_OVERHEAD;
        entities_to_name(lua, 2);
    }
    return 1;
}

void library_open_operators(lua_State *lua) {
    lua_pushboolean(lua, true);
    lua_createtable(lua, 0, 2);
    lua_pushcfunction(lua, boolean_power);
    lua_setfield(lua, -2, "__pow");
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
    lua_setmetatable(lua, -2);

    /* Remove the strings' `__pow`: rules could call it by name, and it uses the C library's pow. */
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_pushnil(lua);
    lua_setfield(lua, -2, "__pow");
    lua_pop(lua, 3);
}
