/* The rows of audio and character cues. */
#include "store/derivations.h"

#include "record/json.h"

void derive_audio(struct deriver *deriver, const void *record) {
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

void derive_character(struct deriver *deriver, const void *record) {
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
