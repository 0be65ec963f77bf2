/* The descriptors of the records, and the [kind, struct] pair round each. */
#include "record/record.h"

static const char *const origin_names[] = {
    [ORIGIN_SCRIPT] = "script",
    [ORIGIN_CLIENT] = "client",
    [ORIGIN_RENDERER] = "renderer",
};
const struct type type_origin = ENUM_TYPE("origin", origin_names);

static const char *const asker_kind_names[] = {
    [ASKER_SCRIPT] = "script", [ASKER_CLIENT] = "client", [ASKER_RULE] = "rule",
    [ASKER_HOST] = "host",     [ASKER_STEP] = "step",     [ASKER_REACTION] = "reaction",
    [ASKER_CHOICE] = "choice", [ASKER_DOES] = "does",     [ASKER_PRIORITY] = "priority",
};
const struct type type_asker_kind = ENUM_TYPE("asker_kind", asker_kind_names);

static const char *const failure_place_names[] = {
    [FAILED_IN_TICK] = "tick",
    [FAILED_IN_RENDERER] = "renderer",
    [FAILED_OUTSIDE] = "outside",
    [FAILED_IN_STEP] = "step",
};
const struct type type_failure_place = ENUM_TYPE("failure_place", failure_place_names);

static const char *const outcome_names[] = {
    [OUTCOME_DONE] = "done",
    [OUTCOME_CANCELLED] = "cancelled",
    [OUTCOME_PREEMPTED] = "preempted",
    [OUTCOME_BUSY] = "busy",
    [OUTCOME_UNREACHABLE] = "unreachable",
};
const struct type type_outcome = ENUM_TYPE("outcome", outcome_names);

static const char *const drift_cause_names[] = {
    [CAUSE_STALL] = "stall",     [CAUSE_BRANCH] = "branch",   [CAUSE_AVOIDANCE] = "avoidance",
    [CAUSE_PARTNER] = "partner", [CAUSE_CHANNEL] = "channel",
};
const struct type type_drift_cause = ENUM_TYPE("drift_cause", drift_cause_names);

static const char *const recovery_names[] = {
    [RECOVERY_ROUTE] = "route", [RECOVERY_CUT] = "cut",       [RECOVERY_SCALE] = "scale",
    [RECOVERY_IDLE] = "idle",   [RECOVERY_RESYNC] = "resync",
};
const struct type type_recovery = ENUM_TYPE("recovery", recovery_names);

static const struct member expectation_members[] = {
    {0, "name", &type_text, offsetof(struct expectation, name)},
    {1, "query", &type_text, offsetof(struct expectation, query)},
};
static const struct type type_expectation = STRUCT_TYPE(expectation, expectation_members);
static const struct type type_expectations = LIST_TYPE("expectations", &type_expectation);

static const struct member header_members[] = {
    {0, "format", &type_int, offsetof(struct header, format)},
    {1, "version", &type_text, offsetof(struct header, version)},
    {2, "sequencer", &type_int, offsetof(struct header, sequencer)},
    {3, "paths", &type_int, offsetof(struct header, paths)},
    {4, "hearing", &type_int, offsetof(struct header, hearing)},
    {5, "renderer", &type_int, offsetof(struct header, renderer)},
    {6, "seed", &type_hash, offsetof(struct header, seed)},
    {7, "content_hash", &type_hash, offsetof(struct header, content_hash)},
    {8, "tick_rate", &type_int, offsetof(struct header, tick_rate)},
    {9, "frame_rate", &type_int, offsetof(struct header, frame_rate)},
    {10, "realtime", &type_bool, offsetof(struct header, realtime)},
    {11, "parent", &type_text, offsetof(struct header, parent)},
    {12, "fork_tick", &type_int, offsetof(struct header, fork_tick)},
    {13, "expectations", &type_expectations, offsetof(struct header, expectations)},
    {14, "host_hooks", &type_int, offsetof(struct header, host_hooks)},
    {15, "extra_stalls", &type_bool, offsetof(struct header, extra_stalls)},
};
static const struct type type_header = STRUCT_TYPE(header, header_members);

