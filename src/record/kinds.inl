/* The manifest: every kind of step, operation, cue and record, and their members.
 *
 * A scenario asks for a STEP. The simulation runs the step and emits an OP (operation). The
 * renderer performs the operation and sends the game a CUE.
 *
 * The enums, structs, type descriptors, dispatch tables, function prototypes and copies for
 * troupe.h are all expanded from these rows (see expand.inl), and schema/log.cddl is generated from
 * the descriptors. Numbers and keys are stored in recordings, so they are permanent: a new row goes
 * last in its list and takes the next free number. docs/architecture.md has the recipe. */
/* clang-format off */

/* ---- Steps
 *
 * STEP(NAME, STEP_INSTANT or STEP_TIMED, compile function,
 *      SIM(slot, function)...,
 *      the key that names the step in a scenario, its other keys or NULL...)
 *
 * Most instant steps have `prepare`. The rest have `start`, and perhaps `stop` and `resume`.
 * sim/steps/step.h describes these slots, and content/step.h the steps that hold other steps. */

STEP(ROUTE, STEP_TIMED, route_compile,
     SIM(start, route_start) SIM(stop, route_stop) SIM(resume, route_resume),
     "route", "to", "speed", "near", "within", "face", "follow", "for")
STEP(PLAY, STEP_TIMED, play_compile, SIM(start, play_start) SIM(stop, play_stop),
     "play", "sync", "skippable", "for", "ik", "also_blocks", "events")
STEP(WAIT, STEP_TIMED, wait_compile, SIM(start, wait_start) SIM(stop, wait_stop),
     "wait", "for", "until", "every")
STEP(MOVE, STEP_TIMED, move_compile, SIM(start, move_start), "move", "to", "for", "arc", "events")
STEP(SOUND, STEP_INSTANT, sound_compile, SIM(prepare, sound_prepare), "sound", "from")
STEP(PLACE, STEP_INSTANT, place_compile, SIM(prepare, place_prepare), "place", "to", "face")
STEP(TURN, STEP_INSTANT, turn_compile, SIM(prepare, turn_prepare), "turn", "to")
STEP(PARENT, STEP_INSTANT, parent_compile, SIM(prepare, parent_prepare), "parent", "to", "socket")
STEP(VFX, STEP_INSTANT, vfx_compile, SIM(prepare, vfx_prepare), "vfx", "from")
STEP(UI, STEP_INSTANT, ui_compile, SIM(prepare, ui_prepare), "ui", "from")
STEP(VOICE, STEP_INSTANT, voice_compile_step, SIM(prepare, voice_prepare),
     "voice", "action", "emotion", "engaged", "intensity", "over")
STEP(SPAWN, STEP_INSTANT, spawn_compile, SIM(prepare, spawn_prepare),
     "spawn", "like", "to", "face", "as")
STEP(REMOVE, STEP_INSTANT, remove_compile, SIM(prepare, remove_prepare), "remove", NULL)
STEP(SET, STEP_INSTANT, set_compile, SIM(prepare, set_prepare), "set", "vars", "add", "does",
     "append", "take")
STEP(DOOR, STEP_INSTANT, door_compile, SIM(prepare, door_prepare), "door", "open", "locked")
STEP(DEMOLISH, STEP_INSTANT, demolish_compile, SIM(prepare, demolish_prepare), "demolish", "radius")
STEP(TUNE, STEP_INSTANT, tune_compile, SIM(prepare, tune_prepare),
     "tune", "from", "on", "min", "max", "falloff", "volume")
STEP(CLAIM, STEP_INSTANT, claim_compile,
     SIM(start, claim_start) SIM(stop, claim_stop) SIM(resume, claim_resume),
     "claim", "as", "queue", "line", "for")
STEP(RELEASE, STEP_INSTANT, release_compile, SIM(start, release_start), "release", NULL)
STEP(DO, STEP_INSTANT, do_compile, SIM(prepare, do_prepare), "do", "with")

