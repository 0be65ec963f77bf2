/* The plain structs and enums that are recorded, each declared once. structs.h expands the C types
 * from these rows, and structs.c their descriptors (see expand.inl).
 *
 * STRUCT(tag, its items...)   declares `struct TAG` and `type_TAG`.
 * ITEM(tag, key, name in C, name in JSON, type from type.h or from above)
 * LIST(tag, item's tag)       declares `struct TAG`, with `items` and `count`, and `type_TAG`.
 * ENUM(descriptor, tag, name, VALUE(enumerator, name in JSON)...)
 *
 * Recordings store keys and the numbers of enumerators, so a new ITEM or VALUE goes last. Keys from
 * 100 up are annotations: see FIRST_NOTE_KEY. A member of an enum type is an int64_t. */
/* clang-format off */

/* ---- Parts of operations */

/* How a number changes by itself; see trend.h. In a `set` step, an unset member is kept. */
STRUCT(trend,
    ITEM(trend, 0, rate, "rate", type_maybe_nano) /* billionths a second */
    ITEM(trend, 1, min, "min", type_maybe_milli)
    ITEM(trend, 2, max, "max", type_maybe_milli)
    /* Thresholds whose crossing is reported, ascending. */
    ITEM(trend, 3, levels, "levels", type_levels)
    /* With a rate: when it had its value; in an operation, the stamp. */
    ITEM(trend, 4, since_us, "since_ms", type_time)
    /* The fraction of a thousandth that the value leaves out, in 10^-15. */
    ITEM(trend, 5, carry, "carry", type_int)
    ITEM(trend, 6, drops_levels, "drops_levels", type_bool) /* only in a `set` step */
)

STRUCT(var,
    ITEM(var, 0, name, "name", type_text)
    ITEM(var, 1, value, "value", type_value)
    ITEM(var, 2, trend, "trend", type_trend)
)
LIST(vars, var)

/* Ties a name to the entity that had it, by that entity's `born`. See sim/state/holders.h. */
STRUCT(pin,
    ITEM(pin, 0, entity, "entity", type_text)
    ITEM(pin, 1, born, "born", type_int)
)
LIST(pins, pin)

/* A timeline on which operations queue in the renderer. It belongs to an entity; or, if `entity` is
 * NULL, it is temporary channel number `slot` of operation `op`. */
STRUCT(channel,
    ITEM(channel, 0, entity, "entity", type_text)
    ITEM(channel, 1, op, "op", type_int)
    ITEM(channel, 2, slot, "slot", type_int)
    ITEM(channel, 3, mask, "mask", type_int) /* a bit for each part of the entity */
    /* From `also_blocks`: the simulation did not wait for this channel. */
    ITEM(channel, 4, blocks_only, "blocks_only", type_bool)
)
LIST(channels, channel)

/* One clip of an ARB (animation request block). The controllers of one role form a track. They are
 * consecutive, with the skippable ones last. */
STRUCT(controller,
    ITEM(controller, 0, track, "track", type_int)
    ITEM(controller, 1, actor, "actor", type_text)
    ITEM(controller, 2, part, "part", type_text)
    ITEM(controller, 3, mask, "mask", type_int)
    ITEM(controller, 4, clip, "clip", type_text)
    /* When the simulation expects it to start, from the operation's stamp. */
    ITEM(controller, 5, start_us, "start_ms", type_time)
    ITEM(controller, 6, length_us, "length_ms", type_time)
    ITEM(controller, 7, blend_out_us, "blend_out_ms", type_time)
    /* If not 0, how long it holds its role, instead of length - blend. */
    ITEM(controller, 8, for_us, "for_ms", type_time)
    ITEM(controller, 9, sync, "sync", type_int) /* its sync group, from 1 */
    ITEM(controller, 10, interruptible, "interruptible", type_bool)
    ITEM(controller, 11, loop, "loop", type_bool)
    ITEM(controller, 12, skippable, "skippable", type_bool)
    ITEM(controller, 13, max_rate, "max_rate", type_milli) /* 0 if it may not play faster */
    ITEM(controller, 14, branches_us, "branch_at_ms", type_times)
    /* The entity or part that it reaches for; NULL for a plain point. */
    ITEM(controller, 15, ik, "ik", type_text)
    ITEM(controller, 16, ik_at, "ik_at", type_maybe_point)
    /* Root motion: no points, or the start and the end. */
    ITEM(controller, 17, moves, "moves", type_points)
)
LIST(controllers, controller)

/* A moment in a controller's clip, or in a move. An event with a handler has the channel (op,
 * slot). An event without one names a sound or effect that the renderer plays by itself. */
STRUCT(event,
    ITEM(event, 0, controller, "controller", type_int)
    ITEM(event, 1, name, "name", type_text)
    ITEM(event, 2, at_us, "at_ms", type_time)
    ITEM(event, 3, slot, "slot", type_int)
    ITEM(event, 4, sound, "sound", type_text)
    ITEM(event, 5, vfx, "vfx", type_text)
    /* Its key in the sound matrix of the actor's character. */
    ITEM(event, 6, matrix, "matrix", type_text)
    /* If the actor has a character, character audio chooses the sound. */
    ITEM(event, 7, foley, "foley", type_bool)
)
LIST(events, event)

