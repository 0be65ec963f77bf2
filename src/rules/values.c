/* Converts entities, variables, points and commands between Lua and the simulation. */
#include "base/normal.h"
#include "record/writer.h"
#include "rules/machine.h"
#include "sim/hooks/hook_host.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { WRITE_COST = 50, COMMAND_DEPTH_LIMIT = 32, COMMAND_BYTES_LIMIT = 1 << 20 };
enum { VARS_PER_INSTRUCTION = 2 }; /* variables searched by name for the price of one instruction */

/* Keys of the registry. An entity and its `vars` are each a userdata that holds its name. */
static const char entity_type[] = "entity", vars_type[] = "vars", point_type[] = "point",
                  entities_by_name[] = "entities";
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

static void push_named(lua_State *lua, const char *name, const char *type) {
    size_t size = strlen(name) + 1;
    memcpy(lua_newuserdatauv(lua, size, 0), name, size);
    luaL_setmetatable(lua, type);
}

/* There is one userdata for each name, so that `==` and table keys work. */
void values_push_entity(lua_State *lua, const char *name) {
    if (!name) {
        lua_pushnil(lua);
        return;
    }
    lua_getfield(lua, LUA_REGISTRYINDEX, entities_by_name);
    if (lua_getfield(lua, -1, name) == LUA_TNIL) {
        lua_pop(lua, 1);
        push_named(lua, name, entity_type);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, -3, name);
    }
    lua_remove(lua, -2);
}

const char *values_entity(lua_State *lua, int index) {
    return luaL_testudata(lua, index, entity_type);
}

/* An entity that has been removed keeps its name, and has nothing else. */
static int entity_get(lua_State *lua) {
    enum { NAME, VARS, EXISTS, AT, FACING, LIKE, BUSY, FIELD_COUNT };
    static const char *const fields[] = {"name", "vars", "exists", "at", "facing", "like", "busy"};
    const char *name = lua_touserdata(lua, 1);
    struct nearest nearest = {.word = library_push_text(lua, 2)};
    size_t field = 0;
    while (field < FIELD_COUNT && strcmp(nearest.word, fields[field]) != 0)
        field++;
    if (field == FIELD_COUNT) {
        for (size_t i = 0; i < FIELD_COUNT; i++)
            nearest_offer(&nearest, fields[i]);
        machine_fail(lua, "an entity has no \"%.60s\"; did you mean \"%s\" or \"vars.%.60s\"?",
                     nearest.word, nearest.best ? nearest.best : fields[NAME], nearest.word);
    }
    struct host_entity entity = {0};
    bool exists = field >= EXISTS && host_entity(machine_sim(lua), name, &entity);
    if (field == NAME)
        lua_pushstring(lua, name);
    else if (field == VARS)
        push_named(lua, name, vars_type);
    else if (field == EXISTS || field == BUSY)
        lua_pushboolean(lua, field == BUSY ? entity.busy : exists);
    else if (!exists)
        lua_pushnil(lua);
    else if (field == AT)
        values_push_point(lua, entity.at);
    else if (field == FACING)
        values_push_scaled(lua, entity.facing, FIXED_ONE);
    else
        lua_pushstring(lua, entity.like);
    return 1;
}

static int entity_set(lua_State *lua) {
    machine_fail(lua, "an entity cannot be assigned to; set one of its vars, or give a command");
}

static int entity_text(lua_State *lua) {
    lua_pushstring(lua, lua_touserdata(lua, 1));
    return 1;
}

static void push_value(lua_State *lua, struct value value) {
    if (value.kind == VALUE_NUMBER)
        values_push_scaled(lua, value.number, FIXED_ONE);
    else if (value.kind == VALUE_TEXT)
        lua_pushstring(lua, value.text ? value.text : "");
    else if (value.kind == VALUE_BOOL)
        lua_pushboolean(lua, value.number != 0);
    else
        lua_pushnil(lua);
}

static void pay_for_search(lua_State *lua) {
    size_t count = host_var_count(machine_sim(lua), lua_touserdata(lua, 1));
    machine_spend(lua, count / VARS_PER_INSTRUCTION);
}

static int vars_get(lua_State *lua) {
    pay_for_search(lua);
    push_value(lua, host_var(machine_sim(lua), lua_touserdata(lua, 1), values_text(lua, 2)));
    return 1;
}

static int vars_set(lua_State *lua) {
    struct var var = {.name = values_text(lua, 2)};
    int type = lua_type(lua, 3);
    if (type == LUA_TNUMBER)
        var.value =
            (struct value){.kind = VALUE_NUMBER, .number = values_scaled(lua, 3, FIXED_ONE)};
    else if (type == LUA_TBOOLEAN)
        var.value = (struct value){.kind = VALUE_BOOL, .number = lua_toboolean(lua, 3)};
    else if (type == LUA_TSTRING)
        var.value = (struct value){.kind = VALUE_TEXT, .text = values_text(lua, 3)};
    else if (values_entity(lua, 3))
        var.value = (struct value){.kind = VALUE_TEXT, .text = values_entity(lua, 3)};
    else if (type != LUA_TNIL)
        machine_fail(lua, "a variable holds a number, text or a boolean, not a %s",
                     lua_typename(lua, type));
    struct error error;
    machine_spend(lua, WRITE_COST + (type == LUA_TSTRING ? lua_rawlen(lua, 3) : 0));
    pay_for_search(lua);
    if (host_set_var(machine_sim_to_change(lua), lua_touserdata(lua, 1), var, &error))
        machine_fail(lua, "%s", error.message);
    return 0;
}

