/* The lines and functions that rules count. The reference is plain Lua's own hook, running the text
 * as it was written. */
#include "base/random.h"
#include "runtime/sessions.h"

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdlib.h>

enum { MOST_LINES = 4000 };

struct lua_writer {
    struct random random;
    struct bytes text;
    int lines;
    bool is_statement[MOST_LINES]; /* by line: it has code for certain */
    bool is_closer[MOST_LINES];    /* it only closes a block, or is blank */
};

static void put_line(struct lua_writer *writer, bool *facts, const char *text) {
    ck_assert_int_lt(++writer->lines, MOST_LINES);
    if (facts)
        facts[writer->lines] = true;
    bytes_printf(&writer->text, "%s\n", text);
}

static void put_block(struct lua_writer *writer, int depth);

static void put_compound(struct lua_writer *writer, int depth) {
    struct random *random = &writer->random;
    static const char *const forms[][3] = {
        {"if n % 3 == 0 then", "end", NULL},
        {"if n % 2 == 1 and #t < 9 then", "else", "end"},
        {"for _ = 1, n % 3 do", "end", NULL},
        {"for _ in ipairs({1, 2}) do", "end -- of the loop", NULL},
        {"each(function(...)", "end)", NULL},
        {"never(function()", "end)", NULL},
    };
    const char *const *form = forms[random_below(random, COUNT_OF(forms))];
    put_line(writer, writer->is_statement, form[0]);
    for (size_t i = 1; i < 3 && form[i]; i++) {
        put_block(writer, depth + 1);
        put_line(writer, writer->is_closer, form[i]);
    }
}

static void put_block(struct lua_writer *writer, int depth) {
    struct random *random = &writer->random;
    for (uint64_t left = 1 + random_below(random, 4); left; left--) {
        uint64_t choice = random_below(random, 8);
        if (choice < 3 && depth < 4)
            put_compound(writer, depth);
        else if (choice == 3)
            put_line(writer, writer->is_closer, PICK(random, "", "-- n = 0", "--[[ x ]]"));
        else
            put_line(writer, writer->is_statement,
                     PICK(random, "n = n + 1", "t[#t + 1] = 'a' .. n", "n = (n * 7 + 1) % 11",
                          "t.same = n == t.n", "t.n = n <= 4.5 and n or 1"));
    }
}

static int64_t plain_lines[MOST_LINES], plain_calls[MOST_LINES];

static void count_plainly(lua_State *lua, lua_Debug *frame) {
    if (frame->event == LUA_HOOKLINE)
        plain_lines[frame->currentline]++;
    else if (lua_getinfo(lua, "S", frame) && frame->linedefined > 0)
        plain_calls[frame->linedefined]++;
}

static void run_plainly(const char *text) {
    lua_State *lua = luaL_newstate();
    memset(plain_lines, 0, sizeof plain_lines);
    memset(plain_calls, 0, sizeof plain_calls);
    luaL_openlibs(lua);
    lua_sethook(lua, count_plainly, LUA_MASKLINE | LUA_MASKCALL, 0);
    REQUIRE(!luaL_dostring(lua, text), "%s", lua_tostring(lua, -1));
    lua_close(lua);
}

/* Every other file is long enough to be rewritten with guards on its writes. */
TEST_EACH(counts_are_those_of_plain_lua, 40) {
    static struct lua_writer writer;
    writer = (struct lua_writer){.random = random_stream((uint64_t)index, NULL, "test")};
    put_line(&writer, writer.is_statement, "local n, t = 0, {}");
    put_line(&writer, NULL, "local function each(f) f() f() end");
    put_line(&writer, NULL, "local function never() end");
    for (int i = 0; i < 8; i++)
        put_block(&writer, 0);
    bytes_printf(&writer.text, "--%*s", index % 2 * 40000, "");
    const char *text = bytes_text(&writer.text);
    run_plainly(text);

    struct rules *rules = NULL;
    struct error error;
    REQUIRE_OK(
        rules_create(&(struct source){"r.lua", text}, (struct rules_printer){0}, &rules, &error),
        error);
    struct site_list sites = rules_sites(rules);
    struct site_count *counts = calloc(sites.count, sizeof *counts);
    rules_count_in(rules, counts);
    for (size_t i = 1; i < sites.count; i++) {
        uint32_t line = sites.items[i].at.line;
        bool is_line = sites.items[i].kind == SITE_LINE;
        REQUIRE(!writer.is_closer[line], "line %u has no code", line);
        REQUIRE(counts[i].hits == (is_line ? plain_lines : plain_calls)[line], "line %u", line);
        writer.is_statement[line] &= !is_line;
    }
    for (int line = 1; line <= writer.lines; line++)
        REQUIRE(!writer.is_statement[line], "line %d is missing", line);
    free(counts);
    rules_destroy(rules);
    bytes_release(&writer.text);
}