/* Where a `stop` ends one track: the controllers after this one are dropped. */
STRUCT(ending,
    ITEM(ending, 0, controller, "controller", type_int)
    ITEM(ending, 1, dropped, "dropped", type_bool) /* this controller is dropped too */
    /* Where the clip is cut; unset if it finishes. */
    ITEM(ending, 2, clip_us, "clip_ms", type_maybe_time)
    /* Where root motion leaves the actor, if it is cut short. */
    ITEM(ending, 3, moves_to, "moves_to", type_maybe_point)
)
LIST(endings, ending)

/* A change to how ambient sounds play. A setting that is not set keeps its value. */
STRUCT(tuning,
    ITEM(tuning, 0, on, "on", type_maybe_bool)
    ITEM(tuning, 1, min_mm, "min_m", type_maybe_milli)
    ITEM(tuning, 2, max_mm, "max_m", type_maybe_milli)
    ITEM(tuning, 3, falloff, "falloff", type_falloff)
    ITEM(tuning, 4, volume, "volume", type_maybe_milli)
    ITEM(tuning, 5, bed, "bed", type_bool) /* it applies only to the bed, the background loop */
)

/* Who or what plays one role of an interaction. */
STRUCT(binding,
    ITEM(binding, 0, entity, "entity", type_text)
    ITEM(binding, 1, part, "part", type_text)
    ITEM(binding, 2, at, "at", type_maybe_point) /* a point instead of an entity */
    ITEM(binding, 3, group, "group", type_text) /* the group that it is in; see content/groups.h */
    ITEM(binding, 4, all, "all", type_text)     /* a tag or an entry, to be listed when it starts */
    /* If it came from a variable: the entity's `born`, so that no later namesake plays the role. */
    ITEM(binding, 5, born, "born", type_maybe_int)
)
LIST(bindings, binding)

/* An interaction to be started, with its roles in the order that it declares them. */
STRUCT(request,
    ITEM(request, 0, name, "do", type_text)
    ITEM(request, 1, roles, "with", type_bindings)
)

/* ---- Parts of cues */

ENUM(type_clip_outcome, clip_outcome, "clip_outcome",
    VALUE(CLIP_NONE, NULL) VALUE(CLIP_PLAYED, "played") VALUE(CLIP_CUT, "cut")
    VALUE(CLIP_SKIPPED, "skipped")
)

/* What a caption reports about its sound. */
ENUM(type_caption_news, caption_news, "caption_news",
    VALUE(NEWS_NONE, NULL) VALUE(NEWS_PLAYS, "plays") VALUE(NEWS_BEGINS, "begins")
    VALUE(NEWS_MOVES, "moves") VALUE(NEWS_FADES, "fades")
)

ENUM(type_reverb_tail, reverb_tail, "reverb_tail",
    VALUE(TAIL_NONE, NULL) VALUE(TAIL_SMALL_ROOM, "small_room") VALUE(TAIL_ROOM, "room")
    VALUE(TAIL_HALL, "hall") VALUE(TAIL_HIGH_HALL, "high_hall") VALUE(TAIL_STREET, "street")
    VALUE(TAIL_YARD, "yard") VALUE(TAIL_OPEN, "open")
)

/* ---- Parts of the state */

/* Rules set the last three. `request.name` holds the text that they need. */
ENUM(type_timer_kind, timer_kind, "timer_kind",
    VALUE(TIMER_NONE, NULL)
    VALUE(TIMER_APPLY, "apply") /* an operation that was emitted early takes effect */
    VALUE(TIMER_EMIT, "emit") /* an operation is completed, emitted and applied */
    VALUE(TIMER_START, "start") /* an interaction is requested */
    VALUE(TIMER_REACT, "react") /* the same, unless its actor is already doing that interaction */
    VALUE(TIMER_WAKE, "wake") /* an entity's rest ends */
    /* A walker reaches a door; the operation is emitted if the door is closed. */
    VALUE(TIMER_REACH, "reach")
    VALUE(TIMER_COMMAND, "command") /* a command, given as JSON, is run */
    VALUE(TIMER_HOOK, "hook") /* on_timer is called with that name */
    /* The hook on_idle is not called again until this is due, or ever if `due_us` is 0. */
    VALUE(TIMER_IDLE, "idle")
)

STRUCT(shun,
    ITEM(shun, 0, name, "do", type_text)
    ITEM(shun, 1, entity, "entity", type_text)
)
LIST(shun_list, shun)

/* Offers that ended busy or unreachable, which the actor does not try again before `until_us`. */
STRUCT(shuns,
    ITEM(shuns, 0, offers, "offers", type_shun_list)
    ITEM(shuns, 1, until_us, "until_ms", type_time)
)

/* ---- Records that frame a recording */

/* An SQL query that the session must make true. */
STRUCT(expectation,
    ITEM(expectation, 0, name, "name", type_text)
    ITEM(expectation, 1, query, "query", type_text)
)
LIST(expectations, expectation)

ENUM(type_invariant_kind, invariant_kind, "invariant_kind",
    VALUE(INVARIANT_NONE, NULL) VALUE(INVARIANT_NEVER, "never") VALUE(INVARIANT_SOMETIMES, "sometimes")
)

/* An entry of a scenario's `never` or `sometimes`. See content/invariants.h. */
STRUCT(declared_invariant,
    ITEM(declared_invariant, 0, name, "name", type_text)
    ITEM(declared_invariant, 1, kind, "kind", type_invariant_kind)
    ITEM(declared_invariant, 2, hash, "hash", type_hash)
    ITEM(declared_invariant, 3, line, "line", type_int)
)
LIST(declared_invariants, declared_invariant)

