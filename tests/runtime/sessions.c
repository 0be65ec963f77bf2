/* For the session's tests. */
#include "runtime/sessions.h"

#include "log/file.h"

#include <stdlib.h>
#include <zstd.h>

const char busy_scenario[] =
    "troupe: 1\n"
    "duration: 24\n"
    "level: {text: \"############\\n#....#.....#\\n#....#..#..#\\n#....+.....#\\n"
    "############\\n\"}\n"
    "clips:\n"
    "  toss: {length: 2, events: {throw: 0.7}}\n"
    "  sulk: {length: 4, interruptible: true, loop: true}\n"
    "  spin: {length: 1.5}\n"
    "sounds: {smash: {noise: 12}}\n"
    "objects: {cup: {at: [1.5, 1.5]}, radio: {at: [3.5, 1.5]}}\n"
    "characters: {light: {step_noise: {walk: 1.5}}}\n"
    "zones: {hall: {box: [[4, 0], [8, 5]]}}\n"
    "actors:\n"
    "  ann: {at: [1.5, 1.5], vars: {throws: 0, zeal: {rate: 1}}, character: light}\n"
    "  guard: {at: [9.5, 1.5], does: patrol, sight: {}, reacts: {smash: look}}\n"
    "  idler: {at: [2.5, 3.5], does: nothing}\n"
    "  dancer: {at: [3.5, 3.5], count: 2, does: dance}\n"
    "  diner: {at: [1.5, 3.5], vars: {hunger: 9}, needs: [hunger],\n"
    "          offers: {nibble: {satisfies: {hunger: 5}}, stray: {satisfies: {hunger: 9}}}}\n"
    "interactions:\n"
    "  nibble: {roles: [a], steps: [{wait: a, for: 1}]}\n"
    "  stray: {roles: [a], steps: [{wait: a, for: 2}, {route: a, to: [40, 40]}]}\n"
    "  patrol: {roles: [self], steps: [{route: self, to: random}]}\n"
    "  nothing: {roles: [self], steps: []}\n"
    "  dance: {roles: [self], steps: [{play: {self: spin}, also_blocks: [radio]}]}\n"
    "  look:\n"
    "    roles: [self, source]\n"
    "    steps: [{wait: self, for: 0.5}, {route: self, to: source, near: 1, face: source}]\n"
    "  mope: {roles: [a], steps: [{play: {a: sulk}, for: 9}], on_cancel: [{play: {a: spin}}]}\n"
    "  hum: {roles: [a], if_busy: interleave, steps: [{claim: radio}, {wait: a, for: 0.5}]}\n"
    "  hurl:\n"
    "    roles: [a]\n"
    "    steps:\n"
    "      - {parent: cup, to: a, socket: hand}\n"
    "      - play: {a: [toss, toss]}\n"
    "        events:\n"
    "          throw:\n"
    "            - {spawn: shard, like: cup, to: [2.5, 2.5]}\n"
    "            - {sound: smash, from: a}\n"
    "            - {set: a, add: {throws: 1}}\n"
    "      - {move: cup, to: [8.5, 3.5], for: 1, arc: 0.5, after: [a]}\n"
    "script:\n"
    "  - {at: 1, do: hurl, with: {a: ann}}\n"
    "  - {at: 7, do: mope, with: {a: ann}}\n"
    "  - {at: 9, cancel: ann}\n"
    "  - {at: 12, route: ann, to: [10.5, 2.5]}\n"
    "  - {at: 14, remove: shard}\n"
    "  - {at: 15, repeat: 2, steps: [{wait: idler, for: 0.2}, {spawn: chip, like: cup},\n"
    "      {wait: chip, for: 1}, {remove: chip}]}\n"
    "  - {at: 20, door: door_1, open: false, locked: true}\n"
    "  - {at: 20.5, steer: ann, velocity: [-0.5, 0]}\n"
    "  - {at: 21, demolish: [5.5, 1.5], radius: 0.2}\n"
    "  - {at: 22, do: hum, with: {a: ann}}\n"
    "stalls: [{at: 13, for: 0.4}, {at: 16, for: 0.3, thread: render}]\n";

struct content *sessions_compile(const char *text) {
    struct content *content = NULL;
    struct error error;
    REQUIRE_OK(content_restore_sources(&(struct source){"test.yaml", text}, 1, (struct span){0},
                                       &content, &error),
               error);
    return content;
}

struct bytes sessions_record(const struct content *content, struct session_def def) {
    struct bytes log = {0};
    struct session_result result;
    struct error error;
    def.content = content;
    def.seed = content->seed;
    def.ticks = def.ticks.set ? def.ticks : session_ticks_for(content, content->duration_us);
    def.sink = log_memory_sink(&log);
    REQUIRE(!session_run(&def, &result, &error) || result.failure.place == FAILED_IN_STEP, "%s",
            error.message);
    return log;
}

