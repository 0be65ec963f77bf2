/* In a file with much data, a hook's writes are undone one by one. The reference is the same file
 * with little data, whose memory is copied whole. */
#include "base/random.h"
#include "runtime/sessions.h"

static const char prelude[] =
    "local T = {list = {3, 1, 2}, map = {a = 1, b = {c = 2}}, [true] = 'yes'}\n"
    "local up, alias = 0, T.map\n"
    "local Class = {kind = 'thing'} Class.__index = Class\n"
    "T.object = setmetatable({}, Class)\n"
    "T.front = setmetatable({}, {__newindex = T.map})\n"
    "T.counters = {} for i = 1, 3 do local n = 0\n"
    "  T.counters[i] = function() n = n + i return n end end\n"
    "local function helper() return 1 end\n"
    "G = 1\n"
    "local function show(v) if type(v) ~= 'table' then return tostring(v) end\n"
    "  local s = '' for k, x in pairs(v) do s = s .. tostring(k) .. '=' .. show(x) .. ' ' end\n"
    "  return '{' .. s .. '}' end\n"
    "local function state() local sum = 0\n"
    "  local text = show{T, up, G, H, helper(), T.object.kind, math.extra, ('x').extra,\n"
    "    getmetatable(T.list) ~= nil, T.counters[2](), T.list.method, later}\n"
    "  for i = 1, #text do sum = sum * 31 + text:byte(i) end return sum end\n";

static const char *random_writes(struct random *random) {
    const char *lua = "";
    for (uint64_t count = 1 + random_below(random, 4); count > 0; count--)
        lua = scratch_printf(
            "%s%s\n", lua,
            PICK(random, "T.map.a = now()", "alias.a = nil", "T.map['k' .. now()] = {}",
                 "up, T.list[1], G, (alias).b.c = up + 1, 9, G + 1, 7", "H = {}",
                 "do (T).map -- comment\n.b.c = 5 end", "table.insert(T.list, 1, 8)",
                 "table.remove(T.list)", "table.sort(T.list)",
                 "table.move({7, 8}, 1, 2, 2, T.list)", "rawset(T.map, 'raw', 1)",
                 "setmetatable(T.list, {})", "T.front.through = 1",
                 "setmetatable({}, {__newindex = T.front}).far = 1", "Class.kind = 'other'",
                 "T.counters[2]()", "helper = function() return 2 end",
                 "function helper() return 3 end", "function later() end",
                 "function T.list:method() end", "math.extra = 1", "string.extra = 1", "_G.H = 4",
                 "_G['G'] = G + 2", "for i = 1, 5000 do T.map.a = i end",
                 "local t <const>, u = {a = T.map.a, up, G}, 1 t.a = u",
                 "if up == 0 then T[true] = 'no' else T[true] = nil end",
                 "local waste = ('x'):rep(90000) .. now()",
                 "local order = {[entity('bob')] = 1, [entity('ann')] = 2} H = next(order)"));
    return lua;
}

static const char *hash_of(int items, const char *hooks) {
    scratch_write("r.lua", scratch_printf("DATA = {} for i = 1, %d do DATA[i] = {i} end\n%s%s",
                                          items, prelude, hooks));
    struct process program = TROUPE("run", "s.yaml", "--no-db");
    REQUIRE_EXIT(program, 0);
    const char *hash = strstr(scratch_printf("%s%s", program.out, program.err), "operations, hash");
    ck_assert_ptr_nonnull(hash);
    return scratch_printf("%.33s", hash);
}

TEST_EACH(no_write_outlasts_its_hook, 4) {
    struct random random = random_stream((uint64_t)index, NULL, "writes");
    const char *hooks = "function on_start() for i = 1, 40 do timer('ann', 't' .. i, i) end end\n"
                        "function on_timer(a, name) a.vars.before = state() % 1000003 .. name\n";
    for (int i = 1; i <= 40; i++)
        hooks = scratch_printf("%sif name == 't%d' then\n%s%s end\n", hooks, i,
                               random_writes(&random), i % 9 ? "" : "error('on purpose')");
    hooks = scratch_printf("%sa.vars.after = state() %% 1000003 end", hooks);
    scratch_write("s.yaml",
                  "{troupe: 1, rules: r.lua, on_error: skip, actors: {ann: {}, bob: {}}}");
    ck_assert_str_eq(hash_of(5000, hooks), hash_of(1, hooks));
}

/* No guard can see these writes. */
static const char *const unseen[] = {
    "local step = pairs{1, 2, 3} local function act() return (step()) end",
    "local word = ('a b c'):gmatch('%a') local function act() return word() end",
    "local function act() local _ENV = T n = (n or 0) + 1 return n end",
    "local own = {} setmetatable(_G, {__newindex = own})\n"
    "local function act() n = (own.n or 0) + 1 return own.n end",
    "local own, meta = {}, {} setmetatable(_G, meta)\n"
    "local function act() meta.__newindex = own n = (own.n or 0) + 1 return own.n end",
};

TEST_EACH(hidden_state_is_undone_too, COUNT_OF(unseen)) {
    const char *hooks = scratch_printf(
        "function on_start() timer('ann', 'a', 1) timer('ann', 'b', 2) end on_timer = 1\n%s\n"
        "function on_timer(a, name) a.vars[name] = act() end",
        unseen[index]);
    scratch_write("s.yaml", "{troupe: 1, rules: r.lua, actors: {ann: {}}}");
    ck_assert_str_eq(hash_of(5000, hooks), hash_of(1, hooks));
}

TEST(a_large_files_top_level_prints_once_and_its_errors_name_the_value) {
    scratch_write("s.yaml", "{troupe: 1, rules: r.lua, actors: {ann: {}}}");
    scratch_write("r.lua", "T = {} for i = 1, 5000 do T[i] = {} end print('loaded')\n"
                           "function on_start() T[1].missing.x = 1 end");
    struct process program = TROUPE("run", "s.yaml", "--no-db");
    REQUIRE_EXIT(program, 1);
    REQUIRE_CONTAINS(program.err, "r.lua:2: attempt to index a nil value (T[1].missing)");
    ck_assert_ptr_null(strstr(strstr(program.err, "loaded") + 1, "loaded"));
}
