/* `troupe compare`, as its users run it. */
#include "support/program.h"
#include "support/test.h"

#include <jansson.h>

static const char *shell(const char *commands) {
    struct process run = program_shell(commands);
    REQUIRE(!run.status, "status %d: %.1000s %.1000s", run.status, run.out, run.err);
    return run.out;
}

/* Ann strolls at random and eats, for a minute. `more` ends the file. */
static void write_diner(const char *name, const char *meal_s, const char *more) {
    scratch_write(
        name,
        scratch_printf("troupe: 1\nduration: 60\ntick_rate: 10\n"
                       "actors: {ann: {does: stroll}, bob: {}}\n"
                       "interactions:\n"
                       "  stroll: {roles: [self], steps: [{route: self, to: random, within: 5}]}\n"
                       "  dine: {roles: [self], steps: [{wait: self, for: %s}]}\n"
                       "script: [{at: 1, do: dine, with: {self: bob}}]\n%s",
                       meal_s, more));
}

static void soak(const char *scenario, const char *folder, const char *options) {
    struct process run = program_shell(
        scratch_printf("troupe soak %s --logs %s --shrink-trials 0 %s", scenario, folder, options));
    REQUIRE(run.status <= 1, "%.1000s", run.err);
}

/* Returns "KIND NAME BEFORE AFTER" for each change, with a star if it is not certain. */
static const char *changes(const char *arguments) {
    json_t *root =
        json_loads(shell(scratch_printf("troupe compare --json %s", arguments)), 0, NULL);
    const json_t *list = json_object_get(root, "changes");
    const char *all = "";
    REQUIRE(list, "no changes");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *change = json_array_get(list, i);
        const char *name = json_string_value(json_object_get(change, "name"));
        all = scratch_printf("%s%s %s %g %g%s\n", all,
                             json_string_value(json_object_get(change, "kind")), name ? name : "-",
                             json_number_value(json_object_get(change, "before")),
                             json_number_value(json_object_get(change, "after")),
                             json_is_true(json_object_get(change, "certain")) ? "" : " *");
    }
    json_decref(root);
    return all;
}

static const char *const nights[][3] = {
    {"1", "1", " *"},    {"1", "2-2", " *"},  {"2", "3-5", " *"},
    {"12", "13-24", ""}, {"20", "21-26", ""},
};

TEST_EACH(a_longer_meal_is_the_only_change, COUNT_OF(nights)) {
    write_diner("a.yaml", "21", "");
    write_diner("b.yaml", "51", "");
    soak("a.yaml", "monday", scratch_printf("--seeds %s", nights[index][0]));
    soak("b.yaml", "tuesday", scratch_printf("--seeds %s", nights[index][1]));
    ck_assert_str_eq(changes("monday tuesday"),
                     scratch_printf("duration dine 21000 51000%s\n", nights[index][2]));
}

TEST(the_household_s_meals_come_first) {
    shell(scratch_printf("cp -r '%s' house", source_path("examples/household")));
    soak("house/household.yaml", "monday", "--seeds 2");
    shell("sed -i 's/hunger: -9/hunger: -3/' house/routines.yaml");
    soak("house/household.yaml", "tuesday", "--seeds 3-4");
    REQUIRE_CONTAINS(
        shell("troupe compare monday tuesday | grep -v expect | grep -m1 '^ *[0-9]*\\. '"),
        "dine takes longer");
}

/* A variable that nothing uses changes the content, so the rules of thumb apply. */
TEST(like_nights_are_quiet) {
    static const char chaos[] = "--random-commands 30 --random-stalls 10";
    write_diner("a.yaml", "21", "");
    write_diner("b.yaml", "21", "objects: {pot: {vars: {unused: 1}}}\n");
    soak("a.yaml", "a", "--seeds 3");
    soak("b.yaml", "b", "--seeds 4-15");
    soak("a.yaml", "short", "--seeds 16-30 --duration 15");
    soak("a.yaml", "c", scratch_printf("--seeds 20 %s", chaos));
    soak("a.yaml", "d", scratch_printf("--seeds 15-26 %s", chaos));
    REQUIRE_CONTAINS(shell("troupe compare --strict a a\ntroupe compare --strict a b\n"
                           "troupe compare --strict c d\ntroupe compare --strict short b"),
                     "only the time up to 0:15.000 is compared");
    ck_assert_str_eq(changes("b short"), "");
}

