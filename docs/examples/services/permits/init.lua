local charge = require("bank:charge")

evecs.listen { name = "fee", match = "Build", run = function(ctx) charge(ctx.event, 10) end }
