-- A stranger to dash, with which it shared these by accident.
evecs.component("Cooldown", "left: i32")
evecs.tag("Tired")
evecs.link("anchor")
