/* What changes a session's content_hash, and what does not. */
#include "content/fixture.h"
#include "runtime/fingerprint.h"
#include "runtime/older.h"

static const char scenario[] =
    "troupe: 1\n"
    "level: {text: \"...+.\\n.....\"}\n"
    "doors: {front: {at: [3.5, 0.5]}}\n"
    "rules: r.lua\n"
    "clips: {nod: {length: 1, events: {a: 0.5, b: 0.5}}, bow: {length: 1}}\n"
    "objects: {cup: {}}\n"
    "actors: {ann: {speed: 2, facing: 0, vars: {n: 1, on: true, t: a}}, bob: {speed: 2}}\n"
    "interactions: {hi: {roles: [a], steps: [{ui: 1}, {wait: a, for: 1}]}}\n"
    "script: [{at: 1, do: hi, with: {a: ann}}, {ui: hello}]\n"
    "expect: {ran: SELECT 1}\n";
static const char lua[] = "function on_start() print('a b', 1 - -1) end\n";

static uint64_t hash_of(const char *text, const char *rules) {
    struct content *content = NULL;
    struct error error;
    scratch_write("r.lua", rules);
    scratch_write("cup.yaml", "objects: {cup: {}}");
    REQUIRE_OK(content_load(scratch_write("s.yaml", text), NULL, &content, &error), error);
    uint64_t hash = fingerprint_of(content);
    content_destroy(content);
    return hash;
}

static const struct {
    bool counts;
    const char *before, *after;
} edits[] = {
    {false, "troupe: 1\n", "# A comment\n---\ntroupe:   1 # and another\n\nstalls: []\n"},
    {false, "{text: \"...+.\\n.....\"}", "\n  text: |\n    ...+.\n    ....."},
    {false, "[{ui: 1}, {wait: a, for: 1}]", "[{'ui': \"1\"}, {for: 1.0, wait: 'a'}]"},
    {false, "{speed: 2, facing: 0,", "{facing: 0, speed: &fast 2e0,"},
    {false, "bob: {speed: 2}", "bob: {<<: {speed: 2}}"},
    {false, "on: true", "on: True"},
    {false, "objects: {cup: {}}", "objects:\n  cup:"},
    {false, "{ran: SELECT 1}", "\n  ran: |\n    SELECT\n      1"},
    {false, "{ran: SELECT 1}", "\n  ran: |\n    SELECT 1"},
    {false, "{at: 1, do: hi, with: {a: ann}}, {ui: hello}",
     "{ui: hello}, {do: hi, with: {a: ann}, at: 1}"},
    {false, "function on_start() print(", "-- Greets.\nfunction on_start( )\n  print( --[[ so ]]"},
    {false, "'a b'", "\"a b\""},
    {true, "at: 1,", "at: 2,"},
    {true, "ui: 1}", "ui: 1.0}"},
    {true, "n: 1,", "n: '1',"},
    {true, "on: true", "on: 'true'"},
    {true, "t: a", "t: null"},
    {true, "n: 1, on: true", "on: true, n: 1"},
    {true, "{a: 0.5, b: 0.5}", "{b: 0.5, a: 0.5}"},
    {true, "objects: {cup: {}}", "include: cup.yaml"}, /* the cup then comes after the actors */
    {true, "bob: {speed: 2}", "bob: {speed: 2.001}"},
    {true, "[{ui: 1}, {wait: a, for: 1}]", "[{wait: a, for: 1}, {ui: 1}]"},
    {true, "\\n.....", "\\n....#"},
    {true, "0.5]}}", "0.5], locked: true}}"},
    {true, "{text:", "{height: 4, text:"},
    {true, "SELECT 1", "SELECT 0"},
    {true, "troupe: 1\n", "troupe: 1\nseed: 2\n"},
    {true, "troupe: 1\n", "troupe: 1\nstalls: [{at: 1, for: 1}]\n"},
    {true, "'a b'", "'a  b'"},
    {true, "1 - -1)", "1 --1\n)"},
};

TEST_EACH(only_an_edit_that_can_change_a_result_counts, COUNT_OF(edits)) {
    const char *before = edits[index].before;
    const char *after = edits[index].after;
    uint64_t edited = strstr(lua, before) ? hash_of(scenario, older_replace(lua, before, after))
                                          : hash_of(older_replace(scenario, before, after), lua);
    ck_assert_int_eq(edited != hash_of(scenario, lua), edits[index].counts);
}

TEST(json_and_anchors_hash_as_plain_yaml_does) {
    uint64_t hash = hash_of("troupe: 1\nactors:\n  a:\n    at: [1, 2]\n  b:\n    at: [1, 2]\n", "");
    ck_assert(hash == hash_of("troupe: 1\nactors: {a: &same {at: [1, 2]}, b: *same}", ""));
    ck_assert(hash == hash_of("{\"actors\": {\"a\": {\"at\": [1.0, 2]}, \"b\": {\"at\": [1, 2]}},\n"
                              "\t\"troupe\": 1}",
                              ""));
}

TEST(a_soak_resumes_after_a_comment_but_not_after_a_change) {
    scratch_write("r.lua", lua);
    scratch_write("s.yaml", scenario);
    REQUIRE_EXIT(TROUPE("soak", "s.yaml", "--seeds", "1", "--logs", "o"), 0);
    scratch_write("s.yaml", scratch_printf("# A comment\n%s", scenario));
    REQUIRE_EXIT(TROUPE("soak", "s.yaml", "--seeds", "1-2", "--logs", "o"), 0);
    scratch_write("r.lua", older_replace(lua, "a b", "c"));
    REQUIRE_EXIT(TROUPE("soak", "s.yaml", "--seeds", "1-3", "--logs", "o"), 2);
}

TEST(blanks_count_in_a_querys_text_and_after_its_comment) {
    ck_assert(hash_of("troupe: 1\nexpect: {a: SELECT 'x y'}", "") !=
              hash_of("troupe: 1\nexpect: {a: SELECT 'x  y'}", ""));
    ck_assert(hash_of("troupe: 1\nexpect: {a: \"SELECT 1 -- x\\n - 1\"}", "") !=
              hash_of("troupe: 1\nexpect: {a: \"SELECT 1 -- x - 1\"}", ""));
}