TEST(a_line_that_lua_may_jump_over_is_not_said_never_to_run) {
    static const char text[] = "for i = 1, 3 do\n"
                               "  if i < 2 or i > 5 then\n"
                               "    goto next\n"
                               "  end\n"
                               "  if i > 5 then\n"
                               "    goto next\n"
                               "  else\n"
                               "    break\n"
                               "  end\n"
                               "  ::next::\n"
                               "end\n"
                               "local s = [[\n"
                               "]]\n";
    scratch_write("r.lua", text);
    scratch_write("s.yaml", "troupe: 1\nrules: r.lua\n");
    REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
    ck_assert_str_eq(sessions_sql("SELECT line FROM coverage WHERE hits"), "1\n2\n5\n13");
    ck_assert_str_eq(sessions_sql("SELECT line FROM coverage WHERE NOT hits AND line <> 6"), "");
}

TEST(creating_a_function_does_not_run_its_last_line) {
    scratch_write("r.lua", "local function call(f) f() end\n"
                           "local function early()\n"
                           "  if call then return end\n"
                           "  print('never') end\n"
                           "call(function()\n"
                           "  early() end)\n"
                           "local t = {function()\n"
                           "  return 1 end, 2}\n"
                           "function on_hear()\n"
                           "  print('never') end\n");
    REQUIRE_EXIT(TROUPE("run", scratch_write("s.yaml", "troupe: 1\nrules: r.lua\n")), 0);
    ck_assert_str_eq(sessions_sql("SELECT line, hits FROM coverage WHERE kind = 'line' AND "
                                  "line IN (4, 6, 8, 10)"),
                     "4,0\n6,1\n8,1\n10,0");
}

/* Each reaches a limit at a line that a few instructions or bytes more would move. */
TEST_EACH(counting_moves_no_limit, 4) {
    static const char *const hooks[] = {
        "local a = 0\nwhile true do\na = a + 1\na = a + 2\na = a + 3\na = a + 4\na = a + 5\n"
        "a = a + 6\nend",
        "local function f(x)\nlocal a = {x}\nlocal b = {a, a}\nlocal c = {b, b, b}\nreturn c end\n"
        "while true do\nf(1)\nend",
        "local function f(n)\nlocal a, b, c, d, e, g, h, i, j, k, l, m = n\nn = n + 1\n"
        "return 1 + f(n)\nend\nf(1)",
        "local function f(n)\nn = n + 1\nreturn 1 + f(n)\nend\nf(1)",
    };
    scratch_write("r.lua", scratch_printf("function on_start()\n%s\nend\n", hooks[index]));
    scratch_write("s.yaml", "troupe: 1\nrules: r.lua\nduration: 1\n");
    struct process counted = TROUPE("run", "s.yaml");
    struct process uncounted = TROUPE("run", "s.yaml", "--no-db");
    REQUIRE_EXIT(counted, 1);
    ck_assert_str_eq(counted.err, uncounted.err);
    ck_assert_str_eq(sessions_sql("SELECT line FROM coverage WHERE failures"),
                     sessions_sql("SELECT error_line FROM sessions"));
    REQUIRE_CONTAINS(TROUPE("replay", "last").out, "same");
}
