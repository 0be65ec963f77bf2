/* The rows that each kind of record gives. The table of these functions is at the end.
 *
 * Records are not trusted: a record that refers to a missing row changes nothing. */
#include "store/derive.h"

#include "base/hash.h"
#include "record/writer.h"
#include "store/coverage.h"
#include "store/invariants.h"
#include "store/lives.h"

#include <string.h>

#define ADD(deriver, ...) STAGE_ADD(&(deriver)->stage, __VA_ARGS__)
#define LATER(deriver, ...) STAGE_LATER(&(deriver)->stage, __VA_ARGS__)

/* Column positions in a staged row of `ops`. */
enum {
    OPS_SIM_MS = 6,
    OPS_START_MS,
    OPS_END_MS,
    OPS_LAG_MS,
    OPS_LAG_CAUSE = 11,
    OPS_BLOCKER,
    OPS_BLOCKED_ON
};

/* A column position in a staged row of `sightings`. */
enum { SIGHTINGS_END_MS = 5 };

static struct sql_value cell_name(const struct type *type, int64_t enumerator) {
    return cell_text(type->names[enumerator]);
}

/* Returns the deriver's scratch text, emptied. built_text then makes a cell of it. */
static struct bytes *fresh_text(struct deriver *deriver) {
    deriver->text.size = 0;
    return &deriver->text;
}

static struct sql_value built_text(struct deriver *deriver) {
    const char *text = bytes_text(&deriver->text);
    if (deriver->text.failed)
        store_fail_no_memory(deriver->stage.store);
    return cell_text(text);
}

static int64_t tick_of(const struct deriver *deriver, int64_t at_us) {
    int64_t rate = deriver->tick_rate;
    return tick_containing(fixed_clamp(at_us, 0, INT64_MAX / rate), rate);
}

/* The simulation's inputs and decisions */

static void derive_input(struct deriver *deriver, const void *record) {
    const struct input *input = record;
    struct source_line written = line_index_find(&deriver->lines, input->line);
    ADD(deriver, "inputs", cell_integer(deriver->tick), cell_name(&type_origin, input->origin),
        cell_text(input->kind), cell_text(input->command), cell_id(written.line),
        cell_text(written.included ? written.file : NULL));
}

static struct sql_value cell_tick_start(const struct deriver *deriver) {
    return cell_milli(tick_start_us(deriver->tick, deriver->tick_rate));
}

static void derive_reload(struct deriver *deriver, const void *record) {
    const struct reload *reload = record;
    char hash[HASH_TEXT_SIZE];
    ADD(deriver, "reloads", cell_integer(deriver->tick), cell_tick_start(deriver),
        cell_text(reload->scenario), cell_text(hash_format(reload->content_hash, hash)),
        cell_integer(deriver->level_changed));
    invariants_declare(deriver, reload->invariants);
}

static void derive_adjustment(struct deriver *deriver, const void *record) {
    const struct adjustment *adjustment = record;
    ADD(deriver, "adjustments", cell_integer(deriver->tick), cell_tick_start(deriver),
        cell_text(adjustment->kind), cell_text(adjustment->entity),
        cell_id(adjustment->interaction), cell_text(adjustment->text));
}

static void derive_rule_error(struct deriver *deriver, const void *record) {
    const struct rule_error *failure = record;
    ADD(deriver, "rule_errors", cell_integer(deriver->tick), cell_milli(failure->at_us),
        cell_text(failure->hook), cell_text(failure->actor), cell_text(failure->error),
        cell_text(failure->file), cell_id(failure->line), cell_text(failure->traceback));
}

static void put_choices(struct deriver *deriver, const struct interaction_update *interaction) {
    for (size_t i = 0; i < interaction->offers.count; i++) {
        const struct scored_offer *offer = &interaction->offers.items[i];
        json_put(fresh_text(deriver), &type_score_terms, &offer->terms);
        ADD(deriver, "choices", cell_integer(interaction->id), cell_integer((int64_t)i + 1),
            cell_milli(interaction->asked_us), cell_text(interaction->actor),
            cell_text(offer->name), cell_text(offer->entity), cell_milli(offer->score),
            cell_milli(offer->distance_mm), cell_name(&type_verdict, offer->verdict),
            built_text(deriver));
    }
}