/* ---- Operations
 *
 * OP(number, NAME, name, flags of `enum op_flag`, and then any of these, without commas:
 *    SIM(slot, function)     How it changes the state. The slots are in sim/steps/effect.h.
 *    SENDS(cue kind)         The renderer only sends this cue, with each MEMBER copied into it.
 *    RENDER(slot, function)  Or the renderer calls `start`. The slots are in render/job.h.
 *    WHY(verb, JSON path)    `troupe why` prints "ACTOR VERB VALUE". It uses the first phrase whose
 *                            path is NULL or is found in the operation.
 * )
 * The comment above a row lists the members that the kind uses. */

/* points, speed, facing (on arrival), events (one for each door on the way, named after it) */
OP(1, ROUTE, "route", OP_NEEDS_ACTOR | OP_IS_MOTION,
   RENDER(check, route_is_valid) RENDER(lay_out, walk_lay_out) RENDER(prepare, walk_prepare)
   RENDER(start, walk_start) RENDER(stop, walk_stop)
   WHY("walks to", "$.points[#-1]"))

/* An animation request block: the clips of one `play` step. controllers, events. Or a clip
 * that a route plays across a link, which adds link, points (its ends) and duration_us. */
OP(2, ARB, "arb", OP_IS_MOTION,
   RENDER(check, arb_is_valid) RENDER(lay_out, arb_lay_out) RENDER(prepare, arb_prepare)
   RENDER(start, arb_start) RENDER(stop, arb_stop)
   WHY("crosses the link", "$.link") /* or else `troupe why` lists the clips */)

/* points (two), duration_us, arc_mm, events; link, if a route crosses one that has no clip */
OP(3, MOVE, "move", OP_NEEDS_ACTOR | OP_IS_MOTION,
   RENDER(check, move_is_valid) RENDER(lay_out, walk_lay_out) RENDER(prepare, walk_prepare)
   RENDER(start, walk_start)
   WHY("crosses the link", "$.link") WHY("flies to", "$.points[#-1]"))

/* at, facing: either or both */
OP(4, PLACE, "place", OP_NEEDS_ACTOR | OP_IS_MOTION | OP_SETS_STATE | OP_MOVES_AT_ONCE,
   SIM(apply, place_apply) SIM(undo, withdraw_pose)
   RENDER(start, shown_entity_place)
   WHY("is put at", "$.at") WHY("turns to face", "$.facing"))

/* parent, socket; or with no parent, at and facing */
OP(5, PARENT, "parent", OP_NEEDS_ACTOR | OP_SETS_STATE | OP_MOVES_AT_ONCE,
   SIM(must_wait, parent_must_wait) SIM(complete, parent_complete) SIM(apply, parent_apply)
   SIM(undo, withdraw_pose)
   RENDER(start, shown_entity_place) RENDER(restore, shown_entity_restore)
   WHY("is attached to", "$.parent") WHY("is let go", NULL))

/* sound; the actor or `at` is its source. A footstep has radius_mm, and its foot as socket. */
OP(6, SOUND, "sound", OP_COMES_FROM_PART | OP_CAN_BE_ON_WAY,
   SIM(apply, sound_apply) SENDS(CUE_SOUND) WHY("makes the sound", "$.sound"))

/* sound, source; the actor is the listener */
OP(7, HEAR, "hear", OP_IS_PERCEPTION, SENDS(CUE_HEAR) WHY("hears", "$.sound"))

/* vfx */
OP(8, VFX, "vfx", OP_COMES_FROM_PART, SENDS(CUE_VFX) WHY("shows the effect", "$.vfx"))

/* ui */
OP(9, UI, "ui", 0, SENDS(CUE_UI) WHY("shows the text", "$.ui"))

/* vars */
OP(10, VARS, "vars", OP_NEEDS_ACTOR | OP_SETS_STATE,
   SIM(must_wait, set_must_wait) SIM(complete, set_complete) SIM(apply, set_apply)
   SIM(undo, withdraw_vars)
   RENDER(start, shown_entity_set_vars) RENDER(restore, shown_entity_restore)
   WHY("sets", "$.vars[0].name"))

/* like, at, facing, vars */
OP(11, SPAWN, "spawn", OP_NEEDS_ACTOR | OP_SETS_STATE | OP_MOVES_AT_ONCE,
   SIM(must_wait, set_birth_must_wait) SIM(complete, set_birth_complete)
   SIM(apply, spawn_apply) SIM(undo, withdraw_spawn)
   RENDER(check, spawn_is_valid) RENDER(start, shown_entity_spawn)
   RENDER(restore, shown_entity_restore)
   WHY("appears", NULL))

