/* An oracle that answers from a recording. */
#include "session/answers.h"

/* Leaves `answer` alone if there is none. */
static enum status take(struct answers *answers, enum record_kind kind, size_t *next, void *answer,
                        struct error *error) {
    while (answers->batch && *next < answers->batch->records.count) {
        const struct record *record = &answers->batch->records.items[(*next)++];
        if (record->kind == kind)
            return record_get(record, &answers->arena, answer, error);
    }
    return STATUS_OK;
}

static enum status path(void *context, const struct path_question *question, struct points *points,
                        struct error *error) {
    struct answers *answers = context;
    struct path_answer answer = {0};
    (void)question;
    enum status status = take(answers, RECORD_PATH, &answers->next_path, &answer, error);
    struct op op = {.points = answer.points};
    for (size_t next = answers->next_path;
         !status && answer.walked && op.kind != OP_ROUTE && next < answers->batch->records.count;)
        status = take(answers, RECORD_OP, &next, &op, error);
    *points = op.points;
    return status;
}

static enum status hear(void *context, struct point source, struct hearing_check *checks,
                        size_t count, struct error *error) {
    struct answers *answers = context;
    (void)source;
    for (size_t i = 0; i < count; i++) {
        struct hearing_answer answer = {0};
        if (take(answers, RECORD_HEARING, &answers->next_hearing, &answer, error))
            return error->status;
        checks[i].heard = answer.heard;
        checks[i].direct_mm = answer.direct_mm;
        checks[i].path_mm = answer.path_mm;
    }
    return STATUS_OK;
}

struct oracle answers_oracle(struct answers *answers, bool paths, bool hearing) {
    return (struct oracle){paths ? path : NULL, hearing ? hear : NULL, answers};
}

void answers_turn_to(struct answers *answers, const struct log_batch *batch) {
    answers->batch = batch;
    answers->next_path = answers->next_hearing = 0;
    arena_reset(&answers->arena);
}