enum { INTERACTION_CELLS = 9, CANCELLATION_CELLS = 2, ASKER_CELLS = 7 };

static void fill_asker(struct deriver *deriver, const struct asker *asker,
                       struct sql_value *cells) {
    struct source_line written = line_index_find(&deriver->lines, asker->line);
    const struct sql_value filled[ASKER_CELLS] = {
        cell_name(&type_asker_kind, asker->kind),
        cell_text(written.included ? written.file : NULL),
        cell_id(written.line),
        cell_text(asker->hook),
        cell_id(asker->interaction),
        cell_id(asker->op),
        cell_id(asker->input),
    };
    memcpy(cells, filled, sizeof filled);
}

static void put_cancellation(struct deriver *deriver,
                             const struct interaction_update *interaction) {
    struct sql_value cells[CANCELLATION_CELLS + ASKER_CELLS] = {
        cell_integer(interaction->id), cell_milli(interaction->cancelled_us)};
    fill_asker(deriver, &interaction->cancelled_by, cells + CANCELLATION_CELLS);
    stage_add(&deriver->stage, "cancellations", cells, COUNT_OF(cells));
}

static void derive_interaction(struct deriver *deriver, const void *record) {
    const struct interaction_update *interaction = record;
    put_choices(deriver, interaction);
    if (interaction->cancelled_by.kind)
        put_cancellation(deriver, interaction);
    struct sql_value cells[INTERACTION_CELLS + ASKER_CELLS] = {
        cell_integer(interaction->id),
        cell_text(interaction->name),
        cell_text(interaction->actor),
        cell_maybe_milli((struct maybe_int){interaction->name != NULL, interaction->asked_us}),
        cell_maybe_milli(interaction->start_us),
        cell_maybe_milli(interaction->end_us),
        cell_name(&type_outcome, interaction->outcome),
        cell_id(interaction->failed_step),
        cell_text(interaction->reason),
    };
    struct row_stage *stage = &deriver->stage;
    struct sql_value *row =
        interaction->name ? NULL : stage_find(stage, "interactions", interaction->id);
    if (interaction->name) {
        fill_asker(deriver, &interaction->asked_by, cells + INTERACTION_CELLS);
        stage_add(stage, "interactions", cells, COUNT_OF(cells));
    } else if (row) {
        for (size_t i = 0; i < INTERACTION_CELLS; i++)
            row[i] = cells[i].kind ? stage_keep(stage, cells[i]) : row[i];
    } else {
        stage_later(stage,
                    "UPDATE interactions SET actor = coalesce(?4, actor), "
                    "start_ms = coalesce(?6, start_ms), end_ms = coalesce(?7, end_ms), "
                    "outcome = coalesce(?8, outcome), failed_step = coalesce(?9, failed_step), "
                    "reason = coalesce(?10, reason) WHERE session = ?1 AND interaction = ?2",
                    cells, INTERACTION_CELLS);
    }
}

static void derive_failed_step(struct deriver *deriver, const void *record) {
    const struct failed_step *step = record;
    struct source_line written = line_index_find(&deriver->lines, step->line);
    ADD(deriver, "failed_steps", cell_integer(step->interaction), cell_milli(step->at_us),
        cell_id(step->step), cell_id(written.line),
        cell_text(written.included ? written.file : NULL), cell_name(&type_outcome, step->outcome),
        cell_text(step->reason), cell_integer(step->passed_over));
}

