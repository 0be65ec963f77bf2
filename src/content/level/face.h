/* Triangulating a mesh's faces, for level_import.c. It uses integers, so that every machine gets
 * the same triangles. */
#ifndef TROUPE_CONTENT_LEVEL_FACE_H
#define TROUPE_CONTENT_LEVEL_FACE_H

#include "base/bytes.h"
#include "base/point.h"

/* Appends three points for each triangle, with the face's winding. A triangle with two equal
 * corners is left out. Every coordinate must be within MESH_ORIGIN_LIMIT_MM of 0.
 *
 * The face may be concave or non-planar, may have repeated or collinear corners, and may touch
 * itself, as a face with a hole does. The triangles then cover it exactly, as seen along the axis
 * nearest to its normal. A face that crosses itself is cut too, but may be covered wrongly.
 *
 * Returns false if the work would exceed a fixed multiple of the number of corners. If memory runs
 * out, sets `triangles->failed`. */
bool face_cut(struct points corners, struct bytes *triangles);

#endif
