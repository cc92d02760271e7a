// Suite `queue`: events sent one by one from one system, read by others, and dropped.
#include "bench/queue/queue.h"

namespace bench {
namespace {

uint64_t weigh_all(const Hit *hits, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += weigh(hits[i]);
    asm volatile("" ::: "memory"); // so that eight readers read eight times
    return sum;
}

class Queues {
  public:
    Queues(const QueueCase &about, Sending sending,
           const std::function<void(evecs_world *)> &prepare) {
        for (uint32_t type = 0; type < about.types; type++) {
            types.push_back(declare(world.get(), "Hit" + std::to_string(type),
                                    "source: u32, target: u32, amount: u32"));
            writers.push_back(evecs_writer_for(world.get(), types.back()));
        }
        evecs_callback *sender = sending == Sending::by_writer ? write : send;
        add_system(world.get(), {.match = "", .run = sender, .user = this});
        for (uint32_t reader = 0; reader < about.readers; reader++)
            add_system(world.get(), {.match = "", .run = read, .user = this});
        if (prepare) prepare(world.get());
    }

    uint64_t tick() {
        sum = 0;
        evecs_step(world.get(), 1);
        return sum;
    }

  private:
    static void write(evecs_ctx *ctx) {
        const auto &writers = static_cast<Queues *>(ctx->user)->writers;
        for_each_hit(writers, [](evecs_writer *writer, Hit hit) { evecs_write(writer, Hit, hit); });
    }

    static void send(evecs_ctx *ctx) {
        for_each_hit(
            static_cast<Queues *>(ctx->user)->types,
            [world = ctx->world](evecs_id type, Hit hit) { evecs_send(world, type, &hit); });
    }

    static void read(evecs_ctx *ctx) {
        auto *self = static_cast<Queues *>(ctx->user);
        for (evecs_id type : self->types) {
            evecs_events events = evecs_read(ctx, type);
            self->sum += weigh_all(static_cast<const Hit *>(events.items), events.count);
        }
    }

    World world = new_world();
    std::vector<evecs_id> types;
    std::vector<evecs_writer *> writers;
    uint64_t sum = 0;
};

// Arrays that are known to be large enough.
class Arrays {
  public:
    explicit Arrays(const QueueCase &about) : readers(about.readers), arrays(about.types) {
        for (Array &array : arrays) {
            array.hits.reset(new Hit[hits_per_tick / about.types + 1]);
            queues.push_back(&array);
        }
    }

    uint64_t tick() {
        for (Array &array : arrays) array.count = 0;
        for_each_hit(queues, [](Array *array, Hit hit) { array->hits[array->count++] = hit; });
        uint64_t sum = 0;
        for (uint32_t reader = 0; reader < readers; reader++)
            for (const Array &array : arrays) sum += weigh_all(array.hits.get(), array.count);
        return sum;
    }

  private:
    struct Array {
        std::unique_ptr<Hit[]> hits;
        size_t count;
    };

    uint32_t readers;
    std::vector<Array> arrays;
    std::vector<Array *> queues;
};

void run(Runner &runner) {
    for (const QueueCase &about :
         {warm_queue, QueueCase{"cold", 1, 1, true}, QueueCase{"readers-8", 8, 1, false},
          QueueCase{"types-64", 1, 64, false}}) {
        Case job = queue_case(about);
        job.contenders = {queue_contender("evecs", about, Sending::by_writer),
                          queue_contender("evecs-plain", about, Sending::by_call)};
        if constexpr (WITH_ENTT) job.contenders.push_back(entt_queue(about));
        job.contenders.push_back(ticking_contender<Arrays>("floor", about));
        if (job.name == warm_queue.name)
            job.bounds = {{"entt", "evecs", 2.5}, {"entt", "evecs-plain", 1.25}};
        runner.run(job);
    }
}

const Suite suite{"queue", run};

} // namespace

Case queue_case(const QueueCase &about) {
    uint64_t weight = 0;
    for (uint32_t number = 0; number < hits_per_tick; number++) weight += weigh(make_hit(number));
    return {.name = about.name,
            .operations = hits_per_tick * ticks_per_round,
            .checksum = weight * about.readers * ticks_per_round};
}

Contender queue_contender(const std::string &name, const QueueCase &about, Sending sending,
                          const std::function<void(evecs_world *)> &prepare) {
    return ticking_contender<Queues>(name, about, sending, prepare);
}

} // namespace bench
