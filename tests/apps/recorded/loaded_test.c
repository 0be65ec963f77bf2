/* The commands that read recordings, on a loaded session. Its parent says what they should give. */
#include "apps/recorded/loads.h"
#include "base/random.h"

#include <jansson.h>

#define SAME_FOR_BOTH(command, ...)                                                                \
    do {                                                                                           \
        const char *loaded = SAYS(command, "2", __VA_ARGS__);                                      \
        const char *parent = SAYS(command, "1", __VA_ARGS__);                                      \
        REQUIRE(!strcmp(loaded, parent), "%s: %.900s\nnot %.900s", command, loaded, parent);       \
    } while (0)

/* Bob falls further and further behind. At 5 s he waits to start op 4, which was due at 2 s. */
static void load_a_dance(void) {
    record_session("parent", DANCE("20", WRONG_CHANNEL));
    load_session("1", 150, "20");
}

TEST_EACH(a_load_at_any_tick_reads_as_its_parent_does, 6) {
    static const char *const scenarios[] = {
        DANCE("10", WRONG_CHANNEL), LAMP(""),
        WATCH("3", "  - {at: 1, route: bob, to: [9, 0]}\n  - {at: 2, play: {bob: flick}}\n"
                   "stalls: [{at: 1, for: 3}, {at: 5, for: 2, thread: render}]\n")};
    struct random random = random_stream((uint64_t)index, "load", "tick");
    int first = (int)random_between(&random, 31, 200);
    record_session("parent", scenarios[(size_t)index % COUNT_OF(scenarios)]);
    load_session("1", first, index % 2 ? "8" : "12");
    int last = index % 2 ? 239 : 299;
    const char *same =
        scratch_printf("The same decisions in the %d ticks that both have, from %d to %d.\n",
                       last + 1 - first, first, last);
    ck_assert_str_eq(SAYS("diff", "1", "2"), same);
    ck_assert_str_eq(SAYS("diff", "2", "1"), same);
    const int ticks[] = {first - 1, (int)random_between(&random, first, last - 1)};
    for (size_t i = 0; i < COUNT_OF(ticks); i++) {
        const char *tick = scratch_printf("%d", ticks[i]);
        SAME_FOR_BOTH("state", "--tick", tick);
        SAME_FOR_BOTH("state", "--tick", tick, "--rendered");
        SAME_FOR_BOTH("queue", "--tick", tick);
    }
}

TEST(a_save_has_the_state_of_its_tick) {
    load_a_dance();
    ck_assert_str_eq(SAYS("state", "a.save"), SAYS("state", "1", "--tick", "149"));
    ck_assert_str_eq(SAYS("state", "a.save", "--rendered"),
                     SAYS("state", "1", "--tick", "149", "--rendered"));
    REQUIRE_CONTAINS(SAYS("diff", "a.save", "1"), "The same state at the end of tick 149");
}

TEST_EACH(an_earlier_time_names_the_session_that_has_it, 7) {
    static const char *const cases[][5] = {
        {"state", "--at", "2"},
        {"queue", "--tick", "148"},
        {"log", "--to", "4.9"},
        {"why", "--entity", "ann", "--at", "4"},
        {"why", "--op", "1"},
        {"trace", "--to", "5", "-o", "trace.json"},
        {"view", "--to", "5", "-o", "page.html"},
    };
    const char *const *words = cases[index];
    load_a_dance();
    struct process refused = TROUPE(words[0], "2", DB, words[1], words[2], words[3], words[4]);
    REQUIRE_CONTAINS(refusal_of(refused),
                     "starts at 0:05.000 (tick 150); what came earlier is in session 1");
}

TEST(the_past_is_found_through_a_fork_and_named_by_uid_once_it_is_gone) {
    load_a_dance();
    SAYS("fork", "2", "--at", "8");
    REQUIRE_CONTAINS(REFUSES("state", "3", "--at", "1"), "is in session 1");
    const char *uid = SAYS("sql", "SELECT uid FROM sessions WHERE session = 1", "--csv");
    const char *expected =
        scratch_printf("is in the session with uid %.32s", strchr(uid, '\n') + 1);
    SAYS("delete", "1");
    REQUIRE_CONTAINS(REFUSES("state", "3", "--at", "1"), expected);
}

TEST(a_chain_that_reaches_before_the_load_says_so) {
    load_a_dance();
    const char *chain = SAYS("why", "2", "--op", "8");
    REQUIRE_CONTAINS(chain, "op 6 is from before this session was loaded at 5 s; session 1 has");
    ck_assert_ptr_null(strstr(chain, "stall"));
    const char *all = SAYS("why", "2");
    REQUIRE_CONTAINS(all, "in 15 s of");
    REQUIRE_CONTAINS(all, "take jukebox out of `also_blocks`");
}

TEST(an_entity_is_busy_with_what_it_began_before_the_load) {
    load_a_dance();
    REQUIRE_CONTAINS(SAYS("why", "1", "--entity", "ann", "--at", "5.5"), "op 3 (ann plays spin)");
    REQUIRE_CONTAINS(SAYS("why", "2", "--entity", "ann", "--at", "5.5"), "op 3 (ann plays spin)");
    REQUIRE_CONTAINS(SAYS("why", "1", "--entity", "bob", "--at", "5.5"), "to start op 4");
    REQUIRE_CONTAINS(SAYS("why", "2", "--entity", "bob", "--at", "5.5"), "to start op 4");
}

