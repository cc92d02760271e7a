---@meta
-- What a Lua mod sees, for editors that use the Lua language server. The manual is docs/lua.md.
-- luacheck: ignore

---@alias evecs.Entity integer An entity's, a prefab's or an event's id.
---@alias evecs.Component string|integer A component's name, "mod:Name" or id.
---@alias evecs.Formerly string|string[] Names whose saved data this takes over.
---@alias evecs.Names string|string[] "mod:name", a rule of this mod, or a whole mod.
---Takes one field for each term of `match`. A function that names fewer pays for fewer.
---@alias evecs.Run fun(ctx: evecs.Context, ...: any)

---A component's data, read and written by member. It lasts until its callback returns, and
---always shows what its entity has. `evecs.set` takes one as a value, and copies it.
---@class evecs.Handle
---@field [string] any

---A list or array member, counted from 1.
---@class evecs.List
---@field [integer] any
local list = {}

---Adds an item at the end.
---@param item any
function list:append(item) end

---Drops items, or adds default ones.
---@param count integer
function list:resize(count) end

---Queued events, oldest first: `for event in events do`, `#events`, `events[1]`.
---@class evecs.Events
---@field missed integer Events that this reader lost just before these.
---@field [integer] any
---@overload fun(): any

---@class evecs.Context
---@field event evecs.Entity? A listener's event.
---@field source evecs.Entity?
---@field target evecs.Entity?
---@field entity evecs.Entity? The row of a system or a query. An error in a listener.
---@field dt number The seconds that this run of a system covers.
---@field dry_run boolean
---@field cancelled boolean The verdict so far.
---@field reason string?
---@field cancelled_by string? "mod:name"
---@field failed boolean An earlier listener raised an error.
local ctx = {}

---Cancels the event, from the edit stage.
---@param reason? string
function ctx:cancel(reason) end

---Lifts the cancel, from an edit listener that hears cancelled events.
function ctx:uncancel() end

---The events of that type that this system has not seen yet.
---@param component evecs.Component
---@return evecs.Events
function ctx:read(component) end

---Ends a system's or a query's pass after this row.
function ctx:stop() end

---@class evecs.Rule
---@field name? string Others know the rule as "mod:name".
---@field match? string A pattern. Without one, a listener hears all events and a system runs once.
---@field run evecs.Run
---@field order? integer Lower runs first.
---@field before? evecs.Names
---@field after? evecs.Names

---@class evecs.Listener: evecs.Rule
---@field stage? "edit"|"effect"|"monitor" "edit" by default.
---@field hears? "default"|"uncancelled"|"cancelled"|"all" By default, only monitors hear all.
---@field cancel_on_failure? boolean An error in `run` cancels the event.
---@field handles? boolean It answers requests that are another mod's.
---@field entity? evecs.Entity Hear only events about this entity, and go when it does.
---@field role? string The link that names `entity`: "target" by default.

---@class evecs.Start: evecs.Rule
---@field parents_first? boolean

---@class evecs.Setup: evecs.Start
---@field formerly? string A name under which this setup may have run already.

---@class evecs.System: evecs.Setup
---@field phase? "simulation"|"frame"|"setup"|"start"
---@field every? integer Run when tick % every == offset.
---@field offset? integer

---@class evecs.Migration
---@field component? evecs.Component Without one, `run` is called once, with no argument.
---@field below string It is for what versions older than this one left.
---@field run fun(old: any): any Gets a value as plain data, and returns the new one.

---Components by name: a table of members, true for a tag or the default, an entity for a link.
---@class evecs.Values
---@field [string] any

---@class evecs.Prefab: evecs.Values
---@field name? string
---@field formerly? evecs.Formerly

---@class evecs.Spawn: evecs.Values
---@field name? string
---@field prefab? string|evecs.Entity Gives the components and members that are left out.

