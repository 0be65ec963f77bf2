/* Entities and their parts as Lua values. Each is a userdata that holds its name, and stands for
 * that name wherever Lua wants text. */
#include "content/tags.h"
#include "rules/machine.h"

#include <string.h>

enum { LISTING_COST = 4 }; /* in Lua instructions, for each entity */

/* Keys of the registry. */
static const char entity_type[] = "entity", entities_by_name[] = "entities",
                  constant_type[] = "constant";

void entities_forget(lua_State *lua) {
    lua_createtable(lua, 0, 4);
    lua_setfield(lua, LUA_REGISTRYINDEX, entities_by_name);
}

/* There is one userdata for each name, so that table keys work. */
void entities_push(lua_State *lua, const char *name) {
    if (!name) {
        lua_pushnil(lua);
        return;
    }
    lua_getfield(lua, LUA_REGISTRYINDEX, entities_by_name);
    if (lua_getfield(lua, -1, name) == LUA_TNIL) {
        size_t size = strlen(name) + 1;
        lua_pop(lua, 1);
        memcpy(lua_newuserdatauv(lua, size, 0), name, size);
        luaL_setmetatable(lua, entity_type);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, -3, name);
    }
    lua_remove(lua, -2);
}

void entities_push_list(lua_State *lua, struct host_names names) {
    machine_spend(lua, LISTING_COST * (uint64_t)names.count);
    lua_createtable(lua, (int)names.count, 0);
    for (size_t i = 0; i < names.count; i++) {
        entities_push(lua, names.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

const char *entities_name(lua_State *lua, int index) {
    return lua_type(lua, index) == LUA_TUSERDATA ? luaL_testudata(lua, index, entity_type) : NULL;
}

void entities_to_name(lua_State *lua, int index) {
    const char *name = entities_name(lua, index);
    if (!name)
        return;
    index = lua_absindex(lua, index);
    lua_pushstring(lua, name);
    lua_replace(lua, index);
}

/* Those from KEY_EXISTS on ask the simulation. */
enum entity_key {
    KEY_NAME,
    KEY_VARS,
    KEY_CHILDREN,
    KEY_EXISTS,
    KEY_BUSY,
    KEY_TAGS,
    KEY_AT,
    KEY_FACING,
    KEY_LIKE,
    KEY_PARENT,
    KEY_PART,
    KEY_UNKNOWN
};
static const char *const fields[KEY_UNKNOWN] = {
    "name", "vars", "children", "exists", "busy", "tags", "at", "facing", "like", "parent", "part"};

/* Pushes the string function of that name, so that `entity:upper()` works as on its name. */
static void push_method(lua_State *lua, const char *key) {
    lua_pushliteral(lua, "");
    if (lua_getfield(lua, -1, key) != LUA_TNIL)
        return;
    struct nearest nearest = {.word = key};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        nearest_offer(&nearest, fields[i]);
    machine_fail(lua, "an entity has no \"%.60s\"; did you mean \"%s\" or \"vars.%.60s\"?", key,
                 nearest.best ? nearest.best : fields[KEY_NAME], key);
}

static void push_children(lua_State *lua, const char *name) {
    struct host_names children;
    struct error error;
    if (host_children(machine_sim(lua), name, &children, &error))
        machine_fail(lua, "%s", error.message);
    entities_push_list(lua, children);
}

static void push_tags(lua_State *lua, const struct tags *tags) {
    lua_newtable(lua);
    for (size_t i = 0; tags && i < tags->count; i++) {
        lua_pushstring(lua, tags->items[i]->name);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

/* An entity that has been removed keeps its name, and has nothing else. */
static void push_state(lua_State *lua, const char *name, enum entity_key field) {
    struct host_entity entity = {0};
    bool exists = host_entity(machine_sim(lua), name, &entity);
    if (field == KEY_EXISTS || field == KEY_BUSY)
        lua_pushboolean(lua, field == KEY_BUSY ? entity.busy : exists);
    else if (field == KEY_TAGS)
        push_tags(lua, entity.tags);
    else if (!exists)
        lua_pushnil(lua);
    else if (field == KEY_AT)
        values_push_point(lua, entity.at);
    else if (field == KEY_FACING)
        values_push_scaled(lua, entity.facing, FIXED_ONE);
    else if (field == KEY_PARENT)
        entities_push(lua, entity.parent);
    else
        lua_pushstring(lua, field == KEY_LIKE ? entity.like : entity.part);
}

static int entity_get(lua_State *lua) {
    const char *name = lua_touserdata(lua, 1);
    const char *key = library_push_text(lua, 2);
    enum entity_key field = KEY_NAME;
    while (field < KEY_UNKNOWN && strcmp(key, fields[field]) != 0)
        field++;
    if (field == KEY_UNKNOWN)
        push_method(lua, key);
    else if (field == KEY_NAME)
        lua_pushstring(lua, name);
    else if (field == KEY_VARS)
        variables_push(lua, name);
    else if (field == KEY_CHILDREN)
        push_children(lua, name);
    else
        push_state(lua, name, field);
    return 1;
}

static int entity_set(lua_State *lua) {
    machine_fail(lua, "an entity cannot be assigned to; set one of its vars, or give a command");
}

static int entity_text(lua_State *lua) {
    entities_to_name(lua, 1);
    return 1;
}

static int entity_length(lua_State *lua) {
    lua_pushinteger(lua, (lua_Integer)strlen(lua_touserdata(lua, 1)));
    return 1;
}

static int compare(lua_State *lua, int operation) {
    entities_to_name(lua, 1);
    entities_to_name(lua, 2);
    lua_pushboolean(lua, lua_compare(lua, 1, 2, operation));
    return 1;
}

static int entity_is_less(lua_State *lua) {
    return compare(lua, LUA_OPLT);
}

static int entity_is_at_most(lua_State *lua) {
    return compare(lua, LUA_OPLE);
}

/* ---- Constant tables. The top level has no entities, so its tables can only list them by name.
 * Those with no metatable get one that rules cannot see. */

static int get_by_name(lua_State *lua) {
    if (!entities_name(lua, 2))
        return 0;
    entities_to_name(lua, 2);
    lua_rawget(lua, 1);
    return 1;
}

static int get_metatable(lua_State *lua) {
    machine_call_replaced(lua);
    lua_getfield(lua, LUA_REGISTRYINDEX, constant_type);
    if (lua_rawequal(lua, -1, -2))
        lua_pushnil(lua);
    else
        lua_pop(lua, 1);
    return 1;
}

static void give_metatable(lua_State *lua, void *context) {
    (void)context;
    if (!lua_getmetatable(lua, -1))
        luaL_setmetatable(lua, constant_type);
}

void entities_open_constants(lua_State *lua) {
    survey_run(lua, &(struct survey_visitor){.table = give_metatable});
}

/* library_operators.c sees to `==` and `..`. */
void entities_open(lua_State *lua) {
    static const luaL_Reg functions[] = {{"__index", entity_get},
                                         {"__newindex", entity_set},
                                         {"__tostring", entity_text},
                                         {"__len", entity_length},
                                         {"__lt", entity_is_less},
                                         {"__le", entity_is_at_most},
                                         {NULL, NULL}};
    values_define_type(lua, entity_type, functions);
    lua_createtable(lua, 0, 1);
    luaL_setfuncs(lua, (luaL_Reg[]){{"__index", get_by_name}, {NULL, NULL}}, 0);
    lua_setfield(lua, LUA_REGISTRYINDEX, constant_type);
    lua_pushglobaltable(lua);
    machine_replace(lua, (luaL_Reg[]){{"getmetatable", get_metatable}, {NULL, NULL}});
    lua_pop(lua, 2);
    entities_forget(lua);
}
