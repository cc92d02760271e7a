-- The specs' assertions. Each case is a start system, so a failure is an error that names it.
local check = {}
local waiting = 0

function check.case(name, body)
  waiting = waiting + 1
  evecs.start {
    name = name,
    run = function(ctx)
      body(ctx)
      waiting = waiting - 1
      if waiting == 0 then print("passed") end
    end,
  }
end

local function show(value)
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for key, part in pairs(value) do parts[#parts + 1] = tostring(key) .. "=" .. show(part) end
  return "{" .. table.concat(parts, ", ") .. "}"
end

-- Compares tables by content, and tells integers from floats.
function check.equal(got, wanted)
  if show(got) ~= show(wanted) then error(show(got) .. " is not " .. show(wanted), 2) end
end

-- The error must start with the spec's file and a line, and hold each part.
function check.fails(body, ...)
  local passed, message = pcall(body)
  if passed then error("no error was raised", 2) end
  if not message:find("^m/init%.lua:%d+: ") then error("no line in: " .. message, 2) end
  for _, part in ipairs { ... } do
    if not message:find(part, 1, true) then error(show(part) .. " is not in: " .. message, 2) end
  end
end

return check