static const struct member field_record_members[] = {
    {0, "id", &type_int, offsetof(struct field_record, id)},
    {1, "table", &type_text, offsetof(struct field_record, table)},
    {2, "name", &type_text, offsetof(struct field_record, name)},
    {3, "type", &type_text, offsetof(struct field_record, type)},
};
static const struct type type_field_record = STRUCT_TYPE(field_record, field_record_members);

static const struct member source_members[] = {
    {0, "name", &type_text, offsetof(struct source, name)},
    {1, "text", &type_text, offsetof(struct source, text)},
};
static const struct type type_source = STRUCT_TYPE(source, source_members);

static const struct member level_record_members[] = {
    {0, "encoded", &type_bytes, offsetof(struct level_record, encoded)},
};
static const struct type type_level_record = STRUCT_TYPE(level_record, level_record_members);

static const struct member mark_members[] = {
    {0, "tick", &type_int, offsetof(struct mark, tick)},
    {1, "hash", &type_hash, offsetof(struct mark, hash)},
};
static const struct type type_mark = STRUCT_TYPE(mark, mark_members);

static const struct member end_members[] = {
    {0, "ticks", &type_int, offsetof(struct end, ticks)},
    {1, "ops", &type_int, offsetof(struct end, ops)},
    {2, "hash", &type_hash, offsetof(struct end, hash)},
    {3, "error", &type_text, offsetof(struct end, error)},
    {4, "failed_in", &type_failure_place, offsetof(struct end, failed_in)},
    {5, "file", &type_text, offsetof(struct end, file)},
    {6, "line", &type_int, offsetof(struct end, line)},
    {7, "traceback", &type_text, offsetof(struct end, traceback)},
    {8, "failed_tick", &type_int, offsetof(struct end, failed_tick)},
};
static const struct type type_end = STRUCT_TYPE(end, end_members);

static const struct member keyframe_members[] = {
    {0, "tick", &type_int, offsetof(struct keyframe, tick)},
    {1, "state_hash", &type_hash, offsetof(struct keyframe, state_hash)},
    {2, "rows", &type_int, offsetof(struct keyframe, rows)},
};
static const struct type type_keyframe = STRUCT_TYPE(keyframe, keyframe_members);

static const struct member change_members[] = {
    {0, "table", &type_int, offsetof(struct change, table)},
    {1, "entity", &type_text, offsetof(struct change, entity)},
    {2, "name", &type_text, offsetof(struct change, name)},
    {3, "id", &type_int, offsetof(struct change, id)},
    {4, "index", &type_int, offsetof(struct change, index)},
    {5, "op", &type_int, offsetof(struct change, op)},
    {6, "gone", &type_bool, offsetof(struct change, gone)},
    {7, "cells", &type_cbor, offsetof(struct change, cells)},
};
static const struct type type_change = STRUCT_TYPE(change, change_members);

static const struct member input_members[] = {
    {0, "origin", &type_origin, offsetof(struct input, origin)},
    {1, "kind", &type_text, offsetof(struct input, kind)},
    {2, "command", &type_text, offsetof(struct input, command)},
    {3, "dump", &type_text, offsetof(struct input, dump)},
    {100, "line", &type_int, offsetof(struct input, line)},
};
static const struct type type_input = STRUCT_TYPE(input, input_members);

static const struct member path_answer_members[] = {
    {0, "actor", &type_text, offsetof(struct path_answer, actor)},
    {1, "points", &type_points, offsetof(struct path_answer, points)},
    {2, "walked", &type_bool, offsetof(struct path_answer, walked)},
};
static const struct type type_path_answer = STRUCT_TYPE(path_answer, path_answer_members);

