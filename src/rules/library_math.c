/* Lua's math, with nothing that the C library may round in its own way. */
#include "base/fixed.h"
#include "rules/machine.h"
#include "sim/hook_host.h"

#include <math.h>

#define THOUSANDTHS_A_RADIAN (FULL_TURN / (2 * M_PI))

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
    luaL_argcheck(lua, low <= high, count, "interval is empty");
    uint64_t span = (uint64_t)high - (uint64_t)low + 1;
    uint64_t drawn = (uint64_t)low + (span ? draw(lua) % span : draw(lua));
    lua_pushinteger(lua, (lua_Integer)drawn);
    return 1;
}

static int random_seed(lua_State *lua) {
    machine_fail(lua, "math.random follows the session's seed; remove math.randomseed");
}

static int push_component(lua_State *lua, bool sine) {
    lua_Number angle = luaL_checknumber(lua, 1) * THOUSANDTHS_A_RADIAN;
    luaL_argcheck(lua, angle > -0x1p53 && angle < 0x1p53, 1, "out of range");
    int64_t x = 0;
    int64_t z = 0;
    fixed_direction(fixed_wrap_angle((int64_t)(angle + (angle < 0 ? -0.5 : 0.5))), &x, &z);
    lua_pushnumber(lua, (lua_Number)(sine ? x : z) / UNIT_LENGTH);
    return 1;
}

static int sine(lua_State *lua) {
    return push_component(lua, true);
}

static int cosine(lua_State *lua) {
    return push_component(lua, false);
}

static int arc_tangent(lua_State *lua) {
    lua_Number y = luaL_checknumber(lua, 1);
    lua_Number x = luaL_optnumber(lua, 2, 1);
    luaL_argcheck(lua, isfinite(x) && isfinite(y), 1, "out of range");
    lua_Number larger = fabs(x) > fabs(y) ? fabs(x) : fabs(y);
    int64_t angle = larger > 0 ? fixed_heading((int64_t)(y / larger * UNIT_LENGTH),
                                               (int64_t)(x / larger * UNIT_LENGTH))
                               : 0;
    angle -= angle > FULL_TURN / 2 ? FULL_TURN : 0;
    lua_pushnumber(lua, (lua_Number)angle / THOUSANDTHS_A_RADIAN);
    return 1;
}

static int inexact(lua_State *lua) {
    machine_fail(lua, "this function differs from one machine to another, so rules do not have "
                      "it; they have math.sqrt, sin, cos and atan");
}

void library_open_math(lua_State *lua) {
    static const luaL_Reg functions[] = {{"random", random_number},
                                         {"randomseed", random_seed},
                                         {"sin", sine},
                                         {"cos", cosine},
                                         {"atan", arc_tangent},
                                         {"tan", inexact},
                                         {"asin", inexact},
                                         {"acos", inexact},
                                         {"exp", inexact},
                                         {"log", inexact},
                                         {"pow", inexact},
                                         {"cosh", NULL},
                                         {"sinh", NULL},
                                         {"tanh", NULL},
                                         {"log10", NULL},
                                         {"frexp", NULL},
                                         {"ldexp", NULL},
                                         {NULL, NULL}};
    lua_getglobal(lua, "math");
    machine_replace(lua, functions);
    lua_pop(lua, 1);
}
