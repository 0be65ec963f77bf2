/* Adding and amending invariants' rows. */
#include "store/invariants.h"

void invariants_declare(struct deriver *deriver, struct declared_invariants declared) {
    stage_later(&deriver->stage,
                "DELETE FROM expectations WHERE session = ? AND kind <> 'expect' AND at_ms IS NULL",
                NULL, 0);
    for (size_t i = 0; i < declared.count; i++) {
        const struct declared_invariant *invariant = &declared.items[i];
        if (invariant->name && invariant->kind)
            STAGE_LATER(&deriver->stage,
                        "INSERT INTO expectations (session, name, passed, kind) "
                        "SELECT ?1, ?2, ?3 = 'never', ?3 WHERE NOT EXISTS (SELECT 1 "
                        "FROM expectations WHERE session = ?1 AND name = ?2 AND kind = ?3)",
                        cell_text(invariant->name),
                        cell_text(type_invariant_kind.names[invariant->kind]));
    }
}

void invariants_derive(struct deriver *deriver, const void *record) {
    const struct invariant *invariant = record;
    STAGE_LATER(&deriver->stage,
                "UPDATE expectations SET passed = kind = 'sometimes', at_ms = ?4, detail = ?5 "
                "WHERE session = ?1 AND name = ?2 AND kind = ?3 AND at_ms IS NULL",
                cell_text(invariant->name), cell_text(type_invariant_kind.names[invariant->kind]),
                cell_milli(invariant->at_us), cell_text(invariant->text));
}
