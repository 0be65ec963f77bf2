/* What Lua does at the top level of a rules file, where no simulation is needed. */
#include "rules/rules.h"
#include "support/scratch.h"
#include "support/test.h"

static void keep_line(void *context, const char *line) {
    *(const char **)context = scratch_printf("%s", strstr(line, " s: ") + 4);
}

static const struct {
    const char *lua, *printed;
} results[] = {
    {"local t, s = {b = 1, a = 1, [2] = 1, [-1.5] = 1, [true] = 1, Z = 1}, ''\n"
     "for k in pairs(t) do s = s .. tostring(k) .. ',' end print(s)",
     "-1.5,2,Z,a,b,true,"},
    {"local t, s = {c = 1, a = 2, b = 3}, ''\n"
     "for k, v in next, t do s = s .. k .. v t[k] = nil end print(s, next(t))",
     "a2b3c1 nil"},
    {"local a, b, c = {1}, {2}, {3} local s = ''\n"
     "for k in pairs{[c] = 1, [a] = 1, [b] = 1} do s = s .. k[1] end print(s)",
     "123"},
    {"print({}, print, ('%s %5s'):format({}, 1), 0/0, -(0/0))",
     "table function table     1 nan nan"},
    {"local t = {'bb', 'a', 'cc', 'd', 'aa', 'e', 'f'}\n"
     "table.sort(t, function(x, y) return #x < #y end) print(table.concat(t, ' '))",
     "a d e f bb cc aa"},
    {"local t = {3, 1, 2} table.sort(t) table.insert(t, 9) table.insert(t, 1, 0)\n"
     "print(table.remove(t, 2), table.remove(t), table.unpack(t))",
     "1 9 0 2 3"},
    {"local t = {} t[3] = 3 t[1] = 1 print(#t, #{1, nil, 3}, rawlen{1, nil, 3})", "1 1 1"},
    {"local t = {x = {1, 2}} print(-#t.x, #t.x * 2, #'#^' .. 'a', not#t) -- ^", "-2 4 2a false"},
    {"--[==[ ^ ]] ]==]\nprint([[^#]], \"\\\"^\", #setmetatable({}, {__len = function() return 7 "
     "end}))",
     "^# \"^ 7"},
    {"print(('%.4f %.4f %.4f'):format(math.sin(math.pi / 6), math.cos(math.pi), math.atan(-1, "
     "-1)))",
     "0.5000 -1.0000 -2.3562"},
    {"print(math.pow(2, 10), math.log(8, 2), ('%.6f %.6f %.6f %.6f %.6f'):format(math.exp(1),\n"
     "  math.log(10), math.tan(math.pi / 4), math.deg(math.asin(0.5)), math.deg(math.acos(0.5))))",
     "1024.0 3.0 2.718282 2.302585 1.000000 30.000000 60.000000"},
    {"print(io, os, debug, package, require, coroutine, pcall, xpcall, load, loadfile, dofile,\n"
     "  collectgarbage, string.dump, string.pack)",
     "nil nil nil nil nil nil nil nil nil nil nil nil nil nil"},
    {"print((' key = value '):match('^%s*(%w+)%s*=%s*(.-)%s*$'))", "key value"},
    {"local n = 0 for _ in ('word '):rep(2000):gmatch('%a+') do n = n + 1 end print(n)", "2000"},
    {"print('a\\27[1m\\n\\255')", "a [1m ?"},
    /* On any processor, one of these two has its sign set. */
    {"for _, n in ipairs{0/0, -(0/0)} do s = (s or '') .. n .. table.concat({n, 1}, n) end "
     "print(s)",
     "nannannan1nannannan1"},
    {"local function all(n) return string.len(n), string.upper(n), ('x'):rep(2, n), utf8.len(n),\n"
     "  ('%f'):format(n), ('abc'):gsub('a', n):gsub('b', {b = n}):gsub('c', function() return n "
     "end) end\n"
     "print(table.concat({all(0/0)}, ' '), table.concat({all(-(0/0))}, ' '))",
     "3 NAN xnanx 3 nan nannannan 1 3 NAN xnanx 3 nan nannannan 1"},
    {"local function o(n) return setmetatable({}, {__concat = function() return n end}) end\n"
     "print('' .. o(0/0) .. 1, '' .. o(-(0/0)) .. 1)",
     "nan nan"},
    {"local o = setmetatable({}, {__lt = error, __le = function(a) return a == 1 end})\n"
     "print(1 <= o, o <= 1, 1 >= o, o >= 1, 'a' <= 'b', 2 >= 2.5, 0/0 <= 0/0)",
     "true false false true true false false"},
    {"print(getmetatable('').__pow, getmetatable(true), '2' + 1, math.tointeger('3'))",
     "nil false 3 3"},
    {"local n = 0 for y = 1, 2000 do n = n + (math.atan2(y, 77) == math.atan(y, 77) and 0 or 1) "
     "end print(n)",
     "0"},
    /* Nothing is ever collected, so these do nothing even if they are added late. */
    {"local m = {} local t = setmetatable({{}}, m) m.__mode, m.__gc = 'v', error\n"
     "for i = 1, 1e5 do local _ = {i} end print(t[1])",
     "table"},
    /* 8 million instructions as it is written, and more than the limit as it is run. */
    {"local a = 'a' for i = 1, 2e6 do local _ = a .. a end print('done')", "done"},
    /* All that there is, so that a Lua with more or less in it is noticed. */
    {"local function keys(t) local all = {} for k in pairs(t) do all[#all + 1] = k end\n"
     "  return table.concat(all, ' ') end print(keys(math), keys(getmetatable''))",
     "abs acos asin atan atan2 ceil cos deg exp floor fmod huge log max maxinteger min mininteger "
     "modf pi pow rad random randomseed sin sqrt tan tointeger type ult "
     "__add __div __idiv __index __mod __mul __sub __unm"},
};

