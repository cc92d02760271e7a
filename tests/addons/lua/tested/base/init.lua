evecs.tag("Hit")
