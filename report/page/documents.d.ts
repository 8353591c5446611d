// scripts/generate writes this file from the types in results/. The manual defines every field.

type Maybe<T> = T | null;

interface Problem {
  tenant: string;
  text: string;
  cause: Maybe<string>;
}

interface Card {
  name: string;
  sm_count: number;
  memory_bytes: Maybe<number>;
  driver: Maybe<string>;
  compute_mode: Maybe<string>;
  throttling: Maybe<string[]>;
}

interface Part {
  duration_s: number;
  fields: string[];
}

interface TracedTenant {
  name: string;
  p50_us: Maybe<number>;
}

interface TracedPart extends Part {
  tenants: TracedTenant[];
}

interface Parts {
  untraced: Part;
  traced: Maybe<TracedPart>;
  text: string;
}

interface Verdict {
  execution: string;
  slice_us: Maybe<number>;
  switch_us: Maybe<number>;
  overlap_us: Maybe<number>;
  busy_us: Maybe<number>;
  context_changes: Maybe<number>;
  mid_kernel_changes: Maybe<number>;
  full_slices: Maybe<number>;
  waits: Maybe<number>;
  interruptions: Maybe<number>;
  text: string;
}

interface Percentiles {
  mean: Maybe<number>;
  p50: Maybe<number>;
  p95: Maybe<number>;
  p99: Maybe<number>;
  max: Maybe<number>;
}

interface Served {
  requests: number;
  unfinished: number;
  throughput_rps: Maybe<number>;
  slo_met: Maybe<boolean>;
  latency_us: Percentiles;
}

interface NextMeasurement {
  tenant: string;
  key: string;
  model_error: number;
  tail_model_error: number;
  text: string;
}

interface BoundOutcome {
  key: string;
  limit_us: number;
  observed_us: Maybe<number>;
  met: boolean;
  requests_needed: number;
}

interface Throughput {
  at_least_rps: number;
  met: boolean;
}

interface Slo {
  latency: BoundOutcome[];
  throughput: Maybe<Throughput>;
  window_s?: number;
}

interface Window {
  start_s: number;
  length_s: number;
  date: Maybe<string>;
  log_time_s: Maybe<number>;
  key: string;
  observed_us: Maybe<number>;
  limit_us: Maybe<number>;
  met: Maybe<boolean>;
  requests: number;
  estimated: boolean;
  text: string;
}

interface MemoryUse {
  total: Maybe<number>;
  contexts: Maybe<number>;
  allocated: Maybe<number>;
}

interface Alone {
  source: string;
  checked_on_hardware: boolean;
  requests: number;
  latency_us: { p50: number; p99: number };
  slowdown: { p50: number; p99: number };
}

interface Wait {
  tenant: Maybe<string>;
  us: number;
}

interface Blame {
  latency_us: number;
  own_gpu_us: number;
  own_host_us: number;
  queue_us: number;
  switch_us: number;
  waiting_for: Wait[];
  caused_by?: Wait[];
}

interface MeanBlame extends Blame {
  requests: number;
}

interface TenantBlame {
  all: Maybe<MeanBlame>;
  slowest: Maybe<MeanBlame>;
  slowest_first_tokens?: Maybe<MeanBlame>;
  longest_gaps?: Maybe<MeanBlame>;
}

interface SlowRequest extends Blame {
  replica: number;
  instance: number;
  due_us: number;
  start_us: number;
  end_us: number;
}

interface Quantile {
  quantile: number;
  us: number;
}

interface Tenant extends Served {
  name: string;
  status: string;
  failed_as_expected?: boolean;
  replicas: number;
  ttft_us?: Percentiles;
  itl_us?: Percentiles;
  tpot_us?: Percentiles;
  kv_cache_tokens?: number;
  preemptions?: number;
  model_error?: Maybe<number>;
  tail_model_error?: Maybe<number>;
  measure_next?: NextMeasurement;
  overloaded: boolean;
  slo: Maybe<Slo>;
  worst_window?: Window;
  gpu_share: Maybe<number>;
  cpu_cores: Maybe<number>;
  peak_memory_bytes: MemoryUse;
  alone: Maybe<Alone>;
  blame: TenantBlame;
  slowest_requests: SlowRequest[];
  latency_curve: Quantile[];
}

