/* All that audio remembers from one call to the next, each member declared once. state.h expands
 * the C types from these rows, and state.c their descriptors and the checks of a restore. So a new
 * ITEM is saved, checked and restored with no other code.
 *
 * NUMBER(kind, least, most)  An int64_t. A restore refuses a value outside the bounds, which may
 *                            use `now_us`, the snapshot's time. They must rule out any overflow.
 * MAYBE(kind, least, most)   The same for a struct maybe_int.
 * PLAIN(kind, C type, form)  Any other simple kind; state.c has a function that checks it.
 * VECTOR(kind, tag)          A VEC of structs.
 * STRUCT(tag, its rows...)   Declares `struct TAG`, which is then a kind too. Its rows are:
 *   ITEM(tag, key, member, kind)
 *   COMPOUND(declaration)    An array or a foreign struct, which is saved by its
 *   ELEMENT(tag, key, path, kind)
 *   DERIVED(declaration)     Not saved: a restore or the next frame must work it out again.
 *   RULE(condition)          What a restore requires of `it`, a pointer to the struct.
 * ENTRY(number, NAME, tag)   A snapshot is a sequence of these, each as CBOR [number, struct].
 *
 * Snapshots are stored, so keys and numbers are permanent. A new ITEM goes last in its struct, and
 * is zero when an older snapshot is restored. Refer to content only by name. */
/* clang-format off */

NUMBER(number, -INT64_MAX, INT64_MAX) /* only compared or reported */
NUMBER(count, 0, INT64_MAX)
NUMBER(time, 0, STATE_TIME_LIMIT_US)
NUMBER(origin, -STATE_TIME_LIMIT_US, STATE_TIME_LIMIT_US) /* when a motion would have begun */
NUMBER(past, 0, now_us)
NUMBER(past_or_none, -1, now_us)
NUMBER(clip_time, -1, STATE_TIME_LIMIT_US)
NUMBER(rate, 0, INT64_C(1000) * FIXED_ONE)
NUMBER(ratio, 0, FIXED_ONE)
NUMBER(speed, 0, STATE_SPEED_LIMIT)
NUMBER(length, -INT64_C(4) * POINT_LIMIT_MM, INT64_C(4) * POINT_LIMIT_MM)
NUMBER(reach, 0, POINT_LIMIT_MM)
NUMBER(volume, 0, VOLUME_LIMIT)
MAYBE(maybe_time, 0, STATE_TIME_LIMIT_US)
MAYBE(maybe_future, now_us, STATE_TIME_LIMIT_US)
MAYBE(maybe_length, 0, INT64_C(1) << 40)
MAYBE(maybe_angle, 0, FULL_TURN)
MAYBE(maybe_ratio, 0, FIXED_ONE)
MAYBE(maybe_level, 0, FULL_LEVEL)
PLAIN(flag, bool, FORM_BOOL)
PLAIN(draws, uint64_t, FORM_HASH)
PLAIN(point, struct point, FORM_POINT)
PLAIN(maybe_point, struct maybe_point, FORM_MAYBE_POINT)
PLAIN(points, struct points, FORM_POINTS) /* lasts until the next entry is read */
PLAIN(name, const char *, FORM_TEXT)      /* likewise; never NULL */
PLAIN(word, const char *, FORM_TEXT)      /* lasts as long as the audio; may be NULL */

/* ---- The voice director */

/* The directions in force at one moment. A word is NULL while nothing directs it. */
STRUCT(voice_orders,
    COMPOUND(const char *words[VOICE_CLAMP])
    ELEMENT(voice_orders, 0, words[VOICE_ACTION], word)
    ELEMENT(voice_orders, 1, words[VOICE_EMOTION], word)
    ELEMENT(voice_orders, 2, words[VOICE_ENGAGED], word)
    ITEM(voice_orders, 3, min, ratio)
    ITEM(voice_orders, 4, max, ratio)
)

/* One aspect's value: a word, or how much of the range of intensity is cut from each end. */
STRUCT(voice_value,
    ITEM(voice_value, 0, word, word)
    ITEM(voice_value, 1, floor, ratio)
    ITEM(voice_value, 2, headroom, ratio)
)

/* What the zone that rules an aspect directs. All zeroes outside any such zone. */
STRUCT(zone_direction,
    ITEM(zone_direction, 0, inside, flag)
    ITEM(zone_direction, 1, value, voice_value)
    ITEM(zone_direction, 2, over_us, time)
)

