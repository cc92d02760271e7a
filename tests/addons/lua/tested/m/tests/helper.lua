return function(body, part)
  local passed, message = pcall(body)
  assert(not passed and message:find(part, 1, true), message)
end
