/* A game that embeds troupe: it owns the frame loop, obeys cues, and has its rules in C.
 *
 *     cc -std=c99 host.c $(pkg-config --cflags --libs troupe) -o host
 *     ./host watch.yaml watch.trp
 *     troupe replay watch.trp
 *
 * It is C++ too. */
#include <troupe.h>

#include <stdio.h>
#include <string.h>

enum { FRAME_US = 16667, CRASH_FRAME = 120, FLEE_FRAME = 300, FLEE_TICKET = 2 };

/* The guard walks to anywhere in his own room whenever he has nothing to do. */
static troupe_status on_idle(void *user, troupe_hook *hook, const troupe_event *event,
                             troupe_error *error) {
    char command[64];
    int64_t cell = 0;
    (void)user;
    if (strcmp(event->actor, "guard") != 0)
        return TROUPE_OK;
    if (troupe_hook_random(hook, 1, 7, &cell, error))
        return TROUPE_FAILED;
    (void)snprintf(command, sizeof command, "{\"route\": \"guard\", \"to\": [%d.5, 2.5]}",
                   (int)cell);
    return troupe_hook_command(hook, command, error);
}

/* He counts a noise, drops what he is doing, and goes to look. */
static troupe_status on_hear(void *user, troupe_hook *hook, const troupe_event *event,
                             troupe_error *error) {
    const troupe_entity *guard = NULL;
    troupe_role roles[] = {{"self", "guard", {0, 0, 0}}, {"spot", NULL, {0, 0, 0}}};
    (void)user;
    if (strcmp(event->actor, "guard") != 0)
        return TROUPE_OK;
    roles[1].at = event->at;
    if (troupe_hook_entity(hook, "guard", &guard, error) ||
        troupe_hook_floor(hook, &roles[1].at, error))
        return TROUPE_FAILED;
    troupe_value alarms = troupe_entity_var(guard, "alarms");
    alarms.number += 1000; /* thousandths */
    if (troupe_hook_set_var(hook, "guard", "alarms", alarms, error) ||
        troupe_hook_command(hook, "{\"cancel\": \"guard\"}", error))
        return TROUPE_FAILED;
    return troupe_hook_start(hook, "investigate", roles, 2, error);
}

/* A real game would start an animation or a sound here. */
static void obey(const troupe_cue *cue) {
    double seconds = (double)cue->at_us / 1e6;
    if (cue->kind == TROUPE_CUE_MOVE) {
        const troupe_point *goal = &cue->points[cue->point_count - 1];
        printf("%5.2f s  %s walks to %.1f, %.1f\n", seconds, cue->actor, goal->x / 1e3,
               goal->z / 1e3);
    } else if (cue->kind == TROUPE_CUE_CLIP) {
        printf("%5.2f s  %s plays %s\n", seconds, cue->actor, cue->clip);
    } else if (cue->kind == TROUPE_CUE_HEAR) {
        printf("%5.2f s  %s hears %s\n", seconds, cue->actor, cue->sound);
    } else if (cue->kind == TROUPE_CUE_OUTCOME && cue->result->ticket == FLEE_TICKET) {
        printf("%5.2f s  the flight is over: %s\n", seconds,
               cue->result->reason ? cue->result->reason : cue->outcome);
    }
}

/* A query shows what a command would do, and changes nothing. */
static troupe_status flee(troupe_session *session, troupe_error *error) {
    troupe_path_query query;
    const troupe_path_answer *answer = NULL;
    memset(&query, 0, sizeof query);
    query.size = sizeof query;
    query.from.name = "thief";
    query.to.at.x = query.to.at.z = 1500;
    if (troupe_query_path(session, &query, &answer, error))
        return TROUPE_FAILED;
    if (answer->reachable)
        printf("the way out is %.1f m long\n", (double)answer->path.length_mm / 1e3);
    return troupe_send(session, "{\"route\": \"thief\", \"to\": [1.5, 1.5]}", FLEE_TICKET, error);
}

/* The clock is made up, so that it runs flat out. A game would pass its monotonic clock. */
static troupe_status play(troupe_session *session, troupe_error *error) {
    const troupe_frame *frame = NULL;
    const troupe_entity *guard = NULL;
    for (int64_t count = 0; !frame || !frame->ended; count++) {
        if (count == CRASH_FRAME &&
            troupe_send(session, "{\"sound\": \"crash\", \"from\": \"thief\"}", 1, error))
            return TROUPE_FAILED;
        if (count == FLEE_FRAME && flee(session, error))
            return TROUPE_FAILED;
        if (troupe_next_frame(session, count * FRAME_US, &frame, error))
            return TROUPE_FAILED;
        for (size_t i = 0; i < frame->cue_count; i++)
            obey(frame->cues[i]);
        for (size_t i = 0; i < frame->receipt_count; i++)
            if (frame->receipts[i]->status)
                printf("refused: %s\n", frame->receipts[i]->message);
    }
    if (troupe_read_entity(session, TROUPE_SHOWN, "guard", &guard, error))
        return TROUPE_FAILED;
    printf("alarms: %d\n", (int)(troupe_entity_var(guard, "alarms").number / 1000));
    return TROUPE_OK;
}

int main(int argc, char **argv) {
    troupe_session_def def;
    troupe_session *session = NULL;
    troupe_outcome outcome;
    troupe_error error;
    if (argc != 3) {
        (void)fputs("usage: host SCENARIO LOG\n", stderr);
        return TROUPE_BAD_INPUT;
    }
    memset(&def, 0, sizeof def);
    def.size = sizeof def;
    def.scenario = argv[1];
    def.log = argv[2];
    def.on_idle = on_idle;
    def.on_hear = on_hear;

    troupe_status status = troupe_open(&def, &session, &error);
    if (!status)
        status = play(session, &error);
    troupe_status closed = troupe_close(session, &outcome);
    if (status || closed) {
        (void)fprintf(stderr, "host: %s\n", status ? error.message : outcome.message);
        return (int)(status ? status : closed);
    }
    printf("%lld ticks, hash %016llx\n", (long long)outcome.ticks,
           (unsigned long long)outcome.hash);
    return 0;
}
