/* The simulation's state as C: a struct for each table and an id for each field, expanded from
 * fields.inl. The simulation writes them through its journal; log readers rebuild them. */
#pragma once

#include "record/course.h"
#include "record/record.h"

/* A divergence report lists the tables in this order. */
enum table {
#define TABLE(number, NAME, ...) TABLE_##NAME = (number),
#include "record/expand.inl"
    TABLE_COUNT,
};

enum field_id {
#define TABLE(number, NAME, tag, name, prefix, traced, fields) fields
#define FIELD(id, NAME, ...) FIELD_##NAME = (id),
#include "record/expand.inl"
};

/* struct entity_fields, struct var_fields and so on. */
#define TABLE(number, NAME, tag, name, prefix, traced, fields)                                     \
    struct tag {                                                                                   \
        fields                                                                                     \
    };
#define FIELD(id, NAME, tag, member, json, type) c_##type member;
#define NESTED(declaration) declaration;
#define NESTED_FIELD(...)
#include "record/expand.inl"

struct table_about {
    const char *name;
    const char *prefix;        /* reports show a field as PREFIX.NAME, or as NAME if this is NULL */
    bool traced;               /* each change record names the operation that caused it */
    const struct type *fields; /* a member's key is its field's id */
};

extern const struct table_about tables[TABLE_COUNT];

/* Returns the route's course with its times. `times_us` must have room for one time a point. The
 * course has no points if the fields, which may come from a damaged recording, are inconsistent. */
struct course route_course(const struct route_fields *route, int64_t *times_us);
/* Returns whether the field is a HOST_FIELD, which hosts and clients can read. */
bool field_is_for_hosts(unsigned id);
/* Returns the type that a recording's field record names, or NULL if this release lacks it. */
const struct type *field_type_named(const char *name);
/* Appends a field record for every field. */
void field_put_table(struct bytes *out);