OP(12, REMOVE, "remove", OP_NEEDS_ACTOR | OP_SETS_STATE | OP_MOVES_AT_ONCE,
   SIM(apply, remove_apply) SIM(undo, withdraw_removal)
   RENDER(start, shown_entity_remove) RENDER(restore, shown_entity_restore)
   WHY("is removed", NULL))

/* target. For a route: duration_us, distance_mm, at, facing. For an ARB: endings, withdrawn,
 * restores; or only points, if its clips play on: the new end of each of the actor's that moves. */
OP(13, STOP, "stop", 0, RENDER(start, job_stop_target) WHY("stops op", "$.target"))

/* open, locked: either or both. The actor is the door; `source` is the walker who opens it. */
OP(14, DOOR, "door", OP_NEEDS_ACTOR | OP_SETS_STATE | OP_CHANGES_SCENERY,
   SIM(apply, door_apply) SIM(undo, withdraw_door)
   RENDER(start, door_start) RENDER(restore, door_restore)
   WHY("is opened, shut or locked", NULL))

/* at, radius_mm. It has no `undo`, because a game cannot put a wall back. */
OP(15, DEMOLISH, "demolish", OP_SETS_STATE | OP_CHANGES_SCENERY,
   SIM(apply, demolish_apply)
   RENDER(check, demolish_is_valid) RENDER(start, scenery_demolish)
   WHY("demolishes the wall at", "$.at"))

/* zone */
OP(16, ENTER, "enter", OP_CAN_BE_ON_WAY, SENDS(CUE_NONE) WHY("enters", "$.zone"))
OP(17, LEAVE, "leave", OP_CAN_BE_ON_WAY, SENDS(CUE_NONE) WHY("leaves", "$.zone"))

/* No members. A cutscene's steps wait behind it until every actor is on its mark. */
OP(18, BEGIN, "begin", 0, SENDS(CUE_NONE) WHY("begins, with all on their marks", NULL))

/* The actor is the watcher. source (the entity seen), points (the line of sight), distance_mm,
 * facing (the angle from the watcher's own facing) */
OP(19, SEE, "see", OP_NEEDS_ACTOR | OP_IS_PERCEPTION,
   RENDER(start, sighting_start) WHY("sees", "$.source"))

/* source, target (the `see` that ends), points (the line of sight, if something blocked it) */
OP(20, LOSE, "lose", OP_NEEDS_ACTOR | OP_IS_PERCEPTION,
   RENDER(start, sighting_start) WHY("loses sight of", "$.source"))

/* direction */
OP(21, VOICE, "voice", 0, SENDS(CUE_VOICE) WHY("has its voice directed", NULL))

/* tuning, sound (NULL for all). With an actor, only that source is tuned. It has no `undo`, because
 * the simulation does not keep the settings that it replaces. */
OP(22, TUNE, "tune", OP_SETS_STATE,
   RENDER(check, tune_is_valid) SENDS(CUE_TUNE)
   WHY("tunes the sound", "$.sound") WHY("tunes its ambient sound", NULL))

/* hook, message. A hook failed under `on_error: skip`; the actor is the hook's. */
OP(23, ERROR, "error", OP_IS_PERCEPTION, SENDS(CUE_ERROR) WHY("has an error in", "$.hook"))

/* An interaction pre-empts others to take a late role. `source` is that role's entity. */
OP(24, TAKE, "take", 0, SENDS(CUE_NONE) WHY("takes over", "$.source"))

/* ---- Cues
 *
 * CUE(number, NAME, name, flags of `enum cue_flag`, members that clients always get, or NULL...)
 *
 * Those members go by their JSON names. Others are left out of JSON while they are zero. Each cue
 * needs a TROUPE_CUE_NAME in troupe.h, whose comments list the members that each kind uses. */

CUE(1, CLIP, "clip", CUE_CHANGES_ENTITY,
    "controller", "clip", "part", "offset_ms", "rate", "blend_ms", "loop")
