// EnTT's dispatcher: enqueue, then update.
#include "bench/queue/queue.h"

#include <entt/signal/dispatcher.hpp>

namespace bench {
namespace {

class Dispatcher {
  public:
    explicit Dispatcher(const QueueCase &about) : readers(about.readers) {
        for (entt::id_type type = 0; type < about.types; type++) {
            types.push_back(type);
            for (Reader &reader : readers)
                dispatcher.sink<Hit>(type).connect<&Reader::hear>(reader);
        }
    }

    uint64_t tick() {
        for_each_hit(types, [&](entt::id_type type, Hit hit) {
            dispatcher.enqueue_hint<Hit>(type, hit.source, hit.target, hit.amount);
        });
        dispatcher.update();
        uint64_t sum = 0;
        for (Reader &reader : readers) sum += std::exchange(reader.sum, 0);
        return sum;
    }

  private:
    struct Reader {
        void hear(const Hit &hit) { sum += weigh(hit); }
        uint64_t sum = 0;
    };

    entt::dispatcher dispatcher;
    std::vector<entt::id_type> types;
    std::vector<Reader> readers;
};

} // namespace

Contender entt_queue(const QueueCase &about) {
    return ticking_contender<Dispatcher>("entt", about);
}

} // namespace bench
