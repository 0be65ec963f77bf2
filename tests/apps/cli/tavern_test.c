/* The tavern example, under random commands and through an edit. */
#include "support/program.h"
#include "support/test.h"

static void copy_tavern(void) {
    REQUIRE_EXIT(program_shell(scratch_printf("cp '%s'/* .", source_path("examples/tavern"))), 0);
}

static const char *answer(const char *query) {
    struct process sql = TROUPE("sql", "--csv", "--session", "last", "--", query);
    REQUIRE_EXIT(sql, 0);
    return strchr(sql.out, '\n') + 1;
}

TEST(nobody_is_stuck_under_random_commands) {
    copy_tavern();
    REQUIRE_EXIT(TROUPE("soak", "tavern.yaml", "--seeds", "2", "--random-commands", "30",
                        "--shrink-trials", "0"),
                 0);
}

TEST(its_checks_notice_a_guest_who_waits_for_ever) {
    copy_tavern();
    scratch_write("in.jsonl", "{\"at\": 20, \"wait\": \"barkeep\", \"for\": 1000}\n");
    struct process run = TROUPE("run", "tavern.yaml", "--inputs", "in.jsonl");
    REQUIRE_EXIT(run, 1);
    ck_assert_str_eq(
        answer("SELECT count(*) FROM expectations WHERE NOT passed AND kind = 'expect'"), "2\r\n");
}

TEST(a_busy_evening_goes_on_from_a_save_with_edits) {
    copy_tavern();
    REQUIRE_EXIT(TROUPE("run", "tavern.yaml"), 0);
    REQUIRE_EXIT(TROUPE("save", "last", "--at", "150", "-o", "evening.save"), 0);
    REQUIRE_EXIT(program_shell("sed -i 's/gold: 3}/gold: 50}/; s/for: 45/for: 20/' tavern.yaml && "
                               "sed -i 's/^pour,2.5/pour,1.5/' clips.csv"),
                 0);
    REQUIRE_EXIT(TROUPE("run", "tavern.yaml", "--load", "evening.save", "--duration", "300"), 0);
    ck_assert_str_eq(answer("SELECT total(name = 'order') > 9, total(name = 'leave') > 9 "
                            "FROM interactions WHERE outcome = 'done'"),
                     "1,1\r\n");
    ck_assert_str_eq(answer("SELECT max(new - old) FROM changes WHERE field = 'vars.gold'"),
                     "50\r\n");
    REQUIRE_EXIT(TROUPE("replay", "last"), 0);
}
