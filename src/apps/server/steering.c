/* The table of steered actors is a Jansson object. Jansson's functions accept NULL, so a lack of
 * memory only loses one actor's entry. */
#include "apps/server/steering.h"

#include "base/normal.h"
#include "sim/sim.h"

enum { STEERER, IN_FLIGHT };

static int64_t get(const json_t *entry, size_t field) {
    return json_integer_value(json_array_get(entry, field));
}

static void set(json_t *entry, size_t field, int64_t value) {
    json_integer_set(json_array_get(entry, field), value);
}

json_t *steering_actor_of(const json_t *command, bool *halts) {
    json_t *actor = json_object_get(command, "steer");
    const json_t *velocity = json_object_get(command, "velocity");
    *halts = json_number_value(json_array_get(velocity, 0)) == 0 &&
             json_number_value(json_array_get(velocity, 1)) == 0 && !json_object_get(command, "if");
    /* Names are text, even one that is spelt as a number. */
    if (json_is_number(actor))
        return json_sprintf("%.15g", json_number_value(actor));
    struct normal_room room;
    return json_string(normal_name(json_string_value(actor), &room));
}

static void note_stray(void *steering, const char *actor) {
    steering_note_sent(steering, actor);
    steering_note_receipt(steering, actor, true, STEERER_GONE);
}

static enum status find_strays(void *steering, const struct sim *sim, struct error *error) {
    (void)error;
    sim_visit_steered(sim, note_stray, steering);
    return STATUS_OK;
}

void steering_note_loaded(struct steering *steering, struct live *live) {
    struct error error;
    (void)live_visit_sim(live, find_strays, steering, &error); /* the first frame fails as well */
}

void steering_note_sent(struct steering *steering, const char *actor) {
    if (!steering->actors)
        steering->actors = json_object();
    json_t *entry = json_object_get(steering->actors, actor);
    if (entry)
        set(entry, IN_FLIGHT, get(entry, IN_FLIGHT) + 1);
    else
        json_object_set_new(steering->actors, actor, json_pack("[ii]", STEERER_NONE, 1));
}

void steering_note_receipt(struct steering *steering, const char *actor, bool accepted,
                           int64_t steerer) {
    json_t *entry = json_object_get(steering->actors, actor);
    set(entry, IN_FLIGHT, get(entry, IN_FLIGHT) - 1);
    if (accepted)
        set(entry, STEERER, steerer);
    steering->has_strays |= get(entry, STEERER) == STEERER_GONE;
    if (get(entry, STEERER) == STEERER_NONE && !get(entry, IN_FLIGHT))
        json_object_del(steering->actors, actor);
}

void steering_note_gone(struct steering *steering, int64_t steerer) {
    const char *actor = NULL;
    json_t *entry = NULL;
    json_object_foreach(steering->actors, actor, entry) {
        if (get(entry, STEERER) != steerer)
            continue;
        set(entry, STEERER, STEERER_GONE);
        steering->has_strays = true;
    }
}

static bool send_stop(struct live *live, const char *actor) {
    struct bytes command = {0};
    struct error error;
    struct writer writer = writer_json(&command);
    writer_begin_object(&writer, NULL);
    writer_text(&writer, "steer", actor);
    writer_encoded_json(&writer, "velocity", "[0,0]");
    writer_end_object(&writer);
    bool sent =
        !command.failed && !live_send(live, (const char *)command.data, command.size, 0, &error);
    bytes_release(&command);
    return sent;
}

void steering_stop_strays(struct steering *steering, struct live *live) {
    if (!steering->has_strays)
        return;
    steering->has_strays = false;
    const char *actor = NULL;
    json_t *entry = NULL;
    void *next = NULL;
    json_object_foreach_safe(steering->actors, next, actor, entry) {
        if (get(entry, STEERER) != STEERER_GONE || get(entry, IN_FLIGHT))
            continue;
        if (send_stop(live, actor))
            json_object_del(steering->actors, actor);
        else
            steering->has_strays = true;
    }
}

void steering_release(struct steering *steering) {
    json_decref(steering->actors);
}
