// A mix of tenants tried on one GPU, as sizings and plans show it.

/** @param {Trial} trial */
function trialBadge({ fits, marginal, miss }) {
  const text = fits ? 'fits' : `limited by ${miss?.limit}`;
  return marginal ? badge('caution', `${text}, marginal`) : badge(fits ? 'good' : 'bad', text);
}

/** None if a replica failed: the figures are then those of fewer replicas. @param {Trial} trial */
function completeTenants({ tenants }) {
  return tenants.every(({ status }) => status === 'ok') ? tenants : [];
}

/** The latency bound that is nearest to its limit, or furthest past it. @param {Trial} trial */
function nearestBound(trial) {
  const all = completeTenants(trial).flatMap(({ name, bounds }) =>
    bounds.map((bound) => ({ name, bound, share: (bound.observed_us ?? Number.MAX_VALUE) / bound.limit_us })),
  );
  return all.sort((one, other) => other.share - one.share).at(0);
}

/** @param {Trial} trial */
function nearestBoundText(trial) {
  const nearest = nearestBound(trial);
  return nearest ? `${nearest.name}: ${boundText(nearest.bound)}` : MISSING;
}

/** Null without an LLM server. @param {Resident[]} residents */
function enginesTable(residents) {
  const rows = residents.flatMap(({ name, llm }) =>
    llm ? [[name, String(llm.gpu_memory_utilization), whole(llm.kv_cache_tokens)]] : [],
  );
  return rows.length > 0 ? table('LLM servers', ['<LLM server', 'memory share', 'KV tokens'], rows) : null;
}

/** @param {{checked_on_hardware: boolean}} model */
function simulatedBadge({ checked_on_hardware: checked }) {
  return sourceBadge({ source: 'simulated', checked_on_hardware: checked });
}

/** Null unless a tenant has a long log or a `window`. @param {[string, Trial][]} trials Each with its node, or ''. */
function windowsTable(trials) {
  const rows = trials.flatMap(([node, { tenants }]) =>
    tenants.flatMap(({ name, worst_window: worst }) =>
      worst ? [[[name, node && element('small', {}, node)], worst.text]] : [],
    ),
  );
  return rows.length > 0 ? table('Worst windows', ['<Tenant', '<Worst window'], rows) : null;
}

/** What an answer takes for granted. @param {Sizing | Plan} answer */
function conditionFacts({ platform, headroom, margin }) {
  return [
    ...(platform === 'any' ? [] : [`platform ${platform}`]),
    ...(headroom > 0 ? [`${givenPercent(headroom)} headroom`] : []),
    ...(margin === 'none' ? ["no margin for the model's error"] : []),
  ];
}

/** As the user wrote it. @param {number} share */
function givenPercent(share) {
  return `${Number((100 * share).toPrecision(6))}%`;
}

/** @param {Maybe<number>} [slowdown] */
function slowdownFacts(slowdown = null) {
  return slowdown === null || slowdown === 1 ? [] : [`kernel slowdown ${slowdown}×`];
}

/** "1,029,470", "7.20" @param {number} amount */
function money(amount) {
  if (Math.abs(amount) < 0.1) return rounded(amount);
  return amount
    .toLocaleString('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 2 })
    .replace(/\.00$/, '');
}
