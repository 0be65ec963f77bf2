/* Each member of a public cue against the cue's JSON, which comes from the recording's own tables.
 */
#include "api/hosts.h"
#include "runtime/sessions.h"

#include <math.h>
#include <stdlib.h>

/* What has been checked is taken out, so that nothing may be left. */
static void take_text(json_t *json, const char *key, const char *text) {
    const char *expected = json_string_value(json_object_get(json, key));
    REQUIRE(text_equal(text, expected), "%s is %s, not %s", key, text, expected);
    json_object_del(json, key);
}

static int64_t scaled(const json_t *number, int scale) {
    return json_is_boolean(number) ? json_is_true(number)
                                   : llround(json_number_value(number) * scale);
}

static void take(json_t *json, const char *key, int64_t number, int scale) {
    REQUIRE(scaled(json_object_get(json, key), scale) == number, "%s is %lld", key,
            (long long)number);
    json_object_del(json, key);
}

static void take_maybe(json_t *json, const char *key, troupe_maybe number) {
    REQUIRE(number.set == (json_object_get(json, key) != NULL), "%s is set on one side", key);
    take(json, key, number.value, 1000);
}

static bool is_point(const json_t *json, troupe_point point) {
    return scaled(json_array_get(json, 0), 1000) == point.x &&
           scaled(json_array_get(json, 1), 1000) == point.y &&
           scaled(json_array_get(json, 2), 1000) == point.z;
}

static void take_point(json_t *json, const char *key, const troupe_point *point) {
    const json_t *expected = json_object_get(json, key);
    REQUIRE(point ? is_point(expected, *point) : !expected, "%s differs", key);
    json_object_del(json, key);
}

#define TEXT(from, name) take_text(json, #name, (from)->name)
#define MAYBE(from, name) take_maybe(json, #name, (from)->name)
#define WHOLE(from, name) take(json, #name, (from)->name, 1)

static void take_audio(json_t *json, const troupe_audio *audio) {
    MAYBE(audio, direction), MAYBE(audio, obstruction), MAYBE(audio, occlusion);
    MAYBE(audio, muffling), MAYBE(audio, outdoorness), MAYBE(audio, level), MAYBE(audio, volume);
    TEXT(audio, tail), TEXT(audio, text), TEXT(audio, side), TEXT(audio, news);
    WHOLE(audio, doorways), WHOLE(audio, steady), MAYBE(audio, transmission);
    take_maybe(json, "direct_m", audio->direct_mm);
    take_maybe(json, "path_m", audio->path_mm);
    take_maybe(json, "delay_ms", audio->delay_us);
    take_maybe(json, "ceiling_m", audio->ceiling_mm);
    take_maybe(json, "horizontal_m", audio->horizontal_mm);
    take_maybe(json, "elevated_m", audio->elevated_mm);
    take(json, "fade_ms", audio->fade_us, 1000);
}

static void take_character(json_t *json, const troupe_character *body) {
    TEXT(body, foot), TEXT(body, key), TEXT(body, previous_key), TEXT(body, material);
    TEXT(body, layer), TEXT(body, phase), TEXT(body, emotion), TEXT(body, engaged);
    TEXT(body, gait), TEXT(body, action), TEXT(body, zone);
    MAYBE(body, speed), MAYBE(body, elbow_speed), MAYBE(body, wetness), MAYBE(body, impact);
    MAYBE(body, intensity), WHOLE(body, rhythmic), WHOLE(body, airborne), WHOLE(body, steps);
}

static void take_result(json_t *json, const troupe_result *result) {
    TEXT(result, name), TEXT(result, reason), TEXT(result, asked_by), WHOLE(result, interaction);
    WHOLE(result, failed_step), WHOLE(result, passed_over), WHOLE(result, asked_in);
    WHOLE(result, command);
}

static void take_points(json_t *json, const troupe_cue *cue) {
    const json_t *points = json_object_get(json, "points");
    REQUIRE(json_array_size(points) == cue->point_count, "the points differ in number");
    for (size_t i = 0; i < cue->point_count; i++)
        REQUIRE(is_point(json_array_get(points, i), cue->points[i]), "point %zu differs", i);
    json_object_del(json, "points");
}

static void take_vars(json_t *json, const troupe_cue *cue) {
    json_t *vars = json_object_get(json, "vars");
    REQUIRE(json_object_size(vars) == cue->var_count, "the vars differ in number");
    for (size_t i = 0; i < cue->var_count; i++) {
        const troupe_var *var = &cue->vars[i];
        if (var->value.kind == TROUPE_TEXT)
            take_text(vars, var->name, var->value.text);
        else
            take(vars, var->name, var->value.number, var->value.kind == TROUPE_NUMBER ? 1000 : 1);
        take(json_object_get(json_object_get(json, "trends"), var->name), "rate", var->rate,
             1000000000);
    }
    json_object_del(json, "vars");
    json_object_del(json, "trends");
}

