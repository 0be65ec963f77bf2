/* Searches forward in time for the end of a forecast. */
#include "sim/invariants/forecast.h"

/* Enough to halve any stretch down to a microsecond, at two probes a halving. It bounds the work
 * that is wasted when a row changes first. */
enum { MOST_PROBES = 128 };

int64_t forecast_until_us(forecast_probe *is_settled, const void *context, int64_t now_us,
                          int64_t end_us) {
    int64_t until_us = now_us + 1;
    int64_t stride_us = end_us - until_us;
    bool grows = false;
    for (int probes = 0; probes < MOST_PROBES && until_us < end_us && stride_us; probes++) {
        stride_us = fixed_min(stride_us, end_us - until_us);
        bool settled = is_settled(context, until_us, until_us + stride_us - 1);
        if (settled)
            until_us += stride_us;
        if (!settled)
            stride_us /= 2;
        else if (grows)
            stride_us *= 2;
        grows = settled;
    }
    return until_us;
}