/* Its upvalue is the `pairs` function. */
static int vars_pairs(lua_State *lua) {
    struct vars vars;
    struct error error;
    if (host_vars(machine_sim(lua), lua_touserdata(lua, 1), &vars, &error))
        machine_fail(lua, "%s", error.message);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_newtable(lua);
    for (size_t i = 0; i < vars.count; i++) {
        push_value(lua, vars.items[i].value);
        lua_setfield(lua, -2, vars.items[i].name);
    }
    lua_call(lua, 1, 3);
    return 3;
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
        const char *name = values_entity(lua, index);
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
    static const char *const reserved[] = {"do_", "for_", "if_", "repeat_", "until_", "while_"};
    const char *key = values_entity(lua, -1);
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

static void put_value(lua_State *lua, struct writer *json, const char *key, int depth);

/* Under these keys, a table such as {x = 1, z = 2} holds names and values, and is not a point. */
static bool holds_variables(const char *key) {
    return text_equal(key, "vars") || text_equal(key, "add") || text_equal(key, "with") ||
           text_equal(key, "play");
}

static void put_table(lua_State *lua, struct writer *json, const char *key, int depth) {
    int table = lua_gettop(lua);
    if (depth && !holds_variables(key) && has_field(lua, table, "x") &&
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
    bool list = count && library_length(lua, table) == count;
    (list ? writer_begin_array : writer_begin_object)(json, NULL);
    for (lua_Integer i = 1; i <= count; i++, lua_pop(lua, 1)) {
        const char *name =
            lua_rawgeti(lua, table + 1, i) == LUA_TSTRING ? lua_tostring(lua, -1) : NULL;
        if (!list)
            put_key(lua, json);
        lua_rawget(lua, table);
        put_value(lua, json, name, depth + 1);
    }
    (list ? writer_end_array : writer_end_object)(json);
    lua_pop(lua, 1);
}

/* Writes the value on top of the stack. `key` is its key in the enclosing table, which is already
 * written. */
static void put_value(lua_State *lua, struct writer *json, const char *key, int depth) {
    int type = lua_type(lua, -1);
    if (depth > COMMAND_DEPTH_LIMIT || json->out->size > COMMAND_BYTES_LIMIT)
        machine_fail(lua, "the command is too large, or contains itself");
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    const char *text = type == LUA_TSTRING ? written_text(lua, -1) : values_entity(lua, -1);
    if (text)
        writer_text(json, NULL, require_utf8(lua, text));
    else if (type == LUA_TBOOLEAN)
        writer_bool(json, NULL, lua_toboolean(lua, -1));
    else if (type == LUA_TNUMBER && isfinite(lua_tonumber(lua, -1)))
        put_number(json, lua_tonumber(lua, -1));
    else if (type == LUA_TTABLE)
        put_table(lua, json, key, depth);
    else
        machine_fail(lua, "a command cannot hold the value %s", library_push_text(lua, -1));
}

const char *values_json(lua_State *lua, int index) {
    struct bytes *json = &machine_of(lua)->json;
    json->size = 0;
    lua_pushvalue(lua, index);
    struct writer writer = writer_json(json);
    put_value(lua, &writer, NULL, 0);
    lua_pop(lua, 1);
    machine_spend(lua, json->size);
    const char *text = bytes_text(json);
    if (json->failed)
        machine_fail(lua, "out of memory");
    return text;
}

/* The metatable is hidden, so its functions only ever receive their own type. */
static void define_type(lua_State *lua, const char *type, lua_CFunction get, lua_CFunction set,
                        lua_CFunction text) {
    luaL_newmetatable(lua, type);
    luaL_setfuncs(
        lua,
        (luaL_Reg[]){{"__index", get}, {"__newindex", set}, {"__tostring", text}, {NULL, NULL}}, 0);
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__metatable");
}

void values_open(lua_State *lua) {
    define_type(lua, point_type, point_get, point_set, point_text);
    define_type(lua, entity_type, entity_get, entity_set, entity_text);
    define_type(lua, vars_type, vars_get, vars_set, entity_text);
    lua_getglobal(lua, "pairs");
    lua_pushcclosure(lua, vars_pairs, 1);
    lua_setfield(lua, -2, "__pairs");
    lua_pop(lua, 3);
    lua_createtable(lua, 0, 4);
    lua_setfield(lua, LUA_REGISTRYINDEX, entities_by_name);
}
