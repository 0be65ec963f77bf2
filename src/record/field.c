/* The descriptors of the state's tables. */
#include "record/field.h"

#include <string.h>

#define TABLE(number, NAME, tag, name, prefix, traced, fields)                                     \
    static const struct member tag##_members[] = {fields};                                         \
    static const struct type type_##tag = STRUCT_TYPE(tag, tag##_members);
#define FIELD(id, NAME, tag, member, json, type) {id, json, &(type), offsetof(struct tag, member)},
#include "record/expand.inl"

const struct table_about tables[TABLE_COUNT] = {
#define TABLE(number, NAME, tag, name, prefix, traced, fields)                                     \
    [number] = {name, prefix, traced, &type_##tag},
#include "record/expand.inl"
};

struct course route_course(const struct route_fields *route, int64_t *times_us) {
    struct course course = route->course;
    if (route->speed > 0 && course.points.count) {
        course_time(course.points, route->speed, times_us);
        course.times_us = (struct ints){times_us, course.points.count - 1};
    }
    return course_is_valid(&course) ? course : (struct course){0};
}

bool field_is_for_hosts(unsigned id) {
    static const bool for_hosts[] = {
#define TABLE(number, NAME, tag, name, prefix, traced, fields) fields
#define HOST_FIELD(field, ...) [field] = true,
#include "record/expand.inl"
    };
    return id < COUNT_OF(for_hosts) && for_hosts[id];
}

const struct type *field_type_named(const char *name) {
    for (const struct table_about *table = tables; table < tables + TABLE_COUNT; table++)
        for (size_t i = 0; i < table->fields->count; i++)
            if (strcmp(table->fields->members[i].type->name, name) == 0)
                return table->fields->members[i].type;
    return NULL;
}

void field_put_table(struct bytes *out) {
    for (const struct table_about *table = tables; table < tables + TABLE_COUNT; table++) {
        for (size_t i = 0; i < table->fields->count; i++) {
            const struct member *field = &table->fields->members[i];
            record_put(
                out, RECORD_FIELD,
                &(struct field_record){field->key, table->name, field->name, field->type->name});
        }
    }
}