interface Failure {
  tenant: string;
  replica: number;
  status: string;
  cause: Maybe<string>;
}

interface BlockedCalls {
  tenant: string;
  call: string;
  cause: string;
  kernel: Maybe<string>;
  queue_depth: number;
  count: number;
  total_us: number;
  longest_us: number;
  longest_at_us: number;
  text: string;
}

interface Starvation {
  tenant: string;
  kernel: string;
  count: number;
  first_at_us: number;
  resident_blocks: number;
  unplaced_blocks: number;
  text: string;
}

interface Expectation {
  outcome: string;
  met: Maybe<boolean>;
  line: number;
  subject: string;
  expected: string;
  observed: Maybe<string>;
  text: string;
}

interface Advice {
  source: string;
  checked_on_hardware: boolean;
  tenant: string;
  change: string;
  changed_tenant: Maybe<string>;
  replicas: Maybe<number>;
  duration_s: number;
  requests: number;
  slo: Slo;
  meets_every_slo: boolean;
  text: string;
}

interface Result {
  version: number;
  kind: 'result';
  generator: string;
  source: string;
  checked_on_hardware: Maybe<boolean>;
  unchecked_because?: Maybe<string>;
  headline: string;
  problems?: Problem[];
  scenario: string;
  sharing: string;
  conditions?: string[];
  duration_s: number;
  warmup_s: number;
  seed: number;
  device: string;
  gpu: Card;
  interrupted: boolean;
  parts?: Maybe<Parts>;
  verdict: Verdict;
  tenants: Tenant[];
  peak_memory_bytes: MemoryUse;
  failures: Failure[];
  blocked_calls: BlockedCalls[];
  starvation: Starvation[];
  expectations?: Expectation[];
  what_if_gpu: Maybe<string>;
  advice: Advice[];
  lost_records: number;
  warnings: string[];
}

interface Miss {
  limit: string;
  tenant: Maybe<string>;
  text: string;
}

interface Interval {
  low: number;
  high: number;
}

interface Profile {
  profile: string;
  name: string;
  generation?: string;
  sm_count: number;
  memory_bytes: number;
}

interface ModelError {
  relative: number;
  tail?: number;
  checked_on_hardware: boolean;
  unchecked_because: Maybe<string>;
  measure_next?: NextMeasurement;
}

interface Estimate {
  key: string;
  limit_us: number;
  observed_us: Maybe<number>;
  low_us: Maybe<number>;
  high_us: Maybe<number>;
  met: boolean;
}

interface TenantTrial extends Served {
  name: string;
  replicas: number;
  status: string;
  bounds: Estimate[];
  load: Maybe<number>;
  overloaded: boolean;
  replica_memory_bytes: number;
  gpu_memory_utilization?: number;
  kv_cache_tokens?: number;
  worst_window?: Window;
  slo_throughput_rps?: number;
}

interface Trial {
  fits: boolean;
  marginal: boolean;
  miss: Maybe<Miss>;
  runs: number;
  duration_s: number;
  on_stretches?: boolean;
  memory_bytes: number;
  tenants: TenantTrial[];
}

interface SizingPoint extends Trial {
  replicas: number;
  rate_rps: Maybe<number>;
}

interface SizingAnswer {
  max_replicas: Maybe<number>;
  min_replicas: Maybe<number>;
  max_rate_rps: Maybe<number>;
  limited_by: Maybe<string>;
  limit: Maybe<Miss>;
  search_capped: boolean;
  interval: Interval;
  marginal: boolean;
  text: string;
  gpu: Profile;
  sharing: string;
  time_slice: string;
  not_isolated: string[];
  checked_on_hardware: boolean;
  model_error: ModelError;
  curve: SizingPoint[];
}

