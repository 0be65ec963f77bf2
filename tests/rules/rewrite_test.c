/* Random programs must mean the same once they are rewritten. The judge is stock Lua. */
#include "base/random.h"
#include "rules/rules.h"
#include "support/scratch.h"
#include "support/test.h"

#include <lauxlib.h>
#include <lualib.h>

/* An `O` takes part in any operation, and shows the order in which they were done. */
static const char prelude[] =
    "local meta = {} local function O(text) return setmetatable({text = text}, meta) end\n"
    "local trace = {}\n"
    "local function show(v) return getmetatable(v) == meta and v.text or tostring(v) end\n"
    "for _, name in ipairs{'add', 'sub', 'mul', 'div', 'idiv', 'mod', 'band', 'bor', 'bxor',\n"
    "    'shl', 'shr', 'concat', 'lt', 'le', 'unm', 'bnot'} do\n"
    "  meta[string.format('__%s', name)] = function(a, b)\n"
    "    table.insert(trace, string.format('%s(%s,%s)', name, show(a), show(b)))\n"
    "    return O(table.concat({'r', rawlen(trace)})) end end\n"
    "local a, b, t = O'a', O'b', {k = O'k', O'1'}\n"
    "function t:m(...) return O'm', ... end\n"
    "local function f(v) table.insert(trace, 'f') return O(show(v)), O'extra' end\n";

static const char *blank(struct random *random) {
    return PICK(random, " ", " ", " ", "\n", " -- a <= b .. ^\r", " --[[ end ) ]] ", "\r\n");
}

static const char *expression(struct random *random, int depth);

/* Always an `O`. */
static const char *operand(struct random *random, int depth) {
    if (!depth || random_below(random, 2))
        return PICK(random, "a", "b", "t.k", "t[1]", "t['k']", "f'<='", "f[[..]]", "t:m(1, 2)",
                    "- a", "~b", "f(#'xy'..1e+1 ..0xe+1 ..0x1p-1)", "f(.5<=3.)");
    static const char *const forms[][2] = {
        {"f(", ")"},
        {"f((", "))"},
        {"f(({[1]=", ";2})[1])"},
        {"f((function() local u = {k = {}} u.k.x, (u)[1] = 1, ", " return u[1] end)())"},
        {"f((function(...) local c <const> = 1 if c>=1 then do return ", " end end end)())"},
        {"f((function() local c = a .. 'x' (f)(c) ::l:: repeat c = ", " until 1 return c end)())"}};
    const char *const *form = forms[random_below(random, COUNT_OF(forms))];
    return scratch_printf("%s%s%s", form[0], expression(random, depth - 1), form[1]);
}

/* A comparison gives a boolean, which only an `O` can be joined to or compared with. */
static const char *expression(struct random *random, int depth) {
    const char *text = operand(random, depth);
    for (uint64_t count = random_below(random, 5); count > 0; count--) {
        const char *before = blank(random);
        const char *sign = PICK(random, "..", "..", "..", "<=", ">=", "<=", "<", ">", "+", "-", "*",
                                "//", "%", "/", "|", "&", "~", "<<", ">>", "and", "or", "~=");
        const char *after = blank(random);
        text = scratch_printf("%s%s%s%s%s", text, before, sign, after, operand(random, depth));
    }
    return text;
}

static void keep_line(void *context, const char *line) {
    *(const char **)context = scratch_printf("%s", line);
}

/* A long comment makes a file heavy, so that its writes are guarded too. */
TEST_EACH(a_rewritten_program_does_what_stock_lua_does, 4) {
    struct random random = random_stream((uint64_t)index, "", "programs");
    for (int round = 0; round < 50; round++) {
        /* A printed line is short, so the steps are summed. */
        const char *program = scratch_printf(
            "%slocal result = %s --%*s\n"
            "local sum = 0 for _, step in ipairs(trace) do for i = 1, string.len(step) do\n"
            "  sum = sum * 31 + string.byte(step, i) end end\n"
            "print(string.format('%%s %%d', show(result), sum))",
            prelude, expression(&random, 2), index % 2 * 33000, "");
        lua_State *stock = luaL_newstate();
        luaL_openlibs(stock);
        REQUIRE(!luaL_dostring(stock, "function print(text) printed = text end") &&
                    !luaL_dostring(stock, program),
                "%s", lua_tostring(stock, -1));
        lua_getglobal(stock, "printed");

        const char *printed = "";
        struct rules *rules = NULL;
        struct error error;
        REQUIRE_OK(rules_create(&(struct source){"r.lua", program},
                                (struct rules_printer){keep_line, (void *)&printed}, &rules,
                                &error),
                   error);
        int line = 1;
        for (const char *at = program; *at; at++)
            line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        REQUIRE(
            !strcmp(printed, scratch_printf("r.lua:%d: at 0 s: %s", line, lua_tostring(stock, -1))),
            "%s, not %s, from %.2000s", printed, lua_tostring(stock, -1),
            program + strlen(prelude));
        rules_destroy(rules);
        lua_close(stock);
    }
}