static void derive_queue_wait(struct deriver *deriver, const void *record) {
    const struct queue_wait *wait = record;
    struct source_line written = line_index_find(&deriver->lines, wait->line);
    if (wait->leave_us.set)
        LATER(deriver,
              "UPDATE queue_waits SET leave_ms = ?3, outcome = ?4, got = ?5 "
              "WHERE session = ?1 AND ticket = ?2",
              cell_integer(wait->ticket), cell_milli(wait->leave_us.value),
              wait->got ? cell_text("served") : cell_name(&type_outcome, wait->outcome),
              cell_text(wait->got));
    else
        ADD(deriver, "queue_waits", cell_integer(wait->ticket), cell_integer(wait->interaction),
            cell_text(wait->entity), cell_text(wait->wants), cell_milli(wait->join_us), cell_null(),
            cell_null(), cell_null(), cell_integer(wait->ahead), cell_id(wait->holder),
            cell_id(written.line), cell_text(written.included ? written.file : NULL));
}

struct entity_visit {
    struct deriver *deriver;
    const struct op *op;
    bool performers; /* performers go first, since only an entity's first row is kept */
    const char *last;
};

static void put_entity(void *context, const char *entity, bool performs) {
    struct entity_visit *visit = context;
    if (performs != visit->performers || text_equal(entity, visit->last))
        return;
    visit->last = entity;
    ADD(visit->deriver, "op_entities", cell_integer(visit->op->id), cell_text(entity),
        cell_integer(performs));
}

static void put_op_parts(struct deriver *deriver, const struct op *op) {
    for (size_t i = 0; i < op->channels.count; i++) {
        const struct channel *channel = &op->channels.items[i];
        channel_put_object(fresh_text(deriver), channel);
        ADD(deriver, "op_channels", cell_integer(op->id), built_text(deriver),
            cell_integer(channel->mask), cell_integer(channel->blocks_only));
    }
    struct entity_visit visit = {.deriver = deriver, .op = op, .performers = true};
    op_visit_entities(op, put_entity, &visit);
    visit.performers = false;
    op_visit_entities(op, put_entity, &visit);
    for (size_t i = 0; i < op->controllers.count; i++) {
        const struct controller *controller = &op->controllers.items[i];
        ADD(deriver, "clips", cell_integer(op->id), cell_integer((int64_t)i),
            cell_text(controller->actor), cell_text(controller->part), cell_text(controller->clip),
            cell_milli(op->stamp_us + controller->start_us), cell_null(), cell_null(), cell_null());
    }
    if (op->kind == OP_ROUTE) {
        json_put(fresh_text(deriver), &type_points, &op->points);
        ADD(deriver, "routes", cell_integer(op->id), cell_text(op->actor),
            cell_milli(points_length(op->points)), built_text(deriver));
    } else if (op->link) {
        json_put(fresh_text(deriver), &type_points, &op->points);
        ADD(deriver, "link_crossings", cell_integer(op->id), cell_text(op->actor),
            cell_text(op->link), cell_milli(op->stamp_us),
            cell_milli(op->stamp_us + op->duration_us), built_text(deriver));
    }
}

static void put_crossing(struct deriver *deriver, const struct op *op) {
    if (op->kind == OP_ENTER)
        LATER(deriver, "INSERT INTO zone_visits VALUES (?, ?, ?, ?, NULL, ?)", cell_text(op->actor),
              cell_text(op->zone), cell_milli(op->stamp_us), cell_integer(op->id));
    else if (op->kind == OP_LEAVE)
        LATER(deriver,
              "UPDATE zone_visits SET leave_ms = ?4 "
              "WHERE session = ?1 AND entity = ?2 AND zone = ?3 AND leave_ms IS NULL",
              cell_text(op->actor), cell_text(op->zone), cell_milli(op->stamp_us));
}

static void end_sighting(struct deriver *deriver, const struct op *op) {
    struct sql_value *row = stage_find(&deriver->stage, "sightings", op->target);
    if (row)
        row[SIGHTINGS_END_MS] = cell_milli(op->stamp_us);
    else
        LATER(deriver, "UPDATE sightings SET end_ms = ?3 WHERE session = ?1 AND op = ?2",
              cell_integer(op->target), cell_milli(op->stamp_us));
}

