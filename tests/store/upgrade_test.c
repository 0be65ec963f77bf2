/* A database of the first release, in this one. */
#include "store/tape.h"

#define COLUMNS                                                                                    \
    "SELECT t.name, c.name, c.type, c.[notnull], c.dflt_value, c.pk FROM pragma_table_list t, "    \
    "pragma_table_info(t.name) c WHERE t.name NOT LIKE 'sqlite%' ORDER BY t.name, c.cid"

static void copy_released(const char *name) {
    struct span database = scratch_read_bytes(source_path("replays/sessions.db"));
    scratch_write_bytes(name, database.data, database.size);
    REQUIRE_ROWS(name, "PRAGMA user_version", "1");
}

TEST(an_upgraded_database_has_the_columns_of_a_new_one) {
    copy_released("old.db");
    tape_record("new.db", 1, 1);
    REQUIRE_EXIT(TROUPE("list", "--db", "old.db"), 0);
    REQUIRE_ROWS("old.db", "PRAGMA user_version", "2");
    REQUIRE_ROWS("old.db", COLUMNS, ask("new.db", COLUMNS));
    tape_record("old.db", 1, 1);
    REQUIRE_ROWS("old.db", "SELECT session, traceback FROM sessions", "1|NULL; 2|NULL; 3|NULL");
}
