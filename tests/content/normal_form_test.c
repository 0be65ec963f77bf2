/* Names that differ only in Unicode normal form, by each way in. */
#include "api/hosts.h"
#include "content/fixture.h"
#include "runtime/sessions.h"

/* An e with an acute accent, as one character and as two. */
#define ONE "\u00e9"
#define TWO "e\u0301"

static double last_var(const char *path) {
    return NUMBER_AT(sessions_json(TROUPE("state", "last", "--json")),
                     scratch_printf("entities/%s", path));
}

TEST(files_of_either_form_name_the_same_things) {
    scratch_write("clips.csv", "name,length,events\nlev" TWO ",1,tap" TWO "=0.5\n");
    scratch_write("cast.json", "{\"actors\": {\"zoe\\u0301\": {\"vars\": {\"" TWO "lan\": 5, "
                               "\"friend\": \"ren" TWO "\"}}}}");
    scratch_write("s.yaml",
                  "troupe: 1\ninclude: cast.json\nclips: clips.csv\n"
                  "script:\n"
                  "- play: {zo" ONE ": lev" ONE "}\n"
                  "  events: {tap" ONE ": {set: zo" TWO ", add: {" ONE "lan: 1}}}\n"
                  "  if: {var: zo" ONE ".friend, is: ren" ONE "}\n"
                  "expect: {played: SELECT count(*) FROM clips WHERE actor = 'zo" TWO "'}");
    scratch_write("in.jsonl", "{\"at\": 2, \"set\": \"zo" TWO "\", \"add\": {\"" TWO "lan\": 10}}");
    REQUIRE_EXIT(TROUPE("run", "s.yaml", "--inputs", "in.jsonl"), 0);
    REQUIRE_EXIT(TROUPE("replay", "last"), 0);
    ck_assert(last_var("zo" ONE "/vars/" ONE "lan") == 16);
}

TEST(a_file_opens_by_its_name_as_written) {
    scratch_write("caf" TWO "/part" TWO ".yaml", "sounds: son" TWO ".csv\nrules: r" TWO ".lua\n"
                                                 "level: {file: sall" TWO ".txt}");
    scratch_write("caf" TWO "/son" TWO ".csv", "name,file\ndring,dr" TWO ".wav\n");
    scratch_write("caf" TWO "/r" TWO ".lua", "function on_start() end");
    scratch_write("caf" TWO "/sall" TWO ".txt", "..\n..\n");
    const char *path = scratch_write("s.yaml", "troupe: 1\ninclude: caf" TWO "/part" TWO ".yaml");
    struct content *content = NULL;
    struct error error;
    REQUIRE_OK(content_load(path, NULL, &content, &error), error);
    ck_assert_str_eq(content->all_sounds.items[0].file, "caf" TWO "/dr" TWO ".wav");
    content_destroy(content);
    REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
    REQUIRE_EXIT(TROUPE("replay", "last"), 0);
}

TEST(two_forms_of_a_key_are_a_duplicate) {
    REQUIRE_CONTAINS(fixture_refusal("troupe: 1\nactors:\n  " ONE ": {}\n  " TWO ": {}"),
                     "4:3: duplicate key \"" ONE "\"; it is first given on line 3, in another");
    REQUIRE_CONTAINS(
        fixture_refusal("{\"troupe\": 1, \"actors\": {\"" TWO "\": {}, \"" ONE "\": {}}}"),
        "duplicate key");
    scratch_write("clips.csv", "name,length\n" ONE ",1\n" TWO ",2\n");
    scratch_write("s.yaml", "troupe: 1\nclips: clips.csv");
    REQUIRE_CONTAINS(TROUPE("run", "s.yaml").err, "is given twice");
}

TEST(rules_may_use_either_form) {
    scratch_write("r.lua", "local accent = '\\u{301}'\n"
                           "function on_start()\n"
                           "  local zoe = entity('zoe' .. accent)\n"
                           "  zoe.vars['e' .. accent] = zoe.vars['" TWO "'] + #'\\n\u0303'\n"
                           "  timer('zo" TWO "', 'the' .. accent, 1)\n"
                           "end\n"
                           "function on_timer(actor, name)\n"
                           "  if name == 'th" TWO "' and actor.name == [[zo" TWO "]] then\n"
                           "    start('fe' .. accent, {['r" TWO "'] = actor})\n"
                           "  end\n"
                           "end\n");
    scratch_write("s.yaml", "troupe: 1\nrules: r.lua\nduration: 2\n"
                            "actors: {zo" ONE ": {vars: {" ONE ": 5}}}\n"
                            "interactions: {f" ONE ": {roles: [r" ONE "], steps: [{set: r" ONE
                            ", add: {" ONE ": 10}}]}}");
    REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
    ck_assert(last_var("zo" ONE "/vars/" ONE) == 18); /* a line break and an accent are 3 bytes */
}

static troupe_status on_start(void *user, troupe_hook *hook, const troupe_event *event,
                              troupe_error *error) {
    const troupe_entity *zoe = NULL;
    troupe_point at;
    (void)user;
    (void)event;
    bool failed =
        troupe_hook_entity(hook, "zo" TWO, &zoe, error) ||
        troupe_hook_place(hook, "zo" TWO, &at, error) ||
        troupe_hook_timer(hook, "zo" TWO, TWO, 1, error) ||
        troupe_hook_set_var(hook, "zo" TWO, TWO, (troupe_value){TROUPE_TEXT, 0, "th" TWO}, error);
    return failed ? TROUPE_FAILED : TROUPE_OK;
}

TEST(a_host_may_use_either_form) {
    troupe_session_def def = {.size = sizeof def,
                              .text = "troupe: 1\nactors: {zo" ONE ": {vars: {" ONE ": 5, n: 1}}}",
                              .on_start = on_start};
    troupe_session *session = hosts_open(&def);
    const troupe_entity *zoe = NULL;
    troupe_error error;
    ck_assert(
        !troupe_send(session, "{\"set\": \"zo" TWO "\", \"vars\": {\"n\": null}}", 1, &error));
    for (int frame = 0; frame < 20; frame++)
        hosts_frame(session, frame, NULL);
    for (troupe_view view = TROUPE_SHOWN; view <= TROUPE_DECIDED; view++) {
        REQUIRE(!troupe_read_entity(session, view, "zo" TWO, &zoe, &error), "%s", error.message);
        ck_assert_uint_eq(zoe->var_count, 1);
        ck_assert_str_eq(troupe_entity_var(zoe, TWO).text, "th" ONE);
    }
    hosts_close(session);
}

TEST(the_command_line_may_use_either_form) {
    const char *name = "zo" TWO;
    const char *field = "vars." TWO;
    scratch_write("s.yaml", "troupe: 1\nactors: {zo" ONE ": {vars: {" ONE ": 5}}}\n"
                            "script: [{set: zo" ONE ", add: {" ONE ": 37}}]");
    REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
    REQUIRE_CONTAINS(TROUPE("state", "last", "--entity", name).out, "42");
    REQUIRE_CONTAINS(TROUPE("log", "last", "--entity", name, "--field", field).out, "42");
    REQUIRE_EXIT(TROUPE("why", "last", "--entity", name, "--at", "0"), 0);
    REQUIRE_EXIT(TROUPE("trace", "last", "--entity", name, "-o", "t.json"), 0);
}
