/* An entity's `vars`, and the global `vars`. Each is a userdata that holds its owner's name.
 *
 * A list is a plain table, so that all of Lua works on it. The table that a variable was read as,
 * or was set to, stays that variable's for the rest of the hook, and is stored when the hook ends.
 */
#include "record/value.h"
#include "rules/machine.h"

#include <string.h>

enum { WRITE_COST = 50 };          /* in Lua instructions */
enum { VARS_PER_INSTRUCTION = 2 }; /* an owner's variables, for the price of one instruction */

/* Keys of the registry. The table of lists has a tie for each variable that has held a list in this
 * hook: in order, and also by its owner and name. */
static const char vars_type[] = "vars", lists_key[] = "lists";
enum { TIE_OWNER = 1, TIE_NAME, TIE_LINE, TIE_TABLE };

struct variable_name {
    const char *owner, *name;
};

void variables_push(lua_State *lua, const char *owner) {
    struct host_entity entity;
    if (strchr(owner, '.') && host_entity(machine_sim(lua), owner, &entity))
        owner = entity.name; /* a part has its entity's variables */
    size_t size = strlen(owner) + 1;
    memcpy(lua_newuserdatauv(lua, size, 0), owner, size);
    luaL_setmetatable(lua, vars_type);
}

/* Pushes the table of lists, and the variable's key in it. No name has a line break. */
static void push_tie_key(lua_State *lua, struct variable_name variable) {
    struct rules *rules = machine_of(lua);
    if (!rules->has_lists) {
        lua_newtable(lua);
        lua_setfield(lua, LUA_REGISTRYINDEX, lists_key);
        rules->has_lists = true;
    }
    lua_getfield(lua, LUA_REGISTRYINDEX, lists_key);
    lua_pushfstring(lua, "%s\n%s", variable.owner, variable.name);
}

/* Makes the value at `index` the variable's table, or if that is 0, leaves it with none. */
static void tie(lua_State *lua, struct variable_name variable, int index) {
    if (!index && !machine_of(lua)->has_lists)
        return;
    int lists = lua_gettop(lua) + 1;
    push_tie_key(lua, variable);
    lua_pushvalue(lua, -1);
    if (lua_rawget(lua, lists) == LUA_TNIL && index) {
        lua_createtable(lua, TIE_TABLE, 0);
        lua_pushstring(lua, variable.owner);
        lua_rawseti(lua, -2, TIE_OWNER);
        lua_pushstring(lua, variable.name);
        lua_rawseti(lua, -2, TIE_NAME);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, lists, (lua_Integer)lua_rawlen(lua, lists) + 1);
        lua_pushvalue(lua, lists + 1);
        lua_pushvalue(lua, -2);
        lua_rawset(lua, lists);
    }
    if (lua_istable(lua, -1)) {
        lua_pushinteger(lua, machine_line(lua));
        lua_rawseti(lua, -2, TIE_LINE);
        index ? lua_pushvalue(lua, index) : lua_pushnil(lua);
        lua_rawseti(lua, -2, TIE_TABLE);
    }
    lua_settop(lua, lists - 1);
}

static bool push_tied(lua_State *lua, struct variable_name variable) {
    int top = lua_gettop(lua);
    push_tie_key(lua, variable);
    bool is_tied =
        lua_rawget(lua, -2) == LUA_TTABLE && lua_rawgeti(lua, -1, TIE_TABLE) == LUA_TTABLE;
    lua_replace(lua, top + 1);
    lua_settop(lua, top + is_tied);
    return is_tied;
}

static void push_item(lua_State *lua, struct value value) {
    if (value.kind == VALUE_NUMBER)
        values_push_scaled(lua, value.number, FIXED_ONE);
    else if (value.kind == VALUE_TEXT)
        lua_pushstring(lua, value.text ? value.text : "");
    else if (value.kind == VALUE_BOOL)
        lua_pushboolean(lua, value.number != 0);
    else
        entities_push(lua, value.kind == VALUE_ENTITY ? value.text : NULL);
}