TEST(labels_folders_and_labelled_folders_agree) {
    write_diner("a.yaml", "21", "");
    write_diner("b.yaml", "51", "");
    soak("a.yaml", "n1", "--seeds 2 --label monday");
    soak("b.yaml", "n2", "--seeds 2 --label tuesday");
    const char *expected = changes("n1 n2");
    ck_assert_str_eq(changes("monday tuesday"), expected);
    ck_assert(!scratch_exists("troupe.db"));
    shell("troupe import n1 n2 --db 'all nights.db'\nrm -r n1");
    ck_assert_str_eq(changes("monday tuesday --db 'all nights.db'"), expected);
    struct process strict =
        TROUPE("compare", "monday", "tuesday", "--db", "all nights.db", "--strict");
    REQUIRE_EXIT(strict, 1);
    REQUIRE_CONTAINS(strict.out,
                     "dine takes longer: 21 s before, 51 s after *\n    over 2 and 2 sessions");
    const char *look = strstr(strict.out, "troupe why");
    REQUIRE_CONTAINS(shell(scratch_printf("%.*s", (int)strcspn(look, "\n"), look)), "dine");

    struct process unknown = TROUPE("compare", "monday", "friday", "--db", "all nights.db");
    REQUIRE_EXIT(unknown, 2);
    REQUIRE_CONTAINS(unknown.err, "tuesday, monday; the soaks here are in: n2");
}

TEST(an_interaction_that_hangs_is_seen) {
    write_diner("a.yaml", "21", "");
    write_diner("b.yaml", "9999", "");
    soak("a.yaml", "a", "--seeds 2");
    soak("b.yaml", "b", "--seeds 2");
    REQUIRE_CONTAINS(shell("troupe compare a b"), "before, still running after 59 s");
}

/* Whole seconds do not make these sessions look as if a duration had ended them. */
TEST(sessions_that_end_when_idle_are_compared_whole) {
    for (int i = 0; i < 2; i++) {
        scratch_write("a.yaml", scratch_printf("troupe: 1\nactors: {ann: {}}\n"
                                               "script: [{wait: ann, for: %s}]\n",
                                               i ? "101.99" : "41.99"));
        shell(scratch_printf("troupe run a.yaml --label %d", i));
    }
    REQUIRE_CONTAINS(changes("0 1"), "duration wait 41990 101990 *\n");
}

TEST(a_stall_shows_as_lag) {
    write_diner("a.yaml", "21", "");
    write_diner("b.yaml", "21", "stalls: [{at: 1, for: 2}]\n");
    soak("a.yaml", "a", "--seeds 12");
    soak("b.yaml", "b", "--seeds 13-24");
    REQUIRE_CONTAINS(changes("a b"), "drift stall 0 ");
    REQUIRE_CONTAINS(changes("a b"), "lag - 0 ");
}

static void write_rules(const char *before, const char *odds) {
    scratch_write("a.lua",
                  scratch_printf("%sfunction on_start() timer('bob', 't', 3) end\n"
                                 "function on_timer()\n"
                                 "  if math.random(%s) == 1 then error('no soup') end\nend\n",
                                 before, odds));
}

TEST(a_new_failure_is_not_also_a_change_of_behaviour_and_is_followed_when_it_moves) {
    write_diner("a.yaml", "21", "rules: a.lua\n");
    write_rules("", "1000000");
    soak("a.yaml", "good", "--seeds 30");
    write_rules("", "2");
    soak("a.yaml", "bad", "--seeds 30");
    soak("a.yaml", "sparse", "--seeds 30 --only-failures");
    write_rules("local unused = 1\n\n", "2");
    soak("a.yaml", "moved", "--seeds 30");
    const char *found = changes("good bad");
    REQUIRE(!strncmp(found, "error a.lua:3: ", 15) && !strchr(found, '\n')[1], "%s", found);
    ck_assert_str_eq(changes("good sparse"), found);
    ck_assert_str_eq(changes("bad moved"), "");
    REQUIRE_CONTAINS(shell("troupe compare bad good"), "a failure has gone: a.lua:3: ");
}