struct log_reader *sessions_open(const struct bytes *log) {
    struct bytes copy = {0};
    struct log_reader *reader = NULL;
    struct error error;
    bytes_append(&copy, log->data, log->size);
    REQUIRE_OK(log_reader_open_memory("test.trp", &copy, &reader, &error), error);
    return reader;
}

struct replay_result sessions_replay(const struct bytes *log) {
    struct replay_def def = {.reader = sessions_open(log)};
    struct replay_result result;
    struct error error;
    REQUIRE_OK(replay_run(&def, &result, &error), error);
    log_reader_destroy(def.reader);
    return result;
}

struct bytes sessions_decompress(const struct bytes *log) {
    struct bytes plain = {0};
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    ZSTD_inBuffer in = {log->data, log->size, 0};
    for (size_t more = 1; more || in.pos < in.size;) {
        ZSTD_outBuffer out = {bytes_reserve(&plain, 1 << 16), 1 << 16, 0};
        more = ZSTD_decompressStream(zstd, &out, &in);
        REQUIRE(!ZSTD_isError(more), "%s", ZSTD_getErrorName(more));
        plain.size += out.pos;
    }
    ZSTD_freeDCtx(zstd);
    return plain;
}

/* The tick whose mark comes next. */
static int64_t tick_ahead(struct span rest, struct arena *arena) {
    struct mark mark = {0};
    struct error error;
    for (struct record record; !record_take(&rest, &record);) {
        if (record.kind == RECORD_TICK) {
            REQUIRE_OK(record_get(&record, arena, &mark, &error), error);
            return mark.tick;
        }
    }
    return INT64_MAX;
}

struct bytes sessions_rewrite(const struct bytes *log,
                              void (*edit)(void *context, int64_t tick, const struct record *record,
                                           struct bytes *out),
                              void *context) {
    static const struct log_about about = {"00112233445566778899aabbccddeeff",
                                           "2000-01-01T00:00:00Z", NULL, "test.yaml"};
    struct bytes plain = sessions_decompress(log);
    struct bytes edited = {0};
    struct bytes result = {0};
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct log_writer *writer = NULL;
    struct error error;
    struct span rest = bytes_span(&plain);
    struct record record;
    for (int64_t tick = -1; !record_take(&rest, &record) && record.kind != RECORD_END;) {
        edit(context, tick, &record, &edited);
        if (record.kind != RECORD_LEVEL && record.kind != RECORD_TICK)
            continue;
        REQUIRE_OK(writer ? log_writer_append(writer, bytes_span(&edited), &error)
                          : log_writer_create(&about, bytes_span(&edited), log_memory_sink(&result),
                                              &writer, &error),
                   error);
        edited.size = 0;
        tick = tick_ahead(rest, &arena);
    }
    struct end end;
    REQUIRE_OK(record_get(&record, &arena, &end, &error), error);
    if (edited.size)
        REQUIRE_OK(log_writer_append(writer, bytes_span(&edited), &error), error);
    REQUIRE_OK(log_writer_finish(writer, &end, &error), error);
    log_writer_destroy(writer);
    pool_release(&pool);
    bytes_release(&edited);
    bytes_release(&plain);
    return result;
}

json_t *sessions_json(struct process program) {
    static json_t *kept; /* reachable, so no leak */
    json_error_t error;
    json_t *root = json_loads(program.out, 0, &error);
    REQUIRE(root, "not JSON (%s): %.500s %.500s", error.text, program.out, program.err);
    kept = kept ? kept : json_array();
    json_array_append_new(kept, root);
    return root;
}

json_t *sessions_at(json_t *root, const char *path) {
    for (const char *rest = path; *rest; rest += *rest == '/') {
        size_t length = strcspn(rest, "/");
        const char *key = scratch_printf("%.*s", (int)length, rest);
        root = json_is_array(root) ? json_array_get(root, strtoul(key, NULL, 10))
                                   : json_object_get(root, key);
        REQUIRE(root, "nothing at %s", path);
        rest += length;
    }
    return root;
}

const char *sessions_sql(const char *query) {
    struct process sql = TROUPE("sql", query, "--csv");
    REQUIRE_EXIT(sql, 0);
    char *rows = (char *)scratch_printf("%s", strchr(sql.out, '\n') + 1);
    char *end = rows;
    for (const char *at = rows; *at; at++)
        if (*at != '\r')
            *end++ = *at;
    end[end > rows ? -1 : 0] = '\0';
    return rows;
}

struct bytes sessions_without_watching(struct span records) {
    struct bytes kept = {0};
    for (struct record record; !record_take(&records, &record);)
        if (record.kind != RECORD_COVERAGE && record.kind != RECORD_INVARIANT)
            bytes_append(&kept, record.whole.data, record.whole.size);
    return kept;
}