static void put_sighting(struct deriver *deriver, const struct op *op, int64_t tick) {
    if (op->kind == OP_SEE)
        ADD(deriver, "sightings", cell_integer(op->id), cell_integer(tick), cell_text(op->actor),
            cell_text(op->source), cell_milli(op->stamp_us), cell_null(),
            cell_milli(op->distance_mm), cell_milli(op->facing.value));
    else if (op->kind == OP_LOSE)
        end_sighting(deriver, op);
}

static void derive_op(struct deriver *deriver, const void *record) {
    const struct op *op = record;
    struct source_line written = line_index_find(&deriver->lines, op->line);
    json_put_from(fresh_text(deriver), &type_op, op, OP_FIRST_PAYLOAD_KEY);
    ADD(deriver, "ops", cell_integer(op->id), cell_integer(deriver->tick),
        cell_name(&type_op_kind, op->kind), cell_text(op->actor), cell_id(op->interaction),
        cell_id(op->cause), cell_milli(op->stamp_us), cell_null(), cell_null(), cell_null(),
        cell_integer(false), cell_null(), cell_null(), cell_null(), cell_id(written.line),
        built_text(deriver), cell_text(written.included ? written.file : NULL));
    put_op_parts(deriver, op);
    put_sighting(deriver, op, deriver->tick);
    put_crossing(deriver, op);
}

static void derive_ongoing(struct deriver *deriver, const void *record) {
    put_sighting(deriver, record, deriver->first_tick);
    put_crossing(deriver, record);
}

/* A clip that is playing counts from the load, as a visit does. */
static void derive_inherited(struct deriver *deriver, const void *record) {
    const struct inherited *clip = record;
    int64_t load_us = tick_start_us(deriver->first_tick, deriver->tick_rate);
    if (clip->clip)
        ADD(deriver, "clips", cell_integer(clip->op), cell_integer(clip->controller),
            cell_text(clip->actor), cell_text(clip->part), cell_text(clip->clip),
            cell_milli(clip->sim_us), cell_maybe_milli((struct maybe_int){clip->playing, load_us}),
            cell_null(), cell_null());
}

static void derive_hearing(struct deriver *deriver, const void *record) {
    const struct hearing_answer *answer = record;
    ADD(deriver, "hearing", cell_integer(deriver->tick), cell_id(answer->op),
        cell_text(answer->sound), cell_text(answer->source), cell_text(answer->listener),
        cell_integer(answer->heard), cell_milli(answer->direct_mm),
        cell_maybe_milli((struct maybe_int){answer->heard, answer->path_mm}));
}

