/* `troupe soak`, as its users run it. */
#include "support/program.h"
#include "support/test.h"

#include <jansson.h>
#include <signal.h>
#include <stdlib.h>

#define CHAOS "--random-commands", "600", "--random-stalls", "30"

static const char house[] =
    "troupe: 1\nduration: 10\n"
    "level: {text: \"#########\\n#...#...#\\n#...+...#\\n#...#...#\\n#########\\n\"}\n"
    "clips: {wave: {length: 1}, watch: {length: 2, interruptible: true}}\n"
    "sounds: {oof: {noise: 6}, whirr: {}}\ncharacters: {boy: {voice: {inhale: oof}}}\n"
    "objects: {sofa: {at: [2.5, 1.5], parts: [left, right], hum: whirr}}\n"
    "actors:\n  ann: {at: random, vars: {mood: 0}, character: boy}\n  bob: {at: random}\n"
    "interactions:\n"
    "  greet: {roles: [a, b], steps: [{route: a, to: b}, {play: {a: wave, b: wave}}]}\n";

/* Of seeds 1 to 4, the odd ones run for many minutes, and the even ones end at once. */
static void write_fickle(void) {
    scratch_write("fickle.yaml",
                  "troupe: 1\ntick_rate: 1000\nrules: fickle.lua\nactors: {ann: {}}\n"
                  "interactions: {rest: {roles: [self], steps: [{wait: self, for: 9999}]}}\n");
    scratch_write("fickle.lua", "function on_start()\n  if math.random(2) == 1 then\n"
                                "    start('rest', {self = 'ann'}) timer('ann', 't', 0.001)\n"
                                "  end\nend\nfunction on_timer()\n"
                                "  for _ = 1, 20000 do end timer('ann', 't', 0.001)\nend\n");
}

/* One member of each run, with a space after each. */
static const char *each(const char *report, const char *key) {
    json_t *root = json_loads(report, 0, NULL);
    const json_t *runs = json_object_get(root, "runs");
    const char *all = "";
    REQUIRE(runs, "no runs in %.2000s", report);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *value = json_object_get(json_array_get(runs, i), key);
        all = json_is_string(value) ? scratch_printf("%s%s ", all, json_string_value(value))
                                    : scratch_printf("%s%lld ", all, json_integer_value(value));
    }
    json_decref(root);
    return all;
}

static const char *shell(const char *commands) {
    struct process run = program_shell(commands);
    REQUIRE_EXIT(run, 0);
    return run.out;
}

static const char *rows_of(const char *query) {
    struct process sql = TROUPE("sql", "--csv", "--", query);
    REQUIRE_EXIT(sql, 0);
    return strchr(sql.out, '\n') + 1;
}

/* Waits until the seed is being recorded, and gives the soak's only child. */
static pid_t await_seed(const struct process *soak, int seed) {
    const char *path = shell(
        scratch_printf("until find . -name '.seed-%d.*' -size +0 | grep -q .; do sleep 0.02; done\n"
                       "grep -sl '^PPid:.%d$' /proc/[0-9]*/status || true",
                       seed, (int)soak->pid));
    REQUIRE_CONTAINS(path, "/proc/");
    return (pid_t)strtol(path + strlen("/proc/"), NULL, 10);
}

TEST(a_seed_gives_what_run_gives) {
    scratch_write("house.yaml", house);
    struct process soak = TROUPE("soak", "house.yaml", "--seeds", "7-8", "--json");
    REQUIRE_EXIT(soak, 0);
    struct process run = TROUPE("run", "house.yaml", "--seed", "8", "--no-db");
    REQUIRE_CONTAINS(run.out, scratch_printf("hash %.16s.", each(soak.out, "hash") + 17));
    ck_assert(!scratch_exists("troupe.db"));
}