STRUCT(header,
    ITEM(header, 0, format, "format", type_int)
    ITEM(header, 1, version, "version", type_text) /* of the release that wrote it */
    /* Behaviour versions: each is raised when a release changes those results on purpose. */
    ITEM(header, 2, sequencer, "sequencer", type_int)
    ITEM(header, 3, paths, "paths", type_int)
    ITEM(header, 4, hearing, "hearing", type_int)
    ITEM(header, 5, renderer, "renderer", type_int)
    ITEM(header, 6, seed, "seed", type_hash)
    ITEM(header, 7, content_hash, "content_hash", type_hash)
    ITEM(header, 8, tick_rate, "tick_rate", type_int)
    ITEM(header, 9, frame_rate, "frame_rate", type_int)
    ITEM(header, 10, realtime, "realtime", type_bool)
    /* For a fork, a save or a loaded session: the uid of the session that it came from, */
    ITEM(header, 11, parent, "parent", type_text)
    /* and the first tick that it does not share with that session. */
    ITEM(header, 12, fork_tick, "fork_tick", type_int)
    ITEM(header, 13, expectations, "expectations", type_expectations)
    /* Bit n is set if the host had a C hook of kind n. */
    ITEM(header, 14, host_hooks, "host_hooks", type_int)
    /* It had stalls that are not in its scenario. */
    ITEM(header, 15, extra_stalls, "extra_stalls", type_bool)
    /* If not 0, the log has no earlier tick. It opens with a snapshot of the tick before this. */
    ITEM(header, 16, first_tick, "first_tick", type_int)
    ITEM(header, 17, save, "save", type_bool) /* the log is a save: it has only that snapshot */
    /* Its sources come from a recording of sequencer 1, and are read as that read them. */
    ITEM(header, 18, as_recorded, "as_recorded", type_bool)
    ITEM(header, 19, invariants, "invariants", type_declared_invariants)
)

/* Declares one field of the state. */
STRUCT(field_record,
    ITEM(field_record, 0, id, "id", type_int)
    ITEM(field_record, 1, table, "table", type_text)
    ITEM(field_record, 2, name, "name", type_text)
    ITEM(field_record, 3, type, "type", type_text)
)

/* A text file as it was read. The first is the scenario. */
STRUCT(source,
    ITEM(source, 0, name, "name", type_text)
    ITEM(source, 1, text, "text", type_text)
)

STRUCT(level_record,
    ITEM(level_record, 0, encoded, "encoded", type_bytes)
)

/* Closes a tick. The hash chains everything that the simulation has done so far. */
STRUCT(mark,
    ITEM(mark, 0, tick, "tick", type_int)
    ITEM(mark, 1, hash, "hash", type_hash)
)

/* Where a session failed. Recordings of the first release have FAILED_UNKNOWN. */
ENUM(type_failure_place, failure_place, "failure_place",
    VALUE(FAILED_UNKNOWN, NULL)
    VALUE(FAILED_IN_TICK, "tick") /* the tick numbered `ticks`, which did not complete */
    VALUE(FAILED_IN_RENDERER, "renderer")
    /* Memory, a disk or the host; a replay would not fail in the same way. */
    VALUE(FAILED_OUTSIDE, "outside")
    /* A mistake in the content failed a step, and the session ran on to its end. */
    VALUE(FAILED_IN_STEP, "step")
)

STRUCT(end,
    ITEM(end, 0, ticks, "ticks", type_int)
    ITEM(end, 1, ops, "ops", type_int)
    ITEM(end, 2, hash, "hash", type_hash)
    /* Why the session failed, if it did; the members below add detail. */
    ITEM(end, 3, error, "error", type_text)
    ITEM(end, 4, failed_in, "failed_in", type_failure_place)
    ITEM(end, 5, file, "file", type_text)
    ITEM(end, 6, line, "line", type_int) /* in that file */
    /* Lua's stack, innermost first, one call a line. */
    ITEM(end, 7, traceback, "traceback", type_text)
    /* For FAILED_IN_STEP; any other failure came at `ticks`. */
    ITEM(end, 8, failed_tick, "failed_tick", type_int)
)

/* Introduces a copy of the whole state at the end of a tick. */
STRUCT(keyframe,
    ITEM(keyframe, 0, tick, "tick", type_int)
    ITEM(keyframe, 1, state_hash, "state_hash", type_hash)
    ITEM(keyframe, 2, rows, "rows", type_int)
    /* Only in a snapshot. How many changes there have been since the last keyframe. */
    ITEM(keyframe, 100, changes, "changes", type_int)
    /* Only in a snapshot. The rows were read from a recording that this release does not reproduce,
     * so they may not fit the scenario as this release compiles it. */
    ITEM(keyframe, 101, foreign, "foreign", type_bool)
    /* Only in a snapshot. How many inputs there have been, so that their numbers go on. */
    ITEM(keyframe, 102, inputs, "inputs", type_int)
)

ENUM(type_snapshot_part, snapshot_part, "snapshot_part",
    VALUE(SNAPSHOT_NONE, NULL) VALUE(SNAPSHOT_RENDERER, "renderer") VALUE(SNAPSHOT_AUDIO, "audio")
    VALUE(SNAPSHOT_COVERAGE, "coverage")
)

