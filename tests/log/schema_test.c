/* schema/log.cddl against encoded values and logs, as libcbor's tree API reads them.
 *
 * The checker here knows only the CDDL that the schema uses: choices, ranges, names, arrays, and
 * maps of numbered members. */
#include "log/frame.h"
#include "record/field.h"
#include "record/random_value.h"
#include "support/program.h"
#include "support/test.h"

#include <cbor.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

static const char *read_schema(void) {
    return scratch_read(source_path("schema/log.cddl"));
}

/* What follows "NAME =". */
static const char *rule(const char *schema, const char *name, size_t size) {
    char head[64];
    (void)snprintf(head, sizeof head, "\n%.*s =", (int)size, name);
    const char *found = strstr(schema, head);
    REQUIRE(found, "the schema has no rule%s", head);
    return found + strlen(head);
}

/* Passes spaces, commas and comments, and then `token` if it is next. */
static bool accept(const char **at, const char *token) {
    while (*(*at += strspn(*at, " ,\n")) == ';')
        *at += strcspn(*at, "\n");
    bool found = strncmp(*at, token, strlen(token)) == 0;
    *at += found ? strlen(token) : 0;
    return found;
}

static uint64_t take_number(const char **at) {
    char *end = NULL;
    uint64_t number = strtoull(*at, &end, 10);
    REQUIRE(end != *at, "expected a number at %.20s", *at);
    *at = end;
    return number;
}

/* Each moves `at` past one type, and says whether the item, which may be NULL, is of it. */
static bool fits(const char *schema, const char **at, const cbor_item_t *item);

static bool fits_array(const char *schema, const char **at, const cbor_item_t *item) {
    bool good = item && cbor_isa_array(item);
    size_t size = good ? cbor_array_size(item) : 0;
    size_t i = 0;
    if (accept(at, "*")) {
        for (; i < size; i++)
            good = good && fits(schema, &(const char *){*at}, cbor_array_handle(item)[i]);
        fits(schema, at, NULL);
    }
    for (; !accept(at, "]"); i++)
        good = fits(schema, at, good && i < size ? cbor_array_handle(item)[i] : NULL);
    return good && i == size;
}

static bool fits_map(const char *schema, const char **at, const cbor_item_t *item) {
    bool good = item && cbor_isa_map(item);
    size_t size = good ? cbor_map_size(item) : 0;
    size_t matched = 0;
    while (!accept(at, "}")) {
        bool optional = accept(at, "?");
        uint64_t key = take_number(at);
        const cbor_item_t *value = NULL;
        for (size_t i = 0; i < size; i++)
            if (cbor_get_int(cbor_map_handle(item)[i].key) == key)
                value = cbor_map_handle(item)[i].value;
        matched += accept(at, ":") && fits(schema, at, value);
        good &= optional || value;
    }
    return good && matched == size;
}

static bool fits_name(const char *schema, const char **at, const cbor_item_t *item) {
    static const struct {
        const char *name;
        bool (*is)(const cbor_item_t *item);
    } prelude[] = {{"int", cbor_is_int},      {"uint", cbor_isa_uint},
                   {"text", cbor_isa_string}, {"bytes", cbor_isa_bytestring},
                   {"bool", cbor_is_bool},    {"null", cbor_is_null}};
    const char *name = *at;
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz_");
    REQUIRE(size, "expected a type at %.20s", name);
    *at += size;
    if (!item)
        return false;
    for (size_t i = 0; i < COUNT_OF(prelude); i++)
        if (strlen(prelude[i].name) == size && !strncmp(name, prelude[i].name, size))
            return prelude[i].is(item);
    return fits(schema, &(const char *){rule(schema, name, size)}, item);
}

static bool fits_range(const char **at, const cbor_item_t *item) {
    uint64_t low = take_number(at);
    uint64_t high = accept(at, "..") ? take_number(at) : low;
    return item && cbor_isa_uint(item) && cbor_get_int(item) >= low && cbor_get_int(item) <= high;
}

static bool fits(const char *schema, const char **at, const cbor_item_t *item) {
    bool good = false;
    do {
        if (accept(at, "["))
            good |= fits_array(schema, at, item);
        else if (accept(at, "{"))
            good |= fits_map(schema, at, item);
        else if (**at >= '0' && **at <= '9')
            good |= fits_range(at, item);
        else
            good |= fits_name(schema, at, item);
    } while (accept(at, "/"));
    return good;
}

