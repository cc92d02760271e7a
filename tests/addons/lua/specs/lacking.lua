-- Prints what mods lack of Lua's library, once it has seen that editors and the manual say so.
local annotations, manual = host.read("addons/lua/evecs.d.lua"), host.read("docs/lua.md")
local settings = host.read("addons/cli/templates/luarc.json")

local lacking = {}
for library, name in require("names"):gmatch("(%S+)%.(%S+)") do
  if _G[library] and not _G[library][name] then
    lacking[library == "_G" and name or library .. "." .. name] = true
  end
end
for name in pairs(lacking) do
  assert(settings:find('"' .. name .. '": "disable"')
    or annotations:find("@deprecated Mods lack[^(]*\nfunction " .. name .. "%("), name)
  assert(manual:find("`" .. name .. "`"), name)
  print(name)
end
