/* Each write of a command fails in turn, once or from then on. */
#include "runtime/sessions.h"
#include "support/mishap.h"

#include <glob.h>
#include <unistd.h>

static const char scenario[] = "troupe: 1\n"
                               "duration: 0.1\n"
                               "level: {text: \"....\\n....\"}\n"
                               "sounds: {hey: {noise: 3}}\n"
                               "actors: {ann: {at: [0.5, 0.5]}}\n"
                               "listener: ann\n"
                               "script: [{at: 0, sound: hey, from: ann}]\n";

static size_t remove_all(const char *pattern) {
    glob_t found = {0};
    glob(scratch_path(pattern), 0, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++)
        ck_assert_int_eq(unlink(found.gl_pathv[i]), 0);
    globfree(&found);
    return count;
}

static void begin(void) {
    if (!mishap_is_possible())
        SKIP("seccomp takes no listener here");
    scratch_write("s.yaml", scenario);
}

/* False once every write has had its turn. Only a database can ride out a failure: what it could
 * not copy from its write-ahead log or its journal stays there. */
static bool fail_next(struct mishap *mishap, const char *arguments) {
    mishap->number++;
    mishap_run(mishap, arguments);
    struct process program = mishap->program;
    if (!*mishap->file) {
        REQUIRE_EXIT(program, 0);
        REQUIRE(mishap->number > 2, "%s made only %d writes", arguments, mishap->number - 1);
        return false;
    }
    bool excused = !program.status && strstr(mishap->file, ".db");
    bool told =
        program.status == STATUS_IO &&
        (strstr(program.err, "Input/output error") || strstr(program.err, "output failed") ||
         strstr(program.err, "No space left") || strstr(program.err, "disk is full"));
    REQUIRE(excused || told, "%s, write %d, to %s: status %d: %s", arguments, mishap->number,
            mishap->file, program.status, program.err);
    return true;
}

static void require_replay(const struct mishap *mishap, const char *recording, bool whole) {
    struct process replay = TROUPE("replay", recording);
    REQUIRE(!replay.status || (!whole && replay.status == STATUS_DAMAGED),
            "after write %d, to %s, %s replays with status %d: %s", mishap->number, mishap->file,
            recording, replay.status, replay.err);
}

static const char *const outputs[] = {
    "export 1 out",
    "log 1 --records -o out",
    "sql 'SELECT * FROM ops' --csv -o out",
    "view s.trp -o out",
    "trace s.trp -o out",
    "mix s.trp -o out",
    "soundmap h.yaml -o out",
    "bake s.yaml -o out",
    "replay s.trp --junit out",
    "soak s.yaml --seeds 1 --junit out",
};

TEST_EACH(an_output_is_whole_or_as_it_was, COUNT_OF(outputs)) {
    begin();
    scratch_write("h.yaml", scratch_printf("%sobjects: {fan: {at: [1, 1], hum: hey}}", scenario));
    struct process run = TROUPE("run", "s.yaml", "--log", "s.trp");
    REQUIRE_EXIT(run, 0);
    scratch_write("out", "old");
    int refusals = 0;
    for (struct mishap mishap = {0}; fail_next(&mishap, outputs[index]);) {
        refusals += mishap.program.status != 0;
        REQUIRE(!strcmp(scratch_read("out"), "old") == !!mishap.program.status, "write %d, to %s",
                mishap.number, mishap.file);
        ck_assert_uint_eq(remove_all(".troupe-*"), 0);
        scratch_write("out", "old");
    }
    ck_assert_int_ge(refusals, 4); /* a write, the sync, the close and the rename */
    ck_assert_str_ne(scratch_read("out"), "old");
}

TEST(a_log_is_replaced_whole_or_not_at_all) {
    begin();
    REQUIRE_EXIT(TROUPE("run", "s.yaml", "--no-db", "--log", "s.trp"), 0);
    struct span original = scratch_read_bytes("s.trp");
    for (struct mishap mishap = {0}; fail_next(&mishap, "rerecord s.trp --replace");) {
        REQUIRE(span_equal(scratch_read_bytes("s.trp"), original), "write %d, to %s", mishap.number,
                mishap.file);
        ck_assert_uint_eq(remove_all(".troupe-*"), 0);
    }
    ck_assert(!span_equal(scratch_read_bytes("s.trp"), original));
    ck_assert_int_eq(TROUPE("replay", "s.trp").status, 0);
}

TEST_EACH(a_log_replays_as_far_as_it_was_written, 2) {
    begin();
    for (struct mishap mishap = {.lasting = index};
         fail_next(&mishap, "run s.yaml --no-db --log s.trp");) {
        if (scratch_exists("s.trp") && scratch_read_bytes("s.trp").size)
            require_replay(&mishap, "s.trp", false);
        remove_all("s.trp");
    }
}

