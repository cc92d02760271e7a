return "of base"
