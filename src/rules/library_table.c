/* Lua's table functions, changed so that a table's order and length depend only on its contents. */
#include "rules/machine.h"

static bool has_item(lua_State *lua, int table, lua_Integer index) {
    bool has = lua_rawgeti(lua, table, index) != LUA_TNIL;
    lua_pop(lua, 1);
    return has;
}

static lua_Integer border(lua_State *lua, int table) {
    lua_Integer low = 0;
    lua_Integer high = 1;
    for (; has_item(lua, table, high); high *= 2) {
        low = high;
        if (high > LUA_MAXINTEGER / 2)
            machine_fail(lua, "the table is too long");
    }
    while (high - low > 1) {
        lua_Integer middle = low + (high - low) / 2;
        *(has_item(lua, table, middle) ? &low : &high) = middle;
    }
    return low;
}

lua_Integer library_length(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    if (!lua_istable(lua, index))
        return luaL_len(lua, index);
    if (luaL_getmetafield(lua, index, "__len") == LUA_TNIL)
        return border(lua, index);
    lua_pop(lua, 1);
    return luaL_len(lua, index);
}

/* Does lua_seti, in a way that can be undone. */
static void set_item(lua_State *lua, int table, lua_Integer index) {
    lua_pushinteger(lua, index);
    undo_note(lua, table, false);
    lua_pop(lua, 1);
    lua_seti(lua, table, index);
}

static int raw_length(lua_State *lua) {
    if (!lua_istable(lua, 1))
        return machine_call_replaced(lua);
    lua_pushinteger(lua, border(lua, 1));
    return 1;
}

/* Compares the two values on top of the stack: returns whether the upper one sorts first. */
typedef bool precedes(lua_State *lua);

/* Orders keys: numbers, strings, false, true, and then everything else by when it was created. */
static bool key_precedes(lua_State *lua) {
    int ranks[2];
    for (int i = 0; i < 2; i++) {
        int type = lua_type(lua, -1 - i);
        ranks[i] = type == LUA_TNUMBER    ? 0
                   : type == LUA_TSTRING  ? 1
                   : type == LUA_TBOOLEAN ? 2 + lua_toboolean(lua, -1 - i)
                                          : 4;
    }
    if (ranks[0] != ranks[1])
        return ranks[0] < ranks[1];
    if (ranks[0] < 2)
        return lua_compare(lua, -1, -2, LUA_OPLT);
    return (uintptr_t)lua_topointer(lua, -1) < (uintptr_t)lua_topointer(lua, -2);
}

/* Compares for table.sort, whose second argument may be a comparison function. */
static bool item_precedes(lua_State *lua) {
    if (lua_isnil(lua, 2))
        return lua_compare(lua, -1, -2, LUA_OPLT);
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, -2);
    lua_pushvalue(lua, -4);
    lua_call(lua, 2, 1);
    bool before = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return before;
}

/* Replaces the list on top of the stack with a sorted one. The sort is stable. */
static void merge_sort(lua_State *lua, lua_Integer count, precedes *before) {
    int from = lua_gettop(lua);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer width = 1; width < count; width *= 2, lua_insert(lua, from)) {
        machine_spend(lua, (uint64_t)count);
        for (lua_Integer out = 1; out <= count;) {
            lua_Integer middle = out + width <= count ? out + width : count + 1;
            lua_Integer end = middle + width <= count ? middle + width : count + 1;
            for (lua_Integer left = out, right = middle; out < end; out++) {
                lua_rawgeti(lua, from, left);
                lua_rawgeti(lua, from, right);
                bool takes_right = left == middle || (right < end && before(lua));
                lua_remove(lua, takes_right ? -2 : -1);
                lua_rawseti(lua, from + 1, out);
                ++*(takes_right ? &right : &left);
            }
        }
    }
    lua_pop(lua, 1);
}

/* Checks the key on top of the stack. A library function is not in Lua's memory, so its address
 * gives no order. */
static void check_key(lua_State *lua) {
    if (lua_iscfunction(lua, -1))
        machine_fail(lua, "a table with a built-in function as a key has no order");
}

lua_Integer library_push_keys(lua_State *lua, int index) {
    lua_Integer count = 0;
    index = lua_absindex(lua, index);
    lua_newtable(lua);
    for (lua_pushnil(lua); lua_next(lua, index);) {
        lua_copy(lua, -2, -1);
        check_key(lua);
        lua_rawseti(lua, -3, ++count);
    }
    merge_sort(lua, count, key_precedes);
    return count;
}

/* Each call scans every key, so `pairs` has its own iterator. */
static int next(lua_State *lua) {
    enum { TABLE = 1, AFTER, BEST, KEY };
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, AFTER);
    lua_settop(lua, KEY);
    uint64_t count = 0;
    for (; lua_next(lua, TABLE); lua_settop(lua, KEY), count++) {
        lua_copy(lua, KEY, -1);
        check_key(lua);
        lua_pushvalue(lua, AFTER);
        if (!lua_isnil(lua, AFTER) && !key_precedes(lua))
            continue;
        lua_pushvalue(lua, BEST);
        lua_pushvalue(lua, KEY);
        if (lua_isnil(lua, BEST) || key_precedes(lua))
            lua_copy(lua, KEY, BEST);
    }
    machine_spend(lua, count);
    if (lua_isnil(lua, BEST))
        return 1;
    lua_pushvalue(lua, BEST);
    lua_rawget(lua, TABLE);
    return 2;
}

/* The iterator of `pairs`. Its upvalues are the table, its sorted keys, and the position
 * reached. */
