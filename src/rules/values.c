/* Converts numbers, text, points and commands between Lua and the simulation. */
#include "base/normal.h"
#include "record/writer.h"
#include "rules/machine.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { COMMAND_DEPTH_LIMIT = 32, COMMAND_BYTES_LIMIT = 1 << 20 };

static const char point_type[] = "point"; /* a key of the registry */
static const char *const axes[] = {"x", "y", "z"};

void values_push_scaled(lua_State *lua, int64_t value, int64_t scale) {
    if (value % scale == 0)
        lua_pushinteger(lua, value / scale);
    else
        lua_pushnumber(lua, (lua_Number)value / (lua_Number)scale);
}

int64_t values_scaled(lua_State *lua, int index, int64_t scale) {
    lua_Number scaled = luaL_checknumber(lua, index) * (lua_Number)scale;
    if (!(scaled > -0x1p53 && scaled < 0x1p53))
        machine_fail(lua, "the number %s is out of range", library_push_text(lua, index));
    return (int64_t)(scaled + (scaled < 0 ? -0.5 : 0.5));
}

static const char *written_text(lua_State *lua, int index) {
    size_t size = 0;
    library_drop_nan_sign(lua, index);
    entities_to_name(lua, index);
    const char *text = luaL_checklstring(lua, index, &size);
    if (strlen(text) != size)
        machine_fail(lua, "text for the simulation cannot have \\0 in it");
    return text;
}

/* The composed text replaces the original on the stack. */
const char *values_text(lua_State *lua, int index) {
    const char *text = written_text(lua, index);
    size_t size = strlen(text);
    if (!normal_may_change(text, size))
        return text;
    struct bytes *composed = &machine_of(lua)->json;
    machine_spend(lua, size);
    composed->size = 0;
    normal_append(composed, text, size);
    if (composed->failed)
        machine_fail(lua, "out of memory");
    index = lua_absindex(lua, index);
    text = lua_pushlstring(lua, (const char *)composed->data, composed->size);
    lua_replace(lua, index);
    return text;
}

void values_push_point(lua_State *lua, struct point point) {
    const int64_t coordinates[] = {point.x, point.y, point.z};
    lua_createtable(lua, 3, 0);
    for (int i = 0; i < 3; i++) {
        values_push_scaled(lua, coordinates[i], FIXED_ONE);
        lua_rawseti(lua, -2, i + 1);
    }
    luaL_setmetatable(lua, point_type);
}

/* Turns the key x, y or z into its index. */
static void number_axis(lua_State *lua) {
    for (int i = 0; i < 3 && lua_type(lua, 2) == LUA_TSTRING; i++) {
        if (strcmp(lua_tostring(lua, 2), axes[i]) == 0) {
            lua_pushinteger(lua, i + 1);
            lua_replace(lua, 2);
        }
    }
}

static int point_get(lua_State *lua) {
    number_axis(lua);
    lua_rawget(lua, 1);
    return 1;
}

static int point_set(lua_State *lua) {
    number_axis(lua);
    lua_rawset(lua, 1);
    return 0;
}

static int point_text(lua_State *lua) {
    lua_pushstring(lua, values_json(lua, 1));
    return 1;
}

static int64_t take_coordinate(lua_State *lua) {
    if (lua_type(lua, -1) != LUA_TNUMBER)
        machine_fail(lua, "a point is {x, y, z}, or {x, z} on the floor");
    int64_t mm = values_scaled(lua, -1, FIXED_ONE);
    if (fixed_abs(mm) > POINT_LIMIT_MM)
        machine_fail(lua, "the point is too far away");
    lua_pop(lua, 1);
    return mm;
}

struct point values_place(lua_State *lua, int index) {
    struct point at;
    if (!lua_istable(lua, index)) {
        const char *name = entities_name(lua, index);
        if (!name && lua_type(lua, index) != LUA_TSTRING)
            luaL_typeerror(lua, index, "entity, name or point");
        name = name ? name : values_text(lua, index);
        if (!host_place(machine_sim(lua), name, &at))
            machine_fail(lua, "%s does not exist", name);
        return at;
    }
    lua_Integer count = library_length(lua, index);
    int64_t mm[3] = {0};
    bool has_height = false;
    for (int i = 0; i < 3; i++) {
        if (count == 2 && i == 1)
            continue;
        int type = count ? lua_geti(lua, index, count == 2 && i ? 2 : i + 1)
                         : lua_getfield(lua, index, axes[i]);
        has_height |= i == 1 && type != LUA_TNIL;
        if (type == LUA_TNIL && i == 1)
            lua_pop(lua, 1);
        else
            mm[i] = take_coordinate(lua);
    }
    at = point_make(mm[0], mm[1], mm[2]);
    return has_height ? at : host_floor_at(machine_sim(lua), at);
}

static const char *require_utf8(lua_State *lua, const char *text) {
    size_t size = strlen(text);
    if (text_valid_prefix(text, size) != size)
        machine_fail(lua, "text in a command must be UTF-8");
    return text;
}

/* Writes 15 digits, so that 0.1 + 0.2 is 0.3 to the parser of commands. */
static void put_number(struct writer *json, lua_Number number) {
    char text[32];
    (void)snprintf(text, sizeof text, "%.15g", number);
    writer_encoded_json(json, NULL, text);
}