---@class evecs.Event: evecs.Values
---@field source? evecs.Entity
---@field target? evecs.Entity
---@field dry_run? boolean Run the edit stage alone, and change nothing but the event.

---The verdict, and a copy of each component that the event ended with. It is read-only.
---@class evecs.Outcome: evecs.Values
---@field cancelled boolean
---@field reason string?
---@field cancelled_by string?
---@field failed boolean A listener raised an error.
---@field participant_gone boolean An entity that the event links to was despawned.
---@field ran integer How many listeners ran.

---@class evecs
---@field world integer The world's own entity, which holds what there is one of.
---@field mod string This mod's name.
---@field settings table<string, any> From mod.json, with the host's overrides.
---@field storage table This mod's own saved data: booleans, numbers, strings and tables.
evecs = {}

---The game's own functions.
---@type table<string, function>
host = {}

---Registers a component.
---@param name string
---@param members string Such as "x: f32, tags: string[]".
---@param options? {default: table?, transient: boolean?, request: boolean?, formerly: evecs.Formerly?}
---@return integer
function evecs.component(name, members, options) end

---Registers a component with no data.
---@param name string
---@param options? {transient: boolean?, request: boolean?, formerly: evecs.Formerly?}
---@return integer
function evecs.tag(name, options) end

---Registers a component whose value is one entity. When that entity goes, the holder loses the
---link, unless `cleanup` despawns it.
---@param name string
---@param options? {cleanup: "remove_link"|"despawn_holder"?, formerly: evecs.Formerly?}
---@return integer
function evecs.link(name, options) end

---Registers a template to spawn from. A child has a `parent` and needs no `name`.
---@param values evecs.Prefab
---@return evecs.Entity
function evecs.prefab(values) end

---Converts what an older version of this mod left. Only while the mod loads. For a component, `run`
---may only read the world, and members that it leaves out take their defaults.
---@param migration evecs.Migration
function evecs.migrate(migration) end

---Returns the new entity, or nil in a dry run. Listeners see it finished.
---@param values? evecs.Spawn
---@return evecs.Entity
function evecs.spawn(values) end

---@param entity evecs.Entity
function evecs.despawn(entity) end

---Despawns when the outermost fire, query or system returns.
---@param entity evecs.Entity
function evecs.despawn_later(entity) end

---@param entity evecs.Entity?
---@return boolean
function evecs.alive(entity) end

---@param entity evecs.Entity?
---@param component evecs.Component
---@return boolean
function evecs.has(entity, component) end

---A handle, a link's entity, true for a tag, or nil.
---@param entity evecs.Entity?
---@param component evecs.Component
---@return any
function evecs.get(entity, component) end

---Replaces or adds a component. Members that are left out take their defaults.
---@param entity evecs.Entity
---@param component evecs.Component
---@param value? any
function evecs.set(entity, component, value) end

---Adds a component with its default value, unless the entity has it.
---@param entity evecs.Entity
---@param component evecs.Component
function evecs.add(entity, component) end

---@param entity evecs.Entity
---@param component evecs.Component
function evecs.remove(entity, component) end

---A handle's data as a plain table, which may be kept.
---@param handle evecs.Handle|evecs.List
---@return table
function evecs.copy(handle) end

---The component or prefab with that name, else the entity, else nil. A name that several mods have
---is an error.
---@param name string
---@return evecs.Entity
function evecs.lookup(name) end

---The entity with that name, whatever is registered, or else nil.
---@param name string
---@return evecs.Entity
function evecs.find_entity(name) end

---@param entity evecs.Entity?
---@return string?
function evecs.name(entity) end

---@param entity evecs.Entity
---@param name string? nil takes the name away.
function evecs.set_name(entity, name) end

---The names of an entity's components.
---@param entity evecs.Entity?
---@return string[]
function evecs.components(entity) end

---The entities whose `link` names this one.
---@param entity evecs.Entity?
---@param link evecs.Component
---@return evecs.Entity[]
function evecs.holders(entity, link) end

