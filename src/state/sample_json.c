/* Writing what `troupe state --json` and the socket's `state` message have in common. */
#include "state/world_state.h"

void world_sample_write_vars(struct writer *writer, const char *key, struct vars vars) {
    writer_begin_object(writer, key);
    for (size_t i = 0; i < vars.count; i++)
        writer_value(writer, vars.items[i].name, &type_value, &vars.items[i].value);
    writer_end_object(writer);
}

/* Writes the row's HOST_FIELDs (see record/fields.inl). */
static void write_host_fields(struct writer *writer, enum table table, const void *fields,
                              bool with_defaults) {
    const struct type *type = tables[table].fields;
    for (const struct member *field = type->members; field < type->members + type->count; field++) {
        const void *value = (const char *)fields + field->offset;
        if (field_is_for_hosts(field->key) &&
            (with_defaults || !type_is_default(field->type, value)))
            writer_value(writer, field->name, field->type, value);
    }
}

static void write_entity(struct writer *writer, const struct entity_sample *entity,
                         struct world_json_shape shape) {
    const struct entity_fields *fields = &entity->fields;
    writer_begin_object(writer, entity->name);
    writer_point(writer, "at", fields->at);
    writer_value(writer, "facing", &type_milli, &fields->facing);
    world_sample_write_vars(writer, "vars", entity->vars);
    if (fields->like || shape.writes_defaults)
        writer_text(writer, "like", fields->like);
    write_host_fields(writer, TABLE_ENTITIES, fields, shape.writes_defaults);
    shape.write_more(writer, entity);
    writer_end_object(writer);
}

static void write_door(struct writer *writer, const struct door_sample *door) {
    writer_begin_object(writer, door->name);
    write_host_fields(writer, TABLE_DOORS, &door->fields, true);
    writer_end_object(writer);
}

void world_sample_write(struct writer *writer, const struct world_sample *sample,
                        struct world_json_shape shape) {
    writer_begin_object(writer, "entities");
    for (size_t i = 0; i < sample->entities.count; i++)
        write_entity(writer, &sample->entities.items[i], shape);
    writer_end_object(writer);
    writer_begin_object(writer, "doors");
    for (size_t i = 0; i < sample->doors.count; i++)
        write_door(writer, &sample->doors.items[i]);
    writer_end_object(writer);
    if (sample->vars.count)
        world_sample_write_vars(writer, "vars", sample->vars);
}
