evecs.component("Item", "count: i32")
evecs.component("Bag", "items: Item[]")
