/* The descriptors and traits of the three families of cue. */
#include "record/cue.h"

#define NAME_ROW(number, NAME, name, ...) [number] = (name),
#define TRAITS_ROW(number, NAME, name, flags, ...)                                                 \
    [number] = {name, flags, (const char *const[]){__VA_ARGS__, NULL}},
#define MEMBER_ROW(tag, key, member, json, type)                                                   \
    [key] = {key, json, &(type), offsetof(struct tag, member)},
#define COMMON_MEMBERS(tag, kind_type)                                                             \
    MEMBER_ROW(tag, 0, kind, "cue", kind_type)                                                     \
    MEMBER_ROW(tag, 1, at_us, "at_ms", type_time)                                                  \
    MEMBER_ROW(tag, 2, op, "op", type_int)                                                         \
    MEMBER_ROW(tag, 3, actor, "actor", type_text)

static const char *const cue_names[] = {
#define CUE NAME_ROW
#include "record/expand.inl"
};
const struct type type_cue_kind = ENUM_TYPE("cue_kind", cue_names);

/* A member's index is its key, except that the annotations follow the others with no gap. */
enum {
    CUE_FIRST_NOTE_INDEX = CUE_FIRST_PAYLOAD_KEY
/* NOLINTNEXTLINE(bugprone-macro-parentheses): one term of a sum */
#define CUE_MEMBER(key, ...) +((key) < FIRST_NOTE_KEY)
#include "record/expand.inl"
};

static const struct member cue_members[] = {
#define CUE_MEMBER(key, member, json, type)                                                        \
    [(key) < FIRST_NOTE_KEY ? (key) : (key)-FIRST_NOTE_KEY +                                       \
        CUE_FIRST_NOTE_INDEX] = {key, json, &(type), offsetof(struct cue, member)},
#include "record/expand.inl"
    COMMON_MEMBERS(cue, type_cue_kind)};
const struct type type_cue = STRUCT_TYPE(cue, cue_members);

const struct cue_traits cue_traits[] = {
#define CUE TRAITS_ROW
#include "record/expand.inl"
    TRAITS_ROW(0, NONE, NULL, 0, NULL)};

static const char *const audio_names[] = {
#define AUDIO_CUE NAME_ROW
#include "record/expand.inl"
};
const struct type type_audio_kind = ENUM_TYPE("audio_kind", audio_names);

static const struct member audio_members[] = {
#define AUDIO_MEMBER(key, member, json, type, in) MEMBER_ROW(audio_cue, key, member, json, type)
#include "record/expand.inl"
    COMMON_MEMBERS(audio_cue, type_audio_kind)};
const struct type type_audio_cue = STRUCT_TYPE(audio_cue, audio_members);

const struct cue_traits audio_cue_traits[] = {
#define AUDIO_CUE TRAITS_ROW
#include "record/expand.inl"
    TRAITS_ROW(0, NONE, NULL, 0, NULL)};

static const char *const character_names[] = {
#define CHARACTER_CUE NAME_ROW
#include "record/expand.inl"
};
const struct type type_character_cue_kind = ENUM_TYPE("character_cue_kind", character_names);

static const struct member character_members[] = {
#define CHARACTER_MEMBER(key, member, json, type, in)                                              \
    MEMBER_ROW(character_cue, key, member, json, type)
#include "record/expand.inl"
    COMMON_MEMBERS(character_cue, type_character_cue_kind)};
const struct type type_character_cue = STRUCT_TYPE(character_cue, character_members);

/* To a client, the cue named "state" is the world's state, so a character's has a longer name. */
const struct cue_traits character_cue_traits[] = {
#define CHARACTER_CUE(number, NAME, name, ...)                                                     \
    TRAITS_ROW(number, NAME, (number) == CHARACTER_STATE ? "character_state" : (name), __VA_ARGS__)
#include "record/expand.inl"
    TRAITS_ROW(0, NONE, NULL, 0, NULL)};

const struct cue_traits *cue_traits_of(const struct type *type, const void *cue) {
    static const char *const always[] = {"name", NULL};
    static const struct cue_traits of_outcome = {"outcome", 0, always};
    int64_t kind = *(const int64_t *)cue;
    if (type == &type_outcome_cue)
        return &of_outcome;
    if (type == &type_cue)
        return &cue_traits[kind];
    return type == &type_audio_cue ? &audio_cue_traits[kind] : &character_cue_traits[kind];
}
