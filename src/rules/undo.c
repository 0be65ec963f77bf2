/* Undoes a hook's writes one by one, so that a hook costs the same however much constant data the
 * file has. There are three ways to write to what the top level left:
 * - A field of a table. The rewritten code and the library note its old value first.
 * - A global or an upvalue. Those that any function assigns are all set back after every hook.
 * - Anything else, such as setmetatable. Then the whole region is thawed, as for a small file.
 *
 * No rule can tell which was done, since none can see how a table is laid out. */
#include "rules/machine.h"

#include <string.h>

/* Beyond this many writes in one hook, thawing is likely to be cheaper. */
enum { MOST_NOTED = 4096, GIVEN_UP = MOST_NOTED + 1 };
enum { LONGEST_CHAIN = 16 };

/* Keys of the registry. Each list has triples: a table and a key, or a function and the number of
 * its upvalue; and then the value to set back. */
static const char guard_type[] = "guard", noted_list[] = "noted", assigned_list[] = "assigned";

static bool is_tracking(const struct rules *rules) {
    return rules->tracks_writes && rules->call && rules->noted_writes != GIVEN_UP;
}

static bool is_frozen(lua_State *lua, int index) {
    const struct rules *rules = machine_of(lua);
    return lua_istable(lua, index) &&
           (const uint8_t *)lua_topointer(lua, index) < rules->region + rules->image_size;
}

/* Moves the three values on top of the stack to a list that has `count` triples. */
static void add_triple(lua_State *lua, int list, lua_Integer count) {
    for (int i = 3; i > 0; i--)
        lua_rawseti(lua, list, 3 * count + i);
}

/* An assignment to a global is not guarded, so nothing else may redirect one. */
static bool governs_globals(lua_State *lua, int table) {
    int top = lua_gettop(lua);
    lua_pushglobaltable(lua);
    bool governs = lua_getmetatable(lua, -1) && lua_rawequal(lua, -1, table);
    lua_settop(lua, top);
    return governs;
}

static void note_field(lua_State *lua, int table, int key) {
    struct rules *rules = machine_of(lua);
    if (!is_frozen(lua, table) || !is_tracking(rules))
        return;
    if (rules->noted_writes == MOST_NOTED || governs_globals(lua, table)) {
        rules->noted_writes = GIVEN_UP;
        return;
    }
    lua_getfield(lua, LUA_REGISTRYINDEX, noted_list);
    lua_pushvalue(lua, table);
    lua_pushvalue(lua, key);
    lua_pushvalue(lua, key);
    lua_rawget(lua, table);
    add_triple(lua, lua_gettop(lua) - 3, rules->noted_writes++);
    lua_pop(lua, 1);
}

void undo_note(lua_State *lua, int table, bool raw) {
    if (!is_tracking(machine_of(lua)))
        return;
    int key = lua_gettop(lua);
    if (lua_isnil(lua, key) || !lua_rawequal(lua, key, key))
        return; /* no table can have the key nil or NaN */
    lua_pushvalue(lua, table);
    /* The store may end in any table of a chain of `__newindex`. */
    for (int links = 0;; links++) {
        note_field(lua, key + 1, key);
        if (raw || luaL_getmetafield(lua, key + 1, "__newindex") != LUA_TTABLE)
            break;
        lua_replace(lua, key + 1);
        if (links == LONGEST_CHAIN) {
            machine_of(lua)->noted_writes = GIVEN_UP;
            break;
        }
    }
    lua_settop(lua, key);
}

void undo_note_whole(lua_State *lua, int index) {
    if (is_frozen(lua, index))
        machine_of(lua)->noted_writes = GIVEN_UP;
}

static int store_through_guard(lua_State *lua) {
    lua_getiuservalue(lua, 1, 1);
    lua_replace(lua, 1);
    lua_pushvalue(lua, 2);
    undo_note(lua, 1, false);
    lua_pop(lua, 1);
    lua_settable(lua, 1);
    return 0;
}