STRUCT(voice_morph,
    ITEM(voice_morph, 0, told, flag) /* set by a step, which overrides zones */
    ITEM(voice_morph, 1, zone, zone_direction)
    ITEM(voice_morph, 2, from, voice_value)
    ITEM(voice_morph, 3, to, voice_value)
    ITEM(voice_morph, 4, start_us, past)
    ITEM(voice_morph, 5, over_us, time)
)

/* Initialise with zeroes. */
STRUCT(voice_director,
    COMPOUND(struct voice_morph aspects[VOICE_ASPECTS])
    ELEMENT(voice_director, 0, aspects[VOICE_ACTION], voice_morph)
    ELEMENT(voice_director, 1, aspects[VOICE_EMOTION], voice_morph)
    ELEMENT(voice_director, 2, aspects[VOICE_ENGAGED], voice_morph)
    ELEMENT(voice_director, 3, aspects[VOICE_CLAMP], voice_morph)
)

/* ---- The analyser, and the effect state that it writes */

NUMBER(gait, 0, GAIT_COUNT - 1)
NUMBER(layer, 0, LAYER_COUNT - 1)
NUMBER(foot, FOOT_RIGHT, FOOT_LEFT)
NUMBER(motion, MOTION_NONE, MOTION_CARRIED)
NUMBER(walked, -STATE_SPEED_LIMIT, INT64_C(1) << 52)

/* A clip's event that waits for the frame of its moment. */
STRUCT(reached_event,
    ITEM(reached_event, 0, clip, word)
    ITEM(reached_event, 1, name, word)
    ITEM(reached_event, 2, op, number)
    ITEM(reached_event, 3, part, maybe_point) /* the part's position, if the clip plays on a part */
    DERIVED(const struct foley_event *event)
    RULE(it->clip && it->name)
)
VECTOR(reached_events, reached_event)

/* A flight or root motion, as its last cue gave it. */
STRUCT(timed_motion,
    ITEM(timed_motion, 0, start_us, origin)
    ITEM(timed_motion, 1, duration_us, time) /* 0 while it is frozen */
    ITEM(timed_motion, 2, run_mm, length)
    ITEM(timed_motion, 3, rise_mm, length)
    ITEM(timed_motion, 4, arc_mm, length)
    RULE(it->run_mm >= 0 && fixed_abs(it->arc_mm) <= POINT_LIMIT_MM)
)

STRUCT(gait_cycle,
    ITEM(gait_cycle, 0, speed, speed) /* 0 unless it is walking */
    ITEM(gait_cycle, 1, since_us, past)
    ITEM(gait_cycle, 2, into_nm, walked) /* the distance since the last step, as of `since_us` */
    ITEM(gait_cycle, 3, next_foot, foot)
    ITEM(gait_cycle, 4, gait, gait) /* of the latest walking */
    /* A walker has a frame at every tick. */
    RULE(!it->speed || now_us - it->since_us <= SECOND_US)
)

/* A playing clip that has marks (a jump or a landing), foley events, an action or an elbow curve.
 */
STRUCT(marked_clip,
    ITEM(marked_clip, 0, name, word)
    ITEM(marked_clip, 1, op, number)
    ITEM(marked_clip, 2, controller, number)
    ITEM(marked_clip, 3, since_us, past)
    ITEM(marked_clip, 4, offset_us, time) /* the clip time at `since_us` */
    ITEM(marked_clip, 5, rate, rate)
    ITEM(marked_clip, 6, loop, flag)
    ITEM(marked_clip, 7, passed_us, clip_time) /* the marks up to this clip time are past */
    ITEM(marked_clip, 8, began_us, past)
    DERIVED(const struct clip *clip)
    RULE(it->name)
    RULE(fixed_scale(now_us - it->since_us, it->rate, FIXED_ONE) <= STATE_TIME_LIMIT_US)
)
VECTOR(marked_clips, marked_clip)