static const struct {
    const char *arguments;
    bool is_new, lasting;
} additions[] = {
    {"run s.yaml", true, true},
    {"run s.yaml", false, false},
    {"run s.yaml --realtime", false, true},
    {"run s.yaml --realtime", false, false},
    {"serve s.yaml --listen 127.0.0.1:0", false, true},
    {"serve --resume 1 --duration 0.2 --listen 127.0.0.1:0", false, false},
    {"fork 1 --tick 1", false, false},
    {"import s.trp", false, false},
    {"import other.db", false, true},
};

TEST_EACH(a_database_keeps_what_it_had_and_all_that_it_reported, COUNT_OF(additions)) {
    begin();
    struct process setup = program_shell("troupe run s.yaml --db first.db\n"
                                         "troupe run s.yaml --db other.db --log s.trp");
    REQUIRE_EXIT(setup, 0);
    struct span first = scratch_read_bytes("first.db");
    bool is_new = additions[index].is_new;
    struct mishap mishap = {.lasting = additions[index].lasting};
    for (int refusals = 0;; remove_all("troupe.db*")) {
        if (!is_new)
            scratch_write_bytes("troupe.db", first.data, first.size);
        if (!fail_next(&mishap, additions[index].arguments)) {
            ck_assert_int_ge(refusals, 2);
            break;
        }
        bool failed = mishap.program.status;
        refusals += failed;
        const char *found = sessions_sql("SELECT integrity_check, (SELECT count(*) FROM sessions), "
                                         "(SELECT count(*) FROM sessions WHERE status = "
                                         "'complete') FROM pragma_integrity_check");
        int had = !is_new;
        bool whole = !strcmp(found, scratch_printf("ok,%d,%d", had + 1, had + 1));
        bool cut = !strcmp(found, scratch_printf("ok,%d,%d", had + 1, had));
        bool absent = !strcmp(found, scratch_printf("ok,%d,%d", had, had));
        REQUIRE(whole || (failed && (cut || absent)), "write %d, to %s, left %s", mishap.number,
                mishap.file, found);
        if (had || !absent)
            require_replay(&mishap, "last", !cut);
        REQUIRE(!remove_all("troupe.db-live*"), "write %d, to %s, left a journal or a lock",
                mishap.number, mishap.file);
    }
}

TEST_EACH(a_deleted_session_is_gone_or_whole, 2) {
    begin();
    struct process setup = program_shell("troupe run s.yaml --db two.db\n"
                                         "troupe run s.yaml --db two.db");
    REQUIRE_EXIT(setup, 0);
    struct span two = scratch_read_bytes("two.db");
    for (struct mishap mishap = {.lasting = index};; remove_all("troupe.db*")) {
        scratch_write_bytes("troupe.db", two.data, two.size);
        if (!fail_next(&mishap, "delete 1"))
            break;
        const char *found = sessions_sql("SELECT integrity_check, (SELECT sum(session) FROM "
                                         "sessions), (SELECT sum(session) FROM ops) FROM "
                                         "pragma_integrity_check");
        bool reported = strstr(mishap.program.out, "deleted");
        bool kept = !strcmp(found, "ok,3,3");
        REQUIRE(kept ? mishap.program.status && !reported : !strcmp(found, "ok,2,2"),
                "write %d, to %s, left %s", mishap.number, mishap.file, found);
        require_replay(&mishap, kept ? "1" : "2", true);
    }
}

TEST_EACH(init_writes_all_its_files_or_none, 2) {
    begin();
    for (struct mishap mishap = {.lasting = index}; fail_next(&mishap, "init");)
        ck_assert_str_eq(program_shell("ls").out, "s.yaml\n");
    ck_assert(scratch_exists("game.yaml") && scratch_exists("scenario.schema.json"));
}

TEST_EACH(a_soak_blames_no_seed_for_the_disk_and_resumes, 2) {
    static const char soak[] = "soak s.yaml --seeds 2 --jobs 1 --logs .";
    begin();
    for (struct mishap mishap = {.lasting = index}; fail_next(&mishap, soak);) {
        ck_assert_uint_eq(remove_all(".seed-*") + remove_all(".terms*"), 0);
        struct process again = program_shell(scratch_printf("troupe %s", soak));
        REQUIRE(!again.status && strstr(again.out, "2 passed"), "after write %d, to %s: %s%s",
                mishap.number, mishap.file, again.out, again.err);
        require_replay(&mishap, "seed-1.trp", true);
        require_replay(&mishap, "seed-2.trp", true);
        ck_assert_uint_eq(remove_all("seed-*") + remove_all("soak.json"), 5);
    }
}
