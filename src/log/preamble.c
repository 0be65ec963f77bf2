/* Collecting and checking the records that open a log: header, fields, sources and level. */
#include "log/decoder_parts.h"

#include <inttypes.h>
#include <string.h>

enum { SOURCES_LIMIT = 1 << 16 };

/* Only the header's first member is sure to keep its meaning, so it is read alone. */
static int64_t format_of(const struct record *record, struct arena *arena) {
    struct span rest = record->body;
    struct span item;
    struct error ignored;
    uint64_t key = 0;
    int64_t format = 0;
    if (record->kind != RECORD_HEADER || codec_enter_map(&rest) ||
        codec_take_entry(&rest, &key, &item) || key != 0 ||
        codec_get(item, &type_int, arena, &format, &ignored))
        return 0;
    return format;
}

static bool is_rate(int64_t rate) {
    return rate >= 1 && rate <= LOG_RATE_LIMIT;
}

static enum status add_header(struct preamble *preamble, const struct record *record,
                              struct error *error) {
    int64_t format = format_of(record, preamble->arena);
    if (format < 1)
        return error_set(error, STATUS_BAD_INPUT, "it does not begin with a header");
    if (format > RECORD_FORMAT_VERSION)
        return error_set(error, STATUS_NEWER,
                         "its format is %" PRId64 ", and this release reads up to %d", format,
                         RECORD_FORMAT_VERSION);
    struct header *header = &preamble->result.header;
    if (record_get(record, preamble->arena, header, error))
        return error->status;
    if (!is_rate(header->tick_rate) || !is_rate(header->frame_rate))
        return error_set(error, STATUS_DAMAGED, "its tick rate or frame rate is not from 1 to %d",
                         LOG_RATE_LIMIT);
    if (header->fork_tick < 0 || header->fork_tick > header->tick_rate * LOG_SECONDS_LIMIT)
        return error_set(error, STATUS_DAMAGED, "it forks at an impossible tick");
    if (header->first_tick < 0 || header->first_tick > header->tick_rate * LOG_SECONDS_LIMIT)
        return error_set(error, STATUS_DAMAGED, "it starts at an impossible tick");
    header->version = header->version ? header->version : "";
    return STATUS_OK;
}

static enum status add_field(struct preamble *preamble, const struct record *record,
                             struct error *error) {
    struct field_record field;
    if (record_get(record, preamble->arena, &field, error))
        return error->status;
    if (!field.table || !field.name || !field.type || field.id < 1 || field.id > LOG_FIELDS_LIMIT ||
        preamble->result.fields.count == LOG_FIELDS_LIMIT)
        return error_set(error, STATUS_DAMAGED, "its field table is malformed");
    bytes_append(&preamble->fields, &field, sizeof field);
    preamble->result.fields.count++;
    return STATUS_OK;
}

static enum status add_source(struct preamble *preamble, const struct record *record,
                              struct error *error) {
    struct source source;
    if (record_get(record, preamble->arena, &source, error))
        return error->status;
    /* Empty text is left out of a record, and only the scenario cannot be empty. */
    if (!source.text && preamble->result.sources.count)
        source.text = "";
    if (!source.name || !source.text || preamble->result.sources.count == SOURCES_LIMIT)
        return error_set(error, STATUS_DAMAGED, "its sources are malformed");
    bytes_append(&preamble->sources, &source, sizeof source);
    preamble->result.sources.count++;
    return STATUS_OK;
}

static enum status add_level(struct preamble *preamble, const struct record *record,
                             struct error *error) {
    struct level_record level;
    if (record_get(record, preamble->arena, &level, error))
        return error->status;
    if (!preamble->result.sources.count)
        return error_set(error, STATUS_DAMAGED, "it holds no scenario");
    size_t size = level.encoded.size;
    uint8_t *copy = size ? arena_try_alloc(preamble->arena, size, 1) : NULL;
    if ((size && !copy) || preamble->fields.failed || preamble->sources.failed)
        return error_no_memory(error);
    if (size)
        memcpy(copy, level.encoded.data, size);
    preamble->result.level = (struct span){copy, size};
    preamble->result.fields.items = (const void *)preamble->fields.data;
    preamble->result.sources.items = (const void *)preamble->sources.data;
    preamble->whole = true;
    return STATUS_OK;
}

enum status preamble_add(struct preamble *preamble, const struct record *record,
                         struct error *error) {
    bool first = !preamble->size;
    preamble->size += record->whole.size;
    if (first)
        return add_header(preamble, record, error);
    if (record->kind == RECORD_FIELD)
        return add_field(preamble, record, error);
    if (record->kind == RECORD_SOURCE)
        return add_source(preamble, record, error);
    if (record->kind == RECORD_LEVEL)
        return add_level(preamble, record, error);
    if (record->kind < RECORD_KIND_COUNT)
        return error_set(error, STATUS_DAMAGED, "a %s record comes before the level",
                         record_kinds[record->kind].name);
    return STATUS_OK;
}

void preamble_release(struct preamble *preamble) {
    bytes_release(&preamble->fields);
    bytes_release(&preamble->sources);
}