/* Initialise with the DERIVED members set, and zeroes elsewhere. */
STRUCT(analyser,
    DERIVED(struct pool *pool)
    DERIVED(const struct content *content)
    DERIVED(const struct character *character)
    DERIVED(struct map *words) /* see state_keep_word */
    ITEM(analyser, 0, op, number)
    ITEM(analyser, 1, motion, motion)
    ITEM(analyser, 2, cycle, gait_cycle)
    ITEM(analyser, 3, timed, timed_motion)
    ITEM(analyser, 4, clips, marked_clips) /* in the order that they began */
    ITEM(analyser, 5, events, reached_events)
    ITEM(analyser, 6, director, voice_director)
    ITEM(analyser, 7, airborne, flag)
    ITEM(analyser, 8, landed, flag)
    ITEM(analyser, 9, flight_end_us, maybe_time)
    ITEM(analyser, 10, floor_wet, ratio)
    /* Wetness was `soaked` at `soaked_us`, and then dries. */
    ITEM(analyser, 11, soaked, ratio)
    ITEM(analyser, 12, soaked_us, past)
    RULE(!it->cycle.speed || it->motion == MOTION_WALK)
)

STRUCT(effect_state,
    ITEM(effect_state, 0, at_us, past)
    ITEM(effect_state, 1, at, point)
    ITEM(effect_state, 2, op, number)   /* that last moved it or began a marked clip, or 0 */
    ITEM(effect_state, 3, speed, count) /* of a walk; otherwise over the ground */
    ITEM(effect_state, 4, gait, gait)
    ITEM(effect_state, 5, walking, flag)
    /* It is not moving, and plays no clip with foley events or marks. */
    ITEM(effect_state, 6, still, flag)
    ITEM(effect_state, 7, action, word) /* of the latest clip that is playing and has one */

    ITEM(effect_state, 8, airborne, flag)
    ITEM(effect_state, 9, landings, count) /* so far; a clip may mark one with no jump before it */
    ITEM(effect_state, 10, impact, count)  /* the falling speed */

    /* These two differ while the character is in the air. */
    ITEM(effect_state, 11, layer, layer)
    ITEM(effect_state, 12, floor_layer, layer)
    ITEM(effect_state, 13, material, word)
    ITEM(effect_state, 14, zone, word) /* the smallest that the character is in */
    ITEM(effect_state, 15, wetness, ratio)

    ITEM(effect_state, 16, voice, voice_orders) /* what zones and steps direct */

    ITEM(effect_state, 17, steps, count) /* so far; the next three members describe the last step */
    ITEM(effect_state, 18, step_us, past)
    ITEM(effect_state, 19, foot, foot)
    ITEM(effect_state, 20, step_gait, gait)

    ITEM(effect_state, 21, elbow, number)       /* an angle */
    ITEM(effect_state, 22, elbow_speed, number) /* the size of its change a second */

    /* Read these only in the current state: */
    DERIVED(const struct matrix *floor_matrix) /* the material's, or NULL */
    DERIVED(LIST_OF(struct reached_event) events)
)

/* ---- The components' memories */

NUMBER(half, 0, BREATH_HALVES - 1)
NUMBER(phase, 0, 2 * BREATH_TURN)
NUMBER(frequency, 0, BREATH_MOST_FREQUENCY)
NUMBER(step_place, 0, FIXED_ONE)
NUMBER(exertion, 0, (int64_t)EXERTION_FINE * FIXED_ONE)

STRUCT(feet,
    /* Of one breath's worth of steps, smoothed; 0 until measured. */
    ITEM(feet, 0, frequency, frequency)
    ITEM(feet, 1, step_us, past_or_none) /* the last step; below 0 if none counts */
    ITEM(feet, 2, place, step_place) /* its number within a breath; even for the right foot */
)

/* See breath.h. */
STRUCT(breath,
    DERIVED(const struct voice *voice)
    COMPOUND(struct random random) /* its key is derived */
    ELEMENT(breath, 0, random.draws, draws)
    DERIVED(int64_t now_us)
    ITEM(breath, 1, phase, phase)
    ITEM(breath, 2, frequency, frequency) /* 0 before the first frame */
    ITEM(breath, 3, half, half)
    ITEM(breath, 4, begun, flag)   /* the half has been reported */
    ITEM(breath, 5, rest_us, time) /* how long this breath would take at rest */
    ITEM(breath, 6, inhaled_us, past_or_none) /* the last inhale; below 0 if none counts */
    ITEM(breath, 7, spacing_us, time) /* between the last two inhales, or 0 */
    ITEM(breath, 8, held_us, time)    /* when a held breath is released, or 0 */
    ITEM(breath, 9, snatching, flag)
    ITEM(breath, 10, rhythmic, flag)
    ITEM(breath, 11, feet, feet)
    RULE(!it->frequency || it->frequency >= BREATH_LEAST_FREQUENCY)
    RULE(!it->snatching || (it->held_us && it->half == BREATH_INHALE))
    RULE(it->held_us <= now_us + BREATH_LONGEST_WAIT_US)
)

