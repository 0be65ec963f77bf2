/* `troupe log --notices`: reloads, the adjustments that they made, rules' skipped errors, and
 * invariants that held. */
#include "apps/listing/walk.h"

#include "base/hash.h"
#include "log/describe.h"

#include <inttypes.h>

static void word_reload(struct bytes *text, const struct reload *reload) {
    char hash[HASH_TEXT_SIZE];
    hash_format(reload->content_hash, hash);
    bytes_printf(text, "%s, with the content hash %s",
                 reload->scenario ? reload->scenario : "the scenario", hash);
}

static void word_rule_error(struct bytes *text, const struct rule_error *failure) {
    bytes_printf(text, "%s was skipped: ", failure->hook ? failure->hook : "a hook");
    if (failure->file)
        bytes_printf(text, "%s:%" PRId64 ": ", failure->file, failure->line);
    bytes_append_text(text, failure->error ? failure->error : "it failed");
}

/* Returns the witness's first entity, or `wanted` if that is in it. */
static const char *entity_of(const struct invariant *invariant, const char *wanted) {
    for (size_t i = 0; wanted && i < invariant->witness.count; i++)
        if (text_equal(invariant->witness.items[i].entity, wanted))
            return wanted;
    return invariant->witness.count ? invariant->witness.items->entity : NULL;
}

enum status listing_read_notice(struct listing *listing, const struct record *record,
                                struct listing_notice *notice, struct error *error) {
    const struct listing_def *def = &listing->def;
    union record_value value;
    *notice = (struct listing_notice){0};
    if (record->kind != RECORD_RELOAD && record->kind != RECORD_ADJUSTMENT &&
        record->kind != RECORD_RULE_ERROR && record->kind != RECORD_INVARIANT)
        return STATUS_OK;
    if (record_get(record, &listing->arena, &value, error))
        return error->status;
    struct listing_notice read = {.kind = record_kinds[record->kind].name,
                                  .at_us = tick_start_us(listing->tick, listing->tick_rate)};
    listing->text.size = 0;
    if (record->kind == RECORD_RELOAD) {
        word_reload(&listing->text, &value.reload);
    } else if (record->kind == RECORD_ADJUSTMENT) {
        read.entity = value.adjustment.entity;
        bytes_append_text(&listing->text, value.adjustment.text ? value.adjustment.text : "");
    } else if (record->kind == RECORD_INVARIANT) {
        read.entity = entity_of(&value.invariant, def->entity);
        read.at_us = value.invariant.at_us;
        describe_invariant(&listing->text, &value.invariant);
    } else {
        read.entity = value.rule_error.actor;
        read.at_us = value.rule_error.at_us;
        word_rule_error(&listing->text, &value.rule_error);
    }
    read.text = bytes_text(&listing->text);
    /* A reload may change what any entity does. */
    if (read.at_us >= def->from_us && read.at_us <= def->to_us &&
        (!def->kind || text_equal(def->kind, read.kind)) &&
        (!def->entity || record->kind == RECORD_RELOAD || text_equal(def->entity, read.entity)))
        *notice = read;
    return STATUS_OK;
}

static enum status print(struct listing *listing, const struct record *record, void *context,
                         struct error *error) {
    (void)context;
    struct listing_notice notice;
    if (listing_read_notice(listing, record, &notice, error))
        return error->status;
    if (!notice.kind)
        return STATUS_OK;
    listing_put_time(listing, SOME_INT(notice.at_us));
    rows_integer(&listing->rows, listing->tick);
    rows_text(&listing->rows, notice.kind);
    rows_text(&listing->rows, notice.entity);
    rows_text(&listing->rows, notice.text);
    return STATUS_OK;
}

enum status listing_notices(struct listing *listing, struct error *error) {
    static const char *const columns[] = {"tick", "kind", "entity", "text", NULL};
    const char *const kinds[] = {
        record_kinds[RECORD_RELOAD].name, record_kinds[RECORD_ADJUSTMENT].name,
        record_kinds[RECORD_RULE_ERROR].name, record_kinds[RECORD_INVARIANT].name};
    if (listing_check_kind(listing, kinds, COUNT_OF(kinds), error))
        return error->status;
    return listing_walk_rows(listing, "at_ms", columns, listing->from_tick, listing->to_tick, print,
                             NULL, error);
}
