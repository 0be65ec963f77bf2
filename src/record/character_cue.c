/* The description of a character's cue. */
#include "record/character_cue.h"

static const char *const character_cue_kind_names[] = {
    [CHARACTER_NONE] = NULL,       [CHARACTER_STATE] = "state",   [CHARACTER_FOOTSTEP] = "footstep",
    [CHARACTER_EVENT] = "event",   [CHARACTER_EFFECT] = "effect", [CHARACTER_WET] = "wet",
    [CHARACTER_CLOTH] = "cloth",   [CHARACTER_JUMP] = "jump",     [CHARACTER_LANDING] = "landing",
    [CHARACTER_BREATH] = "breath",
};
const struct type type_character_cue_kind =
    ENUM_TYPE("character_cue_kind", character_cue_kind_names);

static const struct member character_cue_members[] = {
    {0, "cue", &type_character_cue_kind, offsetof(struct character_cue, kind)},
    {1, "at_ms", &type_time, offsetof(struct character_cue, at_us)},
    {2, "op", &type_int, offsetof(struct character_cue, op)},
    {3, "actor", &type_text, offsetof(struct character_cue, actor)},
    {4, "at", &type_point, offsetof(struct character_cue, at)},
    {5, "sound", &type_text, offsetof(struct character_cue, sound)},
    {6, "foot", &type_text, offsetof(struct character_cue, foot)},
    {7, "key", &type_text, offsetof(struct character_cue, key)},
    {8, "previous_key", &type_text, offsetof(struct character_cue, previous_key)},
    {9, "material", &type_text, offsetof(struct character_cue, material)},
    {10, "layer", &type_text, offsetof(struct character_cue, layer)},
    {11, "event", &type_text, offsetof(struct character_cue, event)},
    {12, "vfx", &type_text, offsetof(struct character_cue, vfx)},
    {13, "speed", &type_maybe_milli, offsetof(struct character_cue, speed)},
    {14, "wetness", &type_maybe_milli, offsetof(struct character_cue, wetness)},
    {15, "impact", &type_maybe_milli, offsetof(struct character_cue, impact)},
    {16, "elbow_speed", &type_maybe_milli, offsetof(struct character_cue, elbow_speed)},
    {17, "gait", &type_text, offsetof(struct character_cue, gait)},
    {18, "action", &type_text, offsetof(struct character_cue, action)},
    {19, "zone", &type_text, offsetof(struct character_cue, zone)},
    {20, "airborne", &type_bool, offsetof(struct character_cue, airborne)},
    {21, "steps", &type_int, offsetof(struct character_cue, steps)},
    {22, "phase", &type_text, offsetof(struct character_cue, phase)},
    {23, "duration_ms", &type_time, offsetof(struct character_cue, duration_us)},
    {24, "intensity", &type_maybe_milli, offsetof(struct character_cue, intensity)},
    {25, "emotion", &type_text, offsetof(struct character_cue, emotion)},
    {26, "engaged", &type_text, offsetof(struct character_cue, engaged)},
    {27, "rhythmic", &type_bool, offsetof(struct character_cue, rhythmic)},
};
const struct type type_character_cue = STRUCT_TYPE(character_cue, character_cue_members);