TEST(invariants_and_outcomes_are_compared) {
    for (int i = 0; i < 2; i++)
        write_diner(i ? "b.yaml" : "a.yaml", "21",
                    scratch_printf("objects: {pot: {vars: {heat: {value: 0, rate: %d}}}}\n"
                                   "never: {boils: {var: pot.heat, above: 100}}\n"
                                   "sometimes: {cools: {var: pot.heat, below: -1}}\n",
                                   i ? 5 : -1));
    scratch_write("in.jsonl", "{\"at\": 5, \"cancel\": \"bob\"}\n");
    shell("troupe run a.yaml --label a\n! troupe run b.yaml --label b --inputs in.jsonl");
    const char *found = changes("a b");
    REQUIRE_CONTAINS(found, "never boils 0 1 *\nsometimes cools 1 0 *\n");
    REQUIRE_CONTAINS(found, "outcome dine 0 1 *\n");
}

/* Pooled, `dine` would seem to change, because the nights mix the two scenarios differently. */
TEST(each_scenario_is_compared_with_itself) {
    write_diner("quick.yaml", "5", "");
    write_diner("slow.yaml", "50", "");
    write_diner("extra.yaml", "30", "");
    soak("quick.yaml", "a1", "--seeds 15 --label a");
    soak("slow.yaml", "a2", "--seeds 1 --label a");
    soak("./quick.yaml", "b1", "--seeds 21-21 --label b");
    soak("slow.yaml", "b2", "--seeds 21-35 --label b");
    soak("extra.yaml", "b3", "--seeds 1 --label b");
    REQUIRE_CONTAINS(shell("troupe compare a b --strict"), "extra.yaml, which only b ran");
}

/* On the second night the clip starts 1 s late, and seed 3 is not run. */
TEST(the_manual_s_queries_compare_seeds) {
    static const char scenario[] = "troupe: 1\nduration: 4\nclips: {wave: {length: 1}}\n"
                                   "actors: {ann: {}}\nscript: [{at: 1, play: {ann: wave}}]\n"
                                   "expect:\n  prompt: SELECT max(lag_ms) = 0 FROM ops\n"
                                   "  always: SELECT 1\n  never: SELECT 0\n";
    scratch_write("a.yaml", scenario);
    scratch_write("b.yaml", scratch_printf("%sstalls: [{at: 1, for: 1}]\n", scenario));
    scratch_write("c.yaml", "troupe: 1\nduration: 4\n");
    soak("a.yaml", "a", "--seeds 4 --label monday");
    soak("b.yaml", "b", "--seeds 2 --label tuesday");
    soak("c.yaml", "c", "--seed 4 --label tuesday");
    shell("troupe import a b c");
    const char *answers[] = {"3,\r\n4,complete\r\n", "prompt,2,1\r\n"};
    size_t count = 0;
    const char *page = scratch_read(source_path("docs/compare.md"));
    for (; (page = strstr(page, "```sql\n")); count++) {
        page += strlen("```sql\n");
        const char *end = strstr(page, "```");
        REQUIRE(end && count < COUNT_OF(answers), "query %zu has no end or no answer", count + 1);
        struct process sql =
            TROUPE("sql", "--csv", "--",
                   scratch_printf("SELECT %s FROM (%.*s)", count ? "*" : "seed, status",
                                  (int)(end - page), page));
        REQUIRE_EXIT(sql, 0);
        ck_assert_str_eq(strchr(sql.out, '\n') + 1, answers[count]);
    }
    ck_assert_uint_eq(count, COUNT_OF(answers));
}
