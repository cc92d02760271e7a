#include "sample.h"

evecs_id register_sample(evecs_world *in) {
    evecs_tag(in, "Shiny");
    evecs_link(in, "Keeper", EVECS_REMOVE_LINK);
    evecs_id chest = evecs_prefab(in, "Chest");
    evecs_set_link(in, evecs_prefab(in, NULL), EVECS_PARENT, chest);
    evecs_component(in, &(evecs_component_desc){.name = "Gem",
                                                .declaration = "cut: string, carats: i32",
                                                .default_value = &(Gem){NULL, 1}});
    return evecs_component(
        in, &(evecs_component_desc){
                .name = "Sample",
                .size = sizeof(Sample),
                .declaration = "flag: bool, i8: i8, i16: i16, i32: i32, i64: i64, u8: u8, "
                               "u16: u16, u32: u32, u64: u64, f32: f32, f64: f64, who: entity, "
                               "text: string, element: enum(fire, ice), grid: i16[2][2], "
                               "best: Gem, gems: Gem[]"});
}