TEST(an_entity_spawned_before_the_load_is_known) {
    record_session("parent",
                   "troupe: 1\nduration: 9\nactors:\n"
                   "  guest: {count: 0, vars: {hunger: {rate: 1}}, needs: {hunger: {above: 50}}}\n"
                   "script: [{at: 1, spawn: cleo, like: guest}]\n");
    load_session("1", 150, "9");
    /* From 1 s to the end of the tick that begins at 7 s. */
    REQUIRE_CONTAINS(SAYS("why", "2", "--entity", "cleo", "--at", "7"), "hunger is 6.033,");
    SAYS("log", "2", "--entity", "cleo");
    SAYS("trace", "2", "--entity", "cleo", "-o", "trace.json");
    SAYS("view", "2", "--entity", "cleo", "-o", "page.html");
}

TEST(changes_go_on_from_the_values_at_the_load) {
    record_session("parent", "troupe: 1\nduration: 9\nobjects: {lamp: {}}\nscript:\n"
                             "  - {at: 1, set: lamp, vars: {lit: 1}}\n"
                             "  - {at: 7, set: lamp, vars: {lit: 2}}\n");
    load_session("1", 150, "9");
    ck_assert_str_eq(SAYS("log", "2", "--field", "vars.lit"),
                     SAYS("log", "1", "--field", "vars.lit", "--from", "5"));
}

TEST(a_trace_has_nothing_before_the_load) {
    load_a_dance();
    json_t *trace = json_loads(SAYS("trace", "2", "-o", "-"), 0, NULL);
    json_t *events = json_object_get(trace, "traceEvents");
    json_int_t first_us = INT64_MAX;
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *stamp = json_object_get(json_array_get(events, i), "ts");
        if (stamp && json_integer_value(stamp) < first_us)
            first_us = json_integer_value(stamp);
    }
    ck_assert_int_eq(first_us, 5000000);
    json_decref(trace);
}

#define LAMP_AT(lit)                                                                               \
    "troupe: 1\nduration: 9\nobjects: {lamp: {}}\nscript: [{at: 1, set: lamp, vars: {lit: " lit    \
    "}}]\n"

TEST(diff_finds_what_a_loaded_session_did_otherwise) {
    record_session("parent", LAMP_AT("1"));
    SAYS("save", "1", "--at", "5", "-o", "a.save");
    scratch_write("more.jsonl", "{\"at\": 7, \"set\": \"lamp\", \"vars\": {\"lit\": 5}}\n");
    SAYS("run", "--load", "a.save", "--inputs", "more.jsonl");
    for (int swapped = 0; swapped < 2; swapped++) {
        struct process diff = TROUPE("diff", swapped ? "2" : "1", swapped ? "1" : "2", DB);
        REQUIRE_EXIT(diff, 1);
        REQUIRE_CONTAINS(diff.out, "First difference at tick 210");
        /* The past is shared, so its input is not marked as only one side's. */
        REQUIRE_CONTAINS(diff.out, "{\"lit\":1}}  (line 4)\n");
        REQUIRE_CONTAINS(diff.out, swapped ? "(A only)" : "(B only)");
    }
}

TEST(diff_compares_the_states_that_two_loads_start_from) {
    record_session("one", LAMP_AT("1"));
    record_session("two", LAMP_AT("2"));
    load_session("1", 60, "3");
    load_session("2", 60, "3");
    load_session("1", 150, "9");
    struct process diff = TROUPE("diff", "3", "4", DB);
    REQUIRE_EXIT(diff, 1);
    REQUIRE_CONTAINS(diff.out, "already differ");
    REQUIRE_CONTAINS(diff.out, "vars.lit");
    REQUIRE_CONTAINS(REFUSES("diff", "3", "5"), "no tick in common");
}

TEST(diff_sees_drift_that_only_the_loaded_session_has) {
#define WALKS                                                                                      \
    "troupe: 1\nduration: 9\nactors: {ann: {}}\nscript: [{at: 6, route: ann, to: [1, 0]}]\n"
    record_session("calm", WALKS);
    record_session("stalled", WALKS "stalls: [{at: 6, for: 0.5}]\n");
    load_session("2", 150, "9");
    REQUIRE_CONTAINS(SAYS("diff", "1", "3"), "only in: content, drift");
}

#define GUESTS(cast) "troupe: 1\nduration: 4\nactors: {" cast "}\nexpect: {never: SELECT 0}\n"

TEST(a_load_reports_its_origin_its_adjustments_and_what_it_does_not_check) {
    scratch_write("game.yaml", GUESTS("ann: {}"));
    struct process first = TROUPE("run", "game.yaml", DB);
    REQUIRE_EXIT(first, 1);
    SAYS("save", "1", "--tick", "59", "-o", "a.save");
    REQUIRE_CONTAINS(SAYS("run", "--load", "a.save"), "`expect` is not checked");

    scratch_write("game.yaml", GUESTS("ann: {}, bob: {}"));
    json_t *result = json_loads(SAYS("run", "game.yaml", "--load", "a.save", "--json"), 0, NULL);
    const char *parent = NULL;
    const char *kind = NULL;
    const char *entity = NULL;
    int fork_tick = 0;
    int unchecked = 0;
    ck_assert(!json_unpack(result, "{ss si si s[{ss ss}!]}", "parent", &parent, "fork_tick",
                           &fork_tick, "unchecked_expectations", &unchecked, "adjustments", "kind",
                           &kind, "entity", &entity));
    REQUIRE_CONTAINS(SAYS("sql", "SELECT uid FROM sessions WHERE session = 1"), parent);
    ck_assert_str_eq(scratch_printf("%d %d %s %s", fork_tick, unchecked, kind, entity),
                     "60 1 added bob");
    json_decref(result);
}