STRUCT(speaker,
    ITEM(speaker, 0, breath, breath) /* it has no voice before the first frame */
    ITEM(speaker, 1, exertion, exertion)
)

STRUCT(foley,
    ITEM(foley, 0, key, word) /* the previous one; NULL for idle */
)

/* One member for each component that has a memory. It is zeroed when the character appears. */
STRUCT(component_memories,
    ITEM(component_memories, 0, foley, foley)
    ITEM(component_memories, 1, speaker, speaker)
)

STRUCT(character_instance,
    ITEM(character_instance, 0, name, name)
    ITEM(character_instance, 1, analyser, analyser)
    ITEM(character_instance, 2, previous, effect_state)
    ITEM(character_instance, 3, memories, component_memories)
    ITEM(character_instance, 4, due_us, maybe_future) /* its next frame */
    DERIVED(struct effect_state current) /* the same as `previous` between frames */
    DERIVED(int64_t number)              /* orders the frames of one moment */
    DERIVED(struct heap_node next_frame)
    DERIVED(struct link in_all)
    RULE(it->analyser.motion == MOTION_NONE ||
         (it->due_us.set && it->due_us.value <= now_us + SECOND_US))
    RULE(!it->memories.speaker.breath.frequency ||
         (it->due_us.set && it->due_us.value - it->previous.at_us <= BREATH_LONGEST_WAIT_US))
)

/* ---- Captions */

NUMBER(side, 0, SIDE_COUNT - 1)
NUMBER(sign, -1, 1)
NUMBER(gain, 0, INT64_C(1) << 40)

/* How a sound reaches the ears. All zeroes means from all around. */
STRUCT(approach,
    ITEM(approach, 0, path_mm, maybe_length)
    ITEM(approach, 1, direction, maybe_angle)
    ITEM(approach, 2, doorways, count)
    ITEM(approach, 3, climb, sign) /* 1 if it comes steeply from above, or -1 from below */
    ITEM(approach, 4, door, word)  /* the path's last closed door, else its last door, or NULL */
    ITEM(approach, 5, closed, flag)
)

/* A sound as it is heard. */
STRUCT(audible,
    DERIVED(const struct sound *sound)
    DERIVED(const char *source)
    ITEM(audible, 0, level, maybe_level)
    ITEM(audible, 1, volume, volume)
    ITEM(audible, 2, approach, approach)
)

/* What a caption says about a sound. */
STRUCT(caption_facts,
    ITEM(caption_facts, 0, audible, flag)
    ITEM(caption_facts, 1, closed, flag)
    ITEM(caption_facts, 2, side, side)
    ITEM(caption_facts, 3, door, word)
)

/* The captions of one looping sound. All zeroes means that nothing has been said. */
STRUCT(loop_captions,
    ITEM(loop_captions, 0, told, caption_facts)
    ITEM(loop_captions, 1, pending, caption_facts)
    ITEM(loop_captions, 2, due_us, time)
    ITEM(loop_captions, 3, quiet_until_us, time)
)

/* The last caption of one one-off sound on one side. */
STRUCT(last_played,
    ITEM(last_played, 0, sound, word)
    ITEM(last_played, 1, facts, caption_facts)
    ITEM(last_played, 2, gain, gain)
    ITEM(last_played, 3, quiet_until_us, time)
    RULE(it->sound)
)

/* ---- The soundscape */

/* It is set if `op` is not 0. */
STRUCT(tune_setting,
    ITEM(tune_setting, 0, op, count)
    ITEM(tune_setting, 1, value, reach)
)

/* What `tune` steps have set, for all sounds, one sound or one source. The latest operation wins,
 * in whatever order the renderer showed the operations. All zeroes has nothing set. */