/* What the renderer showed, and when */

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
static void put_start(struct deriver *deriver, const struct timing *timing, struct sql_value *row) {
    struct sql_value cause = cell_name(&type_drift_cause, timing->cause);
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

static void put_inherited_drift(struct deriver *deriver, const struct timing *timing) {
    int64_t start_us = timing->start_us.value;
    for (const struct inherited_performer *performer =
             map_get(&deriver->performers, (uint64_t)timing->op);
         performer; performer = performer->next)
        if (start_us > performer->sim_us)
            LATER(deriver, "INSERT OR IGNORE INTO drift VALUES (?, ?, ?, ?, ?)",
                  cell_integer(timing->op), cell_text(performer->actor), cell_milli(start_us),
                  cell_milli(start_us - performer->sim_us));
}

static void derive_timing(struct deriver *deriver, const void *record) {
    const struct timing *timing = record;
    if (timing->withdrawn) {
        withdraw(deriver, timing->op);
        return;
    }
    struct sql_value *row = stage_find(&deriver->stage, "ops", timing->op);
    if (timing->start_us.set) {
        put_start(deriver, timing, row);
        put_inherited_drift(deriver, timing);
    }
    if (timing->end_us.set && row)
        row[OPS_END_MS] = cell_milli(timing->end_us.value);
    else if (timing->end_us.set)
        LATER(deriver,
              "UPDATE ops SET end_ms = ?3 WHERE session = ?1 AND op = ?2 AND NOT withdrawn",
              cell_integer(timing->op), cell_milli(timing->end_us.value));
}

static void derive_skip(struct deriver *deriver, const void *record) {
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

static void derive_cue(struct deriver *deriver, const void *record) {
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

static void derive_episode(struct deriver *deriver, const void *record) {
    const struct episode *episode = record;
    LATER(
        deriver,
        "INSERT INTO drift_episodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, NULL) "
        "ON CONFLICT DO UPDATE SET actor = ?3, start_ms = ?4, end_ms = ?5, peak_ms = ?6, "
        "cause = ?7, blocked_on = ?8, recovered_by = ?9, persistent = ?10, op = ?11, blocker = ?12",
        cell_integer(episode->id), cell_text(episode->actor), cell_milli(episode->start_us),
        cell_maybe_milli(episode->end_us), cell_milli(episode->peak_us),
        cell_name(&type_drift_cause, episode->cause), cell_text(episode->blocked_on),
        cell_name(&type_recovery, episode->recovered_by), cell_integer(episode->persistent),
        cell_id(episode->op), cell_id(episode->blocker));
}

static void derive_dump(struct deriver *deriver, const void *record) {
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

static void derive_overrule(struct deriver *deriver, const void *record) {
    const struct overrule *overrule = record;
    ADD(deriver, "overruled", cell_integer(overrule->op), cell_integer(overrule->by),
        cell_milli(overrule->at_us), cell_text(overrule->entity), cell_text(overrule->field));
}

static void derive_overlap(struct deriver *deriver, const void *record) {
    const struct overlap *overlap = record;
    ADD(deriver, "overlaps", cell_milli(overlap->at_us), cell_integer(overlap->op),
        cell_text(overlap->actor), cell_text(overlap->other), cell_milli(overlap->at.x),
        cell_milli(overlap->at.y), cell_milli(overlap->at.z));
}

/* A frame's gap is from the frame before it, which may be in an earlier record. */
static void derive_frames(struct deriver *deriver, const void *record) {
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

static void derive_arrival(struct deriver *deriver, const void *record) {
    const struct arrival *arrival = record;
    int64_t tick = fixed_clamp(arrival->tick, 0, TIME_LIMIT_US / SECOND_US);
    int64_t due_us = tick_start_us(tick, deriver->tick_rate);
    ADD(deriver, "stalls", cell_text("sim"), cell_integer(tick), cell_milli(due_us),
        cell_milli(arrival->at_us - due_us));
}

static void derive_freeze(struct deriver *deriver, const void *record) {
    const struct freeze *freeze = record;
    ADD(deriver, "stalls", cell_text("render"), cell_integer(tick_of(deriver, freeze->at_us)),
        cell_milli(freeze->at_us), cell_milli(freeze->for_us));
}

/* Audio and character cues */

static void derive_audio(struct deriver *deriver, const void *record) {
    const struct audio_cue *cue = record;
    if (cue->kind == AUDIO_MUFFLING)
        ADD(deriver, "muffling", cell_milli(cue->at_us), cell_id(cue->op), cell_text(cue->actor),
            cell_text(cue->source), cell_text(cue->sound), cell_maybe_milli(cue->obstruction),
            cell_maybe_milli(cue->occlusion), cell_maybe_milli(cue->muffling),
            cell_maybe_milli(cue->direct_mm), cell_maybe_milli(cue->path_mm),
            cell_integer(cue->doorways), cell_maybe_milli(cue->direction));
    else if (cue->kind == AUDIO_AMBIENCE && !cue->steady)
        ADD(deriver, "ambience", cell_integer(tick_of(deriver, cue->at_us)), cell_text(cue->source),
            cell_text(cue->sound), cell_milli(cue->level.value), cell_milli(cue->at_us),
            cell_milli(cue->volume.value), cell_milli(cue->fade_us),
            cell_maybe_milli(cue->direction), cell_maybe_milli(cue->path_mm),
            cell_integer(cue->doorways));
    else if (cue->kind == AUDIO_CAPTION)
        ADD(deriver, "captions", cell_integer(tick_of(deriver, cue->at_us)), cell_milli(cue->at_us),
            cell_text(cue->text), cell_name(&type_caption_news, cue->news), cell_text(cue->source),
            cell_text(cue->sound), cell_text(cue->side), cell_text(cue->door),
            cell_maybe_milli(cue->level), cell_id(cue->op));
    else if (cue->kind == AUDIO_SPACE)
        ADD(deriver, "spaces", cell_milli(cue->at_us), cell_text(cue->actor), cell_milli(cue->at.x),
            cell_milli(cue->at.y), cell_milli(cue->at.z), cell_maybe_milli(cue->direction),
            cell_maybe_milli(cue->delay_us), cell_maybe_milli(cue->ceiling_mm),
            cell_maybe_milli(cue->horizontal_mm), cell_maybe_milli(cue->elevated_mm),
            cell_maybe_milli(cue->outdoorness), cell_name(&type_reverb_tail, cue->tail));
}

static void derive_character(struct deriver *deriver, const void *record) {
    const struct character_cue *cue = record;
    if (cue->kind == CHARACTER_STATE)
        ADD(deriver, "effect_states", cell_milli(cue->at_us), cell_text(cue->actor),
            cell_maybe_milli(cue->speed), cell_text(cue->gait), cell_text(cue->action),
            cell_integer(cue->airborne), cell_text(cue->layer), cell_text(cue->material),
            cell_text(cue->zone), cell_maybe_milli(cue->wetness), cell_maybe_milli(cue->impact),
            cell_integer(cue->steps));
    if (!character_cue_is_sound(cue))
        return;
    struct character_cue params = *cue;
    params.sound = NULL;
    json_put_from(fresh_text(deriver), &type_character_cue, &params, CUE_FIRST_PAYLOAD_KEY);
    ADD(deriver, "sounds", cell_milli(cue->at_us), cell_id(cue->op), cell_text(cue->actor),
        cell_name(&type_character_cue_kind, cue->kind), cell_text(cue->sound), built_text(deriver));
}

void (*const derivations[RECORD_KIND_COUNT])(struct deriver *, const void *) = {
    [RECORD_INPUT] = derive_input,
    [RECORD_RELOAD] = derive_reload,
    [RECORD_ADJUSTMENT] = derive_adjustment,
    [RECORD_RULE_ERROR] = derive_rule_error,
    [RECORD_INVARIANT] = invariants_derive,
    [RECORD_CHANGE] = lives_derive_change,
    [RECORD_SAVED] = lives_derive_saved,
    [RECORD_OP] = derive_op,
    [RECORD_ONGOING] = derive_ongoing,
    [RECORD_INHERITED] = derive_inherited,
    [RECORD_HEARING] = derive_hearing,
    [RECORD_INTERACTION] = derive_interaction,
    [RECORD_FAILED_STEP] = derive_failed_step,
    [RECORD_QUEUE_WAIT] = derive_queue_wait,
    [RECORD_ONGOING_WAIT] = derive_queue_wait,
    [RECORD_ARRIVAL] = derive_arrival,
    [RECORD_FREEZE] = derive_freeze,
    [RECORD_FRAMES] = derive_frames,
    [RECORD_TIMING] = derive_timing,
    [RECORD_CUE] = derive_cue,
    [RECORD_SKIP] = derive_skip,
    [RECORD_EPISODE] = derive_episode,
    [RECORD_DUMP] = derive_dump,
    [RECORD_OVERRULE] = derive_overrule,
    [RECORD_OVERLAP] = derive_overlap,
    [RECORD_AUDIO] = derive_audio,
    [RECORD_CHARACTER] = derive_character,
    [RECORD_COVERAGE] = coverage_derive,
};