TEST(a_crash_stops_no_other_seed) {
    write_fickle();
    struct process soak = TROUPE_START("soak", "fickle.yaml", "--seeds", "2", "-j", "1", "--logs",
                                       "night", "--only-failures", "--json", "--junit", "j.xml");
    kill(await_seed(&soak, 1), SIGKILL);
    soak = program_wait(soak);
    REQUIRE_EXIT(soak, 1);
    ck_assert_str_eq(each(soak.out, "outcome"), "crashed passed ");
    REQUIRE_CONTAINS(scratch_read("j.xml"), "died of signal 9");
    ck_assert_str_eq(shell("LC_ALL=C ls -A night"),
                     "seed-1.json\nseed-1.trp\nseed-2.json\nsoak.json\n");
}

/* On a slow machine, the second may run out of time too. */
TEST(a_seed_that_hangs_is_timed_out_and_the_next_is_run) {
    write_fickle();
    struct process soak =
        TROUPE("soak", "fickle.yaml", "--seeds", "2", "-j", "1", "--timeout", "1", "--json");
    REQUIRE_EXIT(soak, 1);
    const char *outcomes = each(soak.out, "outcome");
    REQUIRE(!strcmp(outcomes, "timeout passed ") || !strcmp(outcomes, "timeout timeout "), "%s",
            outcomes);
}

TEST_EACH(an_interrupted_soak_leaves_no_process_and_resumes, 2) {
    write_fickle();
#define SOAK "soak", "fickle.yaml", "--seeds", "2-4", "-j", "1", "--logs", "night", "--json"
    struct process soak = TROUPE_START(SOAK);
    pid_t child = await_seed(&soak, 3);
    kill(soak.pid, index ? SIGKILL : SIGINT);
    soak = program_wait(soak);
    REQUIRE_EXIT(soak, index ? 128 + SIGKILL : 1);
    shell(scratch_printf("while grep -sq '^State:.[RSD]' /proc/%d/status; do sleep 0.02; done\n"
                         "test ! -e night/seed-3.json\ntest ! -e night/seed-3.trp\n"
                         "cp night/seed-2.trp first.trp\ntruncate -c -s 0 night/.seed-3.*",
                         (int)child));
    soak = TROUPE_START(SOAK);
    kill(await_seed(&soak, 3), SIGKILL);
    soak = program_wait(soak);
    ck_assert_str_eq(each(soak.out, "outcome"), "passed crashed passed ");
    /* Each run has a uid of its own, so an equal log is the first one. */
    shell("cmp first.trp night/seed-2.trp");
    ck_assert_str_eq(shell("find night -name '.*'"), "");
}

TEST(a_folder_refuses_another_soak) {
    scratch_write("house.yaml", house);
    shell("troupe soak house.yaml --seeds 1 --logs a/night/");
    REQUIRE_CONTAINS(shell("troupe soak house.yaml --seeds 2 --logs a/night -j 3"),
                     "2 passed, 0 failed; 1 had been run before");
    struct process soak = TROUPE("soak", "house.yaml", "--logs", "a/night", CHAOS);
    REQUIRE_EXIT(soak, 2);
    REQUIRE_CONTAINS(soak.err, "a different --random-commands");
    scratch_write("house.yaml", scratch_printf("%savoidance: true\n", house));
    soak = TROUPE("soak", "house.yaml", "--logs", "a/night");
    REQUIRE_EXIT(soak, 2);
    REQUIRE_CONTAINS(soak.err, "a different scenario");
}

TEST(shards_share_a_folder_and_run_each_seed_once) {
    static const char *const shares[] = {"7 10 ", "5 8 11 ", "6 9 "};
    struct process shards[3];
    scratch_write("house.yaml", house);
    for (int i = 0; i < 3; i++)
        shards[i] = TROUPE_START("soak", "house.yaml", "--seeds", "5-11", "--logs", "night",
                                 "--json", "--shard", scratch_printf("%d/3", i + 1));
    for (int i = 0; i < 3; i++) {
        struct process shard = program_wait(shards[i]);
        REQUIRE_EXIT(shard, 0);
        ck_assert_str_eq(each(shard.out, "seed"), shares[i]);
    }
    shell("troupe import night");
    ck_assert_str_eq(rows_of("SELECT count(*), count(DISTINCT seed), sum(seed) FROM sessions"),
                     "7,7,56\r\n");
}