---Calls `run` for each entity that matches.
---@param match string
---@param run evecs.Run
---@overload fun(query: {match: string, run: evecs.Run, parents_first: boolean?})
function evecs.each(match, run) end

---@param match string
---@return evecs.Entity[]
function evecs.entities(match) end

---@param match string
---@return integer
function evecs.count(match) end

---@param listener evecs.Listener
---@return integer rule
function evecs.listen(listener) end

---@param system evecs.System
---@return integer rule
function evecs.system(system) end

---Registers a system that runs once per world.
---@param system evecs.Setup
---@return integer rule
function evecs.setup(system) end

---Registers a system that runs in a new world, after a load and after this mod's reload.
---@param system evecs.Start
---@return integer rule
function evecs.start(system) end

---@param rule integer|string
function evecs.unregister(rule) end

---Switches a listener or system off for as long as this mod is loaded.
---@param name string
function evecs.disable(name) end

---Lifts this mod's `disable`.
---@param name string
function evecs.enable(name) end

---Runs the listeners that match, now.
---@param event evecs.Event
---@return evecs.Outcome
function evecs.fire(event) end

---@class evecs.Timing
---@field after? integer Ticks from now: `every` by default, or else 1.
---@field every? integer Ticks between fires. Without it, the event fires once.
---@field key? string Scheduling again with the same key and target moves the event.

---Makes an event that waits for its tick. Despawning it cancels it. A dry run gets nil.
---@param event evecs.Event
---@param timing? evecs.Timing
---@return evecs.Entity
function evecs.schedule(event, timing) end

---This mod's waiting event with that key and target, or nil.
---@param key string
---@param target? evecs.Entity
---@return evecs.Entity?
function evecs.scheduled(key, target) end

---Says of each listener whether it would run, and runs none.
---@param event evecs.Event
---@return {listener: string, runs: boolean, text: string}[]
function evecs.explain(event) end

---Queues an event for systems to read.
---@param component evecs.Component
---@param value? any
function evecs.send(component, value) end

---All queued events of that type. Moves no read position.
---@param component evecs.Component
---@return evecs.Events
function evecs.peek(component) end

---The tick that is running, or else the last that ran.
---@return integer
function evecs.tick() end

---@return {tick: integer, tick_rate: number, speed: number, alpha: number, paused: boolean}
function evecs.clock() end

---@param paused boolean
function evecs.pause(paused) end

---@param speed number
function evecs.set_speed(speed) end

---The version of each loaded mod, by name.
---@return table<string, string>
function evecs.mods() end

---@class evecs.Test
local test = {}

---Runs ticks.
---@param ticks? integer 1 by default.
function test:step(ticks) end

---Saves, and goes on in a new world that has loaded the save.
function test:restart() end

---Copies the world's state, as a game does for a rollback.
---@return userdata copy
function test:capture() end

---Rolls the world back to a copy. Mods do not restart, so their variables stay as they are.
---@param copy userdata
function test:restore(copy) end

---Adds a test for `evecs test`. Only in the files of a mod's tests folder.
---@param name string
---@param run fun(t: evecs.Test)
function evecs.test(name, run) end

---Unloads a mod and those that need it.
---@param name string
function evecs.unload(name) end

---Runs a file of this mod once: "lib.dice" for lib/dice.lua, or "base:lib.dice" for a dependency's.
---@param name string
---@return any value
---@return string? path Only when the file has just run.
function require(name) end

-- Mods lack these. The server cannot take one function out of a library, as .luarc.json does with
-- whole ones.

---@deprecated Mods lack this: use require.
function dofile() end

---@deprecated Mods lack this: use require.
function loadfile() end

---@deprecated Mods lack this: use print.
function warn() end

---@deprecated Mods lack this.
---@package
function string.dump() end ---@diagnostic disable-line: invisible