CUE(2, CLIP_END, "clip_end", CUE_CHANGES_ENTITY,
    "controller", "clip", "part", "offset_ms", "rate", "blend_ms", "loop")
CUE(3, MOVE, "move", CUE_CHANGES_ENTITY, "points", "speed")
CUE(4, STOP, "stop", CUE_CHANGES_ENTITY, "at", "facing")
CUE(5, PLACE, "place", CUE_CHANGES_ENTITY, NULL)
CUE(6, PARENT, "parent", CUE_CHANGES_ENTITY, "parent", "socket")
CUE(7, SPAWN, "spawn", CUE_CHANGES_ENTITY, "like", "vars")
CUE(8, REMOVE, "remove", CUE_CHANGES_ENTITY, NULL)
CUE(9, VARS, "vars", CUE_CHANGES_ENTITY, NULL)
CUE(10, SOUND, "sound", 0, NULL)
CUE(11, VFX, "vfx", 0, NULL)
CUE(12, UI, "ui", 0, NULL)
CUE(13, HEAR, "hear", 0, NULL)
CUE(14, DOOR, "door", CUE_CHANGES_SCENERY, NULL)
CUE(15, DEMOLISH, "demolish", CUE_CHANGES_SCENERY, "at", "radius_m")
CUE(16, SEE, "see", 0, NULL)
CUE(17, LOSE, "lose", 0, NULL)
CUE(18, FOLEY, "foley", 0, NULL)
CUE(19, VOICE, "voice", 0, NULL)
CUE(20, TUNE, "tune", 0, NULL)
CUE(21, RELOAD, "reload", 0, NULL)
CUE(22, ERROR, "error", 0, "hook", "message")

/* ---- Members of operations and cues
 *
 * MEMBER(key in an operation, key in a cue, name in C, name in JSON, type from type.h)
 * OP_MEMBER and CUE_MEMBER are the same, for a member that only one of the two has.
 *
 * A cue's member needs one of the same name in troupe_cue. The members that every kind has are in
 * op.h and cue.h.
 *
 * In a cue with CUE_CHANGES_ENTITY, a member sets the shown entity's field of the same JSON name
 * (see fields.inl). Give such a member a "maybe" type, so that it can also set zero. */

/* The part of the actor that a motion occupies, or 0 for the whole. For a sound or an effect, the
 * part that it comes from, if that part has a position of its own. */
OP_MEMBER(8, mask, "mask", type_int)
MEMBER(9, 4, points, "points", type_points)
MEMBER(10, 5, speed, "speed", type_milli)
MEMBER(11, 6, duration_us, "duration_ms", type_time)
MEMBER(12, 7, arc_mm, "arc_m", type_milli)
MEMBER(13, 8, at, "at", type_maybe_point)
MEMBER(14, 9, facing, "facing", type_maybe_milli)
OP_MEMBER(15, controllers, "controllers", type_controllers)
OP_MEMBER(16, events, "events", type_events)
CUE_MEMBER(10, controller, "controller", type_int)
CUE_MEMBER(11, clip, "clip", type_text)
CUE_MEMBER(12, part, "part", type_text)
CUE_MEMBER(13, offset_us, "offset_ms", type_time)
CUE_MEMBER(14, rate, "rate", type_milli)
CUE_MEMBER(15, blend_us, "blend_ms", type_time)
CUE_MEMBER(16, loop, "loop", type_bool)
CUE_MEMBER(17, ik, "ik", type_text)
CUE_MEMBER(18, ik_at, "ik_at", type_maybe_point)
CUE_MEMBER(19, outcome, "outcome", type_clip_outcome)
MEMBER(17, 20, parent, "parent", type_text)
MEMBER(18, 21, socket, "socket", type_text)
MEMBER(19, 23, sound, "sound", type_text)
MEMBER(20, 24, source, "source", type_text)
MEMBER(21, 25, vfx, "vfx", type_text)
MEMBER(22, 26, ui, "ui", type_text)
MEMBER(23, 22, like, "like", type_text)
CUE_MEMBER(27, event, "event", type_text)
MEMBER(24, 28, vars, "vars", type_vars)
OP_MEMBER(25, target, "target", type_int) /* the id of another operation */
OP_MEMBER(26, distance_mm, "distance_m", type_milli)
OP_MEMBER(27, endings, "endings", type_endings)
OP_MEMBER(28, withdrawn, "withdrawn", type_ints) /* ids of operations that will not happen */
OP_MEMBER(29, restores, "restores", type_ops)    /* undo them; see sim/schedule/withdraw.c */
CUE_MEMBER(29, door, "door", type_text)
MEMBER(30, 30, open, "open", type_maybe_bool)
MEMBER(31, 31, locked, "locked", type_maybe_bool)
MEMBER(32, 32, radius_mm, "radius_m", type_milli)
OP_MEMBER(33, zone, "zone", type_text)
MEMBER(34, 33, direction, "direction", type_direction)
MEMBER(35, 34, tuning, "tuning", type_tuning)
MEMBER(36, 35, hook, "hook", type_text)
CUE_MEMBER(36, solid, "solid", type_maybe_point)
CUE_MEMBER(37, solid_at, "solid_at", type_maybe_point)
MEMBER(37, 38, link, "link", type_text)