TEST_EACH(the_library_gives_one_answer, COUNT_OF(results)) {
    const char *printed = "";
    struct rules *rules = NULL;
    struct error error;
    REQUIRE_OK(rules_create(&(struct source){"r.lua", results[index].lua},
                            (struct rules_printer){keep_line, (void *)&printed}, &rules, &error),
               error);
    ck_assert_str_eq(printed, results[index].printed);
    rules_destroy(rules);
}

/* Each is the second line of its file. */
static const struct {
    const char *lua, *message;
} faults[] = {
    {"x = = 1", "unexpected symbol near '='"},
    {"x = 2 ^ 3", "^ differs"},
    {"x = setmetatable({}, {__lt = rawequal}) x = x <= x", "<= needs __le"},
    {"m = {} x = setmetatable({}, m) m.__lt = rawequal x = 1 >= x", ">= needs __le"},
    {"getmetatable('').__lt = rawequal x = 'a' <= 1", "<= needs __le"},
    {"x = _ENV['setmeta' .. 'table']({}, {__lt = rawequal}) x = x <= x", "<= needs __le"},
    {"local m = setmetatable while 1 <= 2 do local _ = 1 <= 2, 'a' .. 'b' end", "instructions"},
    {"x = {} <= 1", "attempt to compare table with number"},
    {"t = {} x = 'a' .. t.name .. 'b'", "attempt to concatenate a nil value (t.name)"},
    {"x = table.concat{1, {}}", "invalid value (table) at index 2"},
    {"function on_heer() end", "unknown hook \"on_heer\"; did you mean \"on_hear\"?"},
    {"function onIdle() end", "did you mean \"on_idle\"?"},
    {"local function on_idle() end", "on_idle is local"},
    {"on_idle = 3", "must be a function"},
    {"error({})", "table"},
    {"error('bare', 0)", "bare"},
    {"x = math.random()", "only a hook"},
    {"x = ('%p'):format({})", "address"},
    {"setmetatable({}, {__gc = print})", "no __gc"},
    {"setmetatable({}, {__mode = 'k'})", "no __mode"},
    {"while true do end", "instructions"},
    {"local o local function f() local a <close> = o local b <close> = o while true do end end "
     "o = setmetatable({}, {__close = f}) f()",
     "instructions"},
    {"local x <close> = setmetatable({}, {__close = function() error('later') end}) error('first')",
     "first"},
    {"local function f() return 1 + f() end f()", ""},
    {"local s = 'x' while true do s = s .. s end", "more than 1 MB"},
    {"local t = {} while true do t = {t, t, t, t} end", "memory"},
    {"local t = {} for i = 1, 1e9 do t[i] = i end", "memory"},
    {"x = (''):rep(math.maxinteger)", "instructions"},
    {"x = ('a'):rep(40):match(('a*'):rep(40) .. 'b')", "instructions"},
    {"x = ('a'):rep(60):find(('a?'):rep(60) .. ('a'):rep(60))", "instructions"},
    {"x = ('('):rep(100000):gsub('%b()', '')", "instructions"},
    {"table.move({}, 1, math.maxinteger - 1, 2)", "instructions"},
    {"table.insert(setmetatable({}, {__len = function() return 1 << 30 end}), 1, 0)",
     "instructions"},
    {"table.concat(setmetatable({}, {__index = type}), '', 1, 1 << 40)", "instructions"},
};

TEST_EACH(a_fault_names_its_line, COUNT_OF(faults)) {
    struct source source = {"r.lua", scratch_printf("-- first\n%s\n", faults[index].lua)};
    struct error error;
    ck_assert_int_eq(rules_check(&source, NULL, NULL, &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "r.lua:2: ");
    REQUIRE_CONTAINS(error.message, faults[index].message);
}

TEST(a_carriage_return_ends_a_comment) {
    struct error error;
    ck_assert_int_eq(
        rules_check(&(struct source){"r.lua", "-- one\rx = 2 ^ 3"}, NULL, NULL, &error),
        STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "r.lua:2: ^ differs");
}

static void list_constant(void *context, const char *text, int line) {
    const char **list = context;
    *list = scratch_printf("%s%d:%s ", *list, line, text);
}

TEST(a_check_lists_the_string_constants) {
    const char *list = "";
    struct source source = {"r.lua", "-- 'no'\nfunction on_start()\n"
                                     "  start('a\\98', {x = [[\nc]]})\n  print\"d\" end"};
    struct error error;
    REQUIRE_OK(rules_check(&source, list_constant, (void *)&list, &error), error);
    ck_assert_str_eq(list, "3:ab 3:c 5:d ");
}
