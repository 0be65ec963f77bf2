/* The field table: all of the simulation's state. The hash, the journal, keyframes, `state` and the
 * divergence report derive from it. To add state, add a member here and a row in field.c, under a
 * new id and with a default (all zeroes) that older scenarios never leave. */
#ifndef TROUPE_RECORD_FIELD_H
#define TROUPE_RECORD_FIELD_H

#include "record/choice.h"
#include "record/course.h"
#include "record/op.h"

/* The numbers are permanent, and are the order in which a divergence lists the tables. */
enum table {
    TABLE_ENTITIES,     /* keyed by entity */
    TABLE_VARS,         /* entity, name */
    TABLE_ROUTES,       /* entity */
    TABLE_INTERACTIONS, /* entity (its actor), id */
    TABLE_WAITS,        /* entity and id (its interaction's), index (of the lane) */
    TABLE_TIMERS,       /* entity, id */
    TABLE_SESSION,      /* one row */
    TABLE_DOORS,        /* entity (the door's name) */
    TABLE_DEMOLITIONS,  /* id */
    TABLE_CLAIMS,       /* entity and name (what is claimed, and its part), id (the interaction) */
    TABLE_SIGHTINGS,    /* entity (the watcher), name (the one seen) */
    TABLE_COUNT,
};

/* `at` and `facing` hold while it has neither a route nor a parent. */
struct entity_fields {
    const char *like; /* its definition in the scenario */
    struct point at;
    int64_t facing;
    const char *parent, *socket;
    struct request does;
    bool resting;  /* `does` is waiting to be tried again */
    int64_t draws; /* from its random stream */
    bool held;     /* by a resync */
    int64_t born;  /* its place among the spawned; 0 if the scenario declares it */
    bool unborn;   /* its name is kept for a spawn whose event is still to come */
    /* Kept only for one whose steps can be heard: how far its walk had come when its last route
     * ended, and when that was. */
    int64_t walked_mm, walked_until_us;
    struct shuns shuns;
    struct point velocity; /* by which it is steered, in millimetres a second */
};

struct var_fields {
    struct value value;
    struct trend trend;
};

/* Any change of place that takes time: a walk, a flight or root motion. */
struct route_fields {
    struct course course; /* a walk has no times, */
    int64_t speed;        /* since they follow from this */
    int64_t start_us;
    int64_t op;
    struct maybe_int facing; /* on arrival */
};

/* The route's course with its times, for which `times_us` has room: one for each point. It has no
 * points if the fields, being from a recording, do not fit together. */
struct course route_course(const struct route_fields *route, int64_t *times_us);

struct interaction_fields {
    const char *name;    /* of the scenario's interaction; or for a bare step, */
    const char *command; /* its JSON */
    struct bindings roles;
    int64_t priority;
    bool own_accord; /* its actor `does` it */
    struct maybe_int start_us;
    int64_t outcome;     /* set early if it is only finishing what cannot be stopped */
    const char *offerer; /* if its actor chose it from the offers */
    struct vars satisfies;
    int64_t turn_us; /* when it last started a step that had to take turns with another's */
};

/* One lane of an interaction: a role's way through its steps. Steps are numbered from 1 with their
 * loops unrolled. */
struct wait_fields {
    const char *entity;
    int64_t mask;
    int64_t next;     /* the next step that has this lane; 0 if none is left */
    int64_t step;     /* the one that occupies it; 0 if it is free */
    int64_t began_us; /* of a `play` */
    int64_t until_us;
    int64_t op;
    struct channel gate; /* its first operation waits here too, */
    int64_t cause;       /* and names this cause */
    /* If it serves a copy that a loop has since replaced: the first step that is not that copy's.
     */
    int64_t copy_ends;
};

enum timer_kind {
    TIMER_NONE,
    TIMER_APPLY, /* an emitted operation takes effect */
    TIMER_EMIT,  /* an operation is worked out, emitted, and takes effect */
    TIMER_START, /* an interaction is asked for */
    TIMER_REACT, /* the same, unless its actor is already at it */
    TIMER_WAKE,  /* an entity's rest ends */
    TIMER_REACH, /* a walker reaches a door, and emits the operation if that is closed */
    /* These three are the rules'. A `request` has only a name: the text that they need. */
    TIMER_COMMAND, /* a command, as JSON, is obeyed */
    TIMER_HOOK,    /* on_timer is raised, with that name */
    TIMER_IDLE,    /* until it is due (never, if at 0), on_idle is not raised again */
};

