/* What replays/ must hold, so that a later release is tried on all that this one can write. */
#include "runtime/sessions.h"

#include <glob.h>

/* A bit for each kind that has been met. */
struct coverage {
    uint64_t records, ops, cues, audio, characters;
};

static void add(uint64_t *kinds, int64_t kind) {
    ENSURE(kind >= 0 && kind < 64);
    *kinds |= UINT64_C(1) << kind;
}

static void cover(struct coverage *met, const char *path) {
    struct span file = scratch_read_bytes(path);
    struct bytes log = {0};
    bytes_append(&log, file.data, file.size);
    struct bytes plain = sessions_decompress(&log);
    struct span rest = bytes_span(&plain);
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct error error;
    for (struct record record; !record_take(&rest, &record);) {
        union record_value value;
        REQUIRE_OK(record_get(&record, &arena, &value, &error), error);
        add(&met->records, (int64_t)record.kind);
        if (record.kind == RECORD_OP)
            add(&met->ops, value.op.kind);
        if (record.kind == RECORD_CUE)
            add(&met->cues, value.cue.kind);
        if (record.kind == RECORD_AUDIO)
            add(&met->audio, value.audio_cue.kind);
        if (record.kind == RECORD_CHARACTER)
            add(&met->characters, value.character_cue.kind);
    }
    pool_release(&pool);
    bytes_release(&plain);
    bytes_release(&log);
}

/* The first kind of each type is "none". */
static void list_missing(struct bytes *missing, const struct type *type, uint64_t kinds) {
    for (size_t kind = 1; kind < type->count; kind++)
        if (!(kinds >> kind & 1))
            bytes_printf(missing, " %s %s;", type->name, type->names[kind]);
}

TEST(the_recordings_have_every_kind_of_record_operation_and_cue) {
    struct coverage met = {0};
    struct bytes missing = {0};
    glob_t kept = {0};
    glob(scratch_printf("%s/*.trp", source_path("replays")), 0, NULL, &kept);
    for (size_t i = 0; i < kept.gl_pathc; i++)
        cover(&met, kept.gl_pathv[i]);
    globfree(&kept);
    for (size_t kind = 0; kind < RECORD_KIND_COUNT; kind++)
        if (!(met.records >> kind & 1))
            bytes_printf(&missing, " record %s;", record_kinds[kind].name);
    list_missing(&missing, &type_op_kind, met.ops);
    list_missing(&missing, &type_cue_kind, met.cues);
    list_missing(&missing, &type_audio_kind, met.audio);
    list_missing(&missing, &type_character_cue_kind, met.characters);
    REQUIRE(!missing.size, "add a recording to replays/ that has:%s", bytes_text(&missing));
}

/* NAME, of NAME.trp or NAME.v2.trp. */
static const char *stem_of(json_t *result) {
    const char *name = strrchr(TEXT_AT(result, "recording"), '/') + 1;
    return scratch_printf("%.*s", (int)strcspn(name, "."), name);
}

static bool has_current_one(json_t *results, const char *stem) {
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        if (json_is_true(sessions_at(result, "ok")) && !strcmp(stem_of(result), stem))
            return true;
    }
    return false;
}

static void require_whole(const char *path) {
    struct process steps = program_shell(scratch_printf("cp '%s' old.trp\n"
                                                        "troupe import old.trp\n"
                                                        "troupe state last\n"
                                                        "troupe state last --rendered\n"
                                                        "troupe log last >log.txt\n"
                                                        "troupe why last\n"
                                                        "troupe queue last --at 4\n"
                                                        "troupe view last -o page.html\n"
                                                        "troupe trace last -o trace.json\n"
                                                        "troupe mix last --to 4 -o mix.wav\n"
                                                        "troupe export last out.trp\n"
                                                        "cmp old.trp out.trp",
                                                        path));
    REQUIRE_EXIT(steps, 0);
    ck_assert_str_eq(sessions_sql("SELECT DISTINCT status FROM sessions"), "complete");
}

