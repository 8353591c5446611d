// Each LLM server's first tokens, gaps between tokens and KV cache, over the run.

/** @param {Tenant} tenant @param {number} index @param {Columns} tokens */
function tokenCharts(tenant, index, tokens) {
  const rows = [...tokens.tenant.keys()].filter((row) => tokens.tenant[row] === index);
  if (rows.length === 0) return [];
  /** @param {number[]} shown */
  const timesOf = (shown) => ({
    label: 'time',
    values: shown.map((row) => tokens.begin[row]),
    format: duration,
  });
  const shade = seriesColour(index);
  /** @param {string} what @param {string} metric */
  const timeChart = (what, metric) => {
    // A stretch without such a token has 0.
    const shown = rows.filter((row) => tokens[`longest_${metric}`][row] > 0);
    if (shown.length === 0) return null;
    /** @param {string} figure */
    const values = (figure) => shown.map((row) => tokens[`${figure}_${metric}`][row] / 1000);
    return lineChart({
      title: tenantName(`${tenant.name}: ${what}`, index),
      description: `${tenant.name}: ${what} over time`,
      x: timesOf(shown),
      format: duration,
      lines: [
        { label: 'longest', colour: 'faint', style: 'dashed', values: values('longest') },
        { label: 'mean', colour: shade, values: values('mean') },
      ],
      limits: (tenant.slo?.latency ?? [])
        .filter(({ key }) => key.startsWith(`${metric}.`))
        .map(({ key, limit_us: limit }) => ({ label: `SLO: ${key} ≤ ${duration(limit)}`, y: limit })),
    });
  };
  const capacity = tenant.kv_cache_tokens;
  return [
    timeChart('time to first token', 'ttft'),
    timeChart('time between tokens', 'itl'),
    capacity &&
      lineChart({
        title: tenantName(`${tenant.name}: KV cache in use`, index),
        description: `${tenant.name}: KV cache in use over time`,
        x: timesOf(rows),
        format: percent,
        lines: [
          { label: 'most', colour: shade, values: rows.map((row) => tokens.kv_tokens[row] / capacity) },
        ],
        limits: [{ label: `${whole(capacity)} tokens`, y: 1 }],
      }),
  ].filter((chart) => chart instanceof Element);
}

/** @param {Result} result @param {Maybe<Run>} run */
function tokensSection(result, run) {
  const servers = byUrgency(result.tenants).filter(({ tenant }) => tenant.ttft_us);
  if (servers.length === 0) return null;
  const rows = servers.map(({ tenant, index }) => [
    tenantName(tenant.name, index),
    ...[tenant.ttft_us, tenant.itl_us].flatMap((times) =>
      [times?.p50, times?.p95, times?.p99].map((us) => duration(us ?? null)),
    ),
    whole(tenant.kv_cache_tokens ?? null),
    whole(tenant.preemptions ?? null),
  ]);
  const percentiles = ['TTFT', 'ITL'].flatMap((name) => ['p50', 'p95', 'p99'].map((key) => `${name} ${key}`));
  const tokens = run?.tables.tokens;
  return section(
    'LLM servers',
    sourceBadge(result),
    hint(
      'TTFT is the time to the first token, from when the request was due. ITL is the time between two tokens.',
    ),
    table('LLM servers', ['<Tenant', ...percentiles, 'KV cache tokens', 'evictions'], rows, [2, 6]),
    tokens &&
      hint('Each point stands for a stretch of the run. The KV cache is that of the fullest replica.'),
    tokens &&
      gallery(
        servers.flatMap(({ tenant, index }) => tokenCharts(tenant, index, tokens)),
        MOST_CHARTS,
        (chart) => chart,
      ),
  );
}