interface Mode extends SizingAnswer {
  mode: string;
  best: boolean;
  tied: boolean;
  deploy_replicas?: Maybe<number>;
  margin?: string;
  slowdown?: number;
}

interface LeftOutMode {
  gpu: string;
  sharing: string;
  text: string;
}

interface Modes {
  text?: string;
  modes: Mode[];
  left_out: LeftOutMode[];
  caveats?: string[];
}

interface Verification {
  source: string;
  outcome: string;
  max_replicas: Maybe<number>;
  text: string;
  device: string;
  gpu: string;
  ran: string;
  throttling: Maybe<string[]>;
  curve: SizingPoint[];
}

interface Engine {
  gpu_memory_utilization: number;
  kv_cache_tokens: number;
  max_num_seqs: number;
  max_num_batched_tokens: number;
  max_model_len: number;
  block_size: number;
  kv_cache_bits: number;
  weight_bits: Maybe<number>;
  enforce_eager: boolean;
  async_scheduling: Maybe<boolean>;
}

interface Resident {
  name: string;
  replicas: number;
  cpu_cores?: number;
  mig_profile: Maybe<string>;
  mig_instance: Maybe<string>;
  mps_thread_percent: Maybe<number>;
  llm?: Engine;
}

interface Placement {
  gpu: Profile;
  gpus: number;
  sharing: string;
  time_slice: string;
  slots: number;
  cpu_cores?: number;
  tenants: Resident[];
  worst_gpu: Trial;
}

interface Sizing extends SizingAnswer {
  version: number;
  kind: 'sizing';
  generator: string;
  source: string;
  name: string;
  tenant: string;
  varied: string;
  divided: boolean;
  demand_rps?: number;
  mode?: string;
  slowdown?: number;
  gpus_per_node?: number;
  platform: string;
  headroom: number;
  seed: number;
  interrupted: boolean;
  memory_checked: boolean;
  unknown_memory: string[];
  caveats: string[];
  warnings: string[];
  margin?: string;
  deploy_replicas?: Maybe<number>;
  cpu_cores?: Maybe<number>;
  comparison: Maybe<Modes>;
  verification: Maybe<Verification>;
  placement: Placement[];
}

interface Cost {
  gpus: number;
  cost: number;
}

interface LowerBound {
  cost: number;
  set_by: string;
  gap: number;
  proven?: boolean;
  proven_cost?: number;
}

interface Optimistic {
  gpus: number;
  cost: number;
  saving: number;
  estimated: boolean;
}

interface Fault {
  node: Maybe<string>;
  text: string;
}

interface Current {
  holds: boolean;
  faults: Fault[];
  gpus: number;
  cost: number;
  saving: number;
}

interface Move {
  service: string;
  from: Maybe<string>;
  to: Maybe<string>;
}

interface MoreMoves {
  moves: number;
  gpus: number;
  cost: number;
  saving: number;
}

interface PreviousResident {
  name: string;
  replicas: number;
}

interface PreviousNode {
  name: string;
  host: string;
  gpu_index: Maybe<number>;
  type: string;
  tenants: PreviousResident[];
}

interface Change {
  current?: Current;
  moves?: Move[];
  more_moves?: MoreMoves[];
  previous_placement?: PreviousNode[];
}

interface Baseline {
  gpus: number;
  cost: number;
  saving: number;
}

interface Converted {
  service: string;
  batch_size: number;
  from: string;
  measured_us: number;
  converted_us: number;
}

interface GpuType {
  name: string;
  gpu: Profile;
  sharing: string;
  price: Maybe<number>;
  per_node: number;
  slowdown: Maybe<number>;
  converted?: Converted[];
  nodes: number;
  spare_nodes: number;
  count?: Maybe<number>;
  gpus_short?: number;
}

interface Service {
  name: string;
  replicas: number;
  rate_rps: Maybe<number>;
  impossible: Maybe<Miss>;
}

interface PlannedNode extends Placement {
  node: number;
  name?: string;
  host?: string;
  gpu_index?: Maybe<number>;
  type: string;
  model_error: ModelError;
}

