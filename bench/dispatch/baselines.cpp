// The dispatch contenders that need no library: merged lists, and no matching at all.
#include "bench/dispatch/dispatch.h"

#include <array>

namespace bench {
namespace {

using Handler = void(uint32_t &amount, uint32_t source, uint32_t target, uint32_t number);

void add_to_amount(uint32_t &amount, uint32_t source, uint32_t target, uint32_t number) {
    amount += (source ^ target) + number;
}

// Archetype tables and the listeners to call on them.
class Tables {
  public:
    explicit Tables(const Workload &w) : tables(size_t(w.shape.archetypes)) {
        for (int entity = 0; entity < w.shape.entities; entity++) {
            records.push_back(
                {uint32_t(entity % w.shape.archetypes), uint32_t(entity / w.shape.archetypes)});
            for (int trait = 0; trait < TRAITS; trait++)
                if (has_trait(&w, entity, trait))
                    tables[records.back().table][size_t(trait)].push_back(
                        trait_value(entity, trait));
        }
        for (const Rule *rule = w.rules; rule < w.rules + w.shape.listeners; rule++)
            listeners.push_back({add_to_amount, uint8_t(rule->source), uint8_t(rule->target)});
    }

    struct Record {
        uint32_t table, row;
    };

    Record find(int entity) const { return records[size_t(entity)]; }

    void call(uint32_t number, uint32_t &amount, Record source, Record target) const {
        const Listener &listener = listeners[number];
        listener.run(amount, tables[source.table][listener.source][source.row],
                     tables[target.table][listener.target][target.row], number);
    }

  private:
    struct Listener {
        Handler *run;
        uint8_t source, target;
    };

    std::vector<std::array<std::vector<uint32_t>, TRAITS>> tables;
    std::vector<Record> records;
    std::vector<Listener> listeners;
};

class Lists {
  public:
    explicit Lists(const Workload &w) : tables(w), of_event(size_t(w.shape.kinds)) {
        for (int i = 0; i < w.shape.listeners; i++)
            for (int tag = NONE; tag < TAGS; tag++)
                if (w.rules[i].tag == NONE || w.rules[i].tag == tag)
                    of_event[size_t(w.rules[i].kind)][size_t(tag - NONE)].push_back(uint32_t(i));
        // Entity n is the first of archetype n.
        for (int first = 0; first < std::min(w.shape.archetypes, w.shape.entities); first++) {
            of_source.push_back(matching(w, first, source_matches));
            of_target.push_back(matching(w, first, target_matches));
        }
    }

    uint32_t fire(const Shot &shot, size_t) const {
        Tables::Record source = tables.find(shot.source), target = tables.find(shot.target);
        const uint32_t *by_source = of_source[source.table].data();
        const uint32_t *by_target = of_target[target.table].data();
        uint32_t amount = 0;
        for (uint32_t number : of_event[size_t(shot.kind)][size_t(shot.tag - NONE)])
            if (skip_to(by_source, number) && skip_to(by_target, number))
                tables.call(number, amount, source, target);
        return amount;
    }

  private:
    using List = std::vector<uint32_t>;
    static constexpr size_t stride = 8;

    // Padded, so that skip_to needs no test for the end.
    static List matching(const Workload &w, int entity, decltype(source_matches) matches) {
        List list;
        for (int i = 0; i < w.shape.listeners; i++)
            if (matches(&w, &w.rules[i], entity)) list.push_back(uint32_t(i));
        list.insert(list.end(), stride + 1, UINT32_MAX);
        return list;
    }

    static bool skip_to(const uint32_t *&at, uint32_t number) {
        while (at[stride] < number) at += stride;
        uint32_t before = 0;
        for (size_t i = 0; i < stride; i++) before += at[i] < number;
        at += before;
        return *at == number;
    }

    Tables tables;
    std::vector<std::array<List, TAGS + 1>> of_event;
    std::vector<List> of_source, of_target;
};

class Floor {
  public:
    explicit Floor(const Workload &w) : tables(w), starts{0} {
        for (const Shot *shot = w.shots; shot < w.shots + EVENTS; shot++) {
            for_matching_rules(w, *shot, [&](int i) { calls.push_back(uint32_t(i)); });
            starts.push_back(calls.size());
        }
    }

    uint32_t fire(const Shot &shot, size_t event) const {
        Tables::Record source = tables.find(shot.source), target = tables.find(shot.target);
        uint32_t amount = 0;
        for (size_t i = starts[event], end = starts[event + 1]; i < end; i++)
            tables.call(calls[i], amount, source, target);
        return amount;
    }

  private:
    Tables tables;
    std::vector<size_t> starts;
    std::vector<uint32_t> calls;
};

} // namespace

Contender lists_dispatch(const SharedWorkload &workload) {
    return peer_contender<Lists>("lists", workload);
}

Contender floor_dispatch(const SharedWorkload &workload) {
    return peer_contender<Floor>("floor", workload);
}

} // namespace bench
