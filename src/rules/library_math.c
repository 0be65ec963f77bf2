/* Lua's `math`, made deterministic: seeded random numbers, and elementary.h instead of libm. */
#include "rules/elementary.h"
#include "rules/machine.h"
#include "sim/hooks/hook_host.h"

enum { FUNCTION_COST = 10 }; /* in instructions */

/* Replaces math.tointeger, because whether Lua's own accepts a string depends on its patch
 * release. */
static int to_integer(lua_State *lua) {
    int is_integer = 0;
    lua_Integer value = lua_tointegerx(lua, 1, &is_integer);
    luaL_checkany(lua, 1);
    if (is_integer)
        lua_pushinteger(lua, value);
    else
        lua_pushnil(lua);
    return 1;
}

static uint64_t draw(lua_State *lua) {
    struct rules *rules = machine_of(lua);
    if (!rules->has_stream)
        rules->stream = host_stream(machine_sim(lua));
    rules->has_stream = true;
    return random_next(&rules->stream);
}

static int random_number(lua_State *lua) {
    int count = lua_gettop(lua);
    if (!count) {
        lua_pushnumber(lua, (lua_Number)(draw(lua) >> 11) * 0x1p-53);
        return 1;
    }
    luaL_argcheck(lua, count <= 2, 3, "too many arguments");
    lua_Integer low = count == 2 ? luaL_checkinteger(lua, 1) : 1;
    lua_Integer high = luaL_checkinteger(lua, count);
    if (count == 1 && !high) {
        low = LUA_MININTEGER;
        high = LUA_MAXINTEGER;
    }
    luaL_argcheck(lua, low <= high, count, "interval is empty");
    uint64_t span = (uint64_t)high - (uint64_t)low + 1;
    uint64_t drawn = (uint64_t)low + (span ? draw(lua) % span : draw(lua));
    lua_pushinteger(lua, (lua_Integer)drawn);
    return 1;
}

static int random_seed(lua_State *lua) {
    machine_fail(lua, "math.random follows the session's seed; remove math.randomseed");
}

static int push(lua_State *lua, lua_Number result) {
    machine_spend(lua, FUNCTION_COST);
    lua_pushnumber(lua, result);
    return 1;
}

static const struct {
    const char *name;
    double (*function)(double);
} unary_functions[] = {{"sin", elementary_sin},   {"cos", elementary_cos},
                       {"tan", elementary_tan},   {"asin", elementary_asin},
                       {"acos", elementary_acos}, {"exp", elementary_exp}};

/* Its upvalue is an index in unary_functions. */
static int unary(lua_State *lua) {
    lua_Integer index = lua_tointeger(lua, lua_upvalueindex(1));
    return push(lua, unary_functions[index].function(luaL_checknumber(lua, 1)));
}

static int arc_tangent(lua_State *lua) {
    lua_Number y = luaL_checknumber(lua, 1);
    return push(lua, elementary_atan(y, luaL_optnumber(lua, 2, 1)));
}

static int logarithm(lua_State *lua) {
    lua_Number x = luaL_checknumber(lua, 1);
    return push(lua, lua_isnoneornil(lua, 2) ? elementary_log(x)
                                             : elementary_log_to(x, luaL_checknumber(lua, 2)));
}

static int power(lua_State *lua) {
    lua_Number base = luaL_checknumber(lua, 1);
    return push(lua, elementary_pow(base, luaL_checknumber(lua, 2)));
}

void library_open_math(lua_State *lua) {
    static const luaL_Reg functions[] = {{"random", random_number},
                                         {"randomseed", random_seed},
                                         {"atan", arc_tangent},
                                         {"atan2", arc_tangent},
                                         {"log", logarithm},
                                         {"pow", power},
                                         {"tointeger", to_integer},
                                         {"cosh", NULL},
                                         {"sinh", NULL},
                                         {"tanh", NULL},
                                         {"log10", NULL},
                                         {"frexp", NULL},
                                         {"ldexp", NULL},
                                         {NULL, NULL}};
    lua_getglobal(lua, "math");
    machine_replace(lua, functions);
    for (size_t i = 0; i < COUNT_OF(unary_functions); i++) {
        lua_pushinteger(lua, (lua_Integer)i);
        lua_pushcclosure(lua, unary, 1);
        lua_setfield(lua, -2, unary_functions[i].name);
    }
    lua_pop(lua, 1);
}
