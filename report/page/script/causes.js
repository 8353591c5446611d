// Who delayed whom: each tenant's latency by its causes.

const MOST_NAMED_CAUSES = 3;

/** @typedef {{label: string, us: number, colour: string, shape?: string}} LatencyPart */

/**
 * The parts of the latency by who caused them, the longest first. Null for an older result, which lacks them.
 * @param {Result} result @param {number} self @param {Blame} blame @returns {Maybe<LatencyPart[]>}
 */
function causeParts({ tenants }, self, blame) {
  if (!blame.caused_by) return null;
  const own = tenants[self].replicas > 1 ? 'its own queue and other replicas' : 'its own queue';
  const caused = blame.caused_by.map(({ tenant, us }) => {
    const index = tenants.findIndex(({ name }) => name === tenant);
    if (index === self) return { label: own, us, colour: 'request', shape: 'hatched' };
    return { label: tenant ?? 'other tenants', us, colour: index < 0 ? 'faint' : seriesColour(index) };
  });
  return [
    ...caused,
    { label: 'its own work', us: blame.own_gpu_us + blame.own_host_us, colour: 'request' },
    { label: 'switches', us: blame.switch_us, colour: 'switch' },
  ]
    .filter(({ us }) => us > 0)
    .sort((one, other) => other.us - one.us);
}

/** @param {LatencyPart[]} parts @param {number} latency */
function causeCells(parts, latency) {
  /** @param {{label: string, us: number}} part */
  const words = ({ label, us }) => `${label} ${percent(us / latency)}`;
  const named = parts.slice(0, MOST_NAMED_CAUSES).filter(({ us }) => us >= 0.005 * latency);
  const rest = parts.slice(named.length).reduce((sum, { us }) => sum + us, 0);
  return [
    div(
      'causes',
      named.map((part) => span('name', swatch(part.colour, part.shape), words(part))),
      rest >= 0.005 * latency && span('hint', words({ label: 'all else', us: rest })),
    ),
    stackedBar(parts.map((part) => ({ ...part, share: part.us / latency, title: words(part) }))),
  ];
}

/** Null if no tenant has them. @param {Result} result @param {keyof TenantBlame} which @param {string} title */
function causesTable(result, which, title) {
  const rows = byUrgency(result.tenants).flatMap(({ tenant, index }) => {
    const blame = tenant.blame[which];
    const parts = blame && causeParts(result, index, blame);
    return parts
      ? [[tenantName(tenant.name, index), duration(blame.latency_us), ...causeCells(parts, blame.latency_us)]]
      : [];
  });
  if (rows.length === 0) return null;
  return div(
    'caused',
    element('h3', {}, title),
    table(`Causes: ${title}`, ['<Tenant', 'mean', '<Caused by', '<'], rows),
  );
}

/** @param {Result} result */
function blameSection(result) {
  if (!result.tenants.some((tenant) => tenant.blame.all)) return null;
  const hasCauses = result.tenants.some((tenant) => tenant.blame.all?.caused_by);
  const spent = element(
    'details',
    {},
    element('summary', {}, 'Where the time was spent'),
    hint('Here the whole queue is one part. A tenant that waits for itself waits for its other replicas.'),
    element('h3', {}, 'The slowest 1%'),
    blameMatrix(result, 'slowest'),
    element('h3', {}, 'All requests'),
    blameMatrix(result, 'all'),
  );
  spent.open = !hasCauses;
  return section(
    'Who delayed whom',
    gpuSideBadges(result),
    hasCauses &&
      hint(
        'Time in a queue counts against whoever slowed the requests ahead. ',
        '"Its own queue" is what a tenant would have had with the GPU to itself.',
      ),
    causesTable(result, 'slowest', 'The slowest 1%'),
    causesTable(result, 'slowest_first_tokens', 'The slowest 1% of first tokens'),
    causesTable(result, 'longest_gaps', 'The slowest 1% of steps between tokens'),
    causesTable(result, 'all', 'All requests'),
    spent,
  );
}
