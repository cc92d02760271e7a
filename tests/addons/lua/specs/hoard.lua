-- Stores one of everything, and at each Hit checks that it is all there.
local check = require("check")
local equal = check.equal
local storage = evecs.storage

local long = ("long\0"):rep(20)
local scalars = {
  true, false, 0, 1, -1, 1.0, -1.0, 0.0, -0.0, 0.1, 1 / 3, 5e-324, 1e308, 2.0 ^ 63, 0 / 0, -(0 / 0),
  math.huge, -math.huge, math.maxinteger, math.mininteger, (1 << 53) + 1, -(1 << 53), "", "1", "@",
  "@1", "@@", "@hex 00", "é", "\0", "a\0b", "\xff", "\xed\xa0\x80", long, "@" .. ("x"):rep(50),
}

local function spelt(value)
  local kind = math.type(value) or type(value)
  return kind .. (kind == "float" and ("d"):pack(value) or tostring(value))
end

evecs.setup {
  run = function()
    storage.values, storage.keys = table.move(scalars, 1, #scalars, 1, {}), {}
    for i, key in ipairs(scalars) do
      if key == key then storage.keys[key] = i end
    end
    local made = {}
    for i = 1, 20 do made[i] = { number = i } end
    storage.shuffled, storage.set = {}, { [storage] = 0 }
    for i = 1, 20 do storage.shuffled[i] = made[i * 8 % 21] end
    for i = 1, 10 do storage.set[storage.shuffled[i]] = i end
    storage.itself, storage.twin, storage.gaps = storage, storage.values, { 1, nil, 3, [-1] = 4 }
    for _ = 1, 20000 do storage.chain = { storage.chain } end
    storage.ann = evecs.spawn { name = "ann" }
  end,
}

evecs.listen {
  run = function()
    for i, value in ipairs(scalars) do
      equal(spelt(storage.values[i]), spelt(value))
      assert(value ~= value or scalars[storage.keys[value]] == value)
    end
    assert(storage.itself == storage and storage.twin == storage.values)
    equal(storage.gaps, { [1] = 1, [3] = 3, [-1] = 4 })
    equal(evecs.name(storage.ann), "ann")

    -- Tables keep their age, those that were no keys when they were saved too.
    local set, order = {}, {}
    for _, each in ipairs(storage.shuffled) do set[each] = true end
    for each in pairs(set) do order[#order + 1] = each.number end
    for i = 1, 20 do equal(order[i], i) end
    for i = 1, 10 do equal(storage.set[storage.shuffled[i]], i) end
    assert(next(storage.set) == storage)

    local depth, link = 0, storage.chain
    while link do depth, link = depth + 1, link[1] end
    print(depth)
  end,
}
