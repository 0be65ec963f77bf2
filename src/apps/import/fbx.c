/* The unit and axes that an FBX file declares in its GlobalSettings. */
#include "apps/import/formats.h"

#include "base/decimal.h"

#include <assimp/scene.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Its value is centimetres per file unit. */
static const char unit_key[] = "UnitScaleFactor";

static double setting(const struct aiMetadata *settings, const char *key, double otherwise) {
    for (size_t i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, key) != 0)
            continue;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT)
            return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE)
            return *(const double *)entry->mData;
    }
    return otherwise;
}

/* Searches the raw bytes, because assimp reports centimetres even for a file that has no unit. Keys
 * are never compressed, so this works on a binary file too. */
static bool has_unit(struct span file) {
    for (size_t at = 0; at + strlen(unit_key) <= file.size; at++)
        if (memcmp(file.data + at, unit_key, strlen(unit_key)) == 0)
            return true;
    return false;
}

/* assimp holds the number in single precision, so seven digits give back the 2.54 of an inch. */
static int64_t read_scale(const struct aiMetadata *settings) {
    char digits[32];
    int64_t scale = 0;
    (void)snprintf(digits, sizeof digits, "%.7g", setting(settings, unit_key, 1));
    bool number =
        decimal_parse(digits, strlen(digits), LEVEL_SCALE_PLACES - 2, &scale) <= DECIMAL_ROUNDED;
    return number && scale > 0 && scale <= LEVEL_SCALE_LIMIT ? scale : 0;
}

/* Returns an axis as mesh_frame numbers them, from 1. The file numbers them from 0. */
static int read_axis(const struct aiMetadata *settings, const char *key, const char *sign_key,
                     int otherwise) {
    double axis = setting(settings, key, otherwise);
    if (axis != 0 && axis != 1 && axis != 2)
        return 0;
    return setting(settings, sign_key, 1) < 0 ? -(int)axis - 1 : (int)axis + 1;
}

struct mesh_frame fbx_frame(struct span file, const struct aiMetadata *settings) {
    int64_t scale = has_unit(file) ? read_scale(settings) : LEVEL_SCALE_ONE;
    int right = read_axis(settings, "CoordAxis", "CoordAxisSign", 0);
    int up = read_axis(settings, "UpAxis", "UpAxisSign", 1);
    int front = read_axis(settings, "FrontAxis", "FrontAxisSign", 2);
    /* Some files give only the axis that is up, which leaves z as the front too. */
    if (right == 1 && abs(up) == 3 && front == 3)
        front = up > 0 ? -2 : 2;
    bool distinct = (1 << abs(right) | 1 << abs(up) | 1 << abs(front)) == (2 | 4 | 8);
    return distinct ? (struct mesh_frame){scale, {right, up, front}}
                    : (struct mesh_frame){.scale = scale};
}
