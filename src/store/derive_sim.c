/* The rows of the simulation's inputs and decisions. */
#include "store/derivations.h"

#include "base/text.h"
#include "record/json.h"

#include <string.h>

void derive_input(struct deriver *deriver, const void *record) {
    const struct input *input = record;
    struct source_line written = line_index_find(&deriver->lines, input->line);
    ADD(deriver, "inputs", cell_integer(deriver->tick), cell_name(&type_origin, input->origin),
        cell_text(input->kind), cell_text(input->command), cell_id(written.line),
        cell_text(written.included ? written.file : NULL));
}

static void put_choices(struct deriver *deriver, const struct interaction_news *interaction) {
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

static void fill_asker(struct deriver *deriver, const struct asker *asker, struct cell *cells) {
    struct source_line written = line_index_find(&deriver->lines, asker->line);
    const struct cell filled[ASKER_CELLS] = {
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

static void put_cancellation(struct deriver *deriver, const struct interaction_news *interaction) {
    struct cell cells[CANCELLATION_CELLS + ASKER_CELLS] = {cell_integer(interaction->id),
                                                           cell_milli(interaction->cancelled_us)};
    fill_asker(deriver, &interaction->cancelled_by, cells + CANCELLATION_CELLS);
    stage_add(&deriver->stage, "cancellations", cells, COUNT_OF(cells));
}

void derive_interaction(struct deriver *deriver, const void *record) {
    const struct interaction_news *interaction = record;
    put_choices(deriver, interaction);
    if (interaction->cancelled_by.kind)
        put_cancellation(deriver, interaction);
    struct cell cells[INTERACTION_CELLS + ASKER_CELLS] = {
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
    struct cell *row =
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

void derive_failed_step(struct deriver *deriver, const void *record) {
    const struct failed_step *step = record;
    struct source_line written = line_index_find(&deriver->lines, step->line);
    ADD(deriver, "failed_steps", cell_integer(step->interaction), cell_milli(step->at_us),
        cell_id(step->step), cell_id(written.line),
        cell_text(written.included ? written.file : NULL), cell_name(&type_outcome, step->outcome),
        cell_text(step->reason), cell_integer(step->passed_over));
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
    struct cell *row = stage_find(&deriver->stage, "sightings", op->target);
    if (row)
        row[SIGHTINGS_END_MS] = cell_milli(op->stamp_us);
    else
        LATER(deriver, "UPDATE sightings SET end_ms = ?3 WHERE session = ?1 AND op = ?2",
              cell_integer(op->target), cell_milli(op->stamp_us));
}

static void put_sighting(struct deriver *deriver, const struct op *op) {
    if (op->kind == OP_SEE)
        ADD(deriver, "sightings", cell_integer(op->id), cell_integer(deriver->tick),
            cell_text(op->actor), cell_text(op->source), cell_milli(op->stamp_us), cell_null(),
            cell_milli(op->distance_mm), cell_milli(op->facing.value));
    else if (op->kind == OP_LOSE)
        end_sighting(deriver, op);
}

void derive_op(struct deriver *deriver, const void *record) {
    const struct op *op = record;
    struct source_line written = line_index_find(&deriver->lines, op->line);
    json_put_from(fresh_text(deriver), &type_op, op, OP_FIRST_PAYLOAD_KEY);
    ADD(deriver, "ops", cell_integer(op->id), cell_integer(deriver->tick),
        cell_name(&type_op_kind, op->kind), cell_text(op->actor), cell_id(op->interaction),
        cell_id(op->cause), cell_milli(op->stamp_us), cell_null(), cell_null(), cell_null(),
        cell_integer(false), cell_null(), cell_null(), cell_null(), cell_id(written.line),
        built_text(deriver), cell_text(written.included ? written.file : NULL));
    put_op_parts(deriver, op);
    put_sighting(deriver, op);
    put_crossing(deriver, op);
}

void derive_hearing(struct deriver *deriver, const void *record) {
    const struct hearing_answer *answer = record;
    ADD(deriver, "hearing", cell_integer(deriver->tick), cell_id(answer->op),
        cell_text(answer->sound), cell_text(answer->source), cell_text(answer->listener),
        cell_integer(answer->heard), cell_milli(answer->direct_mm),
        cell_maybe_milli((struct maybe_int){answer->heard, answer->path_mm}));
}
