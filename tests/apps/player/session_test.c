/* `player`, and stalls in `--inputs`, in whole sessions. */
#include "support/program.h"
#include "support/test.h"

static const char *shell(const char *commands) {
    struct process run = program_shell(commands);
    REQUIRE_EXIT(run, 0);
    return run.out;
}

/* Gives the rows that a query finds in a log. */
static const char *rows_of(const char *log, const char *query) {
    return shell(scratch_printf("rm -f q.db*; troupe import --db q.db %s >/dev/null\n"
                                "troupe sql --db q.db --csv \"%s\" | tail -n +2 | tr -d '\\r'",
                                log, query));
}

static const char *hash_of(const char *log) {
    return rows_of(log, "SELECT hash FROM sessions");
}

static const char *stalls_of(const char *log) {
    return rows_of(log, "SELECT thread, tick, at_ms, for_ms FROM stalls ORDER BY 1, 2, 3");
}

#define SHOP                                                                                       \
    "troupe: 1\nduration: 10\nrules: shop.lua\nactors: {ann: {}}\n"                                \
    "objects: {table: {count: 0, tags: furniture}}\n"                                              \
    "interactions: {sell: {roles: [it], steps: [{remove: it}]}}\n"

static void write_shop(void) {
    scratch_write("plain.yaml", SHOP);
    scratch_write("shop.yaml", SHOP "player: [{do: sell, with: {it: furniture}}]\n");
    scratch_write("shop.lua", "function on_start()\n  for i = 1, 20 do\n"
                              "    spawn{like = 'table', name = 'lot' .. i}\n  end\nend\n");
}

TEST(a_soak_sells_each_spawned_table_once_and_its_commands_are_inputs) {
    write_shop();
    shell("for f in a b; do troupe soak shop.yaml --seeds 1 --random-commands 600 --logs $f; done");
    ck_assert_str_eq(hash_of("a/seed-1.trp"), hash_of("b/seed-1.trp"));
    ck_assert_str_eq(
        rows_of("a/seed-1.trp", "SELECT count(DISTINCT command), count(*) < 40 FROM inputs"),
        "20,1\n");
    shell("echo '{\"at\": 1, \"do\": \"sell\", \"with\": {\"it\": \"lot17\"}}' >one.jsonl\n"
          "troupe run shop.yaml --inputs one.jsonl --log one.trp");
    ck_assert_str_eq(rows_of("one.trp", "SELECT actor FROM ops WHERE kind = 'remove'"), "lot17\n");
    scratch_write("typo.jsonl", "{\"at\": 1, \"cancel\": \"anne\"}\n");
    ck_assert_int_eq(TROUPE("run", "shop.yaml", "--inputs", "typo.jsonl").status, 2);
}

TEST(the_player_changes_no_hash) {
    write_shop();
    shell("troupe run shop.yaml --log a.trp; troupe run plain.yaml --log b.trp");
    ck_assert_str_eq(hash_of("a.trp"), hash_of("b.trp"));
}

TEST(check_warns_of_an_entry_that_cannot_be_drawn_and_heeds_the_others) {
    scratch_write("s.yaml",
                  "troupe: 1\nlevel: {text: \"#####\\n#.+.#\\n#####\\n\"}\n"
                  "doors: {gate: {at: [2.5, 1.5], locked: true}}\nclips: {wave: {length: 1}}\n"
                  "actors: {ann: {count: 1, at: [1.5, 1.5]}}\n"
                  "script: [{route: ann_1, to: [3.5, 1.5]}]\n"
                  "player:\n- {door: random, locked: false}\n- {play: {ann: random}}\n"
                  "- {route: ann, to: ann}\n");
    ck_assert_str_eq(
        TROUPE("check", "s.yaml").out,
        "s.yaml:10:3: warning: this entry of \"player\" can never be drawn: it takes 2 "
        "of \"ann\", and there can be only 1\nChecked 1 scenario: 0 errors, 1 warning.\n");
}