STRUCT(tune_settings,
    COMPOUND(struct tune_setting items[SETTING_COUNT])
    ELEMENT(tune_settings, 0, items[SETTING_ON], tune_setting)
    ELEMENT(tune_settings, 1, items[SETTING_MIN], tune_setting)
    ELEMENT(tune_settings, 2, items[SETTING_MAX], tune_setting)
    ELEMENT(tune_settings, 3, items[SETTING_FALLOFF], tune_setting)
    ELEMENT(tune_settings, 4, items[SETTING_VOLUME], tune_setting)
    RULE(it->items[SETTING_FALLOFF].value < FALLOFF_COUNT)
    RULE(!it->items[SETTING_FALLOFF].op || it->items[SETTING_FALLOFF].value != FALLOFF_NONE)
    RULE(it->items[SETTING_VOLUME].value <= VOLUME_LIMIT)
)

/* The members of a loop's last cue that `struct audible` does not keep as they were. */
STRUCT(loop_report,
    ITEM(loop_report, 0, ear, point)
    ITEM(loop_report, 1, obstruction, maybe_ratio)
    ITEM(loop_report, 2, occlusion, maybe_ratio)
    ITEM(loop_report, 3, muffling, maybe_ratio)
    ITEM(loop_report, 4, path_mm, maybe_length)
    ITEM(loop_report, 5, doorways, count)
)

STRUCT(ambient_loop,
    ITEM(ambient_loop, 0, sound, word) /* NULL until its entity is spawned with a hum */
    ITEM(ambient_loop, 1, heard, audible)
    ITEM(ambient_loop, 2, cued, loop_report)
    ITEM(ambient_loop, 3, settings, tune_settings)
    ITEM(ambient_loop, 4, said, loop_captions)
)

/* An entity that hums, or that carries or is carried, or a name that has been tuned. */
STRUCT(loop_emitter,
    ITEM(loop_emitter, 0, name, name)
    ITEM(loop_emitter, 1, loop, ambient_loop)
    ITEM(loop_emitter, 2, last_at, point)
    ITEM(loop_emitter, 3, retuned, flag)
    DERIVED(struct tuned tuned)
    DERIVED(struct earshot_entry place) /* in the index while the entity exists and its hum is on */
    DERIVED(uint64_t number)            /* orders the cues of one step */
    DERIVED(struct loop_emitter *carrier)
    DERIVED(struct list load)
    DERIVED(struct link in_carrier)
    DERIVED(struct link in_all)
    DERIVED(struct link in_moving)
    DERIVED(struct link in_live)
    DERIVED(uint64_t woken) /* the last cue to visit it, which ends a loop of carriers */
    DERIVED(bool stale)     /* only during a step */
)

STRUCT(soundscape_state,
    ITEM(soundscape_state, 0, every_sound, tune_settings)
    ITEM(soundscape_state, 1, bed, ambient_loop)
    /* Where the levels were measured; unset while there is no listener. */
    ITEM(soundscape_state, 2, ear, maybe_point)
    ITEM(soundscape_state, 3, last_ear, maybe_point) /* a step ago */
    ITEM(soundscape_state, 4, all_stale, flag)
)

/* ---- The space probe */

NUMBER(pitch, 0, SPACE_PROBE_PITCHES - 1)
NUMBER(ray, 0, SPACE_PROBE_REACH_MM)
NUMBER(rays, 0, (int64_t)SPACE_PROBE_REACH_MM * SPACE_PROBE_DIRECTIONS)
NUMBER(angle, 0, FULL_TURN)
NUMBER(tail, TAIL_NONE, (int64_t)type_reverb_tail.count - 1)

/* The rays of one pitch. A ray that hits nothing counts as SPACE_PROBE_REACH_MM. */
STRUCT(probe_ring,
    ITEM(probe_ring, 0, total_mm, rays)
    ITEM(probe_ring, 1, nearest_mm, ray)
    ITEM(probe_ring, 2, nearest_direction, angle)
)

/* The members of a `space` cue. All zeroes before the first. */
STRUCT(space_report,
    ITEM(space_report, 0, tail, tail)
    ITEM(space_report, 1, ear, point)
    ITEM(space_report, 2, direction, maybe_angle)
    ITEM(space_report, 3, delay_us, maybe_length)
    ITEM(space_report, 4, ceiling_mm, maybe_length)
    ITEM(space_report, 5, horizontal_mm, maybe_length)
    ITEM(space_report, 6, elevated_mm, maybe_length)
    ITEM(space_report, 7, outdoorness, maybe_ratio)
)