static const struct member hearing_answer_members[] = {
    {0, "sound", &type_text, offsetof(struct hearing_answer, sound)},
    {1, "source", &type_text, offsetof(struct hearing_answer, source)},
    {2, "listener", &type_text, offsetof(struct hearing_answer, listener)},
    {3, "op", &type_int, offsetof(struct hearing_answer, op)},
    {4, "heard", &type_bool, offsetof(struct hearing_answer, heard)},
    {5, "direct_m", &type_milli, offsetof(struct hearing_answer, direct_mm)},
    {6, "path_m", &type_milli, offsetof(struct hearing_answer, path_mm)},
};
static const struct type type_hearing_answer = STRUCT_TYPE(hearing_answer, hearing_answer_members);

static const struct member asker_members[] = {
    {0, "kind", &type_asker_kind, offsetof(struct asker, kind)},
    {1, "line", &type_int, offsetof(struct asker, line)},
    {2, "hook", &type_text, offsetof(struct asker, hook)},
    {3, "interaction", &type_int, offsetof(struct asker, interaction)},
    {4, "op", &type_int, offsetof(struct asker, op)},
    {5, "input", &type_int, offsetof(struct asker, input)},
};
static const struct type type_asker = STRUCT_TYPE(asker, asker_members);

static const struct member interaction_news_members[] = {
    {0, "id", &type_int, offsetof(struct interaction_news, id)},
    {1, "name", &type_text, offsetof(struct interaction_news, name)},
    {2, "actor", &type_text, offsetof(struct interaction_news, actor)},
    {3, "asked_ms", &type_time, offsetof(struct interaction_news, asked_us)},
    {4, "start_ms", &type_maybe_time, offsetof(struct interaction_news, start_us)},
    {5, "end_ms", &type_maybe_time, offsetof(struct interaction_news, end_us)},
    {6, "outcome", &type_outcome, offsetof(struct interaction_news, outcome)},
    {7, "failed_step", &type_int, offsetof(struct interaction_news, failed_step)},
    {8, "reason", &type_text, offsetof(struct interaction_news, reason)},
    {9, "offers", &type_scored_offers, offsetof(struct interaction_news, offers)},
    {100, "asked_by", &type_asker, offsetof(struct interaction_news, asked_by)},
    {101, "cancelled_by", &type_asker, offsetof(struct interaction_news, cancelled_by)},
    {102, "cancelled_ms", &type_time, offsetof(struct interaction_news, cancelled_us)},
};
static const struct type type_interaction_news =
    STRUCT_TYPE(interaction_news, interaction_news_members);

static const struct member failed_step_members[] = {
    {0, "interaction", &type_int, offsetof(struct failed_step, interaction)},
    {1, "at_ms", &type_time, offsetof(struct failed_step, at_us)},
    {2, "step", &type_int, offsetof(struct failed_step, step)},
    {3, "outcome", &type_outcome, offsetof(struct failed_step, outcome)},
    {4, "reason", &type_text, offsetof(struct failed_step, reason)},
    {5, "passed_over", &type_bool, offsetof(struct failed_step, passed_over)},
    {100, "line", &type_int, offsetof(struct failed_step, line)},
};
static const struct type type_failed_step = STRUCT_TYPE(failed_step, failed_step_members);

static const struct member arrival_members[] = {
    {0, "tick", &type_int, offsetof(struct arrival, tick)},
    {1, "at_ms", &type_time, offsetof(struct arrival, at_us)},
};
static const struct type type_arrival = STRUCT_TYPE(arrival, arrival_members);

static const struct member freeze_members[] = {
    {0, "at_ms", &type_time, offsetof(struct freeze, at_us)},
    {1, "for_ms", &type_time, offsetof(struct freeze, for_us)},
};
static const struct type type_freeze = STRUCT_TYPE(freeze, freeze_members);

static const struct member frames_members[] = {
    {0, "at_ms", &type_time, offsetof(struct frames, at_us)},
    {1, "gaps_ms", &type_times, offsetof(struct frames, gaps_us)},
};
static const struct type type_frames = STRUCT_TYPE(frames, frames_members);