struct timer_fields {
    int64_t kind; /* enum timer_kind */
    int64_t due_us;
    struct op op;
    struct vars add;
    struct request request;
    struct channel gate;
    int64_t cause;
    int64_t source, event; /* the operation and the index of the event that it belongs to */
};

/* How many of each have been numbered. */
struct session_fields {
    int64_t ops, interactions, timers, births, demolitions;
    int64_t looks_until; /* the tick by which every watcher has looked at the last change */
};

struct sighting_fields {
    int64_t op; /* the `see` */
};

struct door_fields {
    bool open, locked;
};

struct demolition_fields {
    struct point at;
    int64_t radius_mm;
};

struct claim_fields {
    const char *by; /* the interaction's actor, or its name if it has none */
};

/* The numbers are permanent. A table's fields are listed together in field.c. */
enum field_id {
    FIELD_ENTITY_LIKE = 1,
    FIELD_ENTITY_AT,
    FIELD_ENTITY_FACING,
    FIELD_ENTITY_PARENT,
    FIELD_ENTITY_SOCKET,
    FIELD_ENTITY_DOES,
    FIELD_ENTITY_RESTING,
    FIELD_ENTITY_DRAWS,
    FIELD_ENTITY_HELD,
    FIELD_ENTITY_BORN,
    FIELD_ENTITY_UNBORN,
    FIELD_VAR_VALUE,
    FIELD_ROUTE_POINTS,
    FIELD_ROUTE_SPEED,
    FIELD_ROUTE_TIMES,
    FIELD_ROUTE_ARC,
    FIELD_ROUTE_STEADY,
    FIELD_ROUTE_START,
    FIELD_ROUTE_OP,
    FIELD_ROUTE_FACING,
    FIELD_INTERACTION_NAME,
    FIELD_INTERACTION_COMMAND,
    FIELD_INTERACTION_ROLES,
    FIELD_INTERACTION_PRIORITY,
    FIELD_INTERACTION_OWN_ACCORD,
    FIELD_INTERACTION_START,
    FIELD_INTERACTION_OUTCOME,
    FIELD_WAIT_ENTITY,
    FIELD_WAIT_MASK,
    FIELD_WAIT_NEXT,
    FIELD_WAIT_STEP,
    FIELD_WAIT_BEGAN,
    FIELD_WAIT_UNTIL,
    FIELD_WAIT_OP,
    FIELD_WAIT_GATE,
    FIELD_WAIT_CAUSE,
    FIELD_TIMER_KIND,
    FIELD_TIMER_DUE,
    FIELD_TIMER_OP,
    FIELD_TIMER_ADD,
    FIELD_TIMER_REQUEST,
    FIELD_TIMER_GATE,
    FIELD_TIMER_CAUSE,
    FIELD_TIMER_SOURCE,
    FIELD_TIMER_EVENT,
    FIELD_SESSION_OPS,
    FIELD_SESSION_INTERACTIONS,
    FIELD_SESSION_TIMERS,
    FIELD_SESSION_BIRTHS,
    FIELD_SESSION_DEMOLITIONS,
    FIELD_DOOR_OPEN,
    FIELD_DOOR_LOCKED,
    FIELD_DEMOLITION_AT,
    FIELD_DEMOLITION_RADIUS,
    FIELD_ENTITY_WALKED,
    FIELD_ENTITY_WALKED_UNTIL,
    FIELD_INTERACTION_TURN,
    FIELD_CLAIM_BY,
    FIELD_SESSION_LOOKS_UNTIL,
    FIELD_SIGHTING_OP,
    FIELD_VAR_TREND,
    FIELD_ENTITY_SHUNS,
    FIELD_INTERACTION_OFFERER,
    FIELD_INTERACTION_SATISFIES,
    FIELD_ENTITY_VELOCITY,
    FIELD_WAIT_COPY_ENDS,
};

struct table_about {
    const char *name;
    const char *prefix; /* people see a field as PREFIX.NAME, or as NAME alone if this is NULL */
    bool traced;        /* its changes name their operation */
    /* The fields: a member's key is its field's id. */
    const struct type *fields;
};

extern const struct table_about tables[TABLE_COUNT];

/* The type that a recording's field record names, or NULL if this release has no such type. */
const struct type *field_type_named(const char *name);
/* Appends a field record for every field. */
void field_put_table(struct bytes *out);

#endif
