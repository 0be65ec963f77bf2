/* The rows of what the renderer showed, and when. */
#include "store/derivations.h"

#include "record/json.h"

/* Above any time in a record, and low enough that sums of two do not overflow. */
#define TIME_LIMIT_US (INT64_C(1) << 53)

static void withdraw(struct deriver *deriver, int64_t op) {
    LATER(deriver,
          "UPDATE ops SET withdrawn = 1, start_ms = NULL, end_ms = NULL, lag_ms = NULL, "
          "lag_cause = NULL, blocker = NULL, blocked_on = NULL WHERE session = ? AND op = ?",
          cell_integer(op));
    LATER(deriver, "DELETE FROM drift WHERE session = ? AND op = ?", cell_integer(op));
    LATER(deriver,
          "UPDATE clips SET outcome = 'skipped' WHERE session = ? AND op = ? AND start_ms IS NULL",
          cell_integer(op));
}

/* `row` is the operation's if it is still staged. Lag is worked out in whole microseconds either
 * way, so that it has the same digits. */
static void put_start(struct deriver *deriver, const struct timing *timing, struct cell *row) {
    struct cell cause = cell_name(&type_drift_cause, timing->cause);
    if (row) {
        row[OPS_START_MS] = cell_milli(timing->start_us.value);
        row[OPS_LAG_MS] = cell_milli(timing->start_us.value - row[OPS_SIM_MS].number);
        row[OPS_LAG_CAUSE] = cause;
        row[OPS_BLOCKER] = cell_id(timing->blocker);
        row[OPS_BLOCKED_ON] = stage_keep(&deriver->stage, cell_text(timing->blocked_on));
    } else {
        LATER(deriver,
              "UPDATE ops SET start_ms = ?3 / 1000.0, lag_ms = (?3 - round(sim_ms * 1000)) / 1000, "
              "lag_cause = ?4, blocker = ?5, blocked_on = ?6 "
              "WHERE session = ?1 AND op = ?2 AND NOT withdrawn",
              cell_integer(timing->op), cell_integer(timing->start_us.value), cause,
              cell_id(timing->blocker), cell_text(timing->blocked_on));
    }
    if (!row || row[OPS_LAG_MS].number > 0)
        LATER(deriver,
              "INSERT OR IGNORE INTO drift SELECT session, op, entity, start_ms, lag_ms "
              "FROM ops CROSS JOIN op_entities USING (session, op) "
              "WHERE session = ? AND op = ? AND lag_ms > 0 AND performs",
              cell_integer(timing->op));
}

void derive_timing(struct deriver *deriver, const void *record) {
    const struct timing *timing = record;
    if (timing->withdrawn) {
        withdraw(deriver, timing->op);
        return;
    }
    struct cell *row = stage_find(&deriver->stage, "ops", timing->op);
    if (timing->start_us.set)
        put_start(deriver, timing, row);
    if (timing->end_us.set && row)
        row[OPS_END_MS] = cell_milli(timing->end_us.value);
    else if (timing->end_us.set)
        LATER(deriver,
              "UPDATE ops SET end_ms = ?3 WHERE session = ?1 AND op = ?2 AND NOT withdrawn",
              cell_integer(timing->op), cell_milli(timing->end_us.value));
}

void derive_skip(struct deriver *deriver, const void *record) {
    const struct skip *skip = record;
    LATER(deriver,
          "UPDATE clips SET start_ms = NULL, end_ms = NULL, outcome = 'skipped' "
          "WHERE session = ? AND op = ? AND controller = ?",
          cell_integer(skip->op), cell_integer(skip->controller));
}

static void put_sound(struct deriver *deriver, const struct cue *cue) {
    struct cue params = *cue;
    params.sound = NULL;
    json_put_from(fresh_text(deriver), &type_cue, &params, CUE_FIRST_PAYLOAD_KEY);
    ADD(deriver, "sounds", cell_milli(cue->at_us), cell_id(cue->op), cell_text(cue->actor),
        cell_text(cue->event ? "event" : "op"), cell_text(cue->sound), built_text(deriver));
}

