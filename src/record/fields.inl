/* The field table: all of the simulation's state. The structs, the FIELD_ ids and the descriptors
 * are expanded from these rows (see expand.inl). The journal, the state hash, keyframes, `troupe
 * state` and the divergence report all work from the descriptors.
 *
 * TABLE(number, NAME, struct, name, prefix, traced, its fields...); see `struct table_about`.
 * FIELD(id, NAME, struct, name in C, name in JSON, type from type.h)
 * HOST_FIELD is a FIELD that is also copied to the member of the same name in troupe.h: from
 *     entity_fields to troupe_entity, door_fields to troupe_door, session_fields to troupe_state.
 *     An entity's or a door's also shows in `troupe state` and in the socket's `state`.
 * NESTED_FIELD is a FIELD inside a member that NESTED(declaration) declares.
 *
 * Numbers and ids are stored in recordings, so they are permanent. A new field goes last in its
 * table, with an id one above the highest in this file. Its default is zero, and scenarios that do
 * not use the new feature must leave it at zero, so that their hashes do not change. */
/* clang-format off */

/* Keyed by entity. `at` and `facing` apply while the entity has neither a route nor a parent. */
TABLE(0, ENTITIES, entity_fields, "entities", NULL, true,
    FIELD(1, ENTITY_LIKE, entity_fields, like, "like", type_text) /* its scenario definition */
    FIELD(2, ENTITY_AT, entity_fields, at, "at", type_point)
    FIELD(3, ENTITY_FACING, entity_fields, facing, "facing", type_milli)
    HOST_FIELD(4, ENTITY_PARENT, entity_fields, parent, "parent", type_text)
    HOST_FIELD(5, ENTITY_SOCKET, entity_fields, socket, "socket", type_text)
    /* The interaction that it starts when idle, and whether that is waiting to be tried again. */
    FIELD(6, ENTITY_DOES, entity_fields, does, "does", type_request)
    FIELD(7, ENTITY_RESTING, entity_fields, resting, "resting", type_bool)
    FIELD(8, ENTITY_DRAWS, entity_fields, draws, "draws", type_int) /* from its random stream */
    FIELD(9, ENTITY_HELD, entity_fields, held, "held", type_bool)   /* a resync is holding it */
    /* Its number among the spawned entities; 0 if the scenario declares it. */
    FIELD(10, ENTITY_BORN, entity_fields, born, "born", type_int)
    /* Its name is reserved for a spawn whose clip event has not come yet. */
    FIELD(11, ENTITY_UNBORN, entity_fields, unborn, "unborn", type_bool)
    /* How far it had walked when its last route ended, and when. Only for audible footsteps. */
    FIELD(55, ENTITY_WALKED, entity_fields, walked_mm, "walked_m", type_milli)
    FIELD(56, ENTITY_WALKED_UNTIL, entity_fields, walked_until_us, "walked_until_ms", type_time)
    FIELD(62, ENTITY_SHUNS, entity_fields, shuns, "shuns", type_shuns)
    /* The velocity at which it is steered, in millimetres a second. */
    FIELD(65, ENTITY_VELOCITY, entity_fields, velocity, "velocity", type_point)
    /* For hosts: the size of a solid object's box, and the middle of its base in the object's frame. */
    HOST_FIELD(69, ENTITY_SOLID, entity_fields, solid, "solid", type_point)
    HOST_FIELD(70, ENTITY_SOLID_AT, entity_fields, solid_at, "solid_at", type_point)
    /* If its last motion ended inside a door: where it went in. See sim/state/doorway.h. */
    FIELD(73, ENTITY_ENTERED_AT, entity_fields, entered_at, "entered_at", type_maybe_point)
)

/* Keyed by entity and name. */
TABLE(1, VARS, var_fields, "vars", "vars", true,
    FIELD(12, VAR_VALUE, var_fields, value, "value", type_value)
    FIELD(61, VAR_TREND, var_fields, trend, "trend", type_trend)
)

/* Keyed by entity. Any movement that takes time: a walk, a flight or root motion. A walk stores no
 * times, because they follow from its speed. `facing` applies on arrival. */
TABLE(2, ROUTES, route_fields, "routes", "route", true,
    NESTED(struct course course)
    NESTED_FIELD(13, ROUTE_POINTS, route_fields, course.points, "points", type_points)
    FIELD(14, ROUTE_SPEED, route_fields, speed, "speed", type_milli)
    NESTED_FIELD(15, ROUTE_TIMES, route_fields, course.times_us, "times_ms", type_times)
    NESTED_FIELD(16, ROUTE_ARC, route_fields, course.arc_mm, "arc_m", type_milli)
    NESTED_FIELD(17, ROUTE_STEADY, route_fields, course.steady, "steady", type_bool)
    FIELD(18, ROUTE_START, route_fields, start_us, "start_ms", type_time)
    FIELD(19, ROUTE_OP, route_fields, op, "op", type_int)
    FIELD(20, ROUTE_FACING, route_fields, facing, "facing", type_maybe_milli)
    FIELD(71, ROUTE_LINK, route_fields, link, "link", type_text) /* the link that it crosses */
)

