/* troupe why, through the program. */
#include "apps/cli/desync_sessions.h"

#include <jansson.h>
#include <sqlite3.h>

static const char *said(struct process why) {
    REQUIRE_EXIT(why, 0);
    return why.out;
}

#define WHY(...) said(TROUPE("why", "last", DB, __VA_ARGS__))

#define HUG "  - {play: {ann: flick, bob: flick}}\n"
#define WALK(top)                                                                                  \
    "troupe: 1\nduration: 30\nclips: {wave: {length: 1}}\nactors: {ann: {speed: 1}}\n" top         \
    "\nscript: [{at: 2, route: ann, to: [10, 0]}, {at: 2, play: {ann: wave}}]\n"
#define STALL "stalls: [{at: 2, for: 1.5}]"

static const struct {
    const char *scenario;
    const char *phrases[6]; /* in order */
} troubles[] = {
    {DANCE("8", WRONG_CHANNEL),
     {"1 finding", "and 1 other fell up to 4 s behind, blocked on the channel jukebox (persistent)",
      "s.yaml:6: interactions: {dance:", "take jukebox out of `also_blocks`", "never",
      "`catch_up` is off"}},
    {WATCH("3", HUG),
     {"1. ann fell 1 s behind", "s.yaml:9: - {play: {ann: watch}, for: 3}",
      "change `for` to 2 or 4, or add 3 to", "`max_rate` above 1 or `interruptible: true` to flick",
      "2. bob fell 1 s behind, waiting for ann", "had to reach a branch point"}},
    {WATCH("5", HUG), {"change `for` to 4 or 6, or add 1 to"}},
    {WALK(STALL),
     {"ann fell 1.5 s behind, after a stall", "from 3.5 s to 6.3 s",
      "tick 60, due at 2 s, reached the renderer 1.5 s late", "by walking faster"}},
    {WALK(STALL "\ncatch_up: false"), {"(persistent)", "`catch_up` is off for ann", "to wave"}},
    {WALK("stalls: [{at: 4, for: 0.5, thread: render}]"),
     {"ann fell 500 ms behind", "the renderer froze for 500 ms at 4 s (tick 120)"}},
    {WALK("stalls: [{at: 2, for: 0.5}, {at: 12, for: 0.8}]"),
     {"1. ann fell 800 ms", "tick 360", "2. ann fell 500 ms", "tick 60"}},
    {WALK("stalls: [{at: 2, for: 0.05}]"),
     {"Nothing went wrong", "largest lag was 50 ms, of op 1"}},
    {"troupe: 1\nduration: 9\nactors: {walker: {count: 3}}\n" STALL "\n"
     "interactions: {go: {roles: [self], steps: [{wait: self, for: 2}, {route: self, to: [90, "
     "0]}]}}\n"
     "script: [{set: walker_1, does: go}, {set: walker_2, does: go}, {set: walker_3, does: go}]\n",
     {"1 finding", "walker_1 and 2 others fell up to 1.5 s behind", "3 episodes"}},
    {"troupe: 1\nduration: 20\navoidance: true\nlevel: {text: "
     "\"#########\\n#.......#\\n#########\"}\n"
     "actors: {ann: {at: [1.5, 1.5]}, bob: {at: [2.5, 1.5], speed: 0.5}}\n"
     "script: [{route: ann, to: [6.5, 1.5]}, {route: bob, to: [7.5, 1.5]}]\n",
     {"avoiding other walkers", "crowding: op", "`avoidance: false`"}},
    {"troupe: 1\nduration: 9\nsounds: {crash: {noise: 9}}\n"
     "clips: {watch: {length: 4, interruptible: true, branch_at: [4]}}\n"
     "actors: {ann: {}, guard: {at: [5, 0], reacts: {crash: look}}}\n"
     "interactions: {look: {roles: [self, source], steps: [{route: self, to: source}]}}\n"
     "script: [{play: {ann: watch}, for: 3}, {sound: crash, from: ann}]\n",
     {"waiting for ann, who was late",
      "guard could not react before op 2 (ann makes the sound crash)", "change `for` to 4,"}},
    {LAMP(""),
     {"`vars.lit` of lamp was set out of order at 4.5 s",
      "s.yaml:10:", "s.yaml:11:", "`after: ann`"}},
    {"troupe: 1\nduration: 3.5\nlevel: {text: \".#.\"}\nactors: {ann: {at: [0.5, 0.5], does: go}}\n"
     "interactions: {go: {roles: [self], steps: [{route: self, to: [2.5, 0.5]}]}}\n",
     {"`go` failed 4 times for ann: unreachable", "step 1, ann has no way there", "`does: go`"}},
};

