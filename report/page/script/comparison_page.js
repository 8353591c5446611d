// The report of `compare`.

/** @typedef {(value: Maybe<number>) => string} Format */

/** @param {string} label @param {FigurePair} pair @param {Format} format */
function pairRow(label, { a, b, difference, change }, format) {
  /** @param {Maybe<number>} value @param {Format} write */
  const signed = (value, write) => (value ? `${value > 0 ? '+' : ''}${write(value)}` : '');
  return [label, format(a), format(b), signed(difference, format), signed(change, percent)];
}

/** An older comparison has no names for its sides. @param {Comparison} comparison */
function sideNames({ a, b }) {
  return { a: a.label ?? a.path, b: b.label ?? b.path };
}

/** @param {Comparison} comparison @param {string} label @param {(Child | Child[])[][]} rows */
function pairsTable(comparison, label, rows) {
  const { a, b } = sideNames(comparison);
  return table(label, ['<', [a], [b], 'difference', 'change'], rows, [1, 2]);
}

/** @param {ComparedTenant} tenant @param {'a' | 'b'} side */
function sideOutcome({ status, slo_met: met }, side) {
  return status[side] ? outcomeBadge(status[side], met[side]) : badge('plain', 'absent');
}

/** Those that fail first, then those whose SLO changes, then those that miss it. @param {ComparedTenant[]} tenants */
function byTrouble(tenants) {
  /** @param {ComparedTenant} tenant */
  const rank = ({ status, slo_met: met }) => {
    if ([status.a, status.b].some((state) => state !== null && state !== 'ok')) return 0;
    return met.a === false || met.b === false ? 1 + Number(met.a === met.b) : 3;
  };
  return tenants.toSorted((one, other) => rank(one) - rank(other));
}

/** @param {Comparison} comparison */
function outcomesTable(comparison) {
  const { a, b } = sideNames(comparison);
  /** @param {ComparedTenant} tenant @param {'a' | 'b'} side */
  const cell = (tenant, side) => [
    sideOutcome(tenant, side),
    tenant.p99_us[side] !== null && element('small', {}, `p99 ${duration(tenant.p99_us[side])}`),
  ];
  return table(
    'Outcomes',
    ['<Tenant', `<${a}`, `<${b}`],
    byTrouble(comparison.tenants).map((tenant) => [tenant.name, cell(tenant, 'a'), cell(tenant, 'b')]),
  );
}

/** @type {Record<string, string | undefined>} */
const EXECUTION_WORDS = {
  concurrent: 'ran side by side',
  'time-sliced': 'took turns in time slices',
  'kernel-exclusive': 'took turns between kernels',
  uncontended: 'never waited',
};

/** @param {string} execution */
function executionCell(execution) {
  return element('td', { class: 'figure long' }, EXECUTION_WORDS[execution] ?? 'were not seen');
}

/** @param {Comparison} comparison @param {ComparedTenant} tenant */
function comparedTenant(comparison, tenant) {
  const percentiles = /** @type {const} */ (['p50', 'p95', 'p99', 'max']);
  const names = sideNames(comparison);
  /** @param {'a' | 'b'} side */
  const latencies = (side) => percentiles.map((key) => tenant[`${key}_us`][side]);
  /** @param {'a' | 'b'} side */
  const error = (side) => errorCell(tenant.model_error?.[side], tenant.tail_model_error?.[side]);
  return div(
    'compared',
    element('h3', {}, tenant.name),
    div(
      'grid',
      pairsTable(comparison, tenant.name, [
        ['outcome', sideOutcome(tenant, 'a'), sideOutcome(tenant, 'b'), '', ''],
        .../** @type {const} */ (['replicas', 'requests', 'unfinished']).map((key) =>
          pairRow(key, tenant[key], whole),
        ),
        pairRow('throughput', tenant.throughput_rps, rate),
        .../** @type {const} */ (['mean', ...percentiles]).map((key) =>
          pairRow(key, tenant[`${key}_us`], duration),
        ),
        ...(tenant.model_error?.a || tenant.model_error?.b
          ? [['model error', error('a'), error('b'), '', '']]
          : []),
        pairRow('GPU share', tenant.gpu_share, percent),
        pairRow('CPU cores', tenant.cpu_cores, (cores) => cores?.toFixed(2) ?? MISSING),
      ]),
      lineChart({
        title:
          tenant.unfinished.a || tenant.unfinished.b ? 'Latency of the requests that finished' : 'Latency',
        description: `The latency of ${tenant.name} in both runs; the table beside it has the figures`,
        x: {
          label: 'percentile',
          values: [0, 1, 2, 3],
          ticks: [0, 1, 2, 3],
          format: (at) => percentiles[at],
        },
        format: duration,
        whenEmpty: 'No request finished in either run.',
        lines: [
          { label: names.a, colour: 'series-0', values: latencies('a') },
          { label: `${names.b} (dashed)`, colour: 'series-1', style: 'dashed', values: latencies('b') },
        ],
      }),
    ),
  );
}

/** @param {Comparison} comparison */
function comparisonPage(comparison) {
  const { a, b, verdict, problems = [] } = comparison;
  const names = sideNames(comparison);
  const sides = /** @type {const} */ (['a', 'b']).map((side) => ({ ...comparison[side], name: names[side] }));
  const alike = a.source === b.source && a.checked_on_hardware === b.checked_on_hardware;
  const sources = () =>
    alike
      ? sourceBadge(a)
      : span(
          'title',
          sides.map((side) => span('name', side.name !== side.source && side.name, sourceBadge(side))),
        );
  const tenants = gallery(byTrouble(comparison.tenants), MOST_CHARTS, (tenant) =>
    comparedTenant(comparison, tenant),
  );
  tenants.className = 'stacked';
  return [
    firstScreen(
      {
        name: `${a.path} against ${b.path}`,
        answer: comparison.headline,
        tone: problems.length > 0 ? 'bad' : 'plain',
        source: sources(),
        facts: [
          ...(a.gpu === b.gpu ? [a.gpu] : []),
          ...(a.sharing === b.sharing ? [a.sharing] : []),
          ...(a.conditions ?? []).filter((condition) => b.conditions?.includes(condition)),
        ],
      },
      list(
        'notes bad problems',
        problems.map(({ tenant, text }) => [element('strong', {}, tenant), ` ${text}`]),
      ),
      outcomesTable(comparison),
      warningList(comparison.warnings),
    ),
    section('Tenants', sources(), tenants),
    section(
      'Sharing',
      sources(),
      pairsTable(comparison, 'Sharing', [
        ['replicas', executionCell(verdict.execution.a), executionCell(verdict.execution.b), '', ''],
        pairRow('time slice', verdict.slice_us, duration),
        pairRow('switch', verdict.switch_us, duration),
        pairRow('side by side', verdict.overlap_us, duration),
      ]),
    ),
    section(
      'Runs',
      sources(),
      table(
        'Runs',
        ['<', ...sides.map(({ name }) => `<${name}`)],
        [
          ['result', a.path, b.path],
          ['source', sourceBadge(a), sourceBadge(b)],
          ['scenario', a.scenario, b.scenario],
          ['GPU', a.gpu, b.gpu],
          ['sharing', ...sides.map((side) => [side.sharing, ...(side.conditions ?? [])].join('; '))],
          ['duration', ...sides.map((side) => duration(side.duration_s * 1e6))],
        ],
      ),
    ),
  ];
}