/* Keyed by entity (the actor) and id. */
TABLE(3, INTERACTIONS, interaction_fields, "interactions", "interaction", false,
    /* The name of the scenario's interaction; or, for a bare step, the step's JSON. */
    FIELD(21, INTERACTION_NAME, interaction_fields, name, "name", type_text)
    FIELD(22, INTERACTION_COMMAND, interaction_fields, command, "command", type_text)
    FIELD(23, INTERACTION_ROLES, interaction_fields, roles, "roles", type_bindings)
    FIELD(24, INTERACTION_PRIORITY, interaction_fields, priority, "priority", type_int)
    /* It is what its actor `does`. */
    FIELD(25, INTERACTION_OWN_ACCORD, interaction_fields, own_accord, "own_accord", type_bool)
    FIELD(26, INTERACTION_START, interaction_fields, start_us, "start_ms", type_maybe_time)
    /* Set before the end if it is only finishing steps that cannot be stopped. */
    FIELD(27, INTERACTION_OUTCOME, interaction_fields, outcome, "outcome", type_outcome)
    /* When it last started a step that had to take turns with another interaction. */
    FIELD(57, INTERACTION_TURN, interaction_fields, turn_us, "turn_ms", type_time)
    /* If its actor chose it from an offer: who offered it, and the needs that it satisfies. */
    FIELD(63, INTERACTION_OFFERER, interaction_fields, offerer, "offerer", type_text)
    FIELD(64, INTERACTION_SATISFIES, interaction_fields, satisfies, "satisfies", type_vars)
    /* The entities that its steps will store in variables, as they were when it was requested. */
    FIELD(78, INTERACTION_PINS, interaction_fields, pins, "pins", type_pins)
)

/* One lane of an interaction: one role's progress through the steps. Keyed by the interaction's
 * entity and id, and the lane's index. Steps are numbered from 1, with loops unrolled. */
TABLE(4, WAITS, wait_fields, "waits", "wait", false,
    FIELD(28, WAIT_ENTITY, wait_fields, entity, "entity", type_text)
    FIELD(29, WAIT_MASK, wait_fields, mask, "mask", type_int)
    FIELD(30, WAIT_NEXT, wait_fields, next, "next", type_int) /* the lane's next step, or 0 */
    FIELD(31, WAIT_STEP, wait_fields, step, "step", type_int) /* its running step, or 0 */
    FIELD(32, WAIT_BEGAN, wait_fields, began_us, "began_ms", type_time) /* only for `play` */
    FIELD(33, WAIT_UNTIL, wait_fields, until_us, "until_ms", type_time)
    FIELD(34, WAIT_OP, wait_fields, op, "op", type_int)
    /* The lane's first operation also waits on this channel, and names this cause. */
    FIELD(35, WAIT_GATE, wait_fields, gate, "gate", type_channel)
    FIELD(36, WAIT_CAUSE, wait_fields, cause, "cause", type_int)
    /* If a loop has replaced the spawned copy that the lane serves: the next copy's first step. */
    FIELD(66, WAIT_COPY_ENDS, wait_fields, copy_ends, "copy_ends", type_int)
    /* The clips and events of the lane's last `play`, if a reload changed them while it ran. */
    FIELD(67, WAIT_CLIPS, wait_fields, clips, "clips", type_controllers)
    FIELD(68, WAIT_EVENTS, wait_fields, events, "events", type_events)
    FIELD(72, WAIT_JOURNEY, wait_fields, journey, "journey", type_journey)
    FIELD(74, WAIT_PURSUIT, wait_fields, pursuit, "pursuit", type_pursuit)
    /* Its role is late, and has not been taken. */
    FIELD(79, WAIT_LATE, wait_fields, late, "late", type_bool)
    /* If it has a ticket, it queues behind the interaction with this id and the lower tickets.
     * Otherwise it queues by its own interaction's id. See sim/schedule/lineup.h. */
    FIELD(80, WAIT_BEHIND, wait_fields, behind, "behind", type_int)
    FIELD(81, WAIT_TICKET, wait_fields, ticket, "ticket", type_int)
)

