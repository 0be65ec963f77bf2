/* The manifest of a renderer's snapshot: a row for every member of every struct in its state.
 * The saved structs, their descriptors and most of the copying are expanded from these rows.
 *
 * SAVED(tag, rows)   `struct TAG` is saved as `struct saved_TAG`, with the same member names.
 * EXTRA(tag, rows)   a `struct saved_TAG` that stands for no live struct. Its rows are LINKs.
 * SEVERAL(tag)       declares `type_saved_TAG_list`.
 *
 * These rows are all that a member needs:
 * NUMBER(tag, key, member, low, high)   any integer or enum; a restore checks the range
 * TIME(tag, key, member)                a NUMBER from 0 to TIME_LIMIT_US
 * DEADLINE(tag, key, member)            a TIME or NEVER_US
 * PLAIN(tag, key, member, type)         a value with no pointer in it
 * NAME(tag, key, member)                text from render_name
 * INNER(tag, key, member, its tag)      a struct that is SAVED above
 *
 * LINK(tag, key, member, type)   save.c converts it to this type, and restore*.c converts it back.
 *                                A pointer becomes a name, an operation's id, or whether it is set.
 * DERIVED(tag, member)           not saved: a restore works it out, or it is idle between calls
 *
 * Saves are stored data, so keys are permanent. A new member takes the next free key, and must work
 * at its default, which is what an older save gives it. A member that is removed leaves
 * RETIRED(tag, key). The suite render/snapshot/members fails if a member has no row. */
/* clang-format off */
#define TIME(tag, key, member) NUMBER(tag, key, member, 0, TIME_LIMIT_US)

/* ---- Parts */

SAVED(last_write,
    NUMBER(last_write, 0, stamp_us, 0, 2 * TIME_LIMIT_US)
    NUMBER(last_write, 1, op, 0, ID_LIMIT)
)

SAVED(blame,
    NUMBER(blame, 0, cause, 0, (int64_t)type_drift_cause.count - 1)
    NUMBER(blame, 1, blocker, 0, ID_LIMIT)
    NAME(blame, 2, blocked_on)
)

SAVED(playhead,
    TIME(playhead, 0, since_us)
    NUMBER(playhead, 1, played_us, -TIME_LIMIT_US, TIME_LIMIT_US)
    NUMBER(playhead, 2, rate, 0, RATE_LIMIT)
    DERIVED(playhead, origin_us)
)

SAVED(activity,
    INNER(activity, 0, head, playhead)
    LINK(activity, 1, barrier, type_bool)
    DERIVED(activity, kind) DERIVED(activity, job) DERIVED(activity, entity)
    DERIVED(activity, mask) DERIVED(activity, index) DERIVED(activity, wakeup)
    DERIVED(activity, in_entity) DERIVED(activity, in_render)
)

/* ---- Entities */

SAVED(shown_var,
    LINK(shown_var, 0, var, type_var)
    INNER(shown_var, 1, written, last_write)
)
SEVERAL(shown_var)

SAVED(shown_field,
    LINK(shown_field, 0, member, type_int) /* its key in a cue */
    LINK(shown_field, 1, cue, type_cue)
    INNER(shown_field, 2, written, last_write)
)
SEVERAL(shown_field)

SAVED(shown_entity,
    NAME(shown_entity, 0, name)
    NAME(shown_entity, 1, like)
    PLAIN(shown_entity, 2, exists, type_bool)
    PLAIN(shown_entity, 3, at, type_point)
    PLAIN(shown_entity, 4, facing, type_milli)
    LINK(shown_entity, 5, parent, type_text)
    LINK(shown_entity, 6, socket, type_text)
    LINK(shown_entity, 7, vars, type_saved_shown_var_list)
    LINK(shown_entity, 8, fields, type_saved_shown_field_list)
    INNER(shown_entity, 9, existence, last_write)
    INNER(shown_entity, 10, birth, last_write)
    INNER(shown_entity, 11, position, last_write)
    INNER(shown_entity, 12, heading, last_write)
    INNER(shown_entity, 13, blame, blame)
    DERIVED(shown_entity, kind) DERIVED(shown_entity, id) DERIVED(shown_entity, in_render)
    DERIVED(shown_entity, keep) DERIVED(shown_entity, activities) DERIVED(shown_entity, parts)
    DERIVED(shown_entity, changes) DERIVED(shown_entity, sightings) DERIVED(shown_entity, drift)
    DERIVED(shown_entity, body) DERIVED(shown_entity, var_index) DERIVED(shown_entity, sets)
    DERIVED(shown_entity, solid) DERIVED(shown_entity, in_moved_solids)
)