static void require_in_order(const char *text, const char *const *phrases, size_t count) {
    const char *rest = text;
    for (size_t i = 0; i < count && phrases[i]; i++) {
        rest = strstr(rest, phrases[i]);
        REQUIRE(rest, "\"%s\" is missing from\n%.3000s", phrases[i], text);
    }
}

#define REQUIRE_SAYS(text, ...)                                                                    \
    require_in_order(text, (const char *const[]){__VA_ARGS__, NULL}, SIZE_MAX)

TEST_EACH(each_trouble_is_explained, COUNT_OF(troubles)) {
    record_session("a", troubles[index].scenario);
    require_in_order(WHY(NULL), troubles[index].phrases, COUNT_OF(troubles[index].phrases));
}

TEST(the_advice_works) {
    record_session("a", DANCE("8", "{play: {self: spin, jukebox: spin}}"));
    REQUIRE_SAYS(WHY(NULL), "Nothing went wrong", "0 ms");
    record_session("a", WATCH("4", HUG));
    REQUIRE_SAYS(WHY(NULL), "Nothing went wrong", "0 ms");
    record_session("a", LAMP(", after: ann"));
    ck_assert_ptr_null(strstr(WHY(NULL), "out of order"));
}

TEST(a_choice_is_explained_by_its_scores) {
    record_session("a",
                   "troupe: 1\nduration: 3\n"
                   "actors: {ann: {vars: {hunger: 40}, needs: {hunger: {above: 30}}}}\n"
                   "objects:\n"
                   "  fridge: {at: [10, 0], offers: {eat: {satisfies: {hunger: 25}}}}\n"
                   "  feast: {at: [10, 0], offers: {eat: {satisfies: {hunger: 99}, within: 2}}}\n"
                   "interactions: {eat: {roles: [a, b], steps: [{route: a, to: b}]}}\n");
    REQUIRE_SAYS(WHY("--interaction", "1"), "feast scored 200", "farther than its `within`",
                 "fridge scored 125 (hunger is 40: urgency 10 x relief 25; 10 m away), chosen");
    REQUIRE_SAYS(WHY("--op", "1"), "fridge scored 125", "chose `eat` for its needs");
    REQUIRE_EXIT(TROUPE("why", "last", DB, "--interaction", "2"), 2);
}

