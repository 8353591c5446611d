// The sizing curve: each SLO, the throughput and the memory against what was varied.

/** @param {Sizing} sizing */
function sizingCharts(sizing) {
  const curve = sizing.curve.toSorted((one, other) => amountOf(sizing, one) - amountOf(sizing, other));
  const answer = answerOf(sizing, sizing);
  const byRate = sizing.varied === 'rate';
  const shared = {
    x: {
      label: byRate ? 'request rate' : 'replicas',
      values: curve.map((point) => amountOf(sizing, point)),
      format: (/** @type {number} */ amount) => amountText(sizing, amount),
      integer: !byRate,
    },
    mark: answer ? { x: answer, label: 'answer' } : undefined,
  };
  const tenants = curve.find((point) => point.tenants.length > 0)?.tenants ?? [];
  /** @param {Trial | undefined} trial @param {string} name */
  const tenantIn = (trial, name) => trial && completeTenants(trial).find((tenant) => tenant.name === name);
  const verified = curve.map((point) =>
    sizing.verification?.curve.find((run) => amountOf(sizing, run) === amountOf(sizing, point)),
  );

  const latencies = tenants.flatMap(({ name, bounds }, index) =>
    bounds.map(({ key, limit_us: limit }, at) => {
      /** @param {(Trial | undefined)[]} trials @param {'observed_us' | 'low_us' | 'high_us'} figure */
      const valuesOf = (trials, figure) =>
        trials.map((trial) => tenantIn(trial, name)?.bounds.at(at)?.[figure] ?? null);
      /** @type {Line[]} */
      const lines = [
        { label: 'simulated', colour: seriesColour(index), values: valuesOf(curve, 'observed_us') },
      ];
      if (sizing.verification?.source === 'measured') {
        lines.push({
          label: 'measured',
          colour: 'ink',
          style: 'points',
          values: valuesOf(verified, 'observed_us'),
        });
      }
      return {
        ...shared,
        title: tenantName(`${name}: ${key} latency`, index),
        description: `The ${key} latency of ${name}; the table below has the figures`,
        format: duration,
        // Past the limit a queue explodes, which would flatten the part of the curve that matters.
        ceiling: 3 * limit,
        lines,
        interval: { low: valuesOf(curve, 'low_us'), high: valuesOf(curve, 'high_us') },
        limits: [{ label: `SLO ${duration(limit)}`, y: limit }],
      };
    }),
  );
  const sized = Math.max(
    tenants.findIndex(({ name }) => name === sizing.tenant),
    0,
  );
  /** @type {LineChart[]} */
  const charts = [
    ...latencies,
    {
      ...shared,
      title: tenantName(`${sizing.tenant}: throughput`, sized),
      description: 'Throughput; the table below has the figures',
      format: rate,
      lines: [
        {
          label: 'simulated',
          colour: seriesColour(sized),
          values: curve.map((point) => tenantIn(point, sizing.tenant)?.throughput_rps ?? null),
        },
      ],
    },
    {
      ...shared,
      title: 'Memory, contexts included',
      description: 'Memory; the table below has the figures',
      format: bytes,
      unit: GIBIBYTE,
      lines: [
        {
          label: 'simulated',
          colour: 'faint',
          values: curve.map((point) => (completeTenants(point).length > 0 ? point.memory_bytes : null)),
        },
      ],
      limits: [{ label: `the GPU has ${bytes(sizing.gpu.memory_bytes)}`, y: sizing.gpu.memory_bytes }],
    },
  ];
  return gallery(charts, MOST_CHARTS, lineChart);
}