/* A key that Lua reserves may be written with a trailing underscore. */
static void put_key(lua_State *lua, struct writer *json) {
    static const char *const reserved[] = {"do_",     "for_",   "if_",   "not_",
                                           "repeat_", "until_", "while_"};
    const char *key = entities_name(lua, -1);
    if (!key && lua_type(lua, -1) != LUA_TSTRING)
        machine_fail(lua, "a table in a command must be a list, or have only names as keys");
    key = key ? key : written_text(lua, -1);
    size_t size = strlen(key);
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        size -= strcmp(key, reserved[i]) == 0;
    writer_key(json, require_utf8(lua, key), size);
}

static bool has_field(lua_State *lua, int table, const char *key) {
    lua_pushstring(lua, key);
    bool has = lua_rawget(lua, table) != LUA_TNIL;
    lua_pop(lua, 1);
    return has;
}

/* Where a value is in a command. */
struct position_in_command {
    const char *key; /* in the enclosing table; already written */
    int depth;
    bool is_stored; /* it is, or is within, what a variable is set to or compared with */
};

static void put_value(lua_State *lua, struct writer *json, struct position_in_command place);

static bool is_one_of(const char *key, const char *const *words) {
    while (*words && !text_equal(key, *words))
        words++;
    return *words != NULL;
}

/* Under these keys, a table such as {x = 1, z = 2} holds names and values, and is not a point. */
static bool holds_variables(const char *key) {
    static const char *const keys[] = {"vars", "add", "append", "take", "with", "play", NULL};
    return is_one_of(key, keys);
}

/* Returns the place of a table's item. The keys of `with` and `play` are names of the user's. */
static struct position_in_command place_within(struct position_in_command table, const char *key) {
    static const char *const storing[] = {"vars", "append", "take", "is",
                                          "not",  "not_",   "has",  NULL};
    static const char *const naming[] = {"entity", "var", NULL};
    bool is_users = holds_variables(table.key);
    bool is_stored = table.is_stored ? is_users || !is_one_of(key, naming)
                                     : !is_users && is_one_of(key, storing);
    return (struct position_in_command){key, table.depth + 1, is_stored};
}

/* A variable holds a part only as its name. */
static void put_entity(lua_State *lua, struct writer *json, const char *name, bool is_stored) {
    struct host_entity entity = {0};
    if (!is_stored || (host_entity(machine_sim(lua), name, &entity) && entity.part)) {
        writer_text(json, NULL, name);
        return;
    }
    writer_begin_object(json, NULL);
    writer_text(json, "entity", name);
    writer_end_object(json);
}

static void put_table(lua_State *lua, struct writer *json, struct position_in_command place) {
    int table = lua_gettop(lua);
    if (place.depth && !holds_variables(place.key) && has_field(lua, table, "x") &&
        has_field(lua, table, "z")) {
        bool on_floor = !has_field(lua, table, "y");
        lua_createtable(lua, 3, 0);
        for (int i = 0; i < 3; i += on_floor ? 2 : 1) {
            lua_getfield(lua, table, axes[i]);
            lua_rawseti(lua, -2, on_floor && i ? 2 : i + 1);
        }
        lua_replace(lua, table);
    }
    lua_Integer count = library_push_keys(lua, table);
    bool list = count ? library_length(lua, table) == count
                      : place.is_stored && !holds_variables(place.key);
    (list ? writer_begin_array : writer_begin_object)(json, NULL);
    for (lua_Integer i = 1; i <= count; i++, lua_pop(lua, 1)) {
        const char *name =
            lua_rawgeti(lua, table + 1, i) == LUA_TSTRING ? lua_tostring(lua, -1) : NULL;
        if (!list)
            put_key(lua, json);
        lua_rawget(lua, table);
        put_value(lua, json, place_within(place, name));
    }
    (list ? writer_end_array : writer_end_object)(json);
    lua_pop(lua, 1);
}

/* Writes the value on top of the stack. */
static void put_value(lua_State *lua, struct writer *json, struct position_in_command place) {
    int type = lua_type(lua, -1);
    if (place.depth > COMMAND_DEPTH_LIMIT || json->out->size > COMMAND_BYTES_LIMIT)
        machine_fail(lua, "the command is too large, or contains itself");
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    if (type == LUA_TSTRING)
        writer_text(json, NULL, require_utf8(lua, written_text(lua, -1)));
    else if (entities_name(lua, -1))
        put_entity(lua, json, entities_name(lua, -1), place.is_stored);
    else if (type == LUA_TBOOLEAN)
        writer_bool(json, NULL, lua_toboolean(lua, -1));
    else if (type == LUA_TNUMBER && isfinite(lua_tonumber(lua, -1)))
        put_number(json, lua_tonumber(lua, -1));
    else if (type == LUA_TTABLE)
        put_table(lua, json, place);
    else
        machine_fail(lua, "a command cannot hold the value %s", library_push_text(lua, -1));
}

const char *values_json(lua_State *lua, int index) {
    struct bytes *json = &machine_of(lua)->json;
    json->size = 0;
    lua_pushvalue(lua, index);
    struct writer writer = writer_json(json);
    put_value(lua, &writer, (struct position_in_command){0});
    lua_pop(lua, 1);
    machine_spend(lua, json->size);
    const char *text = bytes_text(json);
    if (json->failed)
        machine_fail(lua, "out of memory");
    return text;
}

void values_define_type(lua_State *lua, const char *type, const luaL_Reg *functions) {
    luaL_newmetatable(lua, type);
    luaL_setfuncs(lua, functions, 0);
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
}

void values_open(lua_State *lua) {
    static const luaL_Reg functions[] = {{"__index", point_get},
                                         {"__newindex", point_set},
                                         {"__tostring", point_text},
                                         {NULL, NULL}};
    values_define_type(lua, point_type, functions);
    lua_pop(lua, 1);
}