/* A part's state is the bytes of all its pieces, joined. */
STRUCT(snapshot_piece,
    ITEM(snapshot_piece, 0, part, "part", type_snapshot_part)
    ITEM(snapshot_piece, 1, bytes, "bytes", type_bytes)
)

/* From this tick on, the session has new content. See reload.h. */
STRUCT(reload,
    ITEM(reload, 0, content_hash, "content_hash", type_hash)
    ITEM(reload, 1, scenario, "scenario", type_text) /* its path as given */
    ITEM(reload, 2, has_level, "has_level", type_bool) /* if not, the level is the preamble's */
    ITEM(reload, 3, invariants, "invariants", type_declared_invariants)
)

/* ---- The simulation's records */

/* A row of the state was added, changed or removed. Its key is (table, entity, name, id, index). */
STRUCT(change,
    ITEM(change, 0, table, "table", type_int) /* enum table */
    ITEM(change, 1, entity, "entity", type_text)
    ITEM(change, 2, name, "name", type_text)
    ITEM(change, 3, id, "id", type_int)
    ITEM(change, 4, index, "index", type_int)
    ITEM(change, 5, op, "op", type_int) /* the operation that caused the change, or 0 */
    ITEM(change, 6, gone, "gone", type_bool)
    /* A CBOR map from field id to new value, where null means the default. */
    ITEM(change, 7, cells, "cells", type_cbor)
    /* How long after the tick's start it happened, where `op` does not tell: see state/timing.h. */
    ITEM(change, 100, offset_us, "offset_ms", type_time)
)

ENUM(type_origin, origin, "origin",
    VALUE(ORIGIN_NONE, NULL) VALUE(ORIGIN_SCRIPT, "script") VALUE(ORIGIN_CLIENT, "client")
    VALUE(ORIGIN_RENDERER, "renderer")
)

/* A command that reached the simulation. */
STRUCT(input,
    ITEM(input, 0, origin, "origin", type_origin)
    ITEM(input, 1, kind, "kind", type_text)
    ITEM(input, 2, command, "command", type_text) /* JSON */
    ITEM(input, 3, dump, "dump", type_text) /* the reason, if the command asks for a queue dump */
    ITEM(input, 100, line, "line", type_int)
)

/* The result of a path query. */
STRUCT(path_answer,
    ITEM(path_answer, 0, actor, "actor", type_text)
    ITEM(path_answer, 1, points, "points", type_points) /* none if there is no path */
    /* The actor and points are left out: the next route operation has them. */
    ITEM(path_answer, 2, walked, "walked", type_bool)
)

/* A link to cross, unless that is done or under way, and the walk from its far end. */
STRUCT(journey_leg,
    ITEM(journey_leg, 0, link, "link", type_text)
    ITEM(journey_leg, 1, points, "points", type_points)
)
LIST(journey_legs, journey_leg)

/* What a route has left to do after its current operation; see sim/steps/journey.h. */
STRUCT(journey,
    ITEM(journey, 0, legs, "legs", type_journey_legs)
    ITEM(journey, 1, speed, "speed", type_milli)
    ITEM(journey, 2, facing, "facing", type_maybe_milli) /* at its end */
    ITEM(journey, 3, stale, "stale", type_bool) /* only the end of its legs is still of use */
    ITEM(journey, 4, displaced, "displaced", type_bool) /* its walker was placed elsewhere */
)

/* A lane's latest route, if that follows its target or has `for`; see sim/steps/follow.h. */
STRUCT(pursuit,
    ITEM(pursuit, 0, step, "step", type_int) /* the route's position; 0 if there is no pursuit */
    ITEM(pursuit, 1, target, "target", type_text) /* NULL if it does not follow */
    ITEM(pursuit, 2, part, "part", type_text)
    ITEM(pursuit, 3, aim, "aim", type_point) /* the target's place that the walk was planned for */
    ITEM(pursuit, 4, settled, "settled", type_bool) /* the target was at rest there */
    ITEM(pursuit, 5, awaits, "awaits", type_bool) /* it has ended; a later step needs both */
    ITEM(pursuit, 6, arrived, "arrived", type_bool) /* it has ended at something claimed */
    ITEM(pursuit, 7, planned_us, "planned_ms", type_time)
    ITEM(pursuit, 8, look_us, "look_ms", type_time) /* its next look at the target, or 0 */
    ITEM(pursuit, 9, gives_up_us, "gives_up_ms", type_time) /* from `for`, or 0 */
    ITEM(pursuit, 10, lost_us, "lost_ms", type_maybe_time) /* since when there has been no way */
    ITEM(pursuit, 11, circles, "circles", type_int) /* plans made in a ring of followers */
)

/* Whether one listener heard one sound. */
STRUCT(hearing_answer,
    ITEM(hearing_answer, 0, sound, "sound", type_text)
    ITEM(hearing_answer, 1, source, "source", type_text)
    ITEM(hearing_answer, 2, listener, "listener", type_text)
    ITEM(hearing_answer, 3, op, "op", type_int)
    ITEM(hearing_answer, 4, heard, "heard", type_bool)
    ITEM(hearing_answer, 5, direct_mm, "direct_m", type_milli)
    ITEM(hearing_answer, 6, path_mm, "path_m", type_milli)
)

