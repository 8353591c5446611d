// The report of `run` and `simulate`.

/** Those that fail or miss an SLO first, then those that have one. @param {Tenant[]} tenants */
function byUrgency(tenants) {
  /** @param {Tenant} tenant */
  const rank = (tenant) =>
    ['ok', 'interrupted'].includes(tenant.status) ? [false, true, null].indexOf(tenant.slo_met) : -1;
  return tenants
    .map((tenant, index) => ({ tenant, index }))
    .sort((one, other) => rank(one.tenant) - rank(other.tenant));
}

/** @param {Tenant} tenant */
function sloFigures({ slo, overloaded, throughput_rps: throughput }) {
  const figures = slo?.latency.map(boundText) ?? [];
  if (slo?.throughput)
    figures.push(
      `${rate(throughput)} ${slo.throughput.met ? '≥' : '<'} ${rate(slo.throughput.at_least_rps)}`,
    );
  if (overloaded) figures.push('the queue grows');
  return figures;
}

/** @param {Tenant} tenant */
function outcomeCell(tenant) {
  return [
    outcomeBadge(tenant.status, tenant.slo_met, tenant.failed_as_expected),
    ...sloFigures(tenant).map((text) => element('small', {}, text)),
  ];
}

/** @param {Result} result */
function tenantsTable({ tenants }) {
  const alone = tenants.flatMap((tenant) => tenant.alone ?? []);
  const predicted = tenants.some((tenant) => typeof tenant.model_error === 'number');
  const rows = byUrgency(tenants).map(({ tenant, index }) => [
    tenantName(tenant.name, index),
    outcomeCell(tenant),
    whole(tenant.replicas),
    whole(tenant.requests),
    whole(tenant.unfinished),
    rate(tenant.throughput_rps),
    ...[tenant.latency_us.p50, tenant.latency_us.p95, tenant.latency_us.p99, tenant.latency_us.max].map(
      duration,
    ),
    ...(predicted ? [errorCell(tenant.model_error, tenant.tail_model_error)] : []),
    percent(tenant.gpu_share),
    ...(alone.length > 0 ? [tenant.alone ? `${rounded(tenant.alone.slowdown.p99)}×` : MISSING] : []),
  ]);
  const unchecked = alone.some((run) => !run.checked_on_hardware) ? ', not checked on hardware' : '';
  return [
    table(
      'Tenants',
      [
        '<Tenant',
        '<Outcome',
        'replicas',
        'requests',
        'unfinished',
        'throughput',
        'p50',
        'p95',
        'p99',
        'max',
        ...(predicted ? ['model error'] : []),
        'GPU share',
        ...(alone.length > 0 ? ['slowdown'] : []),
      ],
      rows,
      [1, 8],
    ),
    ...tenants.flatMap(({ name, slo, measure_next: next }) =>
      next && (slo || tenants.every((tenant) => !tenant.slo)) ? [hint(`${name}: ${next.text}`)] : [],
    ),
    alone.length > 0 &&
      hint(
        `Slowdown says how many times longer the p99 is than with the GPU to itself (simulated${unchecked}).`,
      ),
  ];
}

/** @param {Result} result */
function expectationsSection(result) {
  const rows = (result.expectations ?? []).map(({ subject, met, expected, observed }) => [
    subject,
    met === null ? badge('plain', 'skipped') : met ? badge('good', 'met') : badge('bad', 'missed'),
    expected,
    observed || MISSING,
  ]);
  return (
    rows.length > 0 &&
    section(
      'Expectations',
      sourceBadge(result),
      table('Expectations', ['<About', '<Outcome', '<Expected', '<Observed'], rows),
    )
  );
}

/** @param {Result} result */
function resultAnswer(result) {
  const expectations = result.expectations ?? [];
  const failed = result.tenants.some((tenant) => tenant.status !== 'ok' && !tenant.failed_as_expected);
  const outcomes = [...result.tenants.map((tenant) => tenant.slo_met), ...expectations.map(({ met }) => met)];
  // An older result does not say which failures its expectations asked for.
  const unexpected = result.tenants.some(
    (tenant) => tenant.status !== 'ok' && !(tenant.failed_as_expected ?? expectations.length > 0),
  );
  const bad = outcomes.includes(false) || unexpected;
  const good = outcomes.includes(true) && !failed;
  const warmup = result.warmup_s > 0 ? `, the first ${duration(result.warmup_s * 1e6)} left out` : '';
  return firstScreen(
    {
      name: result.scenario,
      answer: result.headline,
      tone: bad ? 'bad' : problemsOf(result).length > 0 ? 'caution' : good ? 'good' : 'plain',
      source: sourceBadge(result),
      facts: [
        `${result.gpu.name}${result.device === 'virtual' ? ' as a virtual device' : ''}`,
        ...(result.gpu.driver ? [`driver ${result.gpu.driver}`] : []),
        result.sharing,
        ...(result.conditions ?? []),
        `${duration(result.duration_s * 1e6)}${warmup}`,
      ],
    },
    problemList(result),
    result.advice.length > 0 && element('h3', {}, 'What would help'),
    list(
      'notes advice',
      result.advice.map(({ text }) => text),
    ),
    worstWindows(result, true),
    element(
      'p',
      { id: 'verdict' },
      element('strong', {}, `Sharing: ${result.sharing}.`),
      ` ${result.verdict.text}`,
    ),
    tenantsTable(result),
    result.parts && hint(result.parts.text),
    worstWindows(result, false),
    list(failed ? 'notes bad' : 'notes', untoldFailures(result)),
    warningList([
      ...(result.unchecked_because ? [`Not checked on hardware: ${result.unchecked_because}`] : []),
      ...result.warnings,
      ...[...result.blocked_calls, ...result.starvation].map(({ tenant, text }) => `${tenant}: ${text}`),
    ]),
  );
}

/** @param {Result} result @param {Maybe<PackedTimeline>} packed */
async function resultPage(result, packed) {
  let absence = 'This page was made from the summary alone, so it has no timeline.';
  const untraced = result.parts && !result.parts.traced;
  if (untraced) absence = 'The programs were not traced, so there is no timeline.';
  const shown = untraced ? null : packed;
  const run =
    shown &&
    (await unpackTimeline(shown)
      .then((timeline) => runOf(result, timeline))
      .catch(() => {
        absence = 'The timeline is damaged, or this browser is too old to unpack it.';
        return null;
      }));
  const view = run && new TimeWindow(run.end);
  return [
    resultAnswer(result),
    expectationsSection(result),
    blameSection(result),
    latencySection(result),
    throughputSection(result),
    tokensSection(result, run),
    run && view ? timelineSection(run, view) : sectionWithoutTimeline(result, absence),
    run && view && run.tables.blocks.begin.length > 0 && smSection(run, view),
    memorySection(result, run),
  ];
}
