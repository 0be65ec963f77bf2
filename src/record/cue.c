/* The description of a cue. */
#include "record/cue.h"

static const char *const cue_kind_names[] = {
    [CUE_NONE] = NULL,
    [CUE_CLIP] = "clip",
    [CUE_CLIP_END] = "clip_end",
    [CUE_MOVE] = "move",
    [CUE_STOP] = "stop",
    [CUE_PLACE] = "place",
    [CUE_PARENT] = "parent",
    [CUE_SPAWN] = "spawn",
    [CUE_REMOVE] = "remove",
    [CUE_VARS] = "vars",
    [CUE_SOUND] = "sound",
    [CUE_VFX] = "vfx",
    [CUE_UI] = "ui",
    [CUE_HEAR] = "hear",
    [CUE_DOOR] = "door",
    [CUE_DEMOLISH] = "demolish",
    [CUE_SEE] = "see",
    [CUE_LOSE] = "lose",
    [CUE_FOLEY] = "foley",
    [CUE_VOICE] = "voice",
    [CUE_TUNE] = "tune",
};
const struct type type_cue_kind = ENUM_TYPE("cue_kind", cue_kind_names);

static const char *const clip_outcome_names[] = {
    [CLIP_NONE] = NULL,
    [CLIP_PLAYED] = "played",
    [CLIP_CUT] = "cut",
    [CLIP_SKIPPED] = "skipped",
};
const struct type type_clip_outcome = ENUM_TYPE("clip_outcome", clip_outcome_names);

static const struct member cue_members[] = {
    {0, "cue", &type_cue_kind, offsetof(struct cue, kind)},
    {1, "at_ms", &type_time, offsetof(struct cue, at_us)},
    {2, "op", &type_int, offsetof(struct cue, op)},
    {3, "actor", &type_text, offsetof(struct cue, actor)},
    {4, "points", &type_points, offsetof(struct cue, points)},
    {5, "speed", &type_milli, offsetof(struct cue, speed)},
    {6, "duration_ms", &type_time, offsetof(struct cue, duration_us)},
    {7, "arc_m", &type_milli, offsetof(struct cue, arc_mm)},
    {8, "at", &type_maybe_point, offsetof(struct cue, at)},
    {9, "facing", &type_maybe_milli, offsetof(struct cue, facing)},
    {10, "controller", &type_int, offsetof(struct cue, controller)},
    {11, "clip", &type_text, offsetof(struct cue, clip)},
    {12, "part", &type_text, offsetof(struct cue, part)},
    {13, "offset_ms", &type_time, offsetof(struct cue, offset_us)},
    {14, "rate", &type_milli, offsetof(struct cue, rate)},
    {15, "blend_ms", &type_time, offsetof(struct cue, blend_us)},
    {16, "loop", &type_bool, offsetof(struct cue, loop)},
    {17, "ik", &type_text, offsetof(struct cue, ik)},
    {18, "ik_at", &type_maybe_point, offsetof(struct cue, ik_at)},
    {19, "outcome", &type_clip_outcome, offsetof(struct cue, outcome)},
    {20, "parent", &type_text, offsetof(struct cue, parent)},
    {21, "socket", &type_text, offsetof(struct cue, socket)},
    {22, "like", &type_text, offsetof(struct cue, like)},
    {23, "sound", &type_text, offsetof(struct cue, sound)},
    {24, "source", &type_text, offsetof(struct cue, source)},
    {25, "vfx", &type_text, offsetof(struct cue, vfx)},
    {26, "ui", &type_text, offsetof(struct cue, ui)},
    {27, "event", &type_text, offsetof(struct cue, event)},
    {28, "vars", &type_vars, offsetof(struct cue, vars)},
    {29, "door", &type_text, offsetof(struct cue, door)},
    {30, "open", &type_maybe_bool, offsetof(struct cue, open)},
    {31, "locked", &type_maybe_bool, offsetof(struct cue, locked)},
    {32, "radius_m", &type_milli, offsetof(struct cue, radius_mm)},
    {33, "direction", &type_direction, offsetof(struct cue, direction)},
    {34, "tuning", &type_tuning, offsetof(struct cue, tuning)},
};
const struct type type_cue = STRUCT_TYPE(cue, cue_members);