/* How an interaction ended. */
ENUM(type_outcome, outcome, "outcome",
    VALUE(OUTCOME_NONE, NULL) VALUE(OUTCOME_DONE, "done") VALUE(OUTCOME_CANCELLED, "cancelled")
    VALUE(OUTCOME_PREEMPTED, "preempted") VALUE(OUTCOME_BUSY, "busy")
    VALUE(OUTCOME_UNREACHABLE, "unreachable") VALUE(OUTCOME_BLOCKED, "blocked")
)

/* Each comment lists the members of `struct asker` that the kind sets. */
ENUM(type_asker_kind, asker_kind, "asker_kind",
    VALUE(ASKER_UNKNOWN, NULL)
    VALUE(ASKER_SCRIPT, "script") /* line, input */
    VALUE(ASKER_CLIENT, "client") /* input */
    /* line, hook; perhaps the op or interaction that triggered the hook. */
    VALUE(ASKER_RULE, "rule")
    VALUE(ASKER_HOST, "host") /* the same for a hook in C, without the line */
    VALUE(ASKER_STEP, "step") /* line, interaction; in a handler, the op that has the event */
    VALUE(ASKER_REACTION, "reaction") /* op: the sound, sighting or crossing */
    VALUE(ASKER_CHOICE, "choice")
    VALUE(ASKER_DOES, "does")
    VALUE(ASKER_PRIORITY, "priority") /* interaction: the one that pre-empted */
)

/* What asked for an interaction, or for its cancellation. */
STRUCT(asker,
    ITEM(asker, 0, kind, "kind", type_asker_kind)
    ITEM(asker, 1, line, "line", type_int)
    ITEM(asker, 2, hook, "hook", type_text) /* "on_timer" */
    ITEM(asker, 3, interaction, "interaction", type_int)
    ITEM(asker, 4, op, "op", type_int)
    ITEM(asker, 5, input, "input", type_int) /* its number among the tick's input records, from 1 */
    /* That input's number among all inputs. A step has the number of its interaction. */
    ITEM(asker, 6, command, "command", type_int)
)

/* What a snapshot keeps about the row before it, besides the row's fields. It is not hashed. */
STRUCT(provenance,
    ITEM(provenance, 0, line, "line", type_int)
    ITEM(provenance, 1, file, "file", type_text) /* NULL if `line` is in the content's sources */
    ITEM(provenance, 2, asker, "asker", type_asker)
    /* For a lane with a step in progress: how many such lanes of its entity come before it. */
    ITEM(provenance, 3, place, "place", type_int)
    /* For a timer of a clip's event: the sites that have run when it fires, as site_key gives. */
    ITEM(provenance, 4, step_site, "step_site", type_hash)
    ITEM(provenance, 5, handler_site, "handler_site", type_hash)
)

/* Part of an operation from before a load that is shown after it: a clip that has not ended or,
 * with no `clip`, a performer of an operation that has not started. */
STRUCT(inherited,
    ITEM(inherited, 0, op, "op", type_int)
    ITEM(inherited, 1, actor, "actor", type_text)
    ITEM(inherited, 2, sim_us, "sim_ms", type_time) /* when the simulation meant it to begin */
    ITEM(inherited, 3, clip, "clip", type_text)
    ITEM(inherited, 4, part, "part", type_text)
    ITEM(inherited, 5, controller, "controller", type_int)
    ITEM(inherited, 6, playing, "playing", type_bool)
)

/* One thing that was done to the world to make it fit new content. */
STRUCT(adjustment,
    ITEM(adjustment, 0, kind, "kind", type_text) /* "added", "cancelled", ... */
    ITEM(adjustment, 1, entity, "entity", type_text)
    ITEM(adjustment, 2, interaction, "interaction", type_int)
    ITEM(adjustment, 3, text, "text", type_text) /* a sentence for users */
)

/* A hook failed under `on_error: skip`, and its effects were undone. */
STRUCT(rule_error,
    ITEM(rule_error, 0, at_us, "at_ms", type_time)
    ITEM(rule_error, 1, hook, "hook", type_text) /* "on_timer" */
    ITEM(rule_error, 2, actor, "actor", type_text)
    ITEM(rule_error, 100, error, "error", type_text)
    ITEM(rule_error, 101, file, "file", type_text)
    ITEM(rule_error, 102, line, "line", type_int) /* in that file */
    ITEM(rule_error, 103, traceback, "traceback", type_text)
)

/* Why an idle actor did or did not choose an offer. */
ENUM(type_verdict, offer_verdict, "verdict",
    VALUE(VERDICT_NONE, NULL)
    VALUE(VERDICT_CHOSEN, "chosen")
    VALUE(VERDICT_OUTSCORED, "outscored")
    VALUE(VERDICT_TOO_FAR, "too_far")
    VALUE(VERDICT_UNMET, "unmet") /* its `if` condition is false */
    VALUE(VERDICT_OCCUPIED, "occupied") /* an entity that it needs is busy */
    VALUE(VERDICT_CLAIMED, "claimed")
    VALUE(VERDICT_FAILED, "failed") /* it failed recently for this actor */
    VALUE(VERDICT_UNREACHABLE, "unreachable")
)

/* One need's share of a score. All in thousandths. */
STRUCT(score_term,
    ITEM(score_term, 0, need, "need", type_text)
    ITEM(score_term, 1, value, "value", type_milli)
    ITEM(score_term, 2, urgency, "urgency", type_milli)
    ITEM(score_term, 3, relief, "relief", type_milli)
)
LIST(score_terms, score_term)