TEST(the_example_in_the_manual_soaks) {
    const char *start = strstr(scratch_read(source_path("docs/player.md")), "```yaml\n") + 8;
    scratch_write("game.yaml", scratch_printf("%.*s", (int)strcspn(start, "`"), start));
    shell("troupe check --strict game.yaml; troupe soak game.yaml --random-commands 200 --seeds 1 "
          "--logs a");
    ck_assert_str_eq(rows_of("a/seed-1.trp", "SELECT kind FROM inputs GROUP BY kind"),
                     "cancel\ndo\ndoor\nroute\nsteer\n");
}

/* ---- Stalls */

#define WALK "troupe: 1\nduration: 12\nactors: {ann: {}}\nscript: [{route: ann, to: [9, 0]}]\n"

static void write_walk(void) {
    scratch_write("walk.yaml",
                  WALK "stalls: [{at: 1, for: 0.2}, {at: 6, for: 0.1, thread: render}]\n");
    scratch_write("all.yaml",
                  WALK "stalls: [{at: 1, for: 0.2}, {at: 6, for: 0.1, thread: render},\n"
                       "  {at: 3, for: 4, thread: render}, {at: 2.5, for: 0.3}]\n");
    scratch_write("in.jsonl", "{\"at\": 3, \"stall\": 4, \"thread\": \"render\"}\n"
                              "{\"stall\": 0.3, \"at\": 2.5}\n");
}

TEST(stalls_in_inputs_join_the_scenarios_and_are_kept) {
    write_walk();
    shell("troupe run all.yaml --log all.trp\n"
          "for i in 1 2; do troupe run walk.yaml --inputs in.jsonl --log a.trp; done\n"
          "troupe replay a.trp; troupe rerecord a.trp --log b.trp; troupe audit walk.yaml --inputs "
          "in.jsonl");
    const char *stalls = stalls_of("all.trp");
    REQUIRE_CONTAINS(stalls, "render,90,3000");
    ck_assert_str_eq(stalls_of("a.trp"), stalls);
    ck_assert_str_eq(stalls_of("b.trp"), stalls);
    ck_assert_str_eq(hash_of("a.trp"), hash_of("all.trp"));
    ck_assert(!scratch_exists("a.trp.1"));
    shell("troupe run walk.yaml --log a.trp");
    ck_assert(scratch_exists("a.trp.1"));
}

TEST(a_fork_and_a_load_take_stalls) {
    write_walk();
    shell("troupe run all.yaml --log all.trp; troupe run walk.yaml --log a.trp\n"
          "troupe fork a.trp --at 2 --inputs in.jsonl --log fork.trp; troupe replay fork.trp\n"
          "troupe save a.trp --at 2.8 -o a.save\n"
          "troupe run --load a.save --inputs in.jsonl --log load.trp; troupe replay load.trp");
    ck_assert_str_eq(stalls_of("fork.trp"), stalls_of("all.trp"));
    ck_assert_str_eq(rows_of("load.trp", "SELECT thread, tick FROM stalls WHERE tick < 100"),
                     "render,90\n");
    struct process early = TROUPE("fork", "a.trp", "--at", "2.8", "--inputs", "in.jsonl");
    REQUIRE_EXIT(early, 2);
    REQUIRE_CONTAINS(early.err, "an input at 0:02.500 comes before the fork");
}

static const struct {
    const char *line, *message;
} wrong_stalls[] = {
    {"{\"stall\": 1}", "in.jsonl:1:1: an input needs \"at\""},
    {"{\"at\": 1, \"stall\": -1}", "in.jsonl:1:20: stall must be from 0"},
    {"{\"at\": 1, \"stall\": 1, \"thread\": \"rendr\"}", "did you mean \"render\"?"},
    {"{\"at\": 1, \"for\": 1}", "write a stall here as"},
    {"{\"at\": 1, \"stall\": 31622400}", "in.jsonl:1:1: the stalls add up to more than a year"},
};

TEST_EACH(a_wrong_stall_is_refused, COUNT_OF(wrong_stalls)) {
    write_walk();
    scratch_write("in.jsonl", wrong_stalls[index].line);
    struct process run = TROUPE("run", "walk.yaml", "--inputs", "in.jsonl");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, wrong_stalls[index].message);
}
