/* Reading a session's `invariant` records. */
#include "runtime/held.h"

enum status held_sum_up(const struct content *content, struct span records,
                        struct held_invariants *held, struct error *error) {
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    enum status status = STATUS_OK;
    *held = (struct held_invariants){0};
    for (struct record record; !record_take(&records, &record);) {
        struct invariant invariant;
        status = record_get(&record, &arena, &invariant, error);
        if (status)
            break;
        held->broken += invariant.kind == INVARIANT_NEVER;
        for (size_t i = 0; i < content->invariants.count; i++)
            if (content->invariants.items[i].hash == invariant.hash)
                held->at_us[i] = SOME_INT(invariant.at_us);
    }
    pool_release(&pool);
    return status;
}

enum status held_drop_from(struct bytes *records, int64_t end_us, struct error *error) {
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    enum status status = records->failed ? error_no_memory(error) : STATUS_OK;
    struct span rest = bytes_span(records);
    records->size = 0;
    for (struct record record; !status && !record_take(&rest, &record);) {
        struct invariant invariant;
        status = record_get(&record, &arena, &invariant, error);
        if (status || invariant.at_us >= end_us)
            break;
        records->size += record.whole.size;
    }
    pool_release(&pool);
    return status;
}
