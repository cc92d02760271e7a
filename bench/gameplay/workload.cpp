// The order of the draws is part of the workload: the published checksums depend on it.
#include "bench/gameplay/workload.h"

namespace bench {
namespace {

Act act_of(const Mix &mix, int roll) {
    if ((roll -= mix.cancel) < 0) return Act::cancel;
    if ((roll -= mix.tag) < 0) return Act::tag;
    if ((roll -= mix.status) < 0) return Act::status;
    return roll < mix.nest ? Act::nest : Act::nothing;
}

} // namespace

Gameplay::Gameplay(Shape shape, const Mix &mix, uint64_t seed)
    : workload(new_workload(shape, seed)), deeds(size_t(shape.listeners)), weapons(EVENTS, NONE) {
    seed = ~seed;
    for (Deed &deed : deeds) {
        deed.act = act_of(mix, draw(&seed, 100));
        deed.which = draw(&seed, deed.act == Act::tag ? TAGS : statuses);
        deed.status = draw(&seed, 100) < mix.status ? draw(&seed, statuses) : NONE;
        deed.weapon = draw(&seed, 100) < mix.weapon ? draw(&seed, TRAITS) : NONE;
    }
    if (mix.weapon)
        for (int &weapon : weapons) weapon = draw(&seed, shape.entities);
}

std::string pattern_of(const Rule &rule, const Deed &deed) {
    std::string pattern = rule_pattern(&rule, "target").text;
    if (deed.status != NONE) pattern += ", target.Status" + std::to_string(deed.status);
    if (deed.weapon != NONE) pattern += ", weapon.Trait" + std::to_string(deed.weapon);
    return pattern;
}

} // namespace bench