TEST(the_reported_command_gives_the_same_session) {
    scratch_write("it's.yaml",
                  scratch_printf("%sexpect: {calm: SELECT count(*) = 0 FROM ops}\n", house));
    struct process soak = TROUPE("soak", "it's.yaml", "--seeds", "2", "--shard", "2/2", CHAOS,
                                 "--duration", "5", "--json");
    REQUIRE_EXIT(soak, 1);
    ck_assert_str_eq(each(soak.out, "outcome"), "unexpected ");
    REQUIRE_CONTAINS(soak.out, "calm: it gave 0");
    struct process again = program_shell(scratch_printf("%s --json", each(soak.out, "command")));
    REQUIRE_EXIT(again, 1);
    ck_assert_str_eq(each(again.out, "hash"), each(soak.out, "hash"));
    shell(scratch_printf("%s --no-expect", each(soak.out, "command")));
}

TEST(random_commands_are_of_every_kind_and_stalls_of_both_threads) {
    scratch_write("house.yaml", house);
    struct process soak = TROUPE("soak", "house.yaml", "--seeds", "10", CHAOS, "--logs", "night");
    REQUIRE(!soak.status, "%.2000s", soak.out);
    shell("troupe import night\ntroupe replay night");
    ck_assert_str_eq(rows_of("SELECT count(*) FROM inputs WHERE kind <> 'resync'"), "1000\r\n");
    ck_assert_str_eq(rows_of("SELECT group_concat(kind, ' ') FROM (SELECT DISTINCT kind FROM "
                             "inputs WHERE kind <> 'resync' ORDER BY kind)"),
                     "cancel claim demolish do door dump move parent place play release remove "
                     "repeat route set sound spawn steer tune turn ui vfx voice wait\r\n");
    ck_assert_str_eq(rows_of("SELECT DISTINCT thread FROM stalls ORDER BY 1"), "render\r\nsim\r\n");
}

static const char *const wrong[][2] = {
    {"--shard", "0/3"}, {"--shard", "4/3"},       {"--shard", "2"},
    {"--logs", ""},     {"--random-stalls", "5"}, {"--only-failures", "--json"},
};

TEST_EACH(wrong_options_are_refused, COUNT_OF(wrong)) {
    scratch_write("empty.yaml", "troupe: 1\n");
    struct process soak = TROUPE("soak", "empty.yaml", wrong[index][0], wrong[index][1]);
    REQUIRE_EXIT(soak, 2);
    REQUIRE_CONTAINS(soak.err, "--");
}

TEST(an_input_that_makes_a_parenting_cycle_is_refused) {
    scratch_write("house.yaml", house);
    scratch_write("in.jsonl", "{\"at\": 1, \"parent\": \"ann\", \"to\": \"ann\"}\n");
    struct process run = TROUPE("run", "house.yaml", "--inputs", "in.jsonl", "--no-db");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "in.jsonl:1:1: a parenting cycle: ann cannot be its own parent");
}

TEST(a_label_that_is_not_utf8_is_stored_and_resumed) {
    scratch_write("house.yaml", house);
    for (int resumed = 0; resumed <= 1; resumed++) {
        struct process soak = TROUPE("soak", "house.yaml", "--seeds", "1", "--logs", "night",
                                     "--label", "caf\xe9", "--json");
        REQUIRE_EXIT(soak, 0);
        REQUIRE_CONTAINS(soak.out, "\"label\": \"caf\\ufffd\"");
        REQUIRE_CONTAINS(soak.out, scratch_printf("\"resumed\": %d", resumed));
    }
}

TEST(random_commands_reach_what_the_session_spawns) {
    scratch_write("inn.yaml",
                  "troupe: 1\nduration: 20\nactors: {guest: {count: 0}, ghost: {count: 0}}\n"
                  "script: [{spawn: guest, like: guest}, {spawn: guest, like: guest}]\n");
    shell("troupe soak inn.yaml --seeds 1 --random-commands 600 --logs out && troupe import out");
    ck_assert_str_eq(rows_of("SELECT count(DISTINCT actor) FROM routes WHERE actor LIKE 'g%'"),
                     "2\r\n");
}
