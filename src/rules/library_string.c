/* Lua's `string` and `utf8`, changed so that no result shows an address and no call runs for
 * ever. */
#include "rules/machine.h"

#include <ctype.h>
#include <string.h>

enum { STEPS_PER_INSTRUCTION = 16 };

static void spend_steps(lua_State *lua, uint64_t steps) {
    machine_spend(lua, steps / STEPS_PER_INSTRUCTION + 1);
}

static int repeat(lua_State *lua) {
    lua_Integer times = luaL_checkinteger(lua, 2);
    spend_steps(lua, times > 0 ? (uint64_t)times : 0);
    return machine_call_replaced(lua);
}

static int format(lua_State *lua) {
    size_t size = 0;
    const char *text = luaL_checklstring(lua, 1, &size);
    int argument = 1;
    for (size_t i = 0; i < size; i++) {
        if (text[i] != '%' || text[++i] == '%')
            continue;
        i += strspn(text + i, "-+ #0123456789.");
        if (text[i] == 'p')
            machine_fail(lua, "%%p would show an address, which differs from run to run");
        if (++argument > lua_gettop(lua))
            break;
        if (text[i] != 's')
            continue;
        library_push_text(lua, argument);
        lua_replace(lua, argument);
    }
    return machine_call_replaced(lua);
}

/* Returns the size of the single-character item at the start of a pattern, which ends with a
 * NUL. */
static size_t item_size(const char *item, size_t room) {
    size_t size = item[0] == '%' ? 2 : 1;
    if (item[0] == '[') {
        size += item[1] == '^';
        do
            size += size < room && item[size] == '%' ? 2 : 1;
        while (size < room && item[size] != ']');
        size++;
    }
    return size < room ? size : room;
}

/* A conservative test: it may wrongly return true, but never wrongly false. */
static bool may_match(const char *item, unsigned char letter) {
    static const char classes[] = "adlpsuw";
    static int (*const tests[])(int) = {isalpha, isdigit, islower, ispunct,
                                        isspace, isupper, isalnum};
    if (item[0] != '%')
        return item[0] == '.' || item[0] == '[' || (unsigned char)item[0] == letter;
    unsigned char name = (unsigned char)item[1];
    if (!isalpha(name))
        return name == letter;
    const char *found = strchr(classes, tolower(name));
    return !found || !tests[found - classes](letter) == !islower(name);
}

struct pattern_cost {
    const unsigned char *subject;
    size_t size;
    uint64_t *ways; /* for each position, in how many ways the pattern so far can end there */
};

/* Advances the count over one pattern item. `repeats` is its quantifier, or 0. */
static void advance(lua_State *lua, struct pattern_cost *search, const char *item, size_t size,
                    int repeats) {
    bool optional = repeats && repeats != '+';
    bool loops = repeats && repeats != '?';
    uint64_t carried = 0;
    uint64_t steps = search->size;
    for (size_t i = 0; i <= search->size; i++) {
        uint64_t before = search->ways[i];
        search->ways[i] = carried + (optional ? before : 0);
        uint64_t tries = before + (loops ? carried : 0);
        carried = tries && i < search->size && may_match(item, search->subject[i]) ? tries : 0;
        steps += tries * size;
        if (steps > UINT32_MAX)
            break;
    }
    spend_steps(lua, steps);
}

/* Lua's matcher backtracks and cannot be interrupted, so a match is charged in advance for every
 * alternative that it might try. */
static void spend_on_pattern(lua_State *lua, bool may_anchor) {
    size_t room = 0;
    struct pattern_cost search = {0};
    search.subject = (const unsigned char *)luaL_checklstring(lua, 1, &search.size);
    const char *item = luaL_checklstring(lua, 2, &room);
    bool anchored = may_anchor && item[0] == '^';
    size_t bytes = (search.size + 1) * sizeof *search.ways;
    void *memory = NULL;
    lua_Alloc allocate = lua_getallocf(lua, &memory);
    search.ways = allocate(memory, NULL, 0, bytes);
    for (size_t i = 0; i <= search.size; i++)
        search.ways[i] = !anchored || !i;
    for (const char *end = item + room, *at = item + anchored; at < end;) {
        size_t size = item_size(at, (size_t)(end - at));
        if (*at == '(' || *at == ')') {
            spend_steps(lua, 1);
        } else if (*at == '%' && at[1] == 'f' && at + 2 < end) {
            size = 2 + item_size(at + 2, (size_t)(end - at - 2));
            advance(lua, &search, ".", size, '?');
        } else if (*at == '%' && (at[1] == 'b' || isdigit((unsigned char)at[1]))) {
            size = at[1] == 'b' && end - at >= 4 ? 4 : 2;
            advance(lua, &search, ".", 1, '*');
        } else {
            int repeats = at[size] && strchr("*+-?", at[size]) ? at[size] : 0;
            advance(lua, &search, at, size, repeats);
            size += repeats != 0;
        }
        at += size;
    }
}