STRUCT(scored_offer,
    ITEM(scored_offer, 0, name, "do", type_text)
    ITEM(scored_offer, 1, entity, "entity", type_text)
    ITEM(scored_offer, 2, verdict, "verdict", type_verdict)
    ITEM(scored_offer, 3, score, "score", type_milli)
    ITEM(scored_offer, 4, distance_mm, "distance_m", type_milli)
    ITEM(scored_offer, 5, terms, "terms", type_score_terms)
)
LIST(scored_offers, scored_offer)

/* An update on an interaction. The first has its name; later ones have only what has changed. */
STRUCT(interaction_update,
    ITEM(interaction_update, 0, id, "id", type_int)
    ITEM(interaction_update, 1, name, "name", type_text)
    ITEM(interaction_update, 2, actor, "actor", type_text)
    ITEM(interaction_update, 3, asked_us, "asked_ms", type_time)
    ITEM(interaction_update, 4, start_us, "start_ms", type_maybe_time)
    ITEM(interaction_update, 5, end_us, "end_ms", type_maybe_time)
    ITEM(interaction_update, 6, outcome, "outcome", type_outcome)
    /* From 1, in the order written. */
    ITEM(interaction_update, 7, failed_step, "failed_step", type_int)
    ITEM(interaction_update, 8, reason, "reason", type_text)
    /* Those that its actor scored, if the actor chose it. */
    ITEM(interaction_update, 9, offers, "offers", type_scored_offers)
    /* Only in a snapshot. For each role that it claims or spawns: 1 + the `born` of the entity that
     * it got, or 0 if it has got none. */
    ITEM(interaction_update, 10, lives, "lives", type_ints)
    ITEM(interaction_update, 100, asked_by, "asked_by", type_asker) /* in the first update */
    /* When it is cancelled or pre-empted. */
    ITEM(interaction_update, 101, cancelled_by, "cancelled_by", type_asker)
    ITEM(interaction_update, 102, cancelled_us, "cancelled_ms", type_time) /* when that happened */
)

STRUCT(failed_step,
    ITEM(failed_step, 0, interaction, "interaction", type_int)
    ITEM(failed_step, 1, at_us, "at_ms", type_time)
    /* From 1, in the order written; 0 before the first. */
    ITEM(failed_step, 2, step, "step", type_int)
    ITEM(failed_step, 3, outcome, "outcome", type_outcome)
    ITEM(failed_step, 4, reason, "reason", type_text)
    /* In a handler or `on_cancel`, so the interaction went on. */
    ITEM(failed_step, 5, passed_over, "passed_over", type_bool)
    ITEM(failed_step, 100, line, "line", type_int)
)

/* A claim has joined a queue. When it leaves, another record has only the ticket, `leave_us`,
 * `outcome` and `got`. */
STRUCT(queue_wait,
    ITEM(queue_wait, 0, ticket, "ticket", type_int)
    ITEM(queue_wait, 1, interaction, "interaction", type_int)
    ITEM(queue_wait, 2, entity, "entity", type_text)
    ITEM(queue_wait, 3, wants, "wants", type_text)
    ITEM(queue_wait, 4, join_us, "join_ms", type_time)
    ITEM(queue_wait, 5, ahead, "ahead", type_int) /* how many wait for the same thing */
    ITEM(queue_wait, 6, holder, "holder", type_int) /* an interaction that has it, unless a tag */
    ITEM(queue_wait, 7, leave_us, "leave_ms", type_maybe_time)
    ITEM(queue_wait, 8, outcome, "outcome", type_outcome) /* `done` if it was served */
    ITEM(queue_wait, 9, got, "got", type_text)
    ITEM(queue_wait, 100, line, "line", type_int)
)

/* One thing that made an invariant hold: where an entity was, or with `var`, a variable's value. */
STRUCT(fact,
    ITEM(fact, 0, entity, "entity", type_text)
    ITEM(fact, 1, part, "part", type_text)
    ITEM(fact, 2, at, "at", type_maybe_point) /* unset if the entity did not exist */
    ITEM(fact, 3, zone, "zone", type_text)    /* the zone that it was in, or with `negated` not in */
    ITEM(fact, 4, near, "near", type_text)    /* likewise, the entity that it was near */
    ITEM(fact, 5, negated, "negated", type_bool)
    ITEM(fact, 6, var, "var", type_text)
    ITEM(fact, 7, value, "value", type_value)
)
LIST(facts, fact)

/* The first time that the condition of a `never` or a `sometimes` held. */
STRUCT(invariant,
    ITEM(invariant, 0, name, "name", type_text)
    ITEM(invariant, 1, kind, "kind", type_invariant_kind)
    ITEM(invariant, 2, hash, "hash", type_hash) /* as declared */
    ITEM(invariant, 3, at_us, "at_ms", type_time)
    ITEM(invariant, 4, witness, "witness", type_facts)
    ITEM(invariant, 5, text, "text", type_text) /* the witness, as one line for users */
    ITEM(invariant, 100, line, "line", type_int)
)

/* What a host's C hook can do to the simulation. A recording cannot hold the host's code, so it
 * holds these actions, and a replay plays them back. */
