#include "knot.h"

#include "counted.h"

evecs_id KNOT;
_Atomic int live_knots;

Knot *tie(Knot *room, int32_t number) {
    memset(room, 0, sizeof *room);
    room->number = number;
    room->self = room;
    return room;
}

int32_t untie(const void *knot) {
    CHECK(knot && (uintptr_t)knot % _Alignof(Knot) == 0);
    const Knot *whole = knot;
    CHECK(whole->self == whole && (!whole->cell || *whole->cell == 1));
    return whole->number;
}

static void copy_knot(void *to, const void *from, void *user) {
    (void)user;
    Knot *copy = tie(to, untie(from));
    copy->cell = malloc(sizeof *copy->cell);
    *copy->cell = 1;
    live_knots++;
}

static void drop_knot(void *value, void *user) {
    (void)user;
    untie(value);
    free(((Knot *)value)->cell);
    memset(value, 0, sizeof(Knot));
    live_knots--;
}

static void move_knot(void *to, void *from, void *user) {
    (void)user;
    tie(to, untie(from))->cell = ((Knot *)from)->cell;
    memset(from, 0, sizeof(Knot));
}

evecs_component_desc knot_desc(const char *name) {
    static const evecs_member_desc members[] = {EVECS_MEMBER(Knot, number, "i32"), {0}};
    static Knot initial;
    return (evecs_component_desc){.name = name,
                                  .size = sizeof(Knot),
                                  .alignment = _Alignof(Knot),
                                  .members = members,
                                  .default_value = tie(&initial, 7),
                                  .copy = copy_knot,
                                  .drop = drop_knot,
                                  .move = move_knot};
}