/* Annotations, which no hash or comparison sees: see FIRST_NOTE_KEY. They stay below the others. */
OP_MEMBER(100, line, "line", type_int) /* of its step in the scenario; 0 if it came from elsewhere */
MEMBER(101, 100, message, "message", type_text) /* its wording varies with Lua's release */

/* ---- Audio cues: what the scenario's listener hears. src/audio/ derives them from the cues above.
 *
 * AUDIO_CUE has the columns of CUE; troupe.h adds 100 to the number.
 * AUDIO_MEMBER(key, name in C, name in JSON, type, `cue` for troupe_cue or `own` for troupe_audio)
 *
 * troupe.h describes the members. Ratios are "maybe" types so that a zero is written out. */

AUDIO_CUE(1, MUFFLING, "muffling", 0, NULL)
AUDIO_CUE(2, SPACE, "space", 0, NULL)
AUDIO_CUE(3, AMBIENCE, "ambience", 0, "source", "sound", "level")
AUDIO_CUE(4, CAPTION, "caption", 0, NULL)

AUDIO_MEMBER(4, at, "at", type_point, cue) /* the listener's ears */
AUDIO_MEMBER(5, direction, "direction", type_maybe_milli, own)
AUDIO_MEMBER(6, sound, "sound", type_text, cue)
AUDIO_MEMBER(7, source, "source", type_text, cue)
AUDIO_MEMBER(8, obstruction, "obstruction", type_maybe_milli, own)
AUDIO_MEMBER(9, occlusion, "occlusion", type_maybe_milli, own)
AUDIO_MEMBER(10, muffling, "muffling", type_maybe_milli, own)
AUDIO_MEMBER(11, direct_mm, "direct_m", type_maybe_milli, own)
AUDIO_MEMBER(12, path_mm, "path_m", type_maybe_milli, own)
AUDIO_MEMBER(13, doorways, "doorways", type_int, own)
AUDIO_MEMBER(14, delay_us, "delay_ms", type_maybe_time, own)
AUDIO_MEMBER(15, ceiling_mm, "ceiling_m", type_maybe_milli, own)
AUDIO_MEMBER(16, horizontal_mm, "horizontal_m", type_maybe_milli, own)
AUDIO_MEMBER(17, elevated_mm, "elevated_m", type_maybe_milli, own)
AUDIO_MEMBER(18, outdoorness, "outdoorness", type_maybe_milli, own)
AUDIO_MEMBER(19, tail, "tail", type_reverb_tail, own)
AUDIO_MEMBER(20, level, "level", type_maybe_milli, own)   /* a share of FULL_LEVEL */
AUDIO_MEMBER(21, volume, "volume", type_maybe_milli, own) /* a share of FULL_LEVEL */
AUDIO_MEMBER(22, fade_us, "fade_ms", type_time, own)
AUDIO_MEMBER(23, text, "text", type_text, own)
AUDIO_MEMBER(24, side, "side", type_text, own)
AUDIO_MEMBER(25, door, "door", type_text, cue)
AUDIO_MEMBER(26, news, "news", type_caption_news, own)
AUDIO_MEMBER(27, steady, "steady", type_bool, own)
AUDIO_MEMBER(28, transmission, "transmission", type_maybe_milli, own)

