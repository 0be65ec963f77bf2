/* Recordings by sequencer 1, whose scenarios it read otherwise than they are read today. */
#include "runtime/older.h"

static void make_older(void *arena, int64_t tick, const struct record *record, struct bytes *out) {
    union record_value value;
    struct error error;
    (void)tick;
    REQUIRE_OK(record_get(record, arena, &value, &error), error);
    if (record->kind == RECORD_HEADER) {
        value.header.sequencer = 1;
        value.header.content_hash++; /* it was worked out in another way */
    }
    record_put(out, (enum record_kind)record->kind, &value);
}

/* Writes old.trp and s.yaml. */
static void record_old(const char *text) {
    struct source source = {"s.yaml", scratch_printf("troupe: 1\n%s", text)};
    struct content *content = NULL;
    struct pool pool = {0};
    struct error error;
    scratch_write(source.name, source.text);
    REQUIRE_OK(content_restore_as_recorded(&source, 1, (struct span){0}, &content, &error), error);
    struct bytes log = sessions_record(content, (struct session_def){0});
    struct bytes old = sessions_rewrite(&log, make_older, &(struct arena){.pool = &pool});
    scratch_write_bytes("old.trp", old.data, old.size);
    bytes_release(&log);
    bytes_release(&old);
    pool_release(&pool);
    content_destroy(content);
}

static const struct {
    const char *scenario, *reason;
} outdated[] = {
    {"actors: {a: {vars: {target: null}}}", "Null in a scenario"},
    {"actors: {a: {}}\nscript: [{ui: ~}]", "Null in a scenario"},
    {"actors: {a: {vars: {awake: no}}}\nscript: [{ui: x, if: {var: a.awake}}]", "such as no"},
    {"actors: {a: {vars: {mood: calm}}}\nscript: [{set: a, add: {mood: 1}}]", "Adding to text"},
    {"actors: {a: {}, zoe\u0301: {}}", "normal form"},
    {"actors: {a: {}, \"zoe\\u0301\": {}}", "normal form"},
    {"actors: {a: {}, zoe\u0301: {}, zo\u00e9: {}}", "normal form"},
};

TEST_EACH(a_misread_recording_is_outdated_and_opens, COUNT_OF(outdated)) {
    record_old(outdated[index].scenario);
    struct process replay = TROUPE("replay", "old.trp");
    REQUIRE_EXIT(replay, 6);
    REQUIRE_CONTAINS(replay.out, outdated[index].reason);
    REQUIRE_EXIT(TROUPE("state", "old.trp", "--rendered", "--entity", "a"), 0);
    REQUIRE_EXIT(TROUPE("view", "old.trp", "-o", "page.html"), 0);
    REQUIRE_EXIT(TROUPE("queue", "old.trp", "--at", "0"), 0);
}

TEST(an_old_recording_is_searched_in_its_own_spelling) {
    record_old("actors: {zoe\u0301: {vars: {n: 41}}, ren\u00e9: {vars: {n: 42}}, "
               "rene\u0301: {vars: {n: 43}}}");
    REQUIRE_CONTAINS(TROUPE("state", "old.trp", "--entity", "zo\u00e9").out, "41");
    REQUIRE_CONTAINS(TROUPE("state", "old.trp", "--entity", "zoe\u0301").out, "41");
    REQUIRE_CONTAINS(TROUPE("state", "old.trp", "--entity", "ren\u00e9").out, "42");
    REQUIRE_CONTAINS(TROUPE("state", "old.trp", "--entity", "rene\u0301").out, "43");
}

static const char sound[] = "actors: {zo\u00e9: {vars: {n: 1, t: 'null', lamp: off}}} # null\n"
                            "script: [{set: zo\u00e9, add: {n: 1}}]";

TEST(one_that_was_read_rightly_verifies_and_has_the_same_content) {
    record_old(sound);
    REQUIRE_EXIT(TROUPE("replay", "old.trp"), 0);
    REQUIRE_EXIT(TROUPE("run", "s.yaml", "--no-db", "--log", "new.trp"), 0);
    REQUIRE_CONTAINS(TROUPE("diff", "old.trp", "new.trp").out, "only in: behaviour version.");
}

TEST(and_if_it_differs_no_misreading_excuses_that) {
    record_old(sound);
    older_rewrite("old.trp", (struct older){.before = "{n: 1}", .after = "{n: 2}"});
    REQUIRE_EXIT(TROUPE("replay", "old.trp"), 1);
}
