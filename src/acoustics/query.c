/* Decides which of two paths is the better answer to a query. */
#include "acoustics/query.h"

int64_t query_limit_mm(const struct hearing_query *query, const struct hearing_check *check,
                       int64_t gain) {
    if (!query->spread) {
        int64_t limit_mm = doors_allowance_mm(check->range_mm, gain);
        return check->heard ? fixed_min(limit_mm, check->path_mm) : limit_mm;
    }
    if (!gain || fixed_scale(FULL_LEVEL, gain, FULL_GAIN) < check->level)
        return -1;
    return check->heard && gain <= check->gain ? check->path_mm : check->range_mm;
}

bool query_offer(const struct hearing_query *query, struct hearing_check *check, int64_t path_mm,
                 int64_t gain) {
    if (path_mm > query_limit_mm(query, check, gain))
        return false;
    bool is_better = !check->heard || path_mm < check->path_mm;
    if (query->spread) {
        int64_t level = fixed_scale(falloff_level(query->spread, path_mm), gain, FULL_GAIN);
        if (!level || level < check->level || (level == check->level && !is_better))
            return false;
        check->level = level;
        check->gain = gain;
    } else if (!is_better) {
        return false;
    }
    check->heard = true;
    check->path_mm = path_mm;
    return true;
}