static void push_value(lua_State *lua, struct variable_name variable, struct value value) {
    if (value.kind != VALUE_LIST) {
        push_item(lua, value);
    } else if (!push_tied(lua, variable)) {
        machine_spend(lua, WRITE_COST + 2 * value.list.count);
        lua_createtable(lua, (int)value.list.count, 0);
        for (size_t i = 0; i < value.list.count; i++) {
            push_item(lua, value.list.items[i]);
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
        tie(lua, variable, lua_gettop(lua));
    }
}

/* Its kind is VALUE_NONE for whatever is not a number, text, a boolean or an entity. */
static struct value item_at(lua_State *lua, int index) {
    int type = lua_type(lua, index);
    if (type == LUA_TNUMBER)
        return NUMBER_VALUE(values_scaled(lua, index, FIXED_ONE));
    if (type == LUA_TBOOLEAN)
        return BOOL_VALUE(lua_toboolean(lua, index));
    if (type == LUA_TSTRING) {
        machine_spend(lua, lua_rawlen(lua, index));
        return TEXT_VALUE(values_text(lua, index));
    }
    const char *entity = entities_name(lua, index);
    return entity ? ENTITY_VALUE(entity) : (struct value){0};
}

/* The items and their text last for the hook, as all of Lua's memory does. */
static struct value list_at(lua_State *lua, int table, const char *name) {
    size_t count = 0;
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1))
        if (++count > VALUE_ITEM_LIMIT)
            machine_fail(lua, "vars.%.60s has more than %d items", name, VALUE_ITEM_LIMIT);
    machine_spend(lua, count);
    struct value *items = lua_newuserdatauv(lua, count * sizeof *items, 0);
    for (size_t i = 0; i < count; i++, lua_pop(lua, 1)) {
        int type = lua_rawgeti(lua, table, (lua_Integer)i + 1);
        items[i] = item_at(lua, lua_gettop(lua));
        if (type == LUA_TNIL)
            machine_fail(lua, "a table in vars.%.60s must be a list, with no gaps or other keys",
                         name);
        if (!items[i].kind)
            machine_fail(lua,
                         "the list vars.%.60s can hold numbers, text, booleans and entities, but "
                         "not a %s",
                         name, lua_typename(lua, type));
    }
    lua_pop(lua, 1);
    return LIST_VALUE(items, count);
}

static void store(lua_State *lua, struct variable_name variable, int index) {
    struct var var = {.name = variable.name,
                      .value = lua_istable(lua, index) ? list_at(lua, index, variable.name)
                                                       : item_at(lua, index)};
    struct error error;
    if (!var.value.kind && !lua_isnil(lua, index))
        machine_fail(lua,
                     "a variable holds a number, text, a boolean, an entity or a list, not a %s",
                     luaL_typename(lua, index));
    if (host_set_var(machine_sim_to_change(lua), variable.owner, var, &error))
        machine_fail(lua, "%s", error.message);
}

void variables_store_lists(lua_State *lua) {
    struct rules *rules = machine_of(lua);
    if (!rules->has_lists)
        return;
    lua_getfield(lua, LUA_REGISTRYINDEX, lists_key);
    int lists = lua_gettop(lua);
    for (lua_Integer i = 1; lua_rawgeti(lua, lists, i) != LUA_TNIL; i++, lua_settop(lua, lists)) {
        for (int item = TIE_OWNER; item <= TIE_TABLE; item++)
            lua_rawgeti(lua, lists + 1, item);
        rules->list_line = (int)lua_tointeger(lua, -2);
        if (lua_istable(lua, -1))
            store(lua, (struct variable_name){lua_tostring(lua, -4), lua_tostring(lua, -3)},
                  lua_gettop(lua));
    }
}

/* The price limits how many variables a hook can give to one owner. */
static struct variable_name find_variable(lua_State *lua) {
    struct variable_name variable = {lua_touserdata(lua, 1), values_text(lua, 2)};
    machine_spend(lua, host_var_count(machine_sim(lua), variable.owner) / VARS_PER_INSTRUCTION);
    return variable;
}

static int vars_get(lua_State *lua) {
    struct variable_name variable = find_variable(lua);
    push_value(lua, variable, host_var(machine_sim(lua), variable.owner, variable.name));
    return 1;
}

static int vars_set(lua_State *lua) {
    struct variable_name variable = find_variable(lua);
    machine_spend(lua, WRITE_COST);
    store(lua, variable, 3);
    tie(lua, variable, lua_istable(lua, 3) ? 3 : 0);
    return 0;
}

/* Its upvalue is the `pairs` function. */
static int vars_pairs(lua_State *lua) {
    const char *owner = lua_touserdata(lua, 1);
    struct vars vars;
    struct error error;
    if (host_vars(machine_sim(lua), owner, &vars, &error))
        machine_fail(lua, "%s", error.message);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_newtable(lua);
    for (const struct var *var = vars.items; vars.count--; var++) {
        push_value(lua, (struct variable_name){owner, var->name}, var->value);
        lua_setfield(lua, -2, var->name);
    }
    lua_call(lua, 1, 3);
    return 3;
}

static int vars_text(lua_State *lua) {
    lua_pushstring(lua, lua_touserdata(lua, 1));
    return 1;
}

void variables_open(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"__index", vars_get}, {"__newindex", vars_set}, {"__tostring", vars_text}, {NULL, NULL}};
    values_define_type(lua, vars_type, functions);
    lua_getglobal(lua, "pairs");
    lua_pushcclosure(lua, vars_pairs, 1);
    lua_setfield(lua, -2, "__pairs");
    variables_push(lua, WORLD_NAME);
    lua_setglobal(lua, "vars");
    lua_pop(lua, 1);
}
