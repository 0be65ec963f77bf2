/* The descriptors of autonomous choice. */
#include "record/choice.h"

static const char *const verdict_names[] = {
    [VERDICT_NONE] = NULL,         [VERDICT_CHOSEN] = "chosen", [VERDICT_OUTSCORED] = "outscored",
    [VERDICT_TOO_FAR] = "too_far", [VERDICT_UNMET] = "unmet",   [VERDICT_OCCUPIED] = "occupied",
    [VERDICT_CLAIMED] = "claimed", [VERDICT_FAILED] = "failed",
};
const struct type type_verdict = ENUM_TYPE("verdict", verdict_names);

static const struct member term_members[] = {
    {0, "need", &type_text, offsetof(struct score_term, need)},
    {1, "value", &type_milli, offsetof(struct score_term, value)},
    {2, "urgency", &type_milli, offsetof(struct score_term, urgency)},
    {3, "relief", &type_milli, offsetof(struct score_term, relief)},
};
static const struct type type_score_term = STRUCT_TYPE(score_term, term_members);
const struct type type_score_terms = LIST_TYPE("score_terms", &type_score_term);

static const struct member offer_members[] = {
    {0, "do", &type_text, offsetof(struct scored_offer, name)},
    {1, "entity", &type_text, offsetof(struct scored_offer, entity)},
    {2, "verdict", &type_verdict, offsetof(struct scored_offer, verdict)},
    {3, "score", &type_milli, offsetof(struct scored_offer, score)},
    {4, "distance_m", &type_milli, offsetof(struct scored_offer, distance_mm)},
    {5, "terms", &type_score_terms, offsetof(struct scored_offer, terms)},
};
static const struct type type_scored_offer = STRUCT_TYPE(scored_offer, offer_members);
const struct type type_scored_offers = LIST_TYPE("scored_offers", &type_scored_offer);

static const struct member shun_members[] = {
    {0, "do", &type_text, offsetof(struct shun, name)},
    {1, "entity", &type_text, offsetof(struct shun, entity)},
};
static const struct type type_shun = STRUCT_TYPE(shun, shun_members);
static const struct type type_shun_list = LIST_TYPE("shun_list", &type_shun);

static const struct member shuns_members[] = {
    {0, "offers", &type_shun_list, offsetof(struct shuns, offers)},
    {1, "until_ms", &type_time, offsetof(struct shuns, until_us)},
};
const struct type type_shuns = STRUCT_TYPE(shuns, shuns_members);
