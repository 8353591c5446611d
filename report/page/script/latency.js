// Each tenant's latency by percentile. The axis gives each further nine the same room, so that the tail shows.

const MOST_CHARTS = 12;

/** @param {number} quantile Below 1. */
function nines(quantile) {
  return Math.log10(1 / (1 - quantile));
}

/**
 * Percentiles count all requests that were due, as the SLO's do, so the curve ends where the unfinished begin.
 * @param {Tenant} tenant
 */
function latencyCurve({ latency_curve: curve, latency_us: latency, requests, unfinished }) {
  const due = requests + unfinished;
  // A percentile needs enough requests to differ from the maximum.
  const points = curve
    .filter(({ quantile }) => quantile === 0 || (1 - quantile) * requests > 1 - 1e-9)
    .map(({ quantile, us }) => ({ place: nines((quantile * requests) / due), us }));
  const maximum = nines(1 - 1 / due) + 0.5;
  const end = unfinished > 0 ? nines(requests / due) : maximum;
  return { points: [...points, { place: end, us: latency.max }], end, maximum, due };
}

/** @param {Tenant} tenant @param {number} index */
function latencyChart(tenant, index) {
  const { points, end, maximum, due } = latencyCurve(tenant);
  // The bounds on an LLM server's tokens have charts of their own.
  const bounds = (tenant.slo?.latency ?? []).filter(({ key }) => /^(p[\d.]+|max|mean)$/.test(key));
  const limits = bounds.map(({ key, limit_us: limit }) => {
    const quantile = key === 'max' ? 1 : Number(key.slice(1)) / 100;
    const isMaximum = (1 - quantile) * due < 1 - 1e-9;
    const remark = isMaximum && key !== 'max' ? ' (here the max)' : '';
    return {
      label: `SLO: ${key} ≤ ${duration(limit)}${remark}`,
      y: limit,
      x: key === 'mean' ? undefined : isMaximum ? maximum : nines(quantile),
    };
  });
  /** @param {number} place */
  const name = (place) =>
    place === 0 ? 'min' : place === maximum ? 'max' : `p${Number((100 - 100 / 10 ** place).toFixed(2))}`;
  const lost = tenant.unfinished > 0;
  const chart = lineChart({
    title: span(
      'title',
      tenantName(tenant.name, index),
      span('hint', counted(due, 'request')),
      tenant.slo && outcomeBadge(tenant.status, tenant.slo_met),
    ),
    description: `Latency of ${tenant.name}: median ${duration(tenant.latency_us.p50)}, p99 ${duration(tenant.latency_us.p99)}`,
    x: {
      label: 'percentile',
      values: [...points.map(({ place }) => place), ...(lost ? [maximum] : [])],
      format: name,
      ticks: [
        ...[0, nines(0.5), 1, 2, 3, 4].filter(
          (tick) => tick < maximum - 0.5 + 1e-9 && (tick > 0 || maximum < 2.5),
        ),
        maximum,
      ],
    },
    format: duration,
    lines: [
      {
        label: 'latency',
        colour: seriesColour(index),
        values: [...points.map(({ us }) => (tenant.requests > 0 ? us : null)), ...(lost ? [null] : [])],
      },
    ],
    limits,
    ...(lost && { beyond: { label: `${whole(tenant.unfinished)} never finished`, from: end } }),
    whenEmpty: 'None of them finished.',
  });
  const remarks = [
    tenant.requests > 0 &&
      lost &&
      `${whole(tenant.unfinished)} never finished, and count as infinitely late.`,
    tenant.requests > 0 && due < 100 && 'With under 100 requests, the p99 is the slowest request.',
    tenant.slo?.window_s && 'The curve is of the whole run, but the SLO must hold in its worst window.',
  ].filter(Boolean);
  if (remarks.length > 0) chart.append(hint(remarks.join(' ')));
  return chart;
}

/** @param {Result} result */
function latencySection(result) {
  const served = byUrgency(result.tenants).filter(({ tenant }) => tenant.requests + tenant.unfinished > 0);
  return (
    served.length > 0 &&
    section(
      'Latency',
      sourceBadge(result),
      hint('From when a request was due, so queueing counts.'),
      gallery(served, MOST_CHARTS, ({ tenant, index }) => latencyChart(tenant, index)),
    )
  );
}

/** A bar for what was served, and a mark at what the SLO needs.
 * @param {Tenant} tenant @param {number} index @param {Throughput} needed */
function throughputChart({ name, throughput_rps: served }, index, { at_least_rps: needed, met }) {
  const most = 1.1 * Math.max(served ?? 0, needed);
  const mark = span('limit');
  mark.style.left = `${(100 * needed) / most}%`;
  return captioned(
    span('title', tenantName(name, index), met ? badge('good', 'met') : badge('bad', 'missed')),
    div(
      'measure',
      stackedBar([{ share: (served ?? 0) / most, colour: seriesColour(index), title: rate(served) }]),
      mark,
    ),
    hint(`It served ${rate(served)}. The line is the SLO: at least ${rate(needed)}.`),
  );
}

/** @param {Result} result */
function throughputSection(result) {
  const charts = byUrgency(result.tenants).flatMap(({ tenant, index }) =>
    tenant.slo?.throughput ? [throughputChart(tenant, index, tenant.slo.throughput)] : [],
  );
  return charts.length > 0 && section('Throughput', sourceBadge(result), div('grid', charts));
}