void undo_guard(lua_State *lua, const char *name) {
    int handler = luaL_getmetafield(lua, 1, "__newindex");
    lua_settop(lua, 1);
    /* Lua's own message could no longer say which value is meant. */
    if (handler == LUA_TNIL && !lua_istable(lua, 1) && *name != '\n')
        machine_fail(lua, "attempt to index a %s value (%.*s)", luaL_typename(lua, 1),
                     (int)strcspn(name, "\n"), name);
    if (!is_tracking(machine_of(lua)) || (handler != LUA_TTABLE && !is_frozen(lua, 1)))
        return;
    lua_newuserdatauv(lua, 0, 1);
    luaL_setmetatable(lua, guard_type);
    lua_insert(lua, 1);
    lua_setiuservalue(lua, 1, 1);
}

/* Sets back the triples of the list on top of the stack, the last first. */
static void set_back(lua_State *lua, lua_Integer count) {
    int list = lua_gettop(lua);
    for (; count > 0; count--, lua_settop(lua, list)) {
        for (int i = 2; i >= 0; i--)
            lua_rawgeti(lua, list, 3 * count - i);
        if (lua_istable(lua, list + 1))
            lua_rawset(lua, list + 1);
        else
            lua_setupvalue(lua, list + 1, (int)lua_tointeger(lua, list + 2));
    }
}

void undo_all(lua_State *lua) {
    struct rules *rules = machine_of(lua);
    if (!is_tracking(rules))
        return;
    lua_getfield(lua, LUA_REGISTRYINDEX, noted_list);
    set_back(lua, rules->noted_writes);
    lua_getfield(lua, LUA_REGISTRYINDEX, assigned_list);
    lua_rawgeti(lua, -1, 0);
    lua_Integer count = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    set_back(lua, count);
    entities_forget(lua);
    rules->must_thaw = false;
}

/* ---- Listing the globals and upvalues that functions assign */

struct assigned_search {
    int names, list; /* on the stack: the set of assigned names, and the triples */
    lua_Integer count;
    bool has_hidden_state;
};

static void note_upvalue(lua_State *lua, void *context, const char *name) {
    struct assigned_search *search = context;
    int function = lua_gettop(lua) - 2;
    if (lua_iscfunction(lua, function)) {
        /* An iterator, as from `pairs` or `gmatch`, changes unseen. */
        search->has_hidden_state |= lua_istable(lua, -1) || lua_type(lua, -1) == LUA_TSTRING;
    } else if (lua_getfield(lua, search->names, name) != LUA_TNIL) {
        for (int i = 0; i < 3; i++)
            lua_pushvalue(lua, function + i);
        add_triple(lua, search->list, search->count++);
    }
}

static void note_globals(lua_State *lua, struct assigned_search *search, struct span assigned) {
    for (size_t at = 0; at < assigned.size; lua_settop(lua, search->list)) {
        const char *name = (const char *)assigned.data + at;
        at += strlen(name) + 1;
        if (lua_getfield(lua, search->names, name) != LUA_TNIL)
            continue;
        lua_pushboolean(lua, true);
        lua_setfield(lua, search->names, name);
        lua_pushglobaltable(lua);
        lua_pushstring(lua, name);
        lua_pushvalue(lua, -1);
        lua_rawget(lua, -3);
        add_triple(lua, search->list, search->count++);
    }
}

void undo_open(lua_State *lua, struct span assigned) {
    int top = lua_gettop(lua);
    struct assigned_search search = {.names = top + 1, .list = top + 2};
    lua_newtable(lua);
    lua_newtable(lua);
    note_globals(lua, &search, assigned);
    bool is_whole = survey_run(lua, &(struct survey_visitor){&search, .upvalue = note_upvalue});
    lua_pushinteger(lua, search.count);
    lua_rawseti(lua, search.list, 0);
    lua_setfield(lua, LUA_REGISTRYINDEX, assigned_list);
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, noted_list);
    values_define_type(lua, guard_type,
                       (luaL_Reg[]){{"__newindex", store_through_guard}, {NULL, NULL}});
    lua_pushglobaltable(lua);
    int handler = luaL_getmetafield(lua, -1, "__newindex");
    machine_of(lua)->tracks_writes =
        is_whole && !search.has_hidden_state && (handler == LUA_TNIL || handler == LUA_TFUNCTION);
    lua_settop(lua, top);
}
