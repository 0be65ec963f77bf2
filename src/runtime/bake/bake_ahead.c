/* Deciding which sessions need their level baked first. */
#include "runtime/bake/bake_ahead.h"

enum status bake_ahead(const struct session_def *session, struct bake_def bake,
                       struct bake_result *result, struct error *error) {
    *result = (struct bake_result){0};
    if (session->mode != SESSION_REALTIME || !session->sectors.load)
        return STATUS_OK;
    bake.level = session->content->level;
    return bake_level(&bake, result, error);
}
