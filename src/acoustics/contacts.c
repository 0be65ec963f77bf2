/* Finding the contacts between regions, from the faces between their voxels. */
#include "acoustics/contacts.h"

#include <string.h>

struct contact_face {
    uint32_t contact;
    uint16_t voxel;
    uint8_t side;
};

struct finding {
    struct contacts *contacts;
    const struct block *block;
    const struct block *const *neighbours;
};

/* In half voxels. */
static int32_t face_place(struct contact_face face, int axis) {
    return 2 * voxel_place(face.voxel, axis) + (face.side / 2 == axis ? face.side % 2 * 2 - 1 : 0);
}

static uint32_t contact_like(struct contacts *contacts, struct contact like) {
    for (uint32_t i = contacts->firsts[like.region]; i; i = contacts->found.items[i - 1].next) {
        const struct contact *old = &contacts->found.items[i - 1];
        if (old->other == like.other && old->neighbour == like.neighbour && old->door == like.door)
            return i - 1;
    }
    like.next = contacts->firsts[like.region];
    like.least_miss = INT64_MAX;
    VEC_PUSH(contacts->pool, &contacts->found, like);
    contacts->firsts[like.region] = (uint32_t)contacts->found.count;
    return (uint32_t)contacts->found.count - 1;
}

/* Notes the way out of a voxel through one side, if that is into another region. */
static void add_face(const struct finding *finding, int voxel, int side, uint32_t door) {
    int step = voxel_stride(side / 2) * (side % 2 ? 1 : -1);
    bool leaves = voxel_place(voxel, side / 2) == side % 2 * (BLOCK_SIDE - 1);
    const struct block *beyond = leaves ? finding->neighbours[side] : finding->block;
    if (!beyond)
        return;
    uint16_t region = block_region(finding->block, voxel);
    uint16_t other = block_region(beyond, voxel + (leaves ? step * (1 - BLOCK_SIDE) : step));
    if (!leaves && region == other)
        return;
    struct contacts *contacts = finding->contacts;
    struct contact like = {.region = region,
                           .other = other,
                           .neighbour = (uint8_t)(leaves ? side : BLOCK_NEIGHBOURS),
                           .door = door};
    struct contact_face face = {contact_like(contacts, like), (uint16_t)voxel, (uint8_t)side};
    VEC_PUSH(contacts->pool, &contacts->faces, face);
    struct contact *contact = &contacts->found.items[face.contact];
    contact->face_count++;
    for (int axis = 0; axis < 3; axis++)
        contact->sums[axis] += face_place(face, axis);
}

static void add_own_face(const struct finding *finding, int voxel, int axis, uint32_t door) {
    add_face(finding, voxel, 2 * axis + 1, door);
    if (voxel_place(voxel, axis) < BLOCK_SIDE - 1)
        add_face(finding, voxel + voxel_stride(axis), 2 * axis, door);
}

/* The faces on a block's negative side belong to its neighbour. */
static void add_axis(const struct finding *finding, int axis) {
    const struct block *block = finding->block;
    const struct block *before = finding->neighbours[2 * (size_t)axis];
    int stride = voxel_stride(axis);
    int span = stride * (BLOCK_SIDE - 1);
    for (int line = 0; line < BLOCK_ROWS; line++) {
        int first = line % stride + line / stride * stride * BLOCK_SIDE;
        if (before && !faces_get(&before->blocked, axis, first + span))
            add_face(finding, first, 2 * axis, 0);
        for (int voxel = block->region_count > 1 ? first : first + span; voxel <= first + span;
             voxel += stride)
            if (!faces_get(&block->blocked, axis, voxel) &&
                (voxel == first + span ||
                 block_region(block, voxel) != block_region(block, voxel + stride)))
                add_own_face(finding, voxel, axis, 0);
    }
    for (size_t i = 0; before && i < before->gate_count; i++) {
        struct gate gate = before->gates[i];
        if (gate.axis == axis && voxel_place(gate.voxel, axis) == BLOCK_SIDE - 1)
            add_face(finding, gate.voxel - span, 2 * axis, gate.door);
    }
}

static void choose_middles(struct contacts *contacts) {
    for (size_t i = 0; i < contacts->faces.count; i++) {
        struct contact_face face = contacts->faces.items[i];
        struct contact *contact = &contacts->found.items[face.contact];
        int64_t miss = 0;
        for (int axis = 0; axis < 3; axis++) {
            int64_t apart = face_place(face, axis) * contact->face_count - contact->sums[axis];
            miss += apart * apart;
        }
        if (miss < contact->least_miss) {
            contact->least_miss = miss;
            contact->voxel = face.voxel;
            contact->side = face.side;
        }
    }
}

void contacts_find(struct contacts *contacts, const struct block *block,
                   const struct block *const neighbours[BLOCK_NEIGHBOURS]) {
    struct finding finding = {contacts, block, neighbours};
    contacts->found.count = 0;
    contacts->faces.count = 0;
    memset(contacts->firsts, 0, block->region_count * sizeof *contacts->firsts);
    for (int axis = 0; axis < 3; axis++)
        add_axis(&finding, axis);
    for (size_t i = 0; i < block->gate_count; i++)
        add_own_face(&finding, block->gates[i].voxel, block->gates[i].axis, block->gates[i].door);
    choose_middles(contacts);
}