TEST(so_is_choosing_nothing) {
    record_session("a", "troupe: 1\nduration: 30\ntick_rate: 10\n"
                        "actors:\n"
                        "  ann: {vars: {hunger: {rate: 1, max: 10}}, needs: {hunger: {above: 5}}}\n"
                        "  bob: {vars: {thirst: 9}, needs: [thirst]}\n"
                        "objects:\n"
                        "  fridge: {at: [10, 0], vars: {food: 0},\n"
                        "    offers: {eat: {satisfies: {hunger: 4}, if: {var: b.food}}}}\n"
                        "  tap: {count: 0, offers: {eat: {satisfies: {thirst: 1}}}}\n"
                        "interactions: {eat: {roles: [a, b], steps: [{wait: a, for: 5}]}}\n"
                        "script: [{at: 20.2, set: fridge, vars: {food: 1}}]\n");
    /* A microsecond short of 3.1 s. */
    REQUIRE_SAYS(WHY("--entity", "ann", "--at", "3"), "hunger is 3.",
                 "is not past its `above` of 5");
    /* (10 - 5) * 4 * 10 / 20. */
    REQUIRE_SAYS(WHY("--entity", "ann", "--at", "15"), "hunger is 10, which is past",
                 "`eat` from fridge scores 10 (10 m away), passed over: its `if` did not hold");
    REQUIRE_SAYS(WHY("--entity", "ann", "--at", "20.5"), "the best that is open");
    REQUIRE_SAYS(WHY("--entity", "ann", "--at", "22"), "(`eat`), asked for at 21 s: in a `wait`");
    REQUIRE_SAYS(WHY("--entity", "bob", "--at", "1"), "thirst is 9", "none scores above 0");
}

TEST(the_example_points_at_its_also_blocks) {
    struct process run = TROUPE("run", source_path("examples/wrong-channel.yaml"), DB);
    REQUIRE_EXIT(run, 0);
    REQUIRE_SAYS(WHY(NULL), "1 finding", "channel counter", "yaml:31: also_blocks: [counter]");
    REQUIRE_SAYS(WHY("--entity", "counter", "--at", "1"), "held by", "plays chop");
}

