/* Opens the parts of Lua's standard library that rules may use, and replaces its basic
 * functions. */
#include "rules/machine.h"

#include <lualib.h>
#include <math.h>

#if LUA_FLOAT_TYPE != LUA_FLOAT_DOUBLE || LUA_MAXINTEGER != INT64_MAX || defined(LUA_NOCVTN2S) ||  \
    defined(LUA_NOCVTS2N) || defined(LUA_FLOORN2I)
#error "Rules need a Lua with the standard numbers and conversions: see luaconf.h."
#endif

const char *library_push_text(lua_State *lua, int index) {
    int type = lua_type(lua, index);
    index = lua_absindex(lua, index);
    if (type == LUA_TNUMBER && isnan(lua_tonumber(lua, index)))
        return lua_pushliteral(lua, "nan"); /* the sign of a NaN depends on the processor */
    if (type <= LUA_TSTRING)
        return luaL_tolstring(lua, index, NULL);
    if (luaL_getmetafield(lua, index, "__tostring") == LUA_TNIL)
        return lua_pushstring(lua, lua_typename(lua, type));
    lua_pop(lua, 1);
    return luaL_tolstring(lua, index, NULL);
}

static int to_string(lua_State *lua) {
    luaL_checkany(lua, 1);
    library_push_text(lua, 1);
    return 1;
}

static int set_metatable(lua_State *lua) {
    static const char *const refused[] = {"__gc", "__mode"};
    for (size_t i = 0; lua_istable(lua, 2) && i < COUNT_OF(refused); i++) {
        lua_pushstring(lua, refused[i]);
        if (lua_rawget(lua, 2) != LUA_TNIL)
            machine_fail(lua, "rules have no %s", refused[i]);
        lua_pop(lua, 1);
    }
    undo_note_whole(lua, 1);
    return machine_call_replaced(lua);
}

static int raw_set(lua_State *lua) {
    luaL_checkany(lua, 3);
    lua_pushvalue(lua, 2);
    undo_note(lua, 1, true);
    return machine_call_replaced(lua);
}

static int raw_equal(lua_State *lua) {
    entities_to_name(lua, 1);
    entities_to_name(lua, 2);
    return machine_call_replaced(lua);
}

void library_open(lua_State *lua) {
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_MATHLIBNAME, luaopen_math},
                                         {LUA_UTF8LIBNAME, luaopen_utf8}};
    static const luaL_Reg basics[] = {{"tostring", to_string},
                                      {"setmetatable", set_metatable},
                                      {"rawset", raw_set},
                                      {"rawequal", raw_equal},
                                      {"collectgarbage", NULL},
                                      {"dofile", NULL},
                                      {"load", NULL},
                                      {"loadfile", NULL},
                                      {"pcall", NULL},
                                      {"print", NULL},
                                      {"warn", NULL},
                                      {"xpcall", NULL},
                                      {NULL, NULL}};
    int top = lua_gettop(lua);
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    lua_pushglobaltable(lua);
    machine_replace(lua, basics);
    library_open_operators(lua);
    library_open_tables(lua);
    library_open_strings(lua);
    library_open_math(lua);
    lua_settop(lua, top);
}