/* All zeroes is a probe that has measured nothing. */
STRUCT(space_probe,
    ITEM(space_probe, 0, current, flag) /* clear it when the world changes */
    ITEM(space_probe, 1, ear, point)
    ITEM(space_probe, 2, pitch, pitch) /* the next to cast; 0 between sweeps */
    COMPOUND(struct probe_ring rings[SPACE_PROBE_PITCHES])
    ELEMENT(space_probe, 3, rings[0], probe_ring)
    ELEMENT(space_probe, 4, rings[1], probe_ring)
    ELEMENT(space_probe, 5, rings[2], probe_ring)
    ELEMENT(space_probe, 6, rings[3], probe_ring)
    ELEMENT(space_probe, 7, rings[4], probe_ring)
    ELEMENT(space_probe, 8, rings[5], probe_ring)
    ELEMENT(space_probe, 9, rings[6], probe_ring)
    ITEM(space_probe, 10, reported, space_report)
)

/* ---- The whole */

STRUCT(audio_state,
    ITEM(audio_state, 0, reached_us, time) /* all before this has been heard */
    ITEM(audio_state, 1, probe, space_probe)
    ITEM(audio_state, 2, names_footfalls, flag)
    RULE(it->reached_us <= STATE_TIME_LIMIT_US / 2)
)

/* ---- Only in a snapshot: what the world, the shown entities and the soundscape's lists hold */

STRUCT(saved_audio_door,
    ITEM(saved_audio_door, 0, name, name)
    ITEM(saved_audio_door, 1, open, flag)
    ITEM(saved_audio_door, 2, locked, flag)
)

STRUCT(saved_audio_demolition,
    ITEM(saved_audio_demolition, 0, at, point)
    ITEM(saved_audio_demolition, 1, radius_mm, reach)
)

/* The members of the `move` or `clip` cue that began a motion; all zeroes for none. */
STRUCT(saved_audio_motion,
    ITEM(saved_audio_motion, 0, points, points)
    ITEM(saved_audio_motion, 1, start_us, origin)
    ITEM(saved_audio_motion, 2, paused_us, maybe_time)
    ITEM(saved_audio_motion, 3, speed, count)
    ITEM(saved_audio_motion, 4, duration_us, time) /* 0 for a walk */
    ITEM(saved_audio_motion, 5, arc_mm, length)
    ITEM(saved_audio_motion, 6, of_clip, flag)
    ITEM(saved_audio_motion, 7, op, number)
    /* A flight's speed is its length over its duration, so it has no limit. */
    RULE(it->duration_us || it->speed <= STATE_SPEED_LIMIT)
)

STRUCT(saved_audio_entity,
    ITEM(saved_audio_entity, 0, name, name)
    ITEM(saved_audio_entity, 1, like, word)
    ITEM(saved_audio_entity, 2, at, point)
    ITEM(saved_audio_entity, 3, facing, number)
    ITEM(saved_audio_entity, 4, parent, word)
    ITEM(saved_audio_entity, 5, motion, saved_audio_motion)
)

STRUCT(saved_tuning,
    ITEM(saved_tuning, 0, sound, name)
    ITEM(saved_tuning, 1, settings, tune_settings)
)

STRUCT(saved_emitter,
    ITEM(saved_emitter, 0, emitter, loop_emitter)
    ITEM(saved_emitter, 1, placed, maybe_point) /* in the index */
    ITEM(saved_emitter, 2, moving, flag)
)

STRUCT(saved_live_loop,
    ITEM(saved_live_loop, 0, source, name)
)

/* In the order that they are written. */
ENTRY(0, AUDIO, audio_state) /* always first */
ENTRY(1, DOOR, saved_audio_door)
ENTRY(2, DEMOLITION, saved_audio_demolition)
ENTRY(3, ENTITY, saved_audio_entity)
ENTRY(4, CHARACTER, character_instance) /* in the order of their frames within a moment */
ENTRY(5, TUNING, saved_tuning)
ENTRY(6, EMITTER, saved_emitter)     /* in the order of their `ambience` cues */
ENTRY(7, LIVE_LOOP, saved_live_loop) /* in the order of their captions */
ENTRY(8, CAPTION, last_played)
ENTRY(9, SOUNDSCAPE, soundscape_state) /* always last */