static void tamper(const char *sql) {
    sqlite3 *db = NULL;
    ck_assert_int_eq(sqlite3_open(scratch_path("troupe.db"), &db), SQLITE_OK);
    ck_assert_int_eq(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

TEST(a_failure_comes_before_a_divergence_and_its_text_is_harmless) {
    record_divergence();
    tamper("UPDATE sessions SET status = 'failed', error = 'full' || char(27) || '[2J%s'");
    REQUIRE_SAYS(WHY(NULL), "1. the session failed at 2 s", "full\\x1b[2J%s",
                 "2. a replay diverged at tick 30 (1 s)",
                 "ann: vars.mood was recorded as 1 but replayed as 2");
}

TEST(a_long_chain_is_collapsed) {
    record_session("a", DANCE("400", WRONG_CHANNEL));
    REQUIRE_SAYS(WHY("--op", "300"),
                 "op 300 (bob plays spin) was due at 298 s and started 300 s late", "op 299 (",
                 "296 more links", "op 2 (", "op 1 (", "`does: dance`", "`also_blocks`");
}

TEST(a_circular_chain_ends) {
    record_session("a", DANCE("8", WRONG_CHANNEL));
    tamper("UPDATE ops SET blocker = 4, lag_cause = 'partner' WHERE op = 2; "
           "UPDATE ops SET lag_cause = 'partner', lag_ms = 2000 WHERE op > 1");
    REQUIRE_SAYS(WHY("--op", "4"), "op 3 (", "op 2 (", "comes back to op 4");
}

TEST(a_chain_ends_in_a_stall_or_an_input) {
    record_session("a", WALK(STALL "\ncatch_up: false"));
    REQUIRE_SAYS(WHY("--op", "2"), "op 2 (ann plays wave)", "op 1 (", "root     a stall: tick 60");
    record_session("a", LAMP(""));
    REQUIRE_SAYS(WHY("--op", "3"), "op 2, which set it off", "op 1 (", "root     the script asked");
    const char *inputs = scratch_write("in.jsonl", "{\"at\": 1, \"turn\": \"ann\", \"to\": 90}\n");
    struct process run = TROUPE("run", scratch_write("s.yaml", WALK("")), "--inputs", inputs, DB);
    REQUIRE_EXIT(run, 0);
    REQUIRE_SAYS(WHY("--op", "1"), "turns to face 90", "root     an input at 1 s", "\"turn\"");
}

TEST(a_stop_leads_to_its_cancel) {
    record_session("a", WATCH("8", "  - {at: 1, cancel: ann}\n"));
    REQUIRE_SAYS(WHY("--op", "2"), "stops op 1", "the script cancelled `play` at 1 s",
                 "s.yaml:10:");
}

TEST(an_entity_is_doing_or_waiting_or_idle) {
    record_session("a", WATCH("3", HUG));
    REQUIRE_SAYS(WHY("--entity", "ann", "--at", "3.5"), "doing    op 1", "waiting  to start op 2",
                 "500 ms; in a drift episode", "root");
    REQUIRE_SAYS(WHY("--entity", "bob", "--tick", "135"), "at 4.5 s", "doing    op 2",
                 "1 s as op 2 started");
    REQUIRE_SAYS(WHY("--entity", "bob", "--at", "9"), "doing    nothing", "lag      none", "op 2");
    REQUIRE_SAYS(WHY("--entity", "lamp", "--at", "1"), "nothing, now or before");
}

TEST_EACH(a_wrong_question_is_refused, 5) {
    static const char *const rows[][5] = {{"nearest is `bob`", "--entity", "bbo", "--at", "1"},
                                          {"which ends at 10 s", "--entity", "bob", "--at", "99"},
                                          {"has 2 operations", "--op", "3"},
                                          {"go together", "--entity", "bob"},
                                          {"not both", "--entity", "bob", "--op", "1"}};
    const char *const *row = rows[index];
    record_session("a", WATCH("3", HUG));
    struct process why = TROUPE("why", "last", DB, row[1], row[2], row[3], row[4]);
    REQUIRE_EXIT(why, 2);
    REQUIRE_CONTAINS(why.err, row[0]);
}

TEST(json_has_the_facts_and_counts_what_the_limit_leaves_out) {
    record_session("a", WATCH("3", HUG));
    REQUIRE_SAYS(WHY("--limit", "1"), "2 findings", "1 more not shown");
    ck_assert_str_eq(WHY("--limit", "1", "--json", "-o", scratch_path("why.json")), "");
    json_t *json = json_loads(scratch_read("why.json"), 0, NULL);
    int omitted = 0;
    double peak_ms = 0;
    const char *cause = NULL;
    ck_assert_int_eq(json_unpack(json, "{si s[{s{sF ss}}!]}", "omitted", &omitted, "findings",
                                 "worst", "peak_ms", &peak_ms, "cause", &cause),
                     0);
    ck_assert_int_eq(omitted, 1);
    ck_assert_int_eq((int)peak_ms, 1000);
    ck_assert_str_eq(cause, "branch");
    json_decref(json);
}

TEST(a_log_is_explained_as_far_as_it_is_whole) {
    record_session("a", DANCE("400", WRONG_CHANNEL));
    struct process export = TROUPE("export", "last", scratch_path("a.log"), DB);
    REQUIRE_EXIT(export, 0);
    REQUIRE_SAYS(said(TROUPE("why", scratch_path("a.log"))), "1 finding", "also_blocks");
    struct span log = scratch_read_bytes("a.log");
    struct process why = TROUPE("why", scratch_write_bytes("cut.log", log.data, log.size * 3 / 4));
    REQUIRE_EXIT(why, 3);
    REQUIRE_SAYS(why.out, "the recording stops at");
}

TEST(drift_from_the_same_line_of_two_files_is_two_findings) {
    scratch_write("more.yaml", "\n\n\nobjects: {pole: {}}\n"
                               "actors: {cat: {does: twirl}, dan: {does: twirl}}\n"
                               "interactions: {twirl: {roles: [self], steps: "
                               "[{play: {self: spin}, also_blocks: [pole]}]}}\n");
    record_session("two", DANCE("8", WRONG_CHANNEL) "include: [more.yaml]\n");
    const char *text = WHY("--limit", "5");
    REQUIRE_CONTAINS(text, "2 findings");
    REQUIRE_CONTAINS(text, "more.yaml:6: interactions: {twirl");
}