/* Whether each item of a CBOR sequence is of the named rule. */
static bool all_fit(const char *schema, const char *name, struct span items) {
    bool good = true;
    for (size_t done = 0; good && done < items.size;) {
        struct cbor_load_result result;
        cbor_item_t *item = cbor_load(items.data + done, items.size - done, &result);
        REQUIRE(item, "no CBOR at byte %zu", done);
        good = fits(schema, &(const char *){name}, item);
        done += result.read;
        cbor_decref(&item);
    }
    return good;
}

TEST(the_checker_refuses_what_the_schema_lacks) {
    const char *schema = read_schema();
    static const uint8_t marks[][6] = {{0x82, 4, 0xbf, 0, 1, 0xff},
                                       {0x82, 4, 0xbf, 9, 1, 0xff},
                                       {0x82, 4, 0xbf, 0, 0x60, 0xff},
                                       {0x82, RECORD_INPUT, 0xbf, 0, 23, 0xff}};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        ck_assert_int_eq(all_fit(schema, "record", (struct span){marks[i], 6}), i == 0);
}

static void require_values_fit(const char *name, const struct type *type, int kind) {
    const char *schema = read_schema();
    struct random random = {0};
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct bytes encoded = {0};
    for (int i = 0; i < 20; i++) {
        const void *value = random_value(&random, &arena, type);
        if (kind < 0)
            codec_put(&encoded, type, value);
        else
            record_put(&encoded, (enum record_kind)kind, value);
    }
    REQUIRE(all_fit(schema, name, bytes_span(&encoded)), "a %s does not fit", type->name);
    bytes_release(&encoded);
    pool_release(&pool);
}

TEST(the_type_tables_are_as_the_schema_says) {
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++)
        require_values_fit("record", record_kinds[kind].type, kind);
    for (int table = 0; table < TABLE_COUNT; table++)
        require_values_fit("cells", tables[table].fields, -1);
    require_values_fit("log_about", &type_log_about, -1);
    require_values_fit("frame_index", &type_frame_index, -1);
}

/* By zstd alone. */
static bool log_fits(struct span log) {
    struct bytes content = {0};
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    for (ZSTD_inBuffer in = {log.data, log.size, 0}; in.pos < in.size;) {
        ZSTD_outBuffer out = {bytes_reserve(&content, LOG_FRAME_LIMIT), LOG_FRAME_LIMIT, 0};
        REQUIRE(!ZSTD_isError(ZSTD_decompressStream(zstd, &out, &in)), "zstd refuses the log");
        content.size += out.pos;
    }
    bool good = content.size && all_fit(read_schema(), "record", bytes_span(&content));
    ZSTD_freeDCtx(zstd);
    bytes_release(&content);
    return good;
}

TEST(a_new_log_and_the_kept_recordings_fit_the_schema) {
    scratch_write("wave.yaml", "troupe: 1\n"
                               "duration: 600\n"
                               "clips: {wave: {length: 0.2, events: {top: 0.1}}}\n"
                               "sounds: {hey: {noise: 9}}\n"
                               "actors: {ann: {at: [0, 0], does: greet}, bob: {at: [1, 0]}}\n"
                               "interactions:\n"
                               "  greet:\n"
                               "    roles: [a]\n"
                               "    steps:\n"
                               "      - {route: a, to: random, within: 2}\n"
                               "      - {play: {a: wave}, events: {top: [{sound: hey, from: a}]}}\n"
                               "      - {set: a, vars: {mood: glad}}\n"
                               "script: [{at: 1, dump: curious}]\n"
                               "stalls: [{at: 2, for: 3}]\n");
    struct process run = TROUPE("run", "wave.yaml", "--no-db", "--log", "wave.trp");
    REQUIRE_EXIT(run, 0);
    REQUIRE_CONTAINS(TROUPE("log", "wave.trp", "--records", "--kind=keyframe").out, "rows");
    ck_assert(log_fits(scratch_read_bytes("wave.trp")));
    glob_t kept = {0};
    glob(scratch_printf("%s/*.trp", source_path("replays")), 0, NULL, &kept);
    for (size_t i = 0; i < kept.gl_pathc; i++)
        REQUIRE(log_fits(scratch_read_bytes(kept.gl_pathv[i])), "%s", kept.gl_pathv[i]);
    globfree(&kept);
}