SAVED(drift,
    LINK(drift, 0, entity, type_text)
    TIME(drift, 1, lag_us)
    TIME(drift, 2, sampled_us)
    NUMBER(drift, 3, rate, 0, RATE_LIMIT)
    NUMBER(drift, 4, recovery, 0, RECOVERY_COUNT - 1)
    PLAIN(drift, 5, cut, type_bool)
    PLAIN(drift, 6, resyncing, type_bool)
    TIME(drift, 7, high_since_us)
    /* Only during an episode: */
    LINK(drift, 8, episode, type_episode)
    LINK(drift, 9, recovered_us, type_times)
    DERIVED(drift, in_render)
)

/* ---- Walks */

SAVED(door_transit,
    NUMBER(door_transit, 0, enter_us, -TIME_LIMIT_US, TIME_LIMIT_US)
    NUMBER(door_transit, 1, leave_us, -TIME_LIMIT_US, TIME_LIMIT_US)
    NUMBER(door_transit, 2, reached_us, 0, 2 * TIME_LIMIT_US)
    PLAIN(door_transit, 3, entered, type_bool)
    PLAIN(door_transit, 4, holds, type_bool)
    LINK(door_transit, 5, waiters, type_ints)
    PLAIN(door_transit, 6, patient_until_us, type_maybe_time)
    /* Only while the walker is halted: */
    LINK(door_transit, 7, halted_in, type_int) /* enum saved_halt */
    LINK(door_transit, 8, retry_us, type_maybe_time)
    DERIVED(door_transit, walk) DERIVED(door_transit, door) DERIVED(door_transit, on_detour)
    DERIVED(door_transit, in_door) DERIVED(door_transit, in_halted)
)
SEVERAL(door_transit)

SAVED(transit_list,
    LINK(transit_list, 0, items, type_saved_door_transit_list) /* those not yet left */
    DERIVED(transit_list, count) DERIVED(transit_list, entered) DERIVED(transit_list, left)
)

SAVED(walk_transits,
    INNER(walk_transits, 0, route, transit_list)
    INNER(walk_transits, 1, detour, transit_list)
)

EXTRA(entity_ref,
    LINK(entity_ref, 0, name, type_text)
)
SEVERAL(entity_ref)

SAVED(avoider,
    PLAIN(avoider, 0, joined, type_bool)
    NUMBER(avoider, 1, mark_us, -TIME_LIMIT_US, TIME_LIMIT_US)
    RETIRED(avoider, 2)
    NUMBER(avoider, 3, squeeze_until_us, -TIME_LIMIT_US, 2 * TIME_LIMIT_US)
    NUMBER(avoider, 4, squeeze, 0, SQUEEZE_COUNT - 1)
    TIME(avoider, 5, stuck_us)
    TIME(avoider, 6, look_us)
    NUMBER(avoider, 7, rate_limit, 0, RATE_LIMIT)
    NUMBER(avoider, 8, bypass_until_us, -TIME_LIMIT_US, TIME_LIMIT_US)
    LINK(avoider, 9, overlapping, type_saved_entity_ref_list)
    NUMBER(avoider, 10, bypass_squeeze, 0, SQUEEZE_COUNT - 1)
    TIME(avoider, 11, search_us)
    TIME(avoider, 12, opposed_us)
    TIME(avoider, 13, looked_us)
    DERIVED(avoider, in_crowd) DERIVED(avoider, in_newcomers) DERIVED(avoider, decided_us)
    DERIVED(avoider, decisions) DERIVED(avoider, in_again) DERIVED(avoider, in_steered)
)

SAVED(walk,
    INNER(walk, 0, activity, activity)
    TIME(walk, 1, end_us)
    PLAIN(walk, 2, facing, type_maybe_milli)
    LINK(walk, 3, detour, type_points)
    TIME(walk, 4, rejoin_us)
    NUMBER(walk, 5, next_event, 0, INT32_MAX)
    LINK(walk, 6, transits, type_saved_walk_transits)
    LINK(walk, 7, halted_at, type_bool) /* it is always the route's next transit */
    INNER(walk, 8, avoider, avoider)
    PLAIN(walk, 9, yielding, type_bool)
    TIME(walk, 10, steady_until_us)
    DERIVED(walk, route)
)

/* ---- Clips */

