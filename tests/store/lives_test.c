/* Telling namesakes apart in SQL. */
#include "store/tape.h"

/* At 1 s one guest goes and the next comes. The spawn that is decided at 2 s is withdrawn. */
static const char scenario[] =
    "troupe: 1\ntick_rate: 10\nduration: 6\n"
    "clips: {call: {length: 3, interruptible: true, events: {now: 2}}}\n"
    "actors: {host: {}, copy: {count: 0, vars: {who: nobody}}}\n"
    "script:\n"
    "  - {spawn: guest, like: copy}\n"
    "  - {at: 1, set: guest, vars: {who: thief}}\n"
    "  - {at: 1, remove: guest}\n"
    "  - {at: 1, spawn: guest, like: copy}\n"
    "  - {at: 1, set: guest, vars: {who: innocent}}\n"
    "  - {at: 2, play: {host: call}, events: {now: [{spawn: late, like: copy}]}}\n"
    "  - {at: 3, cancel: host}\n"
    "  - {at: 5, remove: guest}\n";

#define LIVES "SELECT life, like, born_ms, removed_ms FROM lives ORDER BY first_op, name"

static const char *csv(const char *database, const char *session, const char *query) {
    struct process sql = TROUPE("sql", query, "--csv", "--session", session, "--db", database);
    REQUIRE_EXIT(sql, 0);
    struct bytes rows = {0};
    for (const char *at = strchr(sql.out, '\n') + 1; *at; at++)
        if (*at != '\r')
            bytes_append(&rows, *at == '\n' ? ";" : at, 1);
    const char *text = scratch_printf("%s", bytes_text(&rows));
    bytes_release(&rows);
    return text;
}

static void record(void) {
    REQUIRE_EXIT(TROUPE("run", scratch_write("s.yaml", scenario), "--db", "a.db"), 0);
}

TEST(rows_join_to_the_right_life_within_one_instant) {
    record();
    ck_assert_str_eq(csv("a.db", "1", LIVES),
                     "host,host,0,;guest#1,copy,0,1000;guest#2,copy,1000,5000;late#3,copy,,3000;");
    ck_assert_str_eq(
        csv("a.db", "1", "SELECT kind, life FROM ops JOIN op_lives USING (op) WHERE tick = 10"),
        "vars,guest#1;remove,guest#1;spawn,guest#2;vars,guest#2;");
    ck_assert_str_eq(csv("a.db", "1",
                         "SELECT name, life FROM interactions JOIN interaction_lives "
                         "USING (interaction) WHERE asked_ms = 1000"),
                     "set,guest#1;remove,guest#1;spawn,guest#2;set,guest#2;");
    ck_assert_str_eq(
        csv("a.db", "1", "SELECT life, new FROM changes WHERE field = 'vars.who' AND tick = 10"),
        "guest#1,thief;guest#1,;guest#2,nobody;guest#2,innocent;");
}

TEST(a_loaded_session_has_the_same_ids) {
    record();
    REQUIRE_EXIT(TROUPE("save", "1", "--tick", "24", "-o", "a.save", "--db", "a.db"), 0);
    REQUIRE_EXIT(TROUPE("run", "--load", "a.save", "--db", "a.db"), 0);
    ck_assert_str_eq(csv("a.db", "2", LIVES),
                     "guest#2,copy,2500,5000;host,host,2500,;late#3,copy,,3000;");
}

/* Each is compared with an import of the same log, which derives every row afresh. */
TEST_EACH(an_older_database_gets_its_lives_even_if_it_cannot_be_upgraded, 2) {
    struct span released = scratch_read_bytes(source_path("replays/sessions.db"));
    scratch_write_bytes("old.db", released.data, released.size);
    if (index) /* a name that the upgrade needs */
        ask("old.db", "CREATE TABLE cancellations (note)");
    REQUIRE_EXIT(TROUPE("import", "old.db", "--db", "new.db"), 0);
    for (int session = 1; session <= 2; session++) {
        const char *number = scratch_printf("%d", session);
        const char *all = "SELECT * FROM lives ORDER BY name, first_op";
        ck_assert_str_ne(csv("new.db", number, all), "");
        ck_assert_str_eq(csv("old.db", number, all), csv("new.db", number, all));
        const char *joined = "SELECT life, count(*) FROM op_lives GROUP BY life";
        ck_assert_str_eq(csv("old.db", number, joined), csv("new.db", number, joined));
    }
    REQUIRE_ROWS("old.db", "PRAGMA user_version", index ? "1" : "2");
}
