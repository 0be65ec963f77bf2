/* Lists what is still to be shown of the operations that a loaded session takes over. */
#include "render/arb.h"
#include "render/render.h"

struct unstarted {
    struct bytes *out;
    const struct op *op;
};

static void put_performer(void *context, const char *entity, bool performs) {
    const struct unstarted *job = context;
    if (performs)
        record_put(
            job->out, RECORD_INHERITED,
            &(struct inherited){.op = job->op->id, .actor = entity, .sim_us = job->op->stamp_us});
}

/* Returns the controller's track, or NULL if the job has not started. */
static const struct arb_track *started_track(const struct job *job, const struct controller *clip) {
    return job->stage == JOB_STARTED ? &job->arb->tracks[clip->track] : NULL;
}

static void put_job(const struct render *render, const struct job *job, struct bytes *out) {
    const struct op *op = &job->op;
    if (job->stage != JOB_STARTED)
        op_visit_entities(op, put_performer, &(struct unstarted){out, op});
    for (size_t i = 0; op->kind == OP_ARB && i < op->controllers.count; i++) {
        const struct controller *clip = &op->controllers.items[i];
        const struct arb_track *track = started_track(job, clip);
        if (track &&
            (!list_has(&render->activities, &track->activity.in_render) || i < track->current))
            continue;
        bool is_playing = track && track->playing && i == track->current;
        record_put(out, RECORD_INHERITED,
                   &(struct inherited){op->id, clip->actor, op->stamp_us + clip->start_us,
                                       clip->clip, clip->part, (int64_t)i, is_playing});
    }
}

void render_put_inherited(const struct render *render, struct bytes *out) {
    LIST_EACH (job, &render->admitted, struct job, in_render) {
        put_job(render, job, out);
    }
    LIST_EACH (job, &render->coming, struct job, in_render) {
        put_job(render, job, out);
    }
}
