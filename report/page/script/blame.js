// Where the time was spent: the matrix of tenants against the parts of their latency.

const MOST_CULPRITS = 4;

/** @type {{key: 'own_gpu_us' | 'own_host_us' | 'queue_us' | 'switch_us', label: string, colour: string, shape?: string}[]} */
const OWN_PARTS = [
  { key: 'own_gpu_us', label: 'own GPU work', colour: 'ink' },
  { key: 'own_host_us', label: 'own host time', colour: 'request' },
  { key: 'queue_us', label: 'own queue', colour: 'request', shape: 'hatched' },
  { key: 'switch_us', label: 'switches', colour: 'switch', shape: 'hatched' },
];

/**
 * The parts that are not zero.
 * @param {Result} result @param {number} self @param {Blame} blame
 * @returns {LatencyPart[]}
 */
function blameParts(result, self, blame) {
  const others = blame.waiting_for.map(({ tenant, us }) => {
    const index = result.tenants.findIndex(({ name }) => name === tenant);
    return {
      label: index === self ? 'waiting for its other replicas' : `waiting for ${tenant ?? 'other tenants'}`,
      us,
      colour: tenant === null ? 'faint' : seriesColour(index),
    };
  });
  return [...OWN_PARTS.map((part) => ({ ...part, us: blame[part.key] })), ...others].filter(
    (part) => part.us !== 0,
  );
}

/** @param {number} us @param {number} latency */
function blameCell(us, latency) {
  const cell = element(
    'td',
    { class: 'figure heat' },
    us === 0 ? span('hint', '0') : [duration(us), element('small', {}, percent(us / latency))],
  );
  cell.style.setProperty('--share', String(latency > 0 ? us / latency : 0));
  return cell;
}

/** @param {Result} result @param {'all' | 'slowest'} which */
function blameMatrix(result, which) {
  const blamed = result.tenants.flatMap(({ name, blame }, index) =>
    blame[which] ? [{ name, index, blame: blame[which] }] : [],
  );
  /** @type {Map<Maybe<string>, number>} */
  const shares = new Map();
  for (const { blame } of blamed) {
    for (const { tenant, us } of blame.waiting_for)
      shares.set(tenant, (shares.get(tenant) ?? 0) + us / blame.latency_us);
  }
  const culprits = result.tenants
    .map(({ name }, index) => ({ name, index }))
    .sort((one, other) => (shares.get(other.name) ?? 0) - (shares.get(one.name) ?? 0))
    .slice(0, MOST_CULPRITS)
    .sort((one, other) => one.index - other.index);
  const ownParts = OWN_PARTS.filter(
    ({ key }) => key !== 'switch_us' || !['mps', 'one-process'].includes(result.sharing),
  );
  const hasRest = result.tenants.length > MOST_CULPRITS;
  const rows = blamed.map(({ name, index, blame }) => {
    const waits = new Map(blame.waiting_for.map(({ tenant, us }) => [tenant, us]));
    const named = culprits.map((culprit) => waits.get(culprit.name) ?? 0);
    for (const culprit of culprits) waits.delete(culprit.name);
    const rest = hasRest ? [[...waits.values()].reduce((sum, us) => sum + us, 0)] : [];
    const parts = [...ownParts.map(({ key }) => blame[key]), ...named, ...rest];
    return [
      tenantName(name, index),
      duration(blame.latency_us),
      ...parts.map((us) => blameCell(us, blame.latency_us)),
    ];
  });
  return table(
    which === 'all' ? 'Blame of all requests' : 'Blame of the slowest 1%',
    [
      '<Tenant',
      'latency',
      ...ownParts.map((part) => part.label),
      ...culprits.map(({ name, index }) => [element('small', {}, 'waiting for'), tenantName(name, index)]),
      ...(hasRest ? ['all others'] : []),
    ],
    rows,
    [1, 2 + ownParts.findIndex(({ key }) => key === 'queue_us')],
  );
}