SAVED(arb_track,
    INNER(arb_track, 0, activity, activity)
    NUMBER(arb_track, 1, kept_end, 0, INT32_MAX)
    NUMBER(arb_track, 2, current, 0, INT32_MAX)
    PLAIN(arb_track, 3, playing, type_bool)
    PLAIN(arb_track, 4, released, type_bool)
    PLAIN(arb_track, 5, finished, type_bool)
    PLAIN(arb_track, 6, destination, type_maybe_point)
    NUMBER(arb_track, 7, stopped, 0, INT32_MAX)
    DEADLINE(arb_track, 8, stop_us)
    TIME(arb_track, 9, tail_end_us)
    TIME(arb_track, 10, tail_lag_us)
    PLAIN(arb_track, 11, branches, type_bool)
    NUMBER(arb_track, 12, catch_up_rate, 0, RATE_LIMIT)
    NUMBER(arb_track, 13, next_event, 0, INT32_MAX)
    TIME(arb_track, 14, lap_us)
    DEADLINE(arb_track, 15, branch_us)
    NUMBER(arb_track, 16, at_branch_us, -1, TIME_LIMIT_US)
    DERIVED(arb_track, first) DERIVED(arb_track, end)
)
SEVERAL(arb_track)

SAVED(sync_group,
    NUMBER(sync_group, 0, ready, 0, INT32_MAX)
    NUMBER(sync_group, 1, rate, 0, RATE_LIMIT)
    DERIVED(sync_group, members)
)
SEVERAL(sync_group)

SAVED(arb_state,
    LINK(arb_state, 0, tracks, type_saved_arb_track_list)
    LINK(arb_state, 1, groups, type_saved_sync_group_list) /* up to the last that has begun */
    DERIVED(arb_state, unreleased) DERIVED(arb_state, unfinished)
)

/* ---- Jobs. One that is still coming has only the first three members. */

SAVED(job_part,
    INNER(job_part, 0, blame, blame)
    DERIVED(job_part, job) DERIVED(job_part, entity) DERIVED(job_part, mask)
    DERIVED(job_part, in_entity)
)
SEVERAL(job_part)

SAVED(job_event,
    PLAIN(job_event, 0, spent, type_bool)
    LINK(job_event, 1, barrier, type_bool)
    LINK(job_event, 2, wakeup, type_maybe_time)
    DERIVED(job_event, job) DERIVED(job_event, next)
)
SEVERAL(job_event)

SAVED(job,
    LINK(job, 0, op, type_op)
    LINK(job, 1, dump, type_text)
    LINK(job, 2, arrived_us, type_time) /* only while it is coming */
    NUMBER(job, 3, stage, JOB_COMING, JOB_STARTED)
    PLAIN(job, 4, withdrawn, type_bool)
    TIME(job, 5, entered_us)
    TIME(job, 6, started_us)
    LINK(job, 7, waiting, type_ints)
    LINK(job, 8, entry, type_bool)
    INNER(job, 9, blame, blame)
    LINK(job, 10, parts, type_saved_job_part_list) /* up to the last that has a blame */
    LINK(job, 11, holds, type_ints)                /* the indexes of the channels that it holds */
    LINK(job, 12, events, type_saved_job_event_list)
    LINK(job, 13, walk, type_saved_walk)
    LINK(job, 14, arb, type_saved_arb_state)
    LINK(job, 15, waiters, type_ints)
    PLAIN(job, 16, forecast, type_bool)
    PLAIN(job, 17, shown_early, type_bool)
    LINK(job, 18, wakeup, type_maybe_time)
    DERIVED(job, arena) DERIVED(job, in_render) DERIVED(job, in_waiting) DERIVED(job, part_count)
    DERIVED(job, channels) DERIVED(job, first_events) DERIVED(job, in_changes)
    DERIVED(job, in_waiters) DERIVED(job, listed_in) DERIVED(job, waits_in) DERIVED(job, in_door)
    DERIVED(job, users) DERIVED(job, stoppable_us) DERIVED(job, done)
    DERIVED(job, older) DERIVED(job, newer)
)

/* ---- The level */

SAVED(demolition,
    PLAIN(demolition, 0, at, type_point)
    NUMBER(demolition, 1, radius_mm, 0, POINT_LIMIT_MM)
)
SEVERAL(demolition)

EXTRA(transit_ref,
    LINK(transit_ref, 0, op, type_int)
    LINK(transit_ref, 1, on_detour, type_bool)
    LINK(transit_ref, 2, index, type_int) /* in the saved list */
)
SEVERAL(transit_ref)

SAVED(door,
    PLAIN(door, 0, open, type_bool)
    PLAIN(door, 1, locked, type_bool)
    DERIVED(door, transmission)
)

