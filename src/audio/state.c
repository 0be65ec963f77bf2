/* The descriptors of state.inl, and the checks that a decoded entry must pass. */
#include "audio/state.h"

_Static_assert(GAIT_IDLE == 0 && GAIT_SNEAK == 1 && GAIT_WALK == 2 && GAIT_JOG == 3 &&
                   GAIT_RUN == 4 && GAIT_SPRINT == 5 && LAYER_GROUND == 0 && LAYER_WATER == 1 &&
                   LAYER_AIR == 2 && BREATH_INHALE == 0 && BREATH_EXHALE == 1,
               "snapshots store these numbers");
_Static_assert(VOICE_ASPECTS == 4 && SETTING_COUNT == 5 && SPACE_PROBE_PITCHES == 7,
               "state.inl needs an ELEMENT for each item of an array");

#define PLAIN(kind, c_type, its_form)                                                              \
    static const struct type kind##_type = {                                                       \
        .name = #kind, .form = (its_form), .size = sizeof(c_type)};
#define NUMBER(kind, least, most) PLAIN(kind, int64_t, FORM_INT)
#define MAYBE(kind, least, most) PLAIN(kind, struct maybe_int, FORM_MAYBE_INT)
#define VECTOR(kind, tag) static const struct type kind##_type = LIST_TYPE(#kind, &tag##_type);
#define STRUCT(tag, rows)                                                                          \
    static const struct member tag##_members[] = {rows};                                           \
    static const struct type tag##_type = STRUCT_TYPE(tag, tag##_members);
#define ITEM(tag, key, member, kind) {key, #member, &kind##_type, offsetof(struct tag, member)},
#define ELEMENT ITEM
#include "audio/expand.inl"

const char *state_keep_word(struct pool *pool, struct map *words, const char *word) {
    const char *kept = word ? map_get_text(words, word) : NULL;
    if (word && !kept) {
        kept = pool_copy_text(pool, word);
        map_put_text(pool, words, kept, kept);
    }
    return kept;
}

/* Each adopt_KIND checks a decoded value, and moves what must last into the pool. */

static void adopt_word(const struct state_reader *reader, void *value, const char *what) {
    (void)what;
    const char **word = value;
    *word = state_keep_word(reader->scratch->pool, reader->words, *word);
}

static void adopt_name(const struct state_reader *reader, void *value, const char *what) {
    state_require(reader->scratch->pool, *(const char **)value != NULL, what);
}

/* Decoding has checked all that these kinds need. */
#define adopt_flag(...) (void)0
#define adopt_draws(...) (void)0
#define adopt_point(...) (void)0
#define adopt_maybe_point(...) (void)0
#define adopt_points(...) (void)0

#define ADOPTER(kind, body)                                                                        \
    static void adopt_##kind(const struct state_reader *reader, void *value, const char *what) {   \
        struct pool *pool = reader->scratch->pool;                                                 \
        const int64_t now_us = reader->now_us;                                                     \
        state_##kind##_type *it = value;                                                           \
        (void)pool, (void)now_us, (void)what;                                                      \
        body                                                                                       \
    }
#define NUMBER(kind, least, most)                                                                  \
    ADOPTER(kind, state_require(pool, *it >= (least) && *it <= (most), what);)
#define MAYBE(kind, least, most)                                                                   \
    ADOPTER(kind,                                                                                  \
            state_require(pool, !it->set || (it->value >= (least) && it->value <= (most)), what);)
#define VECTOR(kind, tag)                                                                          \
    ADOPTER(kind, it->capacity = it->count;                                                        \
            it->items =                                                                            \
                it->count ? pool_copy(pool, it->items, it->count * sizeof *it->items) : NULL;      \
            for (size_t i = 0; i < it->count; i++) adopt_##tag(reader, &it->items[i], what);)
#define STRUCT(tag, rows) ADOPTER(tag, rows)
#define ITEM(tag, key, member, kind) adopt_##kind(reader, (void *)&it->member, #tag "." #member);
#define ELEMENT ITEM
#define RULE(condition) state_require(pool, condition, what);
#include "audio/expand.inl"

static const struct {
    const struct type *type;
    void (*adopt)(const struct state_reader *reader, void *value, const char *what);
} entries[STATE_ENTRY_KINDS] = {
#define ENTRY(number, NAME, tag) [number] = {&tag##_type, adopt_##tag},
#include "audio/expand.inl"
};

const struct type *state_entry_type(enum state_entry_kind kind) {
    return entries[kind].type;
}

void state_put(struct bytes *out, enum state_entry_kind kind, const void *value) {
    codec_put_array(out, 2);
    codec_put_number(out, kind);
    codec_put(out, entries[kind].type, value);
}

enum state_entry_kind state_take(struct state_reader *reader, union state_entry *entry) {
    struct pool *pool = reader->scratch->pool;
    uint64_t kind = 0;
    struct span body;
    if (codec_take_pair(&reader->rest, &kind, &body) || kind >= STATE_ENTRY_KINDS)
        pool_fail(pool, STATUS_DAMAGED, "the saved state of the audio is malformed or cut short");
    struct error error;
    arena_reset(reader->scratch);
    if (codec_get(body, entries[kind].type, reader->scratch, entry, &error))
        pool_fail_with(pool, &error);
    entries[kind].adopt(reader, entry, entries[kind].type->name);
    return (enum state_entry_kind)kind;
}