/* ---- Character cues: a character's own sounds, and the state that they come from
 *
 * The columns are those of the audio rows. troupe.h adds 200 to the number, and `own` means
 * troupe_character. */

CHARACTER_CUE(1, STATE, "state", 0, NULL)
CHARACTER_CUE(2, FOOTSTEP, "footstep", CUE_IS_CHARACTER_SOUND, NULL)
CHARACTER_CUE(3, EVENT, "event", CUE_IS_CHARACTER_SOUND, NULL)
CHARACTER_CUE(4, EFFECT, "effect", 0, NULL) /* a clip event's vfx that passed its filter */
CHARACTER_CUE(5, WET, "wet", CUE_IS_CHARACTER_SOUND, NULL)
CHARACTER_CUE(6, CLOTH, "cloth", CUE_IS_CHARACTER_SOUND, NULL)
CHARACTER_CUE(7, JUMP, "jump", CUE_IS_CHARACTER_SOUND, NULL)
CHARACTER_CUE(8, LANDING, "landing", CUE_IS_CHARACTER_SOUND, NULL)
CHARACTER_CUE(9, BREATH, "breath", CUE_IS_CHARACTER_SOUND, NULL)

CHARACTER_MEMBER(4, at, "at", type_point, cue) /* the character's feet */
CHARACTER_MEMBER(5, sound, "sound", type_text, cue)
CHARACTER_MEMBER(6, foot, "foot", type_text, own)
CHARACTER_MEMBER(7, key, "key", type_text, own)
CHARACTER_MEMBER(8, previous_key, "previous_key", type_text, own)
CHARACTER_MEMBER(9, material, "material", type_text, own)
CHARACTER_MEMBER(10, layer, "layer", type_text, own)
CHARACTER_MEMBER(11, event, "event", type_text, cue)
CHARACTER_MEMBER(12, vfx, "vfx", type_text, cue)
CHARACTER_MEMBER(13, speed, "speed", type_maybe_milli, own)
CHARACTER_MEMBER(14, wetness, "wetness", type_maybe_milli, own)
CHARACTER_MEMBER(15, impact, "impact", type_maybe_milli, own)
CHARACTER_MEMBER(16, elbow_speed, "elbow_speed", type_maybe_milli, own)
CHARACTER_MEMBER(17, gait, "gait", type_text, own)
CHARACTER_MEMBER(18, action, "action", type_text, own)
CHARACTER_MEMBER(19, zone, "zone", type_text, own)
CHARACTER_MEMBER(20, airborne, "airborne", type_bool, own)
CHARACTER_MEMBER(21, steps, "steps", type_int, own)
CHARACTER_MEMBER(22, phase, "phase", type_text, own)
CHARACTER_MEMBER(23, duration_us, "duration_ms", type_time, cue) /* a breath's expected length */
CHARACTER_MEMBER(24, intensity, "intensity", type_maybe_milli, own)
CHARACTER_MEMBER(25, emotion, "emotion", type_text, own)
CHARACTER_MEMBER(26, engaged, "engaged", type_text, own)
CHARACTER_MEMBER(27, rhythmic, "rhythmic", type_bool, own)

/* ---- Records: what a log is made of
 *
 * RECORD(number, NAME, name, type from structs.inl or above, enum record_source) */