static const struct member timing_members[] = {
    {0, "op", &type_int, offsetof(struct timing, op)},
    {1, "start_ms", &type_maybe_time, offsetof(struct timing, start_us)},
    {2, "end_ms", &type_maybe_time, offsetof(struct timing, end_us)},
    {3, "withdrawn", &type_bool, offsetof(struct timing, withdrawn)},
    {4, "cause", &type_drift_cause, offsetof(struct timing, cause)},
    {5, "blocker", &type_int, offsetof(struct timing, blocker)},
    {6, "blocked_on", &type_text, offsetof(struct timing, blocked_on)},
};
static const struct type type_timing = STRUCT_TYPE(timing, timing_members);

static const struct member skip_members[] = {
    {0, "op", &type_int, offsetof(struct skip, op)},
    {1, "controller", &type_int, offsetof(struct skip, controller)},
};
static const struct type type_skip = STRUCT_TYPE(skip, skip_members);

static const struct member episode_members[] = {
    {0, "id", &type_int, offsetof(struct episode, id)},
    {1, "actor", &type_text, offsetof(struct episode, actor)},
    {2, "start_ms", &type_time, offsetof(struct episode, start_us)},
    {3, "end_ms", &type_maybe_time, offsetof(struct episode, end_us)},
    {4, "peak_ms", &type_time, offsetof(struct episode, peak_us)},
    {5, "cause", &type_drift_cause, offsetof(struct episode, cause)},
    {6, "blocked_on", &type_text, offsetof(struct episode, blocked_on)},
    {7, "op", &type_int, offsetof(struct episode, op)},
    {8, "blocker", &type_int, offsetof(struct episode, blocker)},
    {9, "recovered_by", &type_recovery, offsetof(struct episode, recovered_by)},
    {10, "persistent", &type_bool, offsetof(struct episode, persistent)},
};
static const struct type type_episode = STRUCT_TYPE(episode, episode_members);

static const struct member dump_entry_members[] = {
    {0, "op", &type_int, offsetof(struct dump_entry, op)},
    {1, "kind", &type_op_kind, offsetof(struct dump_entry, kind)},
    {2, "barrier", &type_bool, offsetof(struct dump_entry, barrier)},
    {3, "channels", &type_channels, offsetof(struct dump_entry, channels)},
    {4, "blocked_by", &type_int, offsetof(struct dump_entry, blocked_by)},
};
static const struct type type_dump_entry = STRUCT_TYPE(dump_entry, dump_entry_members);
static const struct type type_dump_entries = LIST_TYPE("dump_entries", &type_dump_entry);

static const struct member dump_members[] = {
    {0, "at_ms", &type_time, offsetof(struct dump, at_us)},
    {1, "reason", &type_text, offsetof(struct dump, reason)},
    {2, "total", &type_int, offsetof(struct dump, total)},
    {3, "entries", &type_dump_entries, offsetof(struct dump, entries)},
};
static const struct type type_dump = STRUCT_TYPE(dump, dump_members);

static const struct member overrule_members[] = {
    {0, "op", &type_int, offsetof(struct overrule, op)},
    {1, "by", &type_int, offsetof(struct overrule, by)},
    {2, "at_ms", &type_time, offsetof(struct overrule, at_us)},
    {3, "entity", &type_text, offsetof(struct overrule, entity)},
    {4, "field", &type_text, offsetof(struct overrule, field)},
};
static const struct type type_overrule = STRUCT_TYPE(overrule, overrule_members);

static const struct member scene_members[] = {
    {0, "at_ms", &type_time, offsetof(struct scene, at_us)},
    {1, "cues", &type_int, offsetof(struct scene, cues)},
};
static const struct type type_scene = STRUCT_TYPE(scene, scene_members);

