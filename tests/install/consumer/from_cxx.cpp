#include "c_types.h"

#include <evecs.h>

struct Damage {
    int amount;
};

int main() {
    evecs_world *world = evecs_world_new(nullptr);
    const evecs_member_desc members[] = {EVECS_MEMBER(Damage, amount, "i32"), {}};
    evecs_id damage = evecs_struct(world, "Damage", sizeof(Damage), alignof(Damage), members);

    evecs_listener_desc listener{};
    listener.match = "Damage";
    listener.run = [](evecs_ctx *ctx) { evecs_field(ctx, Damage, 0)->amount *= 2; };
    evecs_listen(world, &listener);

    Damage hit{21};
    evecs_event event{};
    event.with[0] = {EVECS_COMPONENT(world, Damage), &hit};
    evecs_fire(world, &event);
    evecs_write(evecs_writer_for(world, damage), Damage, hit);

    bool right =
        hit.amount == 42 && evecs_peek(world, damage).count == 1 && !misjudged_members(world);
    evecs_world_free(world);
    return right ? 0 : 1;
}
