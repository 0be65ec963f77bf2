/* Cutting a face of a mesh into triangles, in integers, so that every machine cuts it alike. */
#ifndef TROUPE_CONTENT_LEVEL_FACE_H
#define TROUPE_CONTENT_LEVEL_FACE_H

#include "base/bytes.h"
#include "base/point.h"

/* Appends three points for each triangle, wound as the face is. A triangle with two corners at one
 * point is left out. No corner is further than MESH_ORIGIN_LIMIT_MM along an axis.
 *
 * The face may be concave or bent, may repeat corners or have them in line, and may touch itself,
 * as one with a hole does. The triangles then cover it exactly, as seen along the axis nearest to
 * its normal. A face that crosses itself is cut too, but may be covered wrongly.
 *
 * The work is bounded by a multiple of the number of corners: false means that it would take more.
 * If memory runs out, `triangles` has failed. */
bool face_cut(struct points corners, struct bytes *triangles);

#endif
