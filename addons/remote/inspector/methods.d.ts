// What the page uses of the endpoint's methods, which docs/remote.md describes.

type Json = null | boolean | number | string | Json[] | Members;
type Members = { [name: string]: Json };

interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  maxItems?: number;
  anyOf?: Schema[];
  enum?: string[];
  default?: Json;
  $ref?: string;
  $defs?: Record<string, Schema>;
}

interface Component {
  name: string;
  mod: string;
  kind: "data" | "tag" | "link" | "lifecycle event";
  schema: Schema;
}

interface Mod {
  name: string;
  version: string;
  state: string;
  reason?: string;
  restarts?: number;
}

interface Listener {
  name: string;
  match?: string;
  stage: string;
  hears: string;
  types?: string[];
  entity?: string;
  role?: string;
  disabled_by?: string;
  halted?: boolean;
}

interface Entity {
  id: string;
  name?: string;
  components: Members;
}

interface EventArguments {
  components: Members;
  source?: string;
  target?: string;
}

interface Step {
  listener: string;
  stage: string;
  ruling?: "cancelled" | "uncancelled";
  reason?: string;
  failure?: string;
  changes?: Change[];
  fires?: Trace[];
  omitted?: number;
}

interface Change {
  what: string;
  before: string | null;
  after: string | null;
}

interface Trace {
  event: string;
  source?: string;
  target?: string;
  again?: EventArguments;
  cancelled: boolean;
  reason?: string;
  dry_run?: boolean;
  steps: Step[];
  omitted?: number;
}

interface Verdict {
  cancelled?: boolean;
  reason?: string;
  cancelled_by?: string;
  failed?: boolean;
}

interface FeedEvent extends Verdict {
  tick: number;
  type: string;
  kind: "fired" | "sent";
  by?: string;
  data: Json;
  with?: Members;
  source?: string | null;
  source_name?: string;
  target?: string | null;
  target_name?: string;
  trace?: Trace;
}

interface FeedFilter {
  types?: string[];
  entity?: string;
  mod?: string;
  verdict?: string;
  kind?: string;
}

interface Explanation {
  name: string;
  stage: string;
  match?: string;
  runs: boolean;
  why?: string;
}

interface Timing {
  name: string;
  calls: number;
  own_nanoseconds: number;
}

interface ModError {
  tick: number;
  culprit?: string;
  message: string;
  times?: number;
  warning?: boolean;
}

interface Status {
  tick: number;
  paused: boolean;
  speed: number;
  tick_rate: number;
  entity_count: number;
  error_count: number;
  last_component: number;
  read_only: boolean;
}

type Paging = { limit?: number; cursor?: string };
type Page = { next_cursor?: string; total?: number };
type Done = { errors?: ModError[] };
type Lists = { mods?: Mod[]; components?: Component[]; listeners?: Listener[] };

// Each method's arguments and result.
interface Methods {
  describe_world: [Paging & { only: keyof Lists; filter?: string }, Page & Status & Lists];
  query_entities: [Paging & { pattern?: string; name?: string }, Page & { entities: Entity[] }];
  get_entity: [{ entity: string; components?: string[] }, Entity];
  get_holders: [
    Paging & { entity: string },
    Page & {
      holders: (Entity & { link: string })[];
      counts: Record<string, number>;
      partial?: boolean;
    },
  ];
  get_errors: [object, { errors: ModError[] }];
  get_timings: [
    Paging & { measure?: boolean; timeout?: number },
    Page & { measuring: boolean; mods: Timing[]; timings: Timing[] },
  ];
  list_saves: [Paging, Page & { saves: string[] }];
  subscribe_traces: [FeedFilter, { subscription: string }];
  take_events: [
    { subscription: string; limit: number },
    {
      events: FeedEvent[];
      dropped: number;
      remaining: number;
      skipped: number;
      skipped_by_type: Record<string, number>;
    },
  ];
  unsubscribe_events: [{ subscription: string }, object];
  explain_event: [Paging & EventArguments, Page & { listeners: Explanation[]; unrelated: number }];
  fire_event: [
    EventArguments & { dry_run: boolean },
    Done & Verdict & { components: Members; trace?: Trace },
  ];
  send_event: [{ type: string; data?: Json }, Done];
  set_component: [{ entity: string; component: string; value?: Json }, Done];
  remove_component: [{ entity: string; component: string }, Done];
  despawn_entity: [{ entity: string }, Done];
  run_ticks: [{ count: number }, Done];
  pause: [object, Done];
  resume: [object, Done];
  set_speed: [{ speed: number }, Done];
  save_world: [{ name: string }, Done & { tick: number }];
  load_world: [{ name: string }, Done & { tick: number }];
  reload_mod: [{ name: string }, Done];
}