ENUM(type_hook_action_kind, hook_action_kind, "hook_action_kind",
    VALUE(HOOK_ACTION_NONE, NULL)
    VALUE(HOOK_ACTION_COMMAND, "command") /* command */
    VALUE(HOOK_ACTION_SET, "set") /* entity, name, value */
    VALUE(HOOK_ACTION_TIMER, "timer") /* entity, name, delay_us */
    VALUE(HOOK_ACTION_PATH, "path") /* from, to, to_entity, and the entity that walks */
    VALUE(HOOK_ACTION_DRAW, "draw") /* it used up a random stream, so the next hook gets another */
    VALUE(HOOK_ACTION_SPAWN, "spawn") /* command: the step, as JSON */
)

STRUCT(hook_action,
    ITEM(hook_action, 0, kind, "kind", type_hook_action_kind)
    ITEM(hook_action, 1, command, "command", type_text) /* JSON */
    ITEM(hook_action, 2, entity, "entity", type_text)
    ITEM(hook_action, 3, name, "name", type_text)
    ITEM(hook_action, 4, value, "value", type_value)
    ITEM(hook_action, 5, delay_us, "delay_ms", type_maybe_time)
    ITEM(hook_action, 6, from, "from", type_point)
    ITEM(hook_action, 7, to, "to", type_point)
    ITEM(hook_action, 8, to_entity, "to_entity", type_bool)
)
LIST(hook_action_list, hook_action)

/* One call of a hook that did something, or failed. Like an input, only its results are hashed. */
STRUCT(hook_actions,
    /* How many calls to the host came before it in the tick. */
    ITEM(hook_actions, 0, call, "call", type_int)
    ITEM(hook_actions, 1, hook, "hook", type_text) /* "on_idle" */
    ITEM(hook_actions, 2, actor, "actor", type_text)
    ITEM(hook_actions, 3, actions, "deeds", type_hook_action_list)
    /* The hook's error message, if it failed. */
    ITEM(hook_actions, 4, error, "error", type_text)
)

/* ---- The renderer's records */

/* When a tick reached the renderer, if that was after its start. */
STRUCT(arrival,
    ITEM(arrival, 0, tick, "tick", type_int)
    ITEM(arrival, 1, at_us, "at_ms", type_time)
)

/* A span in which the renderer stood still. */
STRUCT(freeze,
    ITEM(freeze, 0, at_us, "at_ms", type_time)
    ITEM(freeze, 1, for_us, "for_ms", type_time)
)

/* Real time only: when a frame began, and the gaps to the frames after it. */
STRUCT(frames,
    ITEM(frames, 0, at_us, "at_ms", type_time)
    ITEM(frames, 1, gaps_us, "gaps_ms", type_times)
)

/* Why the renderer fell behind the simulation. */
ENUM(type_drift_cause, drift_cause, "drift_cause",
    VALUE(CAUSE_NONE, NULL) VALUE(CAUSE_STALL, "stall") VALUE(CAUSE_BRANCH, "branch")
    VALUE(CAUSE_AVOIDANCE, "avoidance") VALUE(CAUSE_PARTNER, "partner")
    VALUE(CAUSE_CHANNEL, "channel")
)

/* How the renderer caught up. */
ENUM(type_recovery, recovery, "recovery",
    VALUE(RECOVERY_NONE, NULL) VALUE(RECOVERY_ROUTE, "route") VALUE(RECOVERY_CUT, "cut")
    VALUE(RECOVERY_SCALE, "scale") VALUE(RECOVERY_IDLE, "idle") VALUE(RECOVERY_RESYNC, "resync")
)

/* An operation started, ended, did both, or was withdrawn. A later end replaces an earlier one. */
STRUCT(timing,
    ITEM(timing, 0, op, "op", type_int)
    ITEM(timing, 1, start_us, "start_ms", type_maybe_time)
    ITEM(timing, 2, end_us, "end_ms", type_maybe_time)
    ITEM(timing, 3, withdrawn, "withdrawn", type_bool)
    /* For a late start: why, and the operation and channel that it last waited for. */
    ITEM(timing, 4, cause, "cause", type_drift_cause)
    ITEM(timing, 5, blocker, "blocker", type_int)
    ITEM(timing, 6, blocked_on, "blocked_on", type_text)
)

/* A clip that was skipped entirely. */
STRUCT(skip,
    ITEM(skip, 0, op, "op", type_int)
    ITEM(skip, 1, controller, "controller", type_int)
)

/* A span in which an actor lagged. It is written when it begins, and again in full when it ends or
 * the session does. */
STRUCT(episode,
    ITEM(episode, 0, id, "id", type_int)
    ITEM(episode, 1, actor, "actor", type_text)
    ITEM(episode, 2, start_us, "start_ms", type_time)
    ITEM(episode, 3, end_us, "end_ms", type_maybe_time)
    ITEM(episode, 4, peak_us, "peak_ms", type_time)
    ITEM(episode, 5, cause, "cause", type_drift_cause)
    ITEM(episode, 6, blocked_on, "blocked_on", type_text)
    /* The first late operation, and the one that held it up. */
    ITEM(episode, 7, op, "op", type_int)
    ITEM(episode, 8, blocker, "blocker", type_int)
    ITEM(episode, 9, recovered_by, "recovered_by", type_recovery)
    ITEM(episode, 10, persistent, "persistent", type_bool)
)

