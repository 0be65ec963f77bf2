/* Recordings that pass for those of an older release. */
#include "runtime/older.h"

const char *older_mesh(void) {
    scratch_write("floor.obj", "v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4\n");
    return "level: {file: floor.obj}\n";
}

const char *older_grid(void) {
    return "level: {cell: 10, text: \"..\\n..\\n\"}\n";
}

const char *older_scenario(const char *level) {
    return scratch_printf("troupe: 1\n"
                          "duration: 8\n"
                          "%s"
                          "listener: ann\n"
                          "clips: {bow: {length: 1}}\n"
                          "sounds: {shout: {noise: 15}}\n"
                          "actors:\n"
                          "  ann: {at: [2, 2], speed: 1}\n"
                          "  bob: {at: [9, 2], hearing: 1, vars: {mood: 0}}\n"
                          "script:\n"
                          "  - {at: 0.5, set: bob, vars: {mood: 1}}\n"
                          "  - {at: 1, route: ann, to: [2, 5]}\n"
                          "  - {at: 5, sound: shout, from: bob}\n",
                          level);
}

const char *older_replace(const char *text, const char *before, const char *after) {
    const char *at = strstr(text, before);
    REQUIRE(at, "\"%s\" is not in the scenario", before);
    return scratch_printf("%.*s%s%s", (int)(at - text), text, after, at + strlen(before));
}

struct rewriting {
    struct older older;
    struct arena arena;
};

static void edit(void *context, int64_t tick, const struct record *record, struct bytes *out) {
    struct rewriting *rewriting = context;
    struct older *older = &rewriting->older;
    union record_value value;
    struct error error;
    (void)tick;
    REQUIRE_OK(record_get(record, &rewriting->arena, &value, &error), error);
    if (record->kind == RECORD_HEADER) {
        value.header.sequencer = older->parts & OLDER_SEQUENCER ? 1 : value.header.sequencer;
        value.header.paths = older->parts & OLDER_PATHS ? 1 : value.header.paths;
        value.header.hearing = older->parts & OLDER_HEARING ? 1 : value.header.hearing;
        value.header.renderer = older->parts & OLDER_RENDERER ? 1 : value.header.renderer;
    }
    if (record->kind == RECORD_SOURCE && older->before &&
        strstr(value.source.text, older->before)) {
        value.source.text = older_replace(value.source.text, older->before, older->after);
        older->before = NULL;
    }
    if (record->kind == RECORD_TIMING && value.timing.op == older->late_op)
        value.timing.start_us.value++;
    record_put(out, (enum record_kind)record->kind, &value);
}

void older_rewrite(const char *log, struct older older) {
    struct span file = scratch_read_bytes(log);
    struct bytes original = {0};
    struct pool pool = {0};
    bytes_append(&original, file.data, file.size);
    struct rewriting rewriting = {older, {.pool = &pool}};
    struct bytes rewritten = sessions_rewrite(&original, edit, &rewriting);
    REQUIRE(!rewriting.older.before, "\"%s\" is in no source", older.before);
    scratch_write_bytes(log, rewritten.data, rewritten.size);
    bytes_release(&rewritten);
    bytes_release(&original);
    pool_release(&pool);
}

void older_record(const char *log, const char *scenario, struct older older) {
    scratch_write(log, ""); /* for its folder */
    struct process run =
        TROUPE("run", scratch_write("test.yaml", scenario), "--no-db", "--log", log);
    REQUIRE_EXIT(run, 0);
    older_rewrite(log, older);
}
