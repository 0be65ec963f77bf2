/* The description of an audio cue. */
#include "record/audio_cue.h"

static const char *const audio_kind_names[] = {
    [AUDIO_NONE] = NULL,           [AUDIO_MUFFLING] = "muffling", [AUDIO_SPACE] = "space",
    [AUDIO_AMBIENCE] = "ambience", [AUDIO_CAPTION] = "caption",
};
const struct type type_audio_kind = ENUM_TYPE("audio_kind", audio_kind_names);

static const char *const reverb_tail_names[] = {
    [TAIL_NONE] = NULL,
    [TAIL_SMALL_ROOM] = "small_room",
    [TAIL_ROOM] = "room",
    [TAIL_HALL] = "hall",
    [TAIL_HIGH_HALL] = "high_hall",
    [TAIL_STREET] = "street",
    [TAIL_YARD] = "yard",
    [TAIL_OPEN] = "open",
};
const struct type type_reverb_tail = ENUM_TYPE("reverb_tail", reverb_tail_names);

static const char *const caption_news_names[] = {
    [NEWS_NONE] = NULL,     [NEWS_PLAYS] = "plays", [NEWS_BEGINS] = "begins",
    [NEWS_MOVES] = "moves", [NEWS_FADES] = "fades",
};
const struct type type_caption_news = ENUM_TYPE("caption_news", caption_news_names);

static const struct member audio_cue_members[] = {
    {0, "cue", &type_audio_kind, offsetof(struct audio_cue, kind)},
    {1, "at_ms", &type_time, offsetof(struct audio_cue, at_us)},
    {2, "op", &type_int, offsetof(struct audio_cue, op)},
    {3, "actor", &type_text, offsetof(struct audio_cue, actor)},
    {4, "at", &type_point, offsetof(struct audio_cue, at)},
    {5, "direction", &type_maybe_milli, offsetof(struct audio_cue, direction)},
    {6, "sound", &type_text, offsetof(struct audio_cue, sound)},
    {7, "source", &type_text, offsetof(struct audio_cue, source)},
    {8, "obstruction", &type_maybe_milli, offsetof(struct audio_cue, obstruction)},
    {9, "occlusion", &type_maybe_milli, offsetof(struct audio_cue, occlusion)},
    {10, "muffling", &type_maybe_milli, offsetof(struct audio_cue, muffling)},
    {11, "direct_m", &type_maybe_milli, offsetof(struct audio_cue, direct_mm)},
    {12, "path_m", &type_maybe_milli, offsetof(struct audio_cue, path_mm)},
    {13, "doorways", &type_int, offsetof(struct audio_cue, doorways)},
    {14, "delay_ms", &type_maybe_time, offsetof(struct audio_cue, delay_us)},
    {15, "ceiling_m", &type_maybe_milli, offsetof(struct audio_cue, ceiling_mm)},
    {16, "horizontal_m", &type_maybe_milli, offsetof(struct audio_cue, horizontal_mm)},
    {17, "elevated_m", &type_maybe_milli, offsetof(struct audio_cue, elevated_mm)},
    {18, "outdoorness", &type_maybe_milli, offsetof(struct audio_cue, outdoorness)},
    {19, "tail", &type_reverb_tail, offsetof(struct audio_cue, tail)},
    {20, "level", &type_maybe_milli, offsetof(struct audio_cue, level)},
    {21, "volume", &type_maybe_milli, offsetof(struct audio_cue, volume)},
    {22, "fade_ms", &type_time, offsetof(struct audio_cue, fade_us)},
    {23, "text", &type_text, offsetof(struct audio_cue, text)},
    {24, "side", &type_text, offsetof(struct audio_cue, side)},
    {25, "door", &type_text, offsetof(struct audio_cue, door)},
    {26, "news", &type_caption_news, offsetof(struct audio_cue, news)},
    {27, "steady", &type_bool, offsetof(struct audio_cue, steady)},
    {28, "transmission", &type_maybe_milli, offsetof(struct audio_cue, transmission)},
};
const struct type type_audio_cue = STRUCT_TYPE(audio_cue, audio_cue_members);