STRUCT(dump_entry,
    ITEM(dump_entry, 0, op, "op", type_int)
    ITEM(dump_entry, 1, kind, "kind", type_op_kind) /* for a barrier, that of its operation */
    ITEM(dump_entry, 2, barrier, "barrier", type_bool)
    ITEM(dump_entry, 3, channels, "channels", type_channels)
    /* The operation of the earliest entry that shares a channel. */
    ITEM(dump_entry, 4, blocked_by, "blocked_by", type_int)
)
LIST(dump_entries, dump_entry)

/* A listing of the renderer's queue. */
STRUCT(dump,
    ITEM(dump, 0, at_us, "at_ms", type_time)
    ITEM(dump, 1, reason, "reason", type_text)
    /* Entries in the queue, which may be more than are listed. */
    ITEM(dump, 2, total, "total", type_int)
    ITEM(dump, 3, entries, "entries", type_dump_entries)
)

/* `op` tried to set a field that `by`, with a later stamp, had already set. Its value was not
 * shown. */
STRUCT(overrule,
    ITEM(overrule, 0, op, "op", type_int)
    ITEM(overrule, 1, by, "by", type_int)
    ITEM(overrule, 2, at_us, "at_ms", type_time)
    ITEM(overrule, 3, entity, "entity", type_text)
    ITEM(overrule, 4, field, "field", type_text)
)

/* A walker that avoids others is shown too near to another body. `op` is its route. */
STRUCT(overlap,
    ITEM(overlap, 0, at_us, "at_ms", type_time)
    ITEM(overlap, 1, op, "op", type_int)
    ITEM(overlap, 2, actor, "actor", type_text)
    ITEM(overlap, 3, other, "other", type_text)
    ITEM(overlap, 4, at, "at", type_point)
)

ENUM(type_outcome_cue_kind, outcome_cue_kind, "outcome_cue_kind",
    VALUE(OUTCOME_CUE_NONE, NULL) VALUE(OUTCOME_CUE_OUTCOME, "outcome")
)

/* Tells a game how an interaction, a step or a command turned out. It begins as every cue does.
 * On its way to the renderer, `at_us` is the simulation's time. */
STRUCT(outcome_cue,
    ITEM(outcome_cue, 0, kind, "cue", type_outcome_cue_kind)
    ITEM(outcome_cue, 1, at_us, "at_ms", type_time)
    ITEM(outcome_cue, 2, op, "op", type_int) /* the asker's, as are `hook` and `command` */
    ITEM(outcome_cue, 3, actor, "actor", type_text)
    ITEM(outcome_cue, 4, name, "name", type_text)
    ITEM(outcome_cue, 5, outcome, "outcome", type_text) /* an `outcome`, or "skipped" */
    ITEM(outcome_cue, 6, asked_by, "asked_by", type_asker_kind)
    ITEM(outcome_cue, 7, interaction, "interaction", type_int)
    ITEM(outcome_cue, 8, failed_step, "failed_step", type_int)
    ITEM(outcome_cue, 9, passed_over, "passed_over", type_bool)
    ITEM(outcome_cue, 10, command, "command", type_int)
    ITEM(outcome_cue, 11, asked_in, "asked_in", type_int) /* the asker's interaction */
    ITEM(outcome_cue, 12, hook, "hook", type_text)
    ITEM(outcome_cue, 100, reason, "reason", type_text)
)

ENUM(type_site_kind, site_kind, "site_kind",
    VALUE(SITE_NONE, NULL) VALUE(SITE_INTERACTION, "interaction") VALUE(SITE_HANDLER, "handler")
    VALUE(SITE_STEP, "step") VALUE(SITE_BRANCH, "branch") VALUE(SITE_HOOK, "hook")
    VALUE(SITE_FUNCTION, "function") VALUE(SITE_LINE, "line")
)

/* A place in a file, and how often it ran; see content/sites.h. */
STRUCT(covered_site,
    ITEM(covered_site, 0, line, "line", type_int) /* in its own file */
    ITEM(covered_site, 1, column, "column", type_int)
    ITEM(covered_site, 2, kind, "kind", type_site_kind)
    ITEM(covered_site, 3, arm, "arm", type_int) /* orders the branches at one place */
    ITEM(covered_site, 4, name, "name", type_text)
    ITEM(covered_site, 5, within, "within", type_text)
    /* The last thing inside it begins this many lines further on, and at this column. */
    ITEM(covered_site, 6, more_lines, "more_lines", type_int)
    ITEM(covered_site, 7, last_column, "last_column", type_int)
    ITEM(covered_site, 8, hits, "hits", type_int)
    ITEM(covered_site, 9, failures, "failures", type_int)
)
LIST(covered_sites, covered_site)

/* The sites of one version of a file, with their counts from `first_tick` until this record. A
 * large file has several records. */
STRUCT(covered_file,
    ITEM(covered_file, 0, name, "name", type_text) /* as its `source` has it */
    ITEM(covered_file, 1, version, "version", type_hash) /* of its text */
    ITEM(covered_file, 2, first_tick, "first_tick", type_int)
    ITEM(covered_file, 3, sites, "sites", type_covered_sites)
)

/* The next `cues` recap records are cues that rebuild the whole scene as it is at this time. */
STRUCT(scene,
    ITEM(scene, 0, at_us, "at_ms", type_time)
    ITEM(scene, 1, cues, "cues", type_int)
)