static int next_listed(lua_State *lua) {
    for (lua_Integer i = lua_tointeger(lua, lua_upvalueindex(3)) + 1;; i++, lua_pop(lua, 2)) {
        if (lua_rawgeti(lua, lua_upvalueindex(2), i) == LUA_TNIL)
            return 1;
        lua_pushinteger(lua, i);
        lua_replace(lua, lua_upvalueindex(3));
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL)
            return 2;
    }
}

static int pairs(lua_State *lua) {
    luaL_checkany(lua, 1);
    lua_settop(lua, 1);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_insert(lua, 1);
        lua_call(lua, 1, 3);
        return 3;
    }
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_pushvalue(lua, 1);
    library_push_keys(lua, 1);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_listed, 3);
    lua_insert(lua, 1);
    lua_pushnil(lua);
    return 3;
}

static lua_Integer list_length(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_Integer count = library_length(lua, 1);
    luaL_argcheck(lua, count >= 0 && count < INT32_MAX, 1, "the table is too long");
    return count;
}

static void spend_on_range(lua_State *lua, lua_Integer first, lua_Integer last) {
    machine_spend(lua, last > first ? (uint64_t)last - (uint64_t)first : 0);
}

static int sort(lua_State *lua) {
    lua_Integer count = list_length(lua);
    if (!lua_isnoneornil(lua, 2))
        luaL_checktype(lua, 2, LUA_TFUNCTION);
    spend_on_range(lua, 0, count);
    lua_settop(lua, 2);
    lua_createtable(lua, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_geti(lua, 1, i);
        lua_rawseti(lua, 3, i);
    }
    merge_sort(lua, count, item_precedes);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, 3, i);
        set_item(lua, 1, i);
    }
    return 0;
}

static int insert(lua_State *lua) {
    lua_Integer end = list_length(lua) + 1;
    int count = lua_gettop(lua);
    if (count != 2 && count != 3)
        machine_fail(lua, "table.insert takes a list, perhaps a position, and a value");
    lua_Integer place = count == 3 ? luaL_checkinteger(lua, 2) : end;
    luaL_argcheck(lua, place >= 1 && place <= end, 2, "position out of bounds");
    spend_on_range(lua, place, end);
    for (; end > place; end--) {
        lua_geti(lua, 1, end - 1);
        set_item(lua, 1, end);
    }
    set_item(lua, 1, place);
    return 0;
}

static int remove_item(lua_State *lua) {
    lua_Integer count = list_length(lua);
    lua_Integer place = luaL_optinteger(lua, 2, count);
    luaL_argcheck(lua, place == count || (place >= 1 && place <= count + 1), 2,
                  "position out of bounds");
    spend_on_range(lua, place, count);
    lua_geti(lua, 1, place);
    for (; place < count; place++) {
        lua_geti(lua, 1, place + 1);
        set_item(lua, 1, place);
    }
    lua_pushnil(lua);
    set_item(lua, 1, place);
    return 1;
}

/* Fills in and charges for a function's last two arguments, a range that defaults to the whole
 * list. */
static void complete_range(lua_State *lua, int last) {
    lua_settop(lua, last);
    if (lua_isnil(lua, last)) {
        lua_pushinteger(lua, list_length(lua));
        lua_replace(lua, last);
    }
    spend_on_range(lua, luaL_optinteger(lua, last - 1, 1), luaL_checkinteger(lua, last));
}

static int concat(lua_State *lua) {
    enum { LIST = 1, SEPARATOR, FIRST, LAST };
    complete_range(lua, LAST);
    luaL_checktype(lua, LIST, LUA_TTABLE);
    library_drop_nan_sign(lua, SEPARATOR);
    entities_to_name(lua, SEPARATOR);
    size_t size = 0;
    const char *separator = luaL_optlstring(lua, SEPARATOR, "", &size);
    lua_Integer last = lua_tointeger(lua, LAST);
    luaL_Buffer text;
    luaL_buffinit(lua, &text);
    for (lua_Integer i = luaL_optinteger(lua, FIRST, 1); i <= last; i++) {
        lua_geti(lua, LIST, i);
        entities_to_name(lua, -1);
        if (!lua_isstring(lua, -1))
            machine_fail(lua, "invalid value (%s) at index %lld in table for 'concat'",
                         luaL_typename(lua, -1), (long long)i);
        library_drop_nan_sign(lua, -1);
        luaL_addvalue(&text);
        if (i == last)
            break;
        luaL_addlstring(&text, separator, size);
    }
    luaL_pushresult(&text);
    return 1;
}

static int unpack(lua_State *lua) {
    complete_range(lua, 3);
    return machine_call_replaced(lua);
}

static int move(lua_State *lua) {
    spend_on_range(lua, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3));
    lua_Integer first = lua_tointeger(lua, 2);
    lua_Integer last = lua_tointeger(lua, 3);
    lua_Unsigned to = (lua_Unsigned)luaL_checkinteger(lua, 4);
    int destination = lua_isnoneornil(lua, 5) ? 1 : 5;
    for (lua_Integer i = 0; first <= last && i <= last - first; i++) {
        lua_pushinteger(lua, (lua_Integer)(to + (lua_Unsigned)i));
        undo_note(lua, destination, false);
        lua_pop(lua, 1);
    }
    return machine_call_replaced(lua);
}

void library_open_tables(lua_State *lua) {
    static const luaL_Reg globals[] = {
        {"next", next}, {"pairs", pairs}, {"rawlen", raw_length}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"sort", sort},     {"insert", insert}, {"remove", remove_item},
        {"concat", concat}, {"unpack", unpack}, {"move", move},
        {NULL, NULL}};
    lua_pushglobaltable(lua);
    machine_replace(lua, globals);
    lua_getglobal(lua, "table");
    machine_replace(lua, functions);
    lua_pop(lua, 2);
}
