// Defines the work of a gameplay pass, by testing every rule against plain bit sets.
#include "bench/gameplay/gameplay.h"

namespace bench {
namespace {

class Oracle {
  public:
    explicit Oracle(const Gameplay &from) : gameplay(from), status_bits(size_t(w.shape.entities)) {}

    uint32_t fire(const Shot &shot, int weapon) {
        return publish({shot.kind, shot.source, shot.target, weapon, bit_of(shot.tag)});
    }

    uint64_t query() const {
        uint64_t sum = 0;
        for (int entity = 0; entity < w.shape.entities; entity++)
            if (has_status(entity, 0) && has_trait(&w, entity, 0)) sum += trait_value(entity, 0);
        return sum;
    }

  private:
    struct Event {
        int kind, source, target, weapon = NONE;
        uint32_t tags = 0;
        bool nested = false;
    };

    bool has_status(int entity, int status) const {
        return status_bits[size_t(entity)] & bit_of(status);
    }

    bool matches(const Rule &rule, const Deed &deed, const Event &event) const {
        if (rule.tag != NONE && !(event.tags & bit_of(rule.tag))) return false;
        if (!source_matches(&w, &rule, event.source)) return false;
        if (!target_matches(&w, &rule, event.target)) return false;
        if (deed.status != NONE && !has_status(event.target, deed.status)) return false;
        return deed.weapon == NONE ||
               (event.weapon != NONE && has_trait(&w, event.weapon, deed.weapon));
    }

    uint32_t publish(Event event) {
        uint32_t amount = 0;
        for (int i = event.kind; i < w.shape.listeners; i += w.shape.kinds) {
            const Deed &deed = gameplay.deeds[size_t(i)];
            if (!matches(w.rules[i], deed, event)) continue;
            amount += rule_amount(w, i, event.source, event.target);
            if (deed.act == Act::cancel) return 0;
            if (deed.act == Act::tag) event.tags |= bit_of(deed.which);
            if (deed.act == Act::status) status_bits[size_t(event.target)] ^= bit_of(deed.which);
            if (deed.act == Act::nest && !event.nested)
                amount += publish({.kind = gameplay.kind_after(event.kind),
                                   .source = event.target,
                                   .target = event.source,
                                   .nested = true});
        }
        return amount;
    }

    const Gameplay &gameplay;
    const Workload &w = *gameplay.workload;
    std::vector<uint32_t> status_bits; // by entity
};

} // namespace

uint64_t right_checksum(const Gameplay &gameplay, size_t events) {
    Oracle oracle(gameplay);
    return play_pass(oracle, gameplay, events);
}

} // namespace bench
