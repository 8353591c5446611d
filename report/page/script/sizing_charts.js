// The sizing curve: each SLO, the throughput and the memory against what was varied.

/** @typedef {Pick<LineChart, 'x' | 'mark'> & {sizing: Sizing, points: SizingPoint[]}} Curve */

/** @param {Trial | undefined} trial @param {string} name */
function tenantIn(trial, name) {
  return trial && completeTenants(trial).find((tenant) => tenant.name === name);
}

/** A limit, and the line that the headroom draws before it.
 * @param {string} label @param {number} limit @param {number} usable @param {(value: number) => string} format */
function limitLines(label, limit, usable, format) {
  const line = { label: `${label} ${format(limit)}`, y: limit, labelBelow: limit < usable };
  const headroom = { label: `with headroom ${format(usable)}`, y: usable, labelBelow: usable < limit };
  return usable === limit ? [line] : [line, headroom];
}

/** @param {Curve} curve @param {string} name @param {number} index @param {Estimate} bound @returns {LineChart} */
function boundCurve({ sizing, points, ...shared }, name, index, { key, limit_us: limit }) {
  /** @param {(Trial | undefined)[]} trials @param {'observed_us' | 'low_us' | 'high_us'} figure */
  const valuesOf = (trials, figure) =>
    trials.map((trial) => tenantIn(trial, name)?.bounds.find((bound) => bound.key === key)?.[figure] ?? null);
  const values = valuesOf(points, 'observed_us');
  /** @type {Line[]} */
  const lines = [{ label: 'simulated', colour: seriesColour(index), values }];
  const { verification } = sizing;
  if (verification?.source === 'measured') {
    const runs = points.map((point) =>
      verification.curve.find((run) => amountOf(sizing, run) === amountOf(sizing, point)),
    );
    lines.push({ label: 'measured', colour: 'ink', style: 'points', values: valuesOf(runs, 'observed_us') });
  }
  const known = values.filter((value) => value !== null);
  const endless = points.filter((point, at) => values[at] === null && tenantIn(point, name));
  const amounts = endless.map((point) => amountText(sizing, amountOf(sizing, point)));
  const where = amounts.length > 3 ? `${amounts.length} of these` : amounts.join(', ');
  return {
    ...shared,
    title: span(
      '',
      tenantName(`${name}: ${key} latency`, index),
      known.length > 0 &&
        amounts.length > 0 &&
        element('small', {}, `No point at ${where}: too many requests never finish.`),
    ),
    description: `The ${key} latency of ${name}; the table below has the figures`,
    format: duration,
    // Past the limit a queue explodes, which would flatten the part of the curve that matters.
    ceiling: 3 * Math.max(limit, Math.min(...known)),
    lines,
    interval: { low: valuesOf(points, 'low_us'), high: valuesOf(points, 'high_us') },
    limits: limitLines('SLO', limit, limit * (1 - sizing.headroom), duration),
    ...(endless.length > 0 && {
      whenEmpty: `Too many requests never finish, so the ${key} has no figure. The SLO is ${duration(limit)}.`,
    }),
  };
}

/** @param {Curve} curve @param {string} name @param {number} index @returns {LineChart} */
function throughputCurve({ sizing, points, ...shared }, name, index) {
  const trials = points.map((point) => tenantIn(point, name));
  // The worst mix of a large node has any number of the tenant's replicas.
  const each = hasLargeNodes(sizing);
  /** @param {'throughput_rps' | 'slo_throughput_rps'} figure */
  const valuesOf = (figure) =>
    trials.map((trial) => {
      const value = trial?.[figure] ?? null;
      return trial && value !== null ? value / (each ? trial.replicas : 1) : null;
    });
  const promises = valuesOf('slo_throughput_rps');
  const promised = [...new Set(promises.filter((value) => value !== null))];
  // An open loop serves what it is offered, and its headroom lies in its load.
  const usable = trials.some((trial) => trial?.load === null) ? 1 - sizing.headroom : 1;
  /** @type {Line[]} */
  const lines = [{ label: 'simulated', colour: seriesColour(index), values: valuesOf('throughput_rps') }];
  if (promised.length > 1) lines.push({ label: 'SLO', colour: 'ink', style: 'dashed', values: promises });
  return {
    ...shared,
    title: tenantName(`${name}: throughput${each ? ' of each replica' : ''}`, index),
    description: `The throughput of ${name}; the table below has the figures`,
    format: rate,
    lines,
    limits: promised.length === 1 ? limitLines('SLO at least', promised[0], promised[0] / usable, rate) : [],
  };
}

/** @param {Curve} curve @returns {LineChart} */
function memoryCurve({ sizing, points, ...shared }) {
  const size = sizing.gpu.memory_bytes;
  const values = points.map((point) => (completeTenants(point).length > 0 ? point.memory_bytes : null));
  return {
    ...shared,
    title: 'Memory, contexts included',
    description: 'Memory; the table below has the figures',
    format: bytes,
    unit: GIBIBYTE,
    lines: [{ label: 'simulated', colour: 'faint', values }],
    // Under MIG the headroom is that of each instance.
    limits: limitLines(
      'the GPU has',
      size,
      sizing.sharing === 'mig' ? size : size * (1 - sizing.headroom),
      bytes,
    ),
  };
}

/** The count to deploy, or else the predicted answer. @param {Sizing} sizing */
function answerMark(sizing) {
  const deployed = sizing.varied !== 'rate' && sizing.deploy_replicas;
  const x = deployed || answerOf(sizing, sizing);
  const word = !deployed ? 'predicted' : sizing.margin === 'missed' ? 'safest' : 'deploy';
  return x ? { x, label: `${word} ${amountText(sizing, x)}` } : undefined;
}

/** @param {Sizing} sizing */
function sizingCharts(sizing) {
  const points = sizing.curve.toSorted((one, other) => amountOf(sizing, one) - amountOf(sizing, other));
  const tenants = new Map(points.flatMap(completeTenants).map((tenant) => [tenant.name, tenant]));
  if (tenants.size === 0) return list('notes bad', [`There is no curve to draw: ${points[0].miss?.text}.`]);
  const byRate = sizing.varied === 'rate';
  /** @type {Curve} */
  const curve = {
    sizing,
    points,
    x: {
      label: byRate ? 'request rate' : 'replicas',
      values: points.map((point) => amountOf(sizing, point)),
      format: (amount) => amountText(sizing, amount),
      integer: !byRate,
    },
    mark: answerMark(sizing),
  };
  const charts = [...tenants.values()].flatMap(({ name, bounds, slo_throughput_rps: promised }, index) => [
    ...bounds.map((bound) => boundCurve(curve, name, index, bound)),
    ...(name === sizing.tenant || promised ? [throughputCurve(curve, name, index)] : []),
  ]);
  return gallery([...charts, memoryCurve(curve)], MOST_CHARTS, lineChart);
}