/* With an `init` argument, `^` anchors there, so the pattern is charged as if it were
 * unanchored. */
static int match(lua_State *lua) {
    spend_on_pattern(lua, lua_isnoneornil(lua, 3));
    return machine_call_replaced(lua);
}

static int find(lua_State *lua) {
    size_t size = 0;
    size_t pattern_size = 0;
    if (!lua_toboolean(lua, 4))
        return match(lua);
    luaL_checklstring(lua, 1, &size);
    luaL_checklstring(lua, 2, &pattern_size);
    spend_steps(lua, (uint64_t)size * (pattern_size / STEPS_PER_INSTRUCTION + 1));
    return machine_call_replaced(lua);
}

static int match_all(lua_State *lua) {
    spend_on_pattern(lua, false);
    return machine_call_replaced(lua);
}

/* Gets the replacement for a match from its upvalue, the table or function given to `gsub`. */
static int replacement(lua_State *lua) {
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    if (lua_istable(lua, 1)) {
        lua_settop(lua, 2);
        lua_gettable(lua, 1);
    } else {
        lua_call(lua, lua_gettop(lua) - 1, 1);
    }
    library_drop_nan_sign(lua, -1);
    entities_to_name(lua, -1);
    return 1;
}

static int substitute(lua_State *lua) {
    spend_on_pattern(lua, true);
    if (lua_istable(lua, 3) || lua_isfunction(lua, 3)) {
        lua_pushvalue(lua, 3);
        lua_pushcclosure(lua, replacement, 1);
        lua_replace(lua, 3);
    }
    if (lua_type(lua, 3) == LUA_TSTRING)
        spend_steps(lua, lua_rawlen(lua, 1) * lua_rawlen(lua, 3));
    return machine_call_replaced(lua);
}

/* Wraps a function that takes strings, so that numbers and entities become the right text. Upvalue
 * 1 is Lua's own function, as for machine_call_replaced. Upvalue 2 is the function to call. */
static int take_text(lua_State *lua) {
    for (int i = lua_gettop(lua); i > 0; i--) {
        library_drop_nan_sign(lua, i);
        entities_to_name(lua, i);
    }
    return lua_tocfunction(lua, lua_upvalueindex(2))(lua);
}

static void open_text_functions(lua_State *lua, const char *library, const luaL_Reg *functions) {
    lua_getglobal(lua, library);
    for (; functions->name; functions++) {
        lua_getfield(lua, -1, functions->name);
        lua_pushcfunction(lua, functions->func);
        lua_pushcclosure(lua, take_text, 2);
        lua_setfield(lua, -2, functions->name);
    }
    lua_pop(lua, 1);
}

void library_open_strings(lua_State *lua) {
    static const luaL_Reg strings[] = {{"byte", machine_call_replaced},
                                       {"find", find},
                                       {"format", format},
                                       {"gmatch", match_all},
                                       {"gsub", substitute},
                                       {"len", machine_call_replaced},
                                       {"lower", machine_call_replaced},
                                       {"match", match},
                                       {"rep", repeat},
                                       {"reverse", machine_call_replaced},
                                       {"sub", machine_call_replaced},
                                       {"upper", machine_call_replaced},
                                       {NULL, NULL}};
    static const luaL_Reg utf8[] = {{"codepoint", machine_call_replaced},
                                    {"codes", machine_call_replaced},
                                    {"len", machine_call_replaced},
                                    {"offset", machine_call_replaced},
                                    {NULL, NULL}};
    /* Packing depends on the machine's type sizes and byte order. */
    static const luaL_Reg removed[] = {
        {"dump", NULL}, {"pack", NULL}, {"packsize", NULL}, {"unpack", NULL}, {NULL, NULL}};
    open_text_functions(lua, "string", strings);
    open_text_functions(lua, "utf8", utf8);
    lua_getglobal(lua, "string");
    machine_replace(lua, removed);
    lua_pop(lua, 1);
}