SAVED(shown_door,
    NAME(shown_door, 0, name)
    LINK(shown_door, 1, def, type_saved_door) /* the door's state in the world */
    INNER(shown_door, 2, opening, last_write)
    INNER(shown_door, 3, locking, last_write)
    PLAIN(shown_door, 4, open, type_bool)
    NUMBER(shown_door, 5, last_reached_us, -1, 2 * TIME_LIMIT_US)
    LINK(shown_door, 6, transits, type_saved_transit_ref_list)
    LINK(shown_door, 7, closer, type_maybe_time)
    DERIVED(shown_door, holders) DERIVED(shown_door, jobs) DERIVED(shown_door, halted)
)

/* ---- The renderer */

SAVED(freeze,
    TIME(freeze, 0, at_us)
    TIME(freeze, 1, for_us)
)
SEVERAL(freeze)

SAVED(arrival,
    NUMBER(arrival, 0, tick, 0, ID_LIMIT)
    TIME(arrival, 1, at_us)
)
SEVERAL(arrival)

SAVED(resync,
    TIME(resync, 0, at_us)
    NAME(resync, 1, actor)
    PLAIN(resync, 2, hold, type_bool)
    DERIVED(resync, record)
)
SEVERAL(resync)

EXTRA(activity_ref,
    LINK(activity_ref, 0, op, type_int)
    LINK(activity_ref, 1, part, type_int)
)
SEVERAL(activity_ref)

EXTRA(outcome,
    LINK(outcome, 0, cue, type_outcome_cue)
    LINK(outcome, 1, due_us, type_maybe_time) /* only while it is coming */
)
SEVERAL(outcome)

SAVED(render,
    TIME(render, 0, now_us)
    TIME(render, 1, submitted_until_us)
    PLAIN(render, 2, frozen, type_bool)
    TIME(render, 3, thaw_us)
    LINK(render, 4, freezes, type_saved_freeze_list)     /* those that have not begun */
    LINK(render, 5, late_ticks, type_saved_arrival_list) /* those that have not arrived */
    LINK(render, 6, world, type_saved_demolition_list)
    NUMBER(render, 7, admitted_ops, 0, ID_LIMIT)
    TIME(render, 8, next_forget_us)
    LINK(render, 9, activities, type_saved_activity_ref_list)
    LINK(render, 10, level_waiters, type_ints)
    NUMBER(render, 11, episodes, 0, ID_LIMIT)
    TIME(render, 12, next_dump_us)
    LINK(render, 13, resyncs, type_saved_resync_list) /* the unanswered ones */
    NUMBER(render, 14, answers_ahead, 0, ID_LIMIT)
    LINK(render, 15, outcomes, type_saved_outcome_list) /* those that wait, then those to come */
    /* These are the snapshot's other items: */
    DERIVED(render, entity_list) DERIVED(render, drifts) DERIVED(render, admitted)
    DERIVED(render, coming) DERIVED(render, doors)

    DERIVED(render, content) DERIVED(render, seed) DERIVED(render, records)
    DERIVED(render, feedback) DERIVED(render, former_world) DERIVED(render, pool)
    DERIVED(render, scratch) DERIVED(render, stepped_us) DERIVED(render, begun)
    DERIVED(render, playing_out) DERIVED(render, next_freeze) DERIVED(render, queue)
    DERIVED(render, watcher) DERIVED(render, coming_count) DERIVED(render, next_to_lay_out)
    DERIVED(render, observers) DERIVED(render, jobs) DERIVED(render, entities)
    DERIVED(render, names) DERIVED(render, name_list)
    DERIVED(render, entity_ids) DERIVED(render, existing_count)
    DERIVED(render, wakeups) DERIVED(render, done) DERIVED(render, level_changes)
    DERIVED(render, halted) DERIVED(render, next_late_tick) DERIVED(render, avoiders)
    DERIVED(render, newcomers) DERIVED(render, bodies) DERIVED(render, crowd_stepped_us)
    DERIVED(render, dump_wakeup) DERIVED(render, dump_subject)
    DERIVED(render, next_resync) DERIVED(render, recaps) DERIVED(render, ended_us) DERIVED(render, steered) DERIVED(render, moved_solids)
)

#undef SAVED
#undef EXTRA
#undef SEVERAL
#undef NUMBER
#undef TIME
#undef DEADLINE
#undef PLAIN
#undef NAME
#undef INNER
#undef LINK
#undef DERIVED
#undef RETIRED