/* Keyed by entity and id. */
TABLE(5, TIMERS, timer_fields, "timers", "timer", false,
    FIELD(37, TIMER_KIND, timer_fields, kind, "kind", type_timer_kind)
    FIELD(38, TIMER_DUE, timer_fields, due_us, "due_ms", type_time)
    FIELD(39, TIMER_OP, timer_fields, op, "op", type_op)
    FIELD(40, TIMER_ADD, timer_fields, add, "add", type_vars)
    FIELD(41, TIMER_REQUEST, timer_fields, request, "request", type_request)
    FIELD(42, TIMER_GATE, timer_fields, gate, "gate", type_channel)
    FIELD(43, TIMER_CAUSE, timer_fields, cause, "cause", type_int)
    /* The operation that the timer belongs to, and the index of that operation's event. */
    FIELD(44, TIMER_SOURCE, timer_fields, source, "source", type_int)
    FIELD(45, TIMER_EVENT, timer_fields, event, "event", type_int)
    /* The items that a `set` appends to lists, and takes from them. */
    FIELD(75, TIMER_APPEND, timer_fields, append, "append", type_vars)
    FIELD(76, TIMER_TAKE, timer_fields, take, "take", type_vars)
    /* The entities that it will store in variables, as they were when it was set. */
    FIELD(77, TIMER_PINS, timer_fields, pins, "pins", type_pins)
)

/* One row. From `ops` to `demolitions`, each field counts the ids that have been given out. */
TABLE(6, SESSION, session_fields, "session", "session", false,
    FIELD(46, SESSION_OPS, session_fields, ops, "ops", type_int)
    FIELD(47, SESSION_INTERACTIONS, session_fields, interactions, "interactions", type_int)
    FIELD(48, SESSION_TIMERS, session_fields, timers, "timers", type_int)
    FIELD(49, SESSION_BIRTHS, session_fields, births, "births", type_int)
    FIELD(50, SESSION_DEMOLITIONS, session_fields, demolitions, "demolitions", type_int)
    /* The tick by which every watcher has looked at the last change. */
    FIELD(59, SESSION_LOOKS_UNTIL, session_fields, looks_until, "looks_until", type_int)
)

/* Keyed by entity (the door's name). */
TABLE(7, DOORS, door_fields, "doors", "door", true,
    HOST_FIELD(51, DOOR_OPEN, door_fields, open, "open", type_bool)
    HOST_FIELD(52, DOOR_LOCKED, door_fields, locked, "locked", type_bool)
)

/* Keyed by id. */
TABLE(8, DEMOLITIONS, demolition_fields, "demolitions", "demolition", true,
    FIELD(53, DEMOLITION_AT, demolition_fields, at, "at", type_point)
    FIELD(54, DEMOLITION_RADIUS, demolition_fields, radius_mm, "radius_m", type_milli)
)

/* Keyed by entity and name (what is claimed, and its part), and id (the claiming interaction). */
TABLE(9, CLAIMS, claim_fields, "claims", "claim", false,
    /* The interaction's actor, or the interaction's name if it has no actor. */
    FIELD(58, CLAIM_BY, claim_fields, by, "by", type_text)
)

/* Keyed by entity (the watcher) and name (the entity seen). */
TABLE(10, SIGHTINGS, sighting_fields, "sightings", "sees", false,
    FIELD(60, SIGHTING_OP, sighting_fields, op, "op", type_int) /* the `see` operation */
)

/* A claim that waits its turn. Keyed by entity (who waits) and id (the interaction). */
TABLE(11, WAITERS, waiter_fields, "waiters", "waiter", false,
    /* Lower tickets are served first. They are numbered together with the timers. */
    FIELD(82, WAITER_TICKET, waiter_fields, ticket, "ticket", type_int)
    FIELD(83, WAITER_SINCE, waiter_fields, since_us, "since_ms", type_time)
    /* An entity, or a tag; and then a part, or whether any part or bearer will do. */
    FIELD(84, WAITER_WANTS, waiter_fields, wants, "wants", type_text)
    FIELD(85, WAITER_PART, waiter_fields, part, "part", type_text)
    FIELD(86, WAITER_ANY, waiter_fields, any, "any", type_bool)
    /* Where the targets of its `line` are, and the facing at the first. */
    FIELD(87, WAITER_LINE, waiter_fields, line, "line", type_points)
    FIELD(88, WAITER_LINE_FACING, waiter_fields, line_facing, "line_facing", type_milli)
    /* Its place in the line, if there is room, and whether it has set off for that. */
    FIELD(89, WAITER_ALONG, waiter_fields, along_mm, "along_m", type_milli)
    FIELD(90, WAITER_PLACE, waiter_fields, place, "place", type_maybe_point)
    FIELD(91, WAITER_FACING, waiter_fields, facing, "facing", type_milli)
    FIELD(92, WAITER_SENT, waiter_fields, sent, "sent", type_bool)
)
