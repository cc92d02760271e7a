evecs.tag("Mana")