interface Plan extends Change {
  version: number;
  kind: 'plan';
  generator: string;
  source: string;
  name: string;
  platform: string;
  headroom: number;
  spare_demand: number;
  seed: number;
  interrupted: boolean;
  complete: boolean;
  text: string;
  priced: boolean;
  gpus: number;
  cost: number;
  cpu_cores?: number;
  spare: Cost;
  lower_bound: LowerBound;
  optimal: boolean;
  margin?: string;
  optimistic?: Optimistic;
  one_gpu_per_replica: Baseline;
  checked_on_hardware: boolean;
  memory_checked: boolean;
  unknown_memory: string[];
  mixes_simulated: number;
  caveats: string[];
  warnings: string[];
  gpu_types: GpuType[];
  services: Service[];
  placement: PlannedNode[];
}

interface ComparedProblem {
  tenant: string;
  side: string;
  in_both: boolean;
  text: string;
}

interface ComparedResult {
  path: string;
  scenario: string;
  source: string;
  checked_on_hardware: Maybe<boolean>;
  gpu: string;
  sharing: string;
  duration_s: number;
  interrupted: boolean;
  conditions?: string[];
  label?: string;
}

interface FigurePair {
  a: Maybe<number>;
  b: Maybe<number>;
  difference: Maybe<number>;
  change: Maybe<number>;
}

interface ComparedVerdict {
  execution: { a: string; b: string };
  slice_us: FigurePair;
  switch_us: FigurePair;
  overlap_us: FigurePair;
}

interface ComparedTenant {
  name: string;
  status: { a: Maybe<string>; b: Maybe<string> };
  slo_met: { a: Maybe<boolean>; b: Maybe<boolean> };
  replicas: FigurePair;
  requests: FigurePair;
  unfinished: FigurePair;
  throughput_rps: FigurePair;
  mean_us: FigurePair;
  p50_us: FigurePair;
  p95_us: FigurePair;
  p99_us: FigurePair;
  max_us: FigurePair;
  model_error?: { a: Maybe<number>; b: Maybe<number> };
  tail_model_error?: { a: Maybe<number>; b: Maybe<number> };
  gpu_share: FigurePair;
  cpu_cores: FigurePair;
}

interface Comparison {
  version: number;
  kind: 'comparison';
  generator: string;
  headline: string;
  problems?: ComparedProblem[];
  a: ComparedResult;
  b: ComparedResult;
  verdict: ComparedVerdict;
  tenants: ComparedTenant[];
  warnings: string[];
}

interface AnswerSide {
  path: string;
  name: string;
  text: string;
  caveats: string[];
  checked_on_hardware: boolean;
}

interface Setting {
  setting: string;
  a: string;
  b: string;
}

interface AnswerFigure {
  figure: string;
  of: Maybe<string>;
  label: string;
  a: Maybe<number>;
  b: Maybe<number>;
  difference: Maybe<number>;
}

interface AnswerComparison {
  version: number;
  kind: 'answer-comparison';
  generator: string;
  of: string;
  headline: string;
  a: AnswerSide;
  b: AnswerSide;
  differing_settings: Setting[];
  figures: AnswerFigure[];
  moves: Maybe<number>;
  warnings: string[];
}

interface PackedReplica {
  tenant: number;
  number: number;
  label: string;
}

interface KeptSpan {
  from_us: number;
  to_us: number;
}

interface PackedTable {
  rows: number;
  cut_at_us: Maybe<number>;
  also_kept?: KeptSpan[];
  columns: string[];
  data: string;
}

interface PackedTables {
  slices: PackedTable;
  requests: PackedTable;
  kernels: PackedTable;
  blocks: PackedTable;
  copies: PackedTable;
  memory: PackedTable;
  tokens?: PackedTable;
}

interface PackedTimeline {
  version: number;
  kind: 'page-timeline';
  generator: string;
  result_crc32: number;
  replicas: PackedReplica[];
  kernel_names: string[];
  tables: PackedTables;
}