void derive_cue(struct deriver *deriver, const void *record) {
    const struct cue *cue = record;
    if (cue->kind == CUE_SOUND)
        put_sound(deriver, cue);
    else if (cue->kind == CUE_CLIP)
        LATER(deriver,
              "UPDATE clips SET start_ms = ?4 "
              "WHERE session = ?1 AND op = ?2 AND controller = ?3 AND start_ms IS NULL",
              cell_integer(cue->op), cell_integer(cue->controller), cell_milli(cue->at_us));
    else if (cue->outcome == CLIP_SKIPPED)
        derive_skip(deriver, &(struct skip){cue->op, cue->controller});
    else
        LATER(deriver,
              "UPDATE clips SET end_ms = ?4, outcome = ?5 "
              "WHERE session = ?1 AND op = ?2 AND controller = ?3",
              cell_integer(cue->op), cell_integer(cue->controller), cell_milli(cue->at_us),
              cell_name(&type_clip_outcome, cue->outcome));
}

void derive_episode(struct deriver *deriver, const void *record) {
    const struct episode *episode = record;
    LATER(
        deriver,
        "INSERT INTO drift_episodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET actor = ?3, start_ms = ?4, end_ms = ?5, peak_ms = ?6, "
        "cause = ?7, blocked_on = ?8, recovered_by = ?9, persistent = ?10, op = ?11, blocker = ?12",
        cell_integer(episode->id), cell_text(episode->actor), cell_milli(episode->start_us),
        cell_maybe_milli(episode->end_us), cell_milli(episode->peak_us),
        cell_name(&type_drift_cause, episode->cause), cell_text(episode->blocked_on),
        cell_name(&type_recovery, episode->recovered_by), cell_integer(episode->persistent),
        cell_id(episode->op), cell_id(episode->blocker));
}

void derive_dump(struct deriver *deriver, const void *record) {
    const struct dump *dump = record;
    ADD(deriver, "queue_dumps", cell_integer(deriver->dumps), cell_milli(dump->at_us),
        cell_text(dump->reason), cell_integer(dump->total));
    for (size_t i = 0; i < dump->entries.count; i++) {
        const struct dump_entry *entry = &dump->entries.items[i];
        channels_put_text(fresh_text(deriver), entry->channels);
        ADD(deriver, "queue_entries", cell_integer(deriver->dumps), cell_integer((int64_t)i + 1),
            cell_id(entry->op), cell_text(entry->barrier ? "barrier" : op_kind_name(entry->kind)),
            built_text(deriver), cell_id(entry->blocked_by));
    }
}

void derive_overrule(struct deriver *deriver, const void *record) {
    const struct overrule *overrule = record;
    ADD(deriver, "overruled", cell_integer(overrule->op), cell_integer(overrule->by),
        cell_milli(overrule->at_us), cell_text(overrule->entity), cell_text(overrule->field));
}

/* A frame's gap is from the frame before it, which may be in an earlier record. */
void derive_frames(struct deriver *deriver, const void *record) {
    const struct frames *frames = record;
    int64_t at_us = frames->at_us;
    for (size_t i = 0; i <= frames->gaps_us.count; i++) {
        if (i)
            at_us = fixed_clamp(at_us + frames->gaps_us.items[i - 1], 0, TIME_LIMIT_US);
        LATER(deriver,
              "INSERT INTO frames VALUES (?1, ?2, round(?2 - "
              "(SELECT max(at_ms) FROM frames WHERE session = ?1), 3))",
              cell_milli(at_us));
    }
}

static void put_stall(struct deriver *deriver, const char *thread, int64_t tick, int64_t at_us,
                      int64_t for_us) {
    ADD(deriver, "stalls", cell_text(thread), cell_integer(tick), cell_milli(at_us),
        cell_milli(for_us));
}

void derive_arrival(struct deriver *deriver, const void *record) {
    const struct arrival *arrival = record;
    int64_t tick = fixed_clamp(arrival->tick, 0, TIME_LIMIT_US / SECOND_US);
    int64_t due_us = tick_start_us(tick, deriver->tick_rate);
    put_stall(deriver, "sim", tick, due_us, arrival->at_us - due_us);
}

void derive_freeze(struct deriver *deriver, const void *record) {
    const struct freeze *freeze = record;
    put_stall(deriver, "render", tick_of(deriver, freeze->at_us), freeze->at_us, freeze->for_us);
}
