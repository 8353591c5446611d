// What the page reads of cotenant's JSON documents. The manual defines every field.

type Maybe<T> = T | null;
type Percentiles = Record<'mean' | 'p50' | 'p95' | 'p99' | 'max', Maybe<number>>;
type Source = 'measured' | 'simulated';

interface Stored {
  generator: string;
  warnings: string[];
}

interface MemoryUse {
  total: Maybe<number>;
  contexts: Maybe<number>;
  allocated: Maybe<number>;
}

interface Blame {
  latency_us: number;
  own_gpu_us: number;
  own_host_us: number;
  queue_us: number;
  switch_us: number;
  waiting_for: { tenant: string; us: number }[];
}

interface SlowRequest extends Blame {
  replica: number;
  due_us: number;
  end_us: number;
}

interface Bound {
  key: string;
  limit_us: number;
  observed_us: Maybe<number>;
  met: boolean;
}

interface Served {
  name: string;
  status: string;
  replicas: number;
  requests: number;
  unfinished: number;
  throughput_rps: number;
  slo_met: Maybe<boolean>;
  overloaded: boolean;
  latency_us: Percentiles;
}

interface Tenant extends Served {
  slo: Maybe<{ latency: Bound[]; throughput: Maybe<{ at_least_rps: number; met: boolean }> }>;
  failed_as_expected?: boolean;
  gpu_share: Maybe<number>;
  peak_memory_bytes: MemoryUse;
  alone: Maybe<{ checked_on_hardware: boolean; slowdown: { p50: number; p99: number } }>;
  blame: Record<'all' | 'slowest', Maybe<Blame>>;
  slowest_requests: SlowRequest[];
  latency_curve: { quantile: number; us: number }[];
}

interface Gpu {
  name: string;
  sm_count: number;
  memory_bytes: number;
}

interface Expectation {
  met: Maybe<boolean>;
  subject: string;
  expected: string;
  observed: Maybe<string>;
}

interface Result extends Stored {
  kind: 'result';
  source: Source;
  checked_on_hardware: Maybe<boolean>;
  headline: string;
  scenario: string;
  sharing: string;
  duration_s: number;
  warmup_s: number;
  seed: number;
  device: string;
  gpu: Gpu & { driver: Maybe<string> };
  parts?: Maybe<{ traced: Maybe<object>; text: string }>;
  unchecked_because?: Maybe<string>;
  verdict: { execution: string; text: string };
  tenants: Tenant[];
  peak_memory_bytes: MemoryUse;
  failures: { tenant: string; replica: number; status: string; cause: Maybe<string> }[];
  blocked_calls: { tenant: string; text: string }[];
  starvation: { tenant: string; text: string }[];
  advice: { text: string }[];
  expectations?: Expectation[];
}

interface Miss {
  limit: string;
  text: string;
}

interface Estimate extends Bound {
  low_us: Maybe<number>;
  high_us: Maybe<number>;
}

interface Trial {
  fits: boolean;
  marginal: boolean;
  miss: Maybe<Miss>;
  memory_bytes: number;
  tenants: (Served & { bounds: Estimate[] })[];
}

interface SizingPoint extends Trial {
  replicas: number;
  rate_rps: Maybe<number>;
}

interface SizingAnswer {
  max_replicas: Maybe<number>;
  max_rate_rps: Maybe<number>;
  limited_by: Maybe<string>;
  search_capped: boolean;
  interval: { low: number; high: number };
  text: string;
  gpu: Gpu;
  sharing: string;
  not_isolated: string[];
  checked_on_hardware: boolean;
  model_error: { relative: number };
  curve: SizingPoint[];
}

interface Sizing extends Stored, SizingAnswer {
  kind: 'sizing';
  name: string;
  tenant: string;
  varied: 'replicas' | 'rate';
  headroom: number;
  caveats: string[];
  comparison: Maybe<{
    modes: (SizingAnswer & { mode: string; best: boolean; tied: boolean })[];
    left_out: { gpu: string; sharing: string; text: string }[];
    caveats?: string[];
  }>;
  verification: Maybe<{ source: Source; outcome: string; text: string; gpu: string; curve: SizingPoint[] }>;
}

interface PlannedNode {
  node: number;
  type: string;
  gpu: Gpu;
  gpus: number;
  sharing: string;
  model_error: { checked_on_hardware: boolean };
  tenants: { name: string; replicas: number; mig_profile: Maybe<string> }[];
  worst_gpu: Trial;
}

interface Plan extends Stored {
  kind: 'plan';
  name: string;
  text: string;
  complete: boolean;
  priced: boolean;
  gpus: number;
  cost: number;
  headroom: number;
  spare: { gpus: number; cost: number };
  lower_bound: { cost: number; set_by: string; gap: number };
  optimal: boolean;
  one_gpu_per_replica: { gpus: number; cost: number; saving: number };
  checked_on_hardware: boolean;
  caveats: string[];
  services: { name: string; replicas: number; rate_rps: Maybe<number>; impossible: Maybe<Miss> }[];
  placement: PlannedNode[];
}

type Pair<T> = Record<'a' | 'b', Maybe<T>>;
type FigurePair = Pair<number> & { difference: Maybe<number>; change: Maybe<number> };
type ComparedFigure =
  | 'replicas'
  | 'requests'
  | 'unfinished'
  | 'throughput_rps'
  | 'gpu_share'
  | 'cpu_cores'
  | `${keyof Percentiles}_us`;
type ComparedTenant = Record<ComparedFigure, FigurePair> & {
  name: string;
  status: Pair<string>;
  slo_met: Pair<boolean>;
};

interface ComparedResult {
  path: string;
  scenario: string;
  source: Source;
  checked_on_hardware: Maybe<boolean>;
  gpu: string;
  sharing: string;
}

interface Comparison extends Stored {
  kind: 'comparison';
  headline: string;
  a: ComparedResult;
  b: ComparedResult;
  verdict: Record<'slice_us' | 'switch_us' | 'overlap_us', FigurePair> & { execution: Pair<string> };
  tenants: ComparedTenant[];
}

interface PackedTable {
  rows: number;
  cut_at_us: Maybe<number>;
  columns: string[];
  data: string;
}

interface PackedTimeline {
  replicas: { tenant: number; number: number; label: string }[];
  kernel_names: string[];
  tables: Record<'slices' | 'requests' | 'kernels' | 'blocks' | 'copies' | 'memory', PackedTable>;
}

type Plot = import('uplot');