static void take_nested(json_t *whole, const troupe_cue *cue) {
    json_t *json = json_object_get(whole, cue->voice ? "direction" : "tuning");
    if (cue->voice) {
        TEXT(cue->voice, action), TEXT(cue->voice, emotion), TEXT(cue->voice, engaged);
        MAYBE(cue->voice, min), MAYBE(cue->voice, max), WHOLE(cue->voice, unclamps);
        take(json, "over_ms", cue->voice->over_us, 1000);
    } else if (cue->tuning) {
        take(json, "on", cue->tuning->on.value, 1);
        take_maybe(json, "min_m", cue->tuning->min_mm);
        take_maybe(json, "max_m", cue->tuning->max_mm);
        MAYBE(cue->tuning, volume), TEXT(cue->tuning, falloff), WHOLE(cue->tuning, bed);
    }
    if (!json_object_size(json))
        json_object_del(whole, cue->voice ? "direction" : "tuning");
}

static void check(const troupe_cue *cue, const char *text) {
    json_t *json = json_loads(text, 0, NULL);
    REQUIRE(json, "not JSON: %s", text);
    if (cue->audio)
        take_audio(json, cue->audio);
    if (cue->character)
        take_character(json, cue->character);
    if (cue->result)
        take_result(json, cue->result);
    TEXT(cue, actor), TEXT(cue, clip), TEXT(cue, part), TEXT(cue, ik), TEXT(cue, outcome);
    TEXT(cue, parent), TEXT(cue, socket), TEXT(cue, like), TEXT(cue, sound), TEXT(cue, source);
    TEXT(cue, vfx), TEXT(cue, ui), TEXT(cue, event), TEXT(cue, door), MAYBE(cue, facing);
    TEXT(cue, hook), TEXT(cue, message), TEXT(cue, link);
    WHOLE(cue, seq), WHOLE(cue, op), WHOLE(cue, controller), WHOLE(cue, loop);
    take_text(json, "cue", cue->name);
    take(json, "at_ms", cue->at_us, 1000);
    take(json, "speed", cue->speed, 1000);
    take(json, "duration_ms", cue->duration_us, 1000);
    take(json, "offset_ms", cue->offset_us, 1000);
    take(json, "arc_m", cue->arc_mm, 1000);
    take(json, "rate", cue->rate, 1000);
    take(json, "blend_ms", cue->blend_us, 1000);
    take(json, "radius_m", cue->radius_mm, 1000);
    take(json, "open", cue->open.value, 1);
    take(json, "locked", cue->locked.value, 1);
    take_point(json, "at", cue->at);
    take_point(json, "ik_at", cue->ik_at);
    take_point(json, "solid", cue->solid);
    take_point(json, "solid_at", cue->solid_at);
    take_points(json, cue);
    take_vars(json, cue);
    take_nested(json, cue);
    REQUIRE(!json_object_size(json), "no member holds %s of %s",
            json_object_iter_key(json_object_iter(json)), text);
    json_decref(json);
}

TEST_EACH(a_host_gets_every_recorded_cue_with_all_its_members, 2) {
    troupe_session_def def = {.size = sizeof def, .log = scratch_path("a.trp")};
    def.scenario = index ? source_path("examples/runner/runner.yaml")
                         : scratch_write("busy.yaml", busy_scenario);
    troupe_session *session = hosts_open(&def);
    int64_t seq = 0;
    int64_t audio = 0;
    int64_t footsteps = 0;
    for (int64_t count = 0, ended = false; !ended; count++) {
        const troupe_frame *frame = hosts_frame(session, count, NULL);
        for (size_t i = 0; i < frame->cue_count; i++) {
            const troupe_cue *cue = frame->cues[i];
            const char *json = NULL;
            REQUIRE(cue->seq == ++seq && !troupe_cue_json(session, cue, &json, NULL), "a gap");
            check(cue, json);
            audio += cue->kind == TROUPE_CUE_AMBIENCE && text_equal(cue->name, "ambience");
            footsteps += cue->kind == TROUPE_CUE_FOOTSTEP && text_equal(cue->name, "footstep");
        }
        ended = frame->ended;
    }
    hosts_close(session);
    ck_assert(!index || (audio && footsteps));
    /* The cast and the doors come first, from the recording's opening scene. */
    const char *scenes = TROUPE("log", "a.trp", "--records", "--kind", "scene").out;
    seq -= strtol(strstr(scenes, "\"cues\":") + strlen("\"cues\":"), NULL, 10);
    for (const char *line = TROUPE("log", "a.trp", "--cues", "--json").out;
         (line = strstr(line, "\"cue\":")); line++)
        seq--;
    ck_assert_int_eq(seq, 0);
}