TEST(each_recording_verifies_or_is_outdated_whole_and_has_a_current_one_beside_it) {
    json_t *results = sessions_at(sessions_json(TROUPE("replay", source_path("replays"), "--json")),
                                  "recordings");
    ck_assert_uint_gt(json_array_size(results), 0);
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        const char *path = TEXT_AT(result, "recording");
        if (json_is_true(sessions_at(result, "ok")))
            continue;
        REQUIRE(!json_is_null(sessions_at(result, "outdated")), "%s does not verify", path);
        require_whole(path);
        REQUIRE(has_current_one(results, stem_of(result)),
                "%s is outdated; run `troupe rerecord replays/`, and add what it writes", path);
    }
}

/* NAME.trp was loaded from NAME.save when that was made. For as long as it verifies, a load must
 * give the same session. */
TEST(each_save_loads_and_goes_on_as_it_did) {
    glob_t kept = {0};
    glob(scratch_printf("%s/*.save", source_path("replays")), 0, NULL, &kept);
    ck_assert_uint_gt(kept.gl_pathc, 0);
    for (size_t i = 0; i < kept.gl_pathc; i++) {
        const char *save = kept.gl_pathv[i];
        const char *log = scratch_printf("%.*s.trp", (int)(strlen(save) - strlen(".save")), save);
        REQUIRE_EXIT(TROUPE("run", "--load", save), 0);
        REQUIRE_EXIT(TROUPE("replay", "last"), 0);
        if (TROUPE("replay", log).status == 6)
            continue;
        /* An older recording has no outcomes, so its other cues have other numbers. */
        struct process same = program_shell(scratch_printf(
            "cues() { troupe log \"$1\" --cues --json | grep -v '\"cue\": \"outcome\"' |\n"
            "  sed 's/^.//; s/.$//; s/\"seq\": [0-9]*//'; }\n"
            "cues '%s' >then\n cues last | cmp then -\n"
            "troupe diff '%s' last",
            log, log));
        REQUIRE_EXIT(same, 0);
    }
    globfree(&kept);
}

/* Opening it where it lies could change it. */
static void copy_database(const char *name) {
    struct span database = scratch_read_bytes(source_path("replays/sessions.db"));
    scratch_write_bytes(name, database.data, database.size);
}

/* The answers are worked out from the scenario that the sessions hold. */
TEST(the_database_opens_whole_and_answers) {
    copy_database("troupe.db");
    ck_assert_str_eq(sessions_sql("PRAGMA integrity_check"), "ok");
    ck_assert_str_eq(sessions_sql("SELECT session, status, ticks FROM sessions"),
                     "1,complete,360\n2,complete,45");
    ck_assert_str_eq(sessions_sql("SELECT tick FROM ops WHERE kind = 'demolish'"), "180");
    ck_assert_str_eq(sessions_sql("SELECT entity, field FROM overruled"), "cup,vars.n");
    ck_assert_str_eq(sessions_sql("SELECT reason FROM queue_dumps WHERE at_ms = 9000"), "look");
    ck_assert_str_eq(sessions_sql("SELECT DISTINCT name, passed FROM expectations"), "ann acts,1");
    ck_assert(NUMBER_AT(sessions_json(TROUPE("state", "1", "--at", "11", "--json")),
                        "entities/cup/vars/n") == 9);
}

TEST(the_database_replays_exports_and_takes_new_sessions) {
    copy_database("troupe.db");
    copy_database("old.db");
    struct process steps = program_shell("troupe replay 1 2\n"
                                         "troupe export 1 first.trp\n"
                                         "troupe fork 1 --tick 100\n"
                                         "troupe import old.db --db new.db\n"
                                         "troupe replay 1 2 --db new.db");
    REQUIRE_EXIT(steps, 0);
    REQUIRE_CONTAINS(steps.out, "2 the same, 0 diverged, 0 unreadable, 0 outdated");
    ck_assert(span_equal(scratch_read_bytes("first.trp"),
                         scratch_read_bytes(source_path("replays/workshop.trp"))));
    ck_assert_str_eq(sessions_sql("SELECT count(*), count(DISTINCT hash) FROM sessions"), "3,2");
}
