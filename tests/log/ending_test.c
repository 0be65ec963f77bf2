/* Damage after a log's end record loses no tick, in any command. */
#include "support/program.h"
#include "support/test.h"

/* All but the first second is quiet, so only the end record knows of it. */
static void record_quiet_tail(void) {
    scratch_write("quiet.yaml", "troupe: 1\n"
                                "duration: 3600\n"
                                "actors: {a: {}}\n"
                                "script: [{route: a, to: [1, 1]}]\n");
    struct process run = TROUPE("run", "quiet.yaml", "--no-db", "--log", "whole.trp");
    REQUIRE_EXIT(run, 0);
}

static const char *const spoilings[] = {
    "cp whole.trp bad.trp; echo >>bad.trp",
    "cp whole.trp bad.trp; head -c 200000 /dev/zero >>bad.trp",
    "cat whole.trp whole.trp >bad.trp",
    "head -c -1 whole.trp >bad.trp",
    "zstd -dc whole.trp | zstd >bad.trp; echo >>bad.trp",
    "zstd -dc whole.trp | zstd >plain.trp; cat plain.trp plain.trp >bad.trp",
};

static const struct {
    const char *command, *says;
} readers[] = {
    {"replay bad.trp", "108000 ticks"},
    {"diff whole.trp bad.trp", "108000 ticks"},
    {"state bad.trp --json", "107999"},
    {"sql 'SELECT ticks FROM sessions' --session bad.trp", "108000"},
    {"rerecord bad.trp --json", "108000"},
    {"fork bad.trp --at 59:00 --no-db --json", "108000"},
    {"why bad.trp", "3600 s"},
};

TEST_EACH(every_tick_is_still_read, COUNT_OF(spoilings)) {
    record_quiet_tail();
    ck_assert_int_eq(program_shell(spoilings[index]).status, 0);
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        struct process program = program_shell(scratch_printf("troupe %s", readers[i].command));
        REQUIRE(program.status == 3, "%s: status %d", readers[i].command, program.status);
        REQUIRE_CONTAINS(program.out, readers[i].says);
        REQUIRE_CONTAINS(program.err, "every tick is good");
    }
}

TEST(a_log_without_its_index_is_completed_by_a_whole_copy) {
    record_quiet_tail();
    ck_assert_int_eq(program_shell("head -c -1 whole.trp >cut.trp").status, 0);
    struct process cut = TROUPE("import", "cut.trp");
    REQUIRE_EXIT(cut, 3);
    struct process whole = TROUPE("import", "whole.trp");
    REQUIRE_EXIT(whole, 0);
    ck_assert_str_eq(TROUPE("sql", "SELECT status, ticks, ops FROM sessions", "--csv").out,
                     "status,ticks,ops\r\ncomplete,108000,1\r\n");
}