const struct record_about record_kinds[RECORD_KIND_COUNT] = {
    [RECORD_HEADER] = {"header", &type_header, RECORD_OF_PREAMBLE},
    [RECORD_FIELD] = {"field", &type_field_record, RECORD_OF_PREAMBLE},
    [RECORD_SOURCE] = {"source", &type_source, RECORD_OF_PREAMBLE},
    [RECORD_LEVEL] = {"level", &type_level_record, RECORD_OF_PREAMBLE},
    [RECORD_TICK] = {"tick", &type_mark, RECORD_OF_STRUCTURE},
    [RECORD_END] = {"end", &type_end, RECORD_OF_STRUCTURE},
    [RECORD_KEYFRAME] = {"keyframe", &type_keyframe, RECORD_OF_STRUCTURE},
    [RECORD_SAVED] = {"saved", &type_change, RECORD_OF_SIM},
    [RECORD_CHANGE] = {"change", &type_change, RECORD_OF_SIM},
    [RECORD_INPUT] = {"input", &type_input, RECORD_OF_SIM},
    [RECORD_OP] = {"op", &type_op, RECORD_OF_SIM},
    [RECORD_PATH] = {"path", &type_path_answer, RECORD_OF_SIM},
    [RECORD_HEARING] = {"hearing", &type_hearing_answer, RECORD_OF_SIM},
    [RECORD_INTERACTION] = {"interaction", &type_interaction_news, RECORD_OF_SIM},
    [RECORD_ARRIVAL] = {"arrival", &type_arrival, RECORD_OF_CLOCK},
    [RECORD_FREEZE] = {"freeze", &type_freeze, RECORD_OF_CLOCK},
    [RECORD_FRAMES] = {"frames", &type_frames, RECORD_OF_CLOCK},
    [RECORD_TIMING] = {"timing", &type_timing, RECORD_OF_RENDERER},
    [RECORD_CUE] = {"cue", &type_cue, RECORD_OF_RENDERER},
    [RECORD_SKIP] = {"skip", &type_skip, RECORD_OF_RENDERER},
    [RECORD_EPISODE] = {"episode", &type_episode, RECORD_OF_RENDERER},
    [RECORD_DUMP] = {"dump", &type_dump, RECORD_OF_RENDERER},
    [RECORD_OVERRULE] = {"overrule", &type_overrule, RECORD_OF_RENDERER},
    [RECORD_SCENE] = {"scene", &type_scene, RECORD_OF_RENDERER},
    [RECORD_RECAP] = {"recap", &type_cue, RECORD_OF_RENDERER},
    [RECORD_AUDIO] = {"audio", &type_audio_cue, RECORD_OF_AUDIO},
    [RECORD_CHARACTER] = {"character", &type_character_cue, RECORD_OF_AUDIO},
    [RECORD_HOOK] = {"hook", &type_hook_actions, RECORD_OF_SIM},
    [RECORD_FAILED_STEP] = {"failed_step", &type_failed_step, RECORD_OF_SIM},
};

struct span record_put(struct bytes *out, enum record_kind kind, const void *value) {
    size_t start = out->size;
    codec_put_array(out, 2);
    codec_put_number(out, kind);
    size_t end = codec_put(out, record_kinds[kind].type, value);
    return out->failed ? (struct span){0} : (struct span){out->data + start, end - start};
}

enum codec_result record_take(struct span *in, struct record *record) {
    struct span before = *in;
    enum codec_result result = codec_take_pair(in, &record->kind, &record->body);
    record->whole = (struct span){before.data, before.size - in->size};
    return result;
}

enum status record_get(const struct record *record, struct arena *arena, void *value,
                       struct error *error) {
    ENSURE(record->kind < RECORD_KIND_COUNT);
    return codec_get(record->body, record_kinds[record->kind].type, arena, value, error);
}

struct span record_substance(const struct record *record) {
    struct span body = record->body;
    struct span rest = body;
    if (codec_enter_map(&rest))
        return body;
    size_t left = rest.size;
    uint64_t key = 0;
    struct span item;
    while (!codec_take_entry(&rest, &key, &item) && key < FIRST_NOTE_KEY)
        left = rest.size;
    return (struct span){body.data, body.size - left};
}

bool record_equal(const struct record *a, const struct record *b) {
    return a->kind == b->kind &&
           (span_equal(a->body, b->body) || span_equal(record_substance(a), record_substance(b)));
}