RECORD(0, HEADER, "header", type_header, RECORD_OF_PREAMBLE)
RECORD(1, FIELD, "field", type_field_record, RECORD_OF_PREAMBLE)
RECORD(2, SOURCE, "source", type_source, RECORD_OF_PREAMBLE)
RECORD(3, LEVEL, "level", type_level_record, RECORD_OF_PREAMBLE)
RECORD(4, TICK, "tick", type_mark, RECORD_OF_STRUCTURE) /* closes a tick */
RECORD(5, END, "end", type_end, RECORD_OF_STRUCTURE)
RECORD(6, KEYFRAME, "keyframe", type_keyframe, RECORD_OF_STRUCTURE) /* then a SAVED for each row */
RECORD(7, SAVED, "saved", type_change, RECORD_OF_SIM)
RECORD(8, CHANGE, "change", type_change, RECORD_OF_SIM)
RECORD(9, INPUT, "input", type_input, RECORD_OF_SIM)
RECORD(10, OP, "op", type_op, RECORD_OF_SIM)
RECORD(11, PATH, "path", type_path_answer, RECORD_OF_SIM)
RECORD(12, HEARING, "hearing", type_hearing_answer, RECORD_OF_SIM)
RECORD(13, INTERACTION, "interaction", type_interaction_update, RECORD_OF_SIM)
RECORD(14, ARRIVAL, "arrival", type_arrival, RECORD_OF_CLOCK)
RECORD(15, FREEZE, "freeze", type_freeze, RECORD_OF_CLOCK)
RECORD(16, FRAMES, "frames", type_frames, RECORD_OF_CLOCK)
RECORD(17, TIMING, "timing", type_timing, RECORD_OF_RENDERER)
RECORD(18, CUE, "cue", type_cue, RECORD_OF_RENDERER)
RECORD(19, SKIP, "skip", type_skip, RECORD_OF_RENDERER)
RECORD(20, EPISODE, "episode", type_episode, RECORD_OF_RENDERER)
RECORD(21, DUMP, "dump", type_dump, RECORD_OF_RENDERER)
RECORD(22, OVERRULE, "overrule", type_overrule, RECORD_OF_RENDERER)
RECORD(23, SCENE, "scene", type_scene, RECORD_OF_RENDERER) /* follows a keyframe; then RECAPs */
RECORD(24, RECAP, "recap", type_cue, RECORD_OF_RENDERER)
RECORD(25, AUDIO, "audio", type_audio_cue, RECORD_OF_AUDIO)
RECORD(26, CHARACTER, "character", type_character_cue, RECORD_OF_AUDIO)
RECORD(27, HOOK, "hook", type_hook_actions, RECORD_OF_SIM)
RECORD(28, FAILED_STEP, "failed_step", type_failed_step, RECORD_OF_SIM) /* replays ignore it */
RECORD(29, SNAPSHOT, "snapshot", type_snapshot_piece, RECORD_OF_SNAPSHOT)
RECORD(30, PROVENANCE, "provenance", type_provenance, RECORD_OF_SNAPSHOT) /* follows a SAVED */
RECORD(31, RELOAD, "reload", type_reload, RECORD_OF_CONTENT) /* then SOURCEs, and perhaps LEVELs */
RECORD(32, ADJUSTMENT, "adjustment", type_adjustment, RECORD_OF_SIM)
RECORD(33, AUDIO_RECAP, "audio_recap", type_audio_cue, RECORD_OF_AUDIO) /* see audio_recap */
RECORD(34, RULE_ERROR, "rule_error", type_rule_error, RECORD_OF_SIM)
/* An `enter` or `see` operation, for each zone visit and sighting that is open in a snapshot. */
RECORD(35, ONGOING, "ongoing", type_op, RECORD_OF_SNAPSHOT)
RECORD(36, INHERITED, "inherited", type_inherited, RECORD_OF_SNAPSHOT)
RECORD(37, OVERLAP, "overlap", type_overlap, RECORD_OF_RENDERER)
/* The simulation feeds it to the renderer, which logs it when its time comes on screen. */
RECORD(38, OUTCOME, "outcome", type_outcome_cue, RECORD_OF_RENDERER)
RECORD(39, QUEUE_WAIT, "queue_wait", type_queue_wait, RECORD_OF_SIM)
RECORD(40, ONGOING_WAIT, "ongoing_wait", type_queue_wait, RECORD_OF_SNAPSHOT)
RECORD(41, INVARIANT, "invariant", type_invariant, RECORD_OF_SIM) /* replays ignore it */
/* A whole row at one instant, if its next CHANGE nets writes of several. Replays ignore it. */
RECORD(42, INTERIM, "interim", type_change, RECORD_OF_SIM)
RECORD(43, COVERAGE, "coverage", type_covered_file, RECORD_OF_SIM) /* replays ignore it */
